"""The last stage: what can be read or checked only once every shape and message is defined."""

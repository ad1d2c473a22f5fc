"""The second stage: a source's schemas and messages, as the draft of a spec."""

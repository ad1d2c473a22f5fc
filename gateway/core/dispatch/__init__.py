"""A socket's message, decoded and taken to its handler."""

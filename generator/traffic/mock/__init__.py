"""A stand-in server made from a spec. Only `server.py` and `display.py` do I/O."""

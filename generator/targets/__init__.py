"""The outputs. Each is a folder here, which has a `TARGET`, and its name in `table.py`."""

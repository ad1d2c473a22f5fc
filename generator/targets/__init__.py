"""The outputs. Each is a folder here, which has a `TARGET`, and a row in `table.py`."""

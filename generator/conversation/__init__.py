"""What may follow what, and what answers what. No I/O. Start at `checker.py`."""

"""Copied into generated packages, so they import nothing of wiresmith. Start at `_rules.py`."""

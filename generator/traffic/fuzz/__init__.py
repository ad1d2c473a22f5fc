"""Property-tests a live server against the spec. `search.py` says how."""

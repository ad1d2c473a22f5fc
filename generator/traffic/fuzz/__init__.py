"""Property-tests a live server against the spec. `search/` says how."""

"""A call's life, from its first entry to its seal."""

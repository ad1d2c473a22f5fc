"""Searches for a frame that one spec lets a peer write, and the other refuses or misreads."""

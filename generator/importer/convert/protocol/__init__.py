"""Whole frames as tagged messages, with their layout and replies. Start at `inference`."""

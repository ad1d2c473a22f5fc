"""Checks real frames against a spec."""

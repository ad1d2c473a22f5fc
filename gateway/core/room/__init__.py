"""A voice call's room."""

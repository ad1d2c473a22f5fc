"""Jinja templates, a folder for each output."""

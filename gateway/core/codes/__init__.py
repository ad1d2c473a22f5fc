"""Codes that tie a call to a page."""

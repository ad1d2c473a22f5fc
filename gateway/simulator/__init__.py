"""Plays everything but the app: callers, far ends, the model, vendors, judges and time."""

"""The tools that the model calls."""

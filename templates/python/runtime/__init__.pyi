"""Makes this folder a package for the type checker. No stub is copied."""

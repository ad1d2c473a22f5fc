"""What a type means: its schema, which values fit it and why not, and samples of it."""

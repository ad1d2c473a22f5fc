"""One JSON Schema at a time, as the model's types. Start at `converter`."""

"""The model lowered to JSON Schema, and the validator that checks values against it."""

"""The model lowered to JSON Schema, the validator, and the reasons for its refusals."""

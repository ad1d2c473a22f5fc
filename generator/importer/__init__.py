"""AsyncAPI, OpenAPI and JSON Schema documents, turned into the spec language."""

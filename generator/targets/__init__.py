"""Pure functions from a spec to `{path: text}`, one for each target."""

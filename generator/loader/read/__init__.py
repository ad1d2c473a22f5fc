"""The first stage: files become nodes that know their position, and whose keys are all known."""

"""The last stage: the model, as the YAML files of a spec."""

"""The last stage: a draft, as the YAML files of a spec."""

"""A module for each file of the spec. Import the classes from the package's top level."""

"""A correct server for a small spec, and faults to plant in it, to judge `wiresmith fuzz` by."""

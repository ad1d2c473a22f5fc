"""A schema-first toolkit for protocols of events and commands."""

"""Stands in for the generator's patterns/language.py, which is copied to this place."""

from pinecall_wire.strategies._language import *  # noqa: F403

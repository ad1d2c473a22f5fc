"""Stands in for the generator's patterns/language.py, which is copied to this place."""

from generator.patterns.language import *  # noqa: F403

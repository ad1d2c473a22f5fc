"""Hypothesis strategies for a spec, shared by the fuzzer and the generated Python package.

`plan.py` turns a type into a tree of calls, which is plain data. The Python target prints that tree
as source, beside a copy of `rules/`. The fuzzer has `building.py` make the same calls at once.
"""

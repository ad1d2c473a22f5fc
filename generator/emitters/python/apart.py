"""Which classes and aliases stay out of their users' pydantic schemas.

Pydantic builds a model's schema by recursion through all that it reaches, and again for each
model. That is the fastest to run, so small specs keep it. In a deep or densely linked spec it
would overflow the stack or take quadratic time, so there a reference becomes a call.
"""

from collections.abc import Collection, Mapping

from ...model.types import Type, parts
from .layout import Definition, Module

# A level of nesting costs pydantic up to twenty of Python's thousand stack frames.
_MAX_DEPTH = 24
_MAX_REACH = 100
_MAX_REACH_IF_DENSE = 3


def kept_apart(modules: Mapping[str, Module]) -> set[str]:
    definitions = {each.name: each for module in modules.values() for each in module.definitions}
    levels = {name: _levels(each.type) for name, each in definitions.items()}

    def measure(name: str, apart: Collection[str], most: int) -> tuple[int, int]:
        return _measure(name, definitions, levels, apart, most)

    frames = [name for name, each in definitions.items() if each.is_frame]
    work = sum(measure(name, (), _MAX_REACH)[0] for name in frames)
    most = _MAX_REACH if work <= 1000 + 4 * len(definitions) else _MAX_REACH_IF_DENSE
    apart: set[str] = set()
    for name, definition in definitions.items():
        if not definition.is_frame and definition.source is not None:
            reach, depth = measure(name, apart, most)
            if reach > most or depth > _MAX_DEPTH:
                apart.add(name)
    return apart


def _measure(
    start: str,
    definitions: Mapping[str, Definition],
    levels: Mapping[str, int],
    apart: Collection[str],
    most: int,
) -> tuple[int, int]:
    """How many definitions a schema holds, counted to just past `most`, and how deep it goes."""
    seen: set[str] = set()
    deepest, stack = 0, [(start, levels[start])]
    while stack and len(seen) <= most:
        name, depth = stack.pop()
        deepest = max(deepest, depth)
        if name not in seen:
            seen.add(name)
            uses = (used for used in reversed(definitions[name].uses) if used not in apart)
            stack += [(used, depth + levels[used]) for used in uses if used not in seen]
    return len(seen), deepest


def _levels(type_: Type) -> int:
    return 1 + max(map(_levels, parts(type_)), default=0)

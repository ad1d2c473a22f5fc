"""Chooses the classes and aliases that pydantic must not inline in the schemas that use them.

Pydantic builds a model's schema by recursion through all that it reaches, and again for each
model. That is the fastest to run, so small specs keep it. In a deep or densely linked spec it
would overflow the stack or take quadratic time, so there some definitions are not inlined: a
reference to one calls its own validator.
"""

from collections.abc import Collection, Mapping

from .layout import Definition, Module

# A level of nesting costs pydantic up to twenty of Python's thousand stack frames.
_MAX_DEPTH = 24
_MAX_REACH = 100
_MAX_REACH_IF_DENSE = 3


def not_inlined(modules: Mapping[str, Module]) -> set[str]:
    definitions = {each.name: each for module in modules.values() for each in module.definitions}
    frames = [name for name, each in definitions.items() if each.is_frame]
    work = sum(_measure(name, definitions, (), _MAX_REACH)[0] for name in frames)
    # A spec is dense if building each frame's schema would redo most definitions many times.
    most = _MAX_REACH if work <= 1000 + 4 * len(definitions) else _MAX_REACH_IF_DENSE
    by_call: set[str] = set()
    for name, definition in definitions.items():
        if not definition.is_frame and definition.source is not None:
            reach, depth = _measure(name, definitions, by_call, most)
            if reach > most or depth > _MAX_DEPTH:
                by_call.add(name)
    return by_call


def _measure(
    start: str,
    definitions: Mapping[str, Definition],
    by_call: Collection[str],
    most: int,
) -> tuple[int, int]:
    """How many definitions a schema holds, counted to just past `most`, and how deep it goes."""
    seen: set[str] = set()
    deepest, stack = 0, [(start, definitions[start].levels)]
    while stack and len(seen) <= most:
        name, depth = stack.pop()
        deepest = max(deepest, depth)
        if name not in seen:
            seen.add(name)
            uses = (used for used in reversed(definitions[name].uses) if used not in by_call)
            stack += [(used, depth + definitions[used].levels) for used in uses if used not in seen]
    return len(seen), deepest

"""What the spec language cannot say: keywords that it has no word for, and some values."""

import json
from collections.abc import Iterator
from typing import Any, TypeAlias

from ....loader.read.text import CONTROL
from ....model.constraints import BY_KEYWORD
from ...read.documents import Place
from ...read.parsing import containers
from .conjunctions import KIND_OF_KEYWORD, Conjunction

Widenings: TypeAlias = list[tuple[Place, str]]
"""Where and how a shape that is being built takes more than its schemas do."""

# Half of what the loader takes, since the value is itself printed some levels down.
_MAX_VALUE_DEPTH = 32
# Each keyword, with the values for which it restricts nothing.
_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    "not": (False,),
    "if": (),
    "then": (True, {}),
    "else": (True, {}),
    "$dynamicRef": (),
    "$recursiveRef": (),
    "multipleOf": (),
    "uniqueItems": (False,),
    "contains": (),
    "minContains": (),
    "maxContains": (),
    "unevaluatedItems": (True, {}),
    "propertyNames": (True, {}, {"type": "string"}),
    "minProperties": (0,),
    "maxProperties": (),
    "dependencies": ({},),
    "dependentRequired": ({},),
    "dependentSchemas": ({},),
}


def unsupported_keywords(schemas: Conjunction, kinds: list[str]) -> Widenings:
    about = {None, *("number" if each == "integer" else each for each in kinds)}
    return [
        (place[keyword], f"'{keyword}: {shown(value)}' is not checked")
        for place, layer in schemas.layers.items()
        for keyword, value in layer.items()
        if keyword in _UNSUPPORTED and value not in _UNSUPPORTED[keyword]
        if keyword not in BY_KEYWORD
        if not kinds or KIND_OF_KEYWORD.get(keyword) in about
        if (keyword, value, kinds) != ("multipleOf", 1, ["integer"])
    ]


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def unwritable(value: Any) -> str:
    """Why a spec file cannot hold this value, or nothing if it can."""
    for path, each in containers([value]):
        if len(path) > _MAX_VALUE_DEPTH:
            return f"is nested deeper than {_MAX_VALUE_DEPTH} levels"
        parts = [*each, *each.values()] if isinstance(each, dict) else each
        if any(isinstance(part, str) and CONTROL.search(part) for part in parts):
            return "holds a control character"
    return ""


def conditional_names(schemas: Conjunction) -> Iterator[str]:
    """The fields that are declared under a condition. They must stay allowed without it."""
    branches = [each for keyword in ("if", "then", "else") for each in schemas.each(keyword, dict)]
    for keyword in ("dependencies", "dependentSchemas"):
        branches += (each for table in schemas.each(keyword) for _, each in table.items())
    for branch in branches:
        inner = Conjunction((branch,), schemas.refs_hide)
        for table in inner.each("properties", dict):
            yield from (name for name, each in table.value.items() if each is not False)
        for keyword in ("oneOf", "anyOf", "if", "then", "else"):
            for each in inner.each(keyword, (dict, list)):
                nested = list(each) or [each]
                branches += (one for one in nested if one not in branches)

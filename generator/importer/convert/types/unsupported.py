"""The keywords of JSON Schema that the spec language has no word for, and how they are listed."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ...draft import Definition
from ...read.documents import Notices, Place
from .conjunctions import KIND_OF_KEYWORD, Conjunction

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


def unsupported_keywords(schemas: Conjunction, kinds: list[str]) -> list[tuple[Place, str]]:
    about = {None, *("number" if each == "integer" else each for each in kinds)}
    return [
        (place[keyword], f"'{keyword}: {shown(value)}' is not checked")
        for place, layer in schemas.layers.items()
        for keyword, value in layer.items()
        if keyword in _UNSUPPORTED and value not in _UNSUPPORTED[keyword]
        if not kinds or KIND_OF_KEYWORD.get(keyword) in about
        if (keyword, value, kinds) != ("multipleOf", 1, ["integer"])
    ]


def widen(notices: Notices, definition: Definition, place: Place, text: str) -> None:
    """Says, in a notice and in the spec, that the definition takes more than its schema does."""
    notices.widened(place, text)
    definition.comments.append(f"Widened: {text} ({where(place)})")


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def where(place: Place) -> str:
    return f"{PurePosixPath(place.file).name}#{place.pointer}"


def conditional_names(schemas: Conjunction, refs_hide: bool) -> Iterator[str]:
    """The fields that are declared under a condition. They must stay allowed without it."""
    branches = [each for keyword in ("if", "then", "else") for each in schemas.each(keyword, dict)]
    for keyword in ("dependencies", "dependentSchemas"):
        branches += (each for table in schemas.each(keyword) for _, each in table.items())
    for branch in branches:
        inner = Conjunction((branch,), refs_hide)
        for table in inner.each("properties", dict):
            yield from (name for name, each in table.value.items() if each is not False)
        for keyword in ("oneOf", "anyOf", "if", "then", "else"):
            for each in inner.each(keyword, (dict, list)):
                nested = list(each) or [each]
                branches += (one for one in nested if one not in branches)

"""What an import does not carry: some values, and every keyword that is not known to be carried.

A keyword is carried, a note for readers, or reported. The last is the default, so that one which
nobody thought of is never passed over.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ....loader.read.text import CONTROL
from ....model.constraints import BY_KEYWORD
from ...read.documents import Place
from ...read.parsing import containers
from .conjunctions import KIND_OF_KEYWORD, Conjunction, is_note

Widenings: TypeAlias = list[tuple[Place, str]]
"""Where and how a shape that is being built takes more than its schemas do."""

# Half of what the loader takes, since the value is itself printed some levels down.
_MAX_VALUE_DEPTH = 32
_NUMBER, _SCHEMA = (int, float), (dict, bool)
# With the kinds of value that are understood. Whoever carries only a part of one reports the rest.
_CARRIED: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(BY_KEYWORD, _NUMBER),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), (*_NUMBER, bool)),
    **dict.fromkeys(("pattern", "format"), (str,)),
    **dict.fromkeys(("allOf", "anyOf", "oneOf", "enum", "required", "prefixItems"), (list,)),
    **dict.fromkeys(("properties", "patternProperties"), (dict,)),
    **dict.fromkeys(("additionalProperties", "unevaluatedProperties", "additionalItems"), _SCHEMA),
    "items": (*_SCHEMA, list),
    "type": (str, list, type(None)),
    "nullable": (bool,),
    "discriminator": (str, dict),
}
# The values with which a keyword says what its absence does.
_NEUTRAL: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("not", "uniqueItems", "readOnly", "writeOnly", "nullable"), (False,)),
    **dict.fromkeys(("then", "else", "items", "additionalItems", "unevaluatedItems"), (True, {})),
    **dict.fromkeys(("minProperties", "minItems", "minLength"), (0,)),
    **dict.fromkeys(("properties", "dependencies", "dependentRequired", "dependentSchemas"), ({},)),
    "additionalProperties": (True, {}),
    "propertyNames": (True, {}, {"type": "string"}),
    "required": ([], False),
}


def says_nothing(keyword: str, value: Any) -> bool:
    if keyword == "propertyNames" and isinstance(value, dict):
        value = {key: each for key, each in value.items() if not says_nothing(key, each)}
        value |= {"type": "string"} if value.get("type") == ["string"] else {}
    return is_note(keyword) or value in _NEUTRAL.get(keyword, ())


def unsupported_keywords(
    schemas: Conjunction, kinds: list[str], skipped: Iterable[Place] = ()
) -> Widenings:
    """Those that bear on values of these kinds, in all layers but the `skipped`."""
    about = {None, *("number" if each == "integer" else each for each in kinds)}
    others = set(skipped)
    found = [
        (place[keyword], f"'{keyword}: {shown(value)}' is not checked")
        for place, layer in schemas.layers.items()
        if place not in others
        for keyword, value in layer.items()
        if keyword not in ("$ref", "const") and type(value) not in _CARRIED.get(keyword, ())
        if not says_nothing(keyword, value)
        if not kinds or KIND_OF_KEYWORD.get(keyword) in about or keyword in _CARRIED
        if (keyword, value, kinds) != ("multipleOf", 1, ["integer"])
    ]
    return found + [
        (each, f"'{each.key}' is not checked: this draft passes over what stands beside '$ref'")
        for each in schemas.hidden
        if each.parent not in others and not says_nothing(each.key, each.value)
        if each.key != "nullable"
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

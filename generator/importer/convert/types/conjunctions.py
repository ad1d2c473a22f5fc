"""The schemas that all hold for one value: what `$ref` and `allOf` bring together."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ...read.documents import DocumentError, Place

Parts: TypeAlias = tuple[Place, ...]

KINDS = ("object", "array", "string", "integer", "number", "boolean", "null")
KIND_OF_KEYWORD = {
    keyword: kind
    for kind, keywords in {
        "object": "properties required additionalProperties patternProperties propertyNames "
        "minProperties maxProperties dependencies dependentRequired dependentSchemas "
        "unevaluatedProperties",
        "array": "items prefixItems additionalItems minItems maxItems uniqueItems contains "
        "unevaluatedItems",
        "string": "pattern minLength maxLength",
        "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    }.items()
    for keyword in keywords.split()
}
_ONE_NAME = re.compile(r"\^((?:\w|\\\W)+)\$")
UNIONS = ("oneOf", "anyOf")
_ASSERTIONS = frozenset(
    [*KIND_OF_KEYWORD, *UNIONS, *"type enum const format not if $dynamicRef $recursiveRef".split()]
)
# They name, hold or describe schemas, and change no frame. The last three are editors' and DAP's.
_NOTES = frozenset(
    "$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $defs definitions "
    "components $comment title summary description default deprecated example examples "
    "externalDocs xml markdownDescription enumDescriptions _enum".split()
)


class Properties(NamedTuple):
    declared: dict[str, dict[Place, Place]]
    """Each field's schemas, by the layer that declares it."""
    extras: dict[Place, Place]
    """The schemas for other keys, by layer."""
    patterned: Parts
    """The schemas for keys that match a pattern."""


class Conjunction:
    """The schemas that `parts` lead to. Bases come before what adds to them.

    Before draft 2019-09, whatever stands beside a `$ref` is passed over: that is `refs_hide`.
    """

    def __init__(self, parts: Parts, refs_hide: bool) -> None:
        self.layers: dict[Place, dict[str, Any]] = {}
        self.own: list[Place] = []
        """The layers that are reached through no `$ref`."""
        self.bases: list[Place] = []
        """What the `$ref`s of those name."""
        self.hidden: list[Place] = []
        """The keywords beside a `$ref` that are passed over."""
        self.broken: list[tuple[Place, str]] = []
        self.impossible = False
        self.refs_hide = refs_hide
        seen = set()
        waiting = [(part, True, False) for part in reversed(parts)]
        while waiting:
            place, own, opened = waiting.pop()
            value = place.value
            if not isinstance(value, dict):
                self.impossible |= value is False
                self.broken += [] if isinstance(value, bool) else [(place, "this is no schema")]
                value = {}
            refers = "$ref" in value
            hides = refers and refs_hide
            if opened:
                self.hidden += (place[k] for k in value if hides and k != "$ref" and not is_note(k))
                self.impossible |= not hides and value.get("not") in ({}, True)
                self.layers[place] = {} if hides else value
                self.own += [place] if own else []
            elif place not in seen:
                seen.add(place)
                waiting.append((place, own, True))
                if not hides and isinstance(value.get("allOf"), list):
                    waiting += ((each, own, False) for each in reversed(list(place["allOf"])))
                try:
                    if refers:
                        waiting.append((target := place.referenced(), False, False))
                        self.bases += [target] if own else []
                        # Only to report a circle of references.
                        if target in seen:
                            target.followed()
                except DocumentError as error:
                    self.broken.append((error.place, error.text))

    def each(self, keyword: str, kind: type | tuple[type, ...] = object) -> Iterator[Place]:
        """Wherever the keyword stands with a value of this kind."""
        for place, layer in self.layers.items():
            if keyword in layer and isinstance(layer[keyword], kind):
                yield place[keyword]

    @cached_property
    def properties(self) -> Properties:
        declared: dict[str, dict[Place, Place]] = {}
        extras, patterned = {}, []
        for place, layer in self.layers.items():
            for keyword in ("properties", "patternProperties"):
                for key in layer[keyword] if isinstance(layer.get(keyword), dict) else ():
                    if keyword == "properties":
                        declared.setdefault(key, {})[place] = place[keyword][key]
                    elif one := _ONE_NAME.fullmatch(key):
                        name = re.sub(r"\\(.)", r"\1", one[1])
                        declared.setdefault(name, {})[place] = place[keyword][key]
                    else:
                        patterned.append(place[keyword][key])
            for keyword in ("unevaluatedProperties", "additionalProperties"):
                if keyword in layer:
                    extras[place] = place[keyword]
        return Properties(declared, extras, tuple(patterned))

    def stated_kinds(self) -> list[str] | None:
        """What every `type` allows, or None if there is none."""
        allowed = None
        for layer in self.layers.values():
            if named := kinds_named(layer):
                allowed = named if allowed is None else _common(allowed, named)
        return allowed

    def implied_kinds(self) -> list[str]:
        """The kinds that its keywords speak of."""
        used = {KIND_OF_KEYWORD.get(key) for layer in self.layers.values() for key in layer}
        return [kind for kind in KINDS if kind in used]

    def unions(self) -> list[Place]:
        """Each `oneOf` and `anyOf`, unless one of its members is among the layers already."""
        return [
            union
            for keyword in UNIONS
            for union in self.each(keyword, list)
            if not any(each.parent == union for each in self.layers)
            if not any(self._is_heir(each, union) for each in union)
        ]

    def _is_heir(self, member: Place, union: Place) -> bool:
        """Whether we came by a member that extends the schema which lists it, as in OpenAPI."""
        if (target := target_of(member)) is None or target not in self.layers:
            return False
        return union.parent in Conjunction((target,), self.refs_hide).layers

    def adds_nothing_to(self, base: "Conjunction") -> bool:
        """Whether it allows all that `base` does, going by their keywords."""
        if len(self.broken) > len(base.broken):
            return False
        kinds, unions = base.stated_kinds() or base.implied_kinds(), self.unions()
        for place, layer in self.layers.items():
            for keyword in () if place in base.layers else _ASSERTIONS & layer.keys():
                if keyword == "type":
                    if not kinds and base.unions() and layer["type"] == "object":
                        continue
                    if not kinds or _common(kinds, kinds_named(layer)) != kinds:
                        return False
                elif keyword not in UNIONS or place[keyword] in unions:
                    return False
        return True


def target_of(place: Place) -> Place | None:
    try:
        return place.referenced() if "$ref" in place else None
    except DocumentError:
        return None


def asserts(schema: Any) -> bool:
    """Whether a schema may refuse anything."""
    if not isinstance(schema, dict):
        return schema is False
    return not all(map(is_note, schema))


def is_note(keyword: str) -> bool:
    return keyword in _NOTES or keyword.startswith("x-")


def kinds_named(layer: dict[str, Any]) -> list[str]:
    stated = layer.get("type", [])
    names = stated if isinstance(stated, list) else [stated]
    # In YAML, `type: null` without its quotes.
    names = ["null" if each is None else each for each in names]
    kinds = list(dict.fromkeys(each for each in names if each in KINDS))
    return [*kinds, "null"] if kinds and layer.get("nullable") and "null" not in kinds else kinds


def _common(first: list[str], second: list[str]) -> list[str]:
    both = [
        kind if kind in second else "integer"
        for kind in first
        if kind in second or (kind in ("integer", "number") and {"integer", "number"} & {*second})
    ]
    return list(dict.fromkeys(both))

"""Which types msgspec checks by itself, and how it is told their limits.

msgspec may refuse a valid value, since the rules then read the frame again. It must never take an
invalid one, or read a valid one otherwise than they do. Any type for which that cannot be promised
is left to its rule, which msgspec calls for just that value.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ... import patterns
from ...model.constraints import Format
from ...model.spec import Spec
from ...model.types import (
    AnyType,
    ConstType,
    EnumType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    TupleType,
    Type,
    UnionType,
    constraints_of,
    parts,
    references,
)
from ..python.formats import checked_format

_INT64 = range(-(2**63) + 1, 2**63 - 1)
_EXACT_IN_A_FLOAT = 2**53
# msgspec writes out an alias wherever it is used, so aliases of aliases can grow exponentially.
_MAX_ALIASES = 50
_ESCAPE_CLASS_OR_END = re.compile(r"\\.|\[(?:\\.|[^\\\]])*\]|\$")


class Native:
    """Call `define` for each alias, after those that it uses."""

    def __init__(self, spec: Spec, types: Sequence[Type]) -> None:
        self._spec = spec
        self._kinds: dict[str, list[str] | None] = {}
        self._sizes = {k: 0 for k, each in spec.types.items() if isinstance(each, ObjectType)}
        self._tags: dict[int, str] = {}
        for union in (each for type_ in types for each in _tagged_unions(type_)):
            for member, tag in zip(union.known_members, spec.tag_fields(union), strict=True):
                if _fits_int64(spec.constant(tag.type)):
                    self._tags.setdefault(id(spec.resolve(member)), tag.name)

    def define(self, name: str, type_: Type) -> None:
        self._kinds[name] = self._json_kinds(type_)
        inner = self._size(type_) if self.holds(type_) else 0
        self._sizes[name] = inner + (not isinstance(type_, Ref))

    def tag_key(self, type_: Type) -> str | None:
        """A class has at most one tag: that of the first union which has it as a member."""
        return self._tags.get(id(self._spec.resolve(type_)))

    def holds(self, type_: Type) -> bool:
        """Whether msgspec checks the type itself. Those inside it are a question of their own."""
        if checked_format(type_) or self._size(type_) > _MAX_ALIASES:
            return False
        match type_:
            case TupleType(rest=rest):
                return rest is None
            case ConstType(value=value):
                return _fits_int64(value)
            case EnumType(values=values):
                return all(_fits_int64(each.value) for each in values)
            case UnionType(tag=str(key)):
                return all(self.tag_key(each) == key for each in type_.known_members)
            case UnionType(members=members):
                # It chooses a member by the kind of JSON value alone.
                others = [self._json_kinds(each) for each in members if each != NullType()]
                kinds = [kind for each in others for kind in each or ()]
                return len(others) == 1 or (None not in others and len({*kinds}) == len(kinds))
        return all(map(_fits_int64, meta(type_).values()))

    def _size(self, type_: Type) -> int:
        """An alias that is not defined yet holds itself, and so has no end."""
        return sum(self._sizes.get(name, _MAX_ALIASES + 1) for name in references(type_))

    def _json_kinds(self, type_: Type) -> list[str] | None:
        """Other than null. None for a type that may share a union with null alone."""
        # In a union with a member that has limits, a tuple crashes msgspec 0.23.
        if not self.holds(type_) or isinstance(type_, AnyType | TupleType):
            return None
        match type_:
            case Ref(name=name):
                return self._kinds.get(name, ["object"])
            case UnionType(tag=None, members=members):
                each = [self._json_kinds(member) for member in members]
                return None if None in each else [k for kinds in each for k in kinds or ()]
            case UnionType() | MapType():
                return ["object"]
            case NullType():
                return []
            case EnumType():
                return [type_.base.json_type]
            case ConstType(value=value):
                return [{str: "string", int: "number", bool: "boolean"}[type(value)]]
        return [getattr(type_, "json_type", "boolean")]


def limits(type_: Type) -> dict[str, Any]:
    """By their keys in a spec, without the format. A pattern is spelled for Python's `re`."""
    found = {e.key: e.value for e in constraints_of(type_) if not isinstance(e, Format)}
    if "pattern" in found:
        found["pattern"] = _ESCAPE_CLASS_OR_END.sub(_respell, patterns.portable(found["pattern"]))
    return found


def _respell(found: re.Match[str]) -> str:
    """Python's `$` also matches before a final newline, and it warns of `||` in a class."""
    return r"\Z" if found[0] == "$" else found[0].replace("||", r"|\|")


def meta(type_: Type) -> dict[str, Any]:
    """The keywords of `msgspec.Meta`, which takes one bound on each side."""
    given = limits(type_)
    if not (isinstance(type_, NumberType) and given):
        return {key.replace("items", "length"): value for key, value in given.items()}
    found = {}
    for side, name, sign in (("g", "minimum", 1), ("l", "maximum", -1)):
        # Each bound as a lower one, and whether it is exclusive.
        keys = {name: False, f"exclusive_{name}": True}
        bounds = [(sign * given[key], exclusive) for key, exclusive in keys.items() if key in given]
        if not type_.integer:
            bound, exclusive = max([*bounds, (-_EXACT_IN_A_FLOAT, True)])
            found[side + "et"[exclusive]] = sign * bound
        elif bounds:
            whole = (math.floor(n) + 1 if exclusive else math.ceil(n) for n, exclusive in bounds)
            found[f"{side}e"] = sign * max(whole)
    return found


def _fits_int64(value: object) -> bool:
    return type(value) is not int or value in _INT64


def _tagged_unions(type_: Type) -> Iterator[UnionType]:
    if isinstance(type_, UnionType) and type_.tag is not None:
        yield type_
    for part in parts(type_):
        yield from _tagged_unions(part)

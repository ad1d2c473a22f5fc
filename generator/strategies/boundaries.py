"""Values at the edges of a type: each limit, enum value and union member, and awkward text.

`sweep` varies one place at a time, so that every edge is met. `mixed` takes an edge at every place
at once, to meet them in pairs. Both may offer a value that the type refuses; the caller checks.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from random import Random
from typing import NamedTuple

from .. import patterns
from ..model.constraints import edges_of
from ..model.spec import Spec
from ..model.types import (
    AnyType,
    BooleanType,
    EnumType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
)
from ..values.faults import Path
from ..values.samples import MAX_SIZE, NoSample, Samples
from ..values.sizes import sizes_of
from .rules._rules import MOST_CHARACTERS, MOST_ITEMS

_MAX_DEPTH = 6
_TEXTS = (
    *("", "a", " ", " a ", "Two Words", "é", "日本語", "\U0001f600", "e\u0301", "İß", "\u2028"),
    *("a\nb", "\t\r\n", "\0", '"', "'", "\\", "%s{0}", "<&>", "a/b.c", "a,b:c;d", "0", "-1"),
    *("null", "true", "x" * 256, "x" * 1025, "x" * 66_000),
)
_INTEGERS = (0, 1, -1, 2, 3, 10, 100, 255, 256, 1000, 65_536, 2**31 - 1, 2**31, -(2**31) - 1, 2**32)
_HUGE = (2**53 + 1, 2**63, -(2**63) - 1)
_FRACTIONS = (0.5, -0.5, 0.1, 1.0, -0.0, 1e-7, 1e21, 1e308)
_ANYTHING: tuple[Json, ...] = (None, False, True, 0, -1.5, "", "é", [], {}, [None], {"a": {"": []}})
_BRIEF_TEXTS = ("", ' é\U0001f600"\\\n\0\u2028</&> ')
_BRIEF_INTEGERS = (0, -1, 2**53 - 1)
_BRIEF_FRACTIONS = (0.5, 1e21)
_BRIEF_SIZE = 30_000


class Edge(NamedTuple):
    place: Path
    value: Json
    """The whole value."""
    type: Type | None
    """Of what stands in that place. None for an absent field, a default, or an unknown key."""


class Boundaries:
    """A `brief` sweep keeps to the limits and a few other values, and does not enter a `Ref`."""

    def __init__(self, spec: Spec, brief: bool = False) -> None:
        self._spec, self._samples, self._brief = spec, Samples(spec), brief
        self._sizes, self._max_size = sizes_of(spec), _BRIEF_SIZE if brief else MAX_SIZE
        self._full_depth = 1 if brief else 3
        self._edges: dict[Type, list[Json]] = {}

    def plain(self, type_: Type, full: bool = False, depth: int = 0) -> Json:
        """An ordinary value, with the fields' examples. If `full`, with its optional parts."""
        if self._sizes.of(type_) > self._max_size:
            raise NoSample
        type_ = self._spec.resolve(type_)
        if depth >= _MAX_DEPTH:
            return self._samples.smallest(type_)
        if isinstance(type_, ObjectType):
            chosen = type_.exactly_one_of[:1]
            return {
                each.name: self._plain_field(each, full and depth < self._full_depth, depth + 1)
                for each in type_.fields
                if not each.optional
                or each.name in chosen
                or (full and each.name not in type_.exactly_one_of)
            }
        if isinstance(type_, UnionType) and (full or not depth):
            members = (each for each in type_.members if not isinstance(each, NullType))
            return self.plain(next(members), full, depth + 1)
        if isinstance(type_, ListType) and full and type_.limits.max_items != 0:
            return [self.plain(type_.item, full, depth + 1)] * max(type_.limits.min_items, 1)
        if isinstance(type_, TupleType):
            items = (*type_.items, type_.rest) if full and type_.rest else type_.items
            return [self.plain(each, full, depth + 1) for each in items]
        if isinstance(type_, MapType) and full:
            return {"key": self.plain(type_.value, full, depth + 1)}
        if isinstance(type_, NumberType) and _allows(type_, 1):
            return 1
        return self._samples.smallest(type_)

    def sweep(self, type_: Type, full: bool, depth: int = 0) -> Iterator[Edge]:
        """Plain values with an edge in one place."""
        type_ = type_ if self._brief else self._spec.resolve(type_)
        if depth >= _MAX_DEPTH or self._sizes.of(type_) > self._max_size:
            return
        with suppress(NoSample):
            if isinstance(type_, Ref):
                yield Edge((), self.plain(type_, full, depth), type_)
            elif isinstance(type_, ObjectType):
                yield from self._sweep_object(type_, full, depth + 1)
            elif isinstance(type_, UnionType):
                for member in type_.members:
                    yield from self.sweep(member, full, depth)
            elif isinstance(type_, ListType):
                item = self.plain(type_.item, depth=depth + 1)
                for length in _lengths(type_, self._brief):
                    if length * self._sizes.of(type_.item) <= self._max_size:
                        yield Edge((), [item] * length, type_)
                rest = [item] * (type_.limits.min_items - 1)
                for place, each, inner in self.sweep(type_.item, full, depth + 1):
                    yield Edge((0, *place), [each, *rest], inner)
            elif isinstance(type_, TupleType):
                yield from self._sweep_tuple(type_, full, depth + 1)
            elif isinstance(type_, MapType):
                item = self.plain(type_.value, depth=depth + 1)
                awkward = [""], ["é\U0001f600"], ["a.b", "__proto__"]
                for keys in ([], chain(*awkward)) if self._brief else ([], *awkward, range(100)):
                    yield Edge((), {str(key): item for key in keys}, type_)
                for place, each, inner in self.sweep(type_.value, full, depth + 1):
                    yield Edge(("key", *place), {"key": each}, inner)
            else:
                yield from (Edge((), each, type_) for each in self._scalars(type_))

    def mixed(self, type_: Type, random: Random, depth: int = 0) -> Json:
        type_ = self._spec.resolve(type_)
        if depth >= _MAX_DEPTH:
            return self._samples.smallest(type_)
        if isinstance(type_, ObjectType):
            group = type_.exactly_one_of
            chosen = random.choice(group) if group else None
            return {
                each.name: self._plain_field(each, False, depth + 1)
                if each.example and random.random() < 0.3
                else self.mixed(each.wire_type, random, depth + 1)
                for each in type_.fields
                if not each.optional
                or each.name == chosen
                or (each.name not in group and random.random() < 0.6 - 0.08 * depth)
            }
        if isinstance(type_, UnionType):
            return self.mixed(random.choice(type_.members), random, depth)
        if isinstance(type_, ListType):
            length = random.choice([each for each in _lengths(type_) if each <= 20] or [0])
            items = [self.mixed(type_.item, random, depth + 1) for _ in range(min(length, 4))]
            return [*items, *(random.choice(items) for _ in range(length - 4))]
        if isinstance(type_, TupleType):
            further = [type_.rest] * random.randrange(3) if type_.rest else []
            return [self.mixed(each, random, depth + 1) for each in (*type_.items, *further)]
        if isinstance(type_, MapType):
            keys = random.sample(_TEXTS[:12], random.randrange(3))
            return {key: self.mixed(type_.value, random, depth + 1) for key in keys}
        edges = self._scalars(type_)
        # The limits come first.
        return random.choice(edges[:4] if random.random() < 0.5 else edges)

    def _plain_field(self, field: Field, full: bool, depth: int) -> Json:
        return field.example.value if field.example else self.plain(field.type, full, depth)

    def _sweep_object(self, type_: ObjectType, full: bool, depth: int) -> Iterator[Edge]:
        base = self.plain(type_, full, depth - 1)
        assert isinstance(base, dict)
        yield Edge((), base, type_)
        if type_.open:
            yield Edge((), base | {"not in the spec": 1}, None)
        group = type_.exactly_one_of
        for field in type_.fields:
            name = field.name
            dropped = group if name in group else (name,)
            others = {key: each for key, each in base.items() if key not in dropped}
            if field.optional:
                yield Edge((name,), others, None)
            if field.default:
                yield Edge((name,), others | {name: field.default.value}, None)
            beside = others if name in group else base
            for place, each, inner in self.sweep(field.wire_type, full, depth):
                yield Edge((name, *place), beside | {name: each}, inner)

    def _sweep_tuple(self, type_: TupleType, full: bool, depth: int) -> Iterator[Edge]:
        base = [self.plain(each, full, depth) for each in type_.items]
        yield Edge((), base, type_)
        for at, item in enumerate((*type_.items, type_.rest) if type_.rest else type_.items):
            for place, each, inner in self.sweep(item, full, depth):
                yield Edge((at, *place), [*base[:at], each, *base[at + 1 :]], inner)

    def _scalars(self, type_: Type) -> list[Json]:
        if type_ not in self._edges:
            edges = {repr(each): each for each in self._candidates(type_) if _allows(type_, each)}
            self._edges[type_] = list(edges.values()) or [self._samples.smallest(type_)]
        return self._edges[type_]

    def _candidates(self, type_: Type) -> Iterable[Json]:
        match type_:
            case StringType():
                return _texts(type_, self._brief)
            case NumberType():
                return _numbers(type_, self._brief)
            case BooleanType():
                return False, True
            case EnumType(values=values, open=is_open):
                others = self._scalars(type_.base)[:4] if is_open else []
                return [*(each.value for each in values), *others]
            case AnyType():
                return _ANYTHING
        return ()


def _lengths(type_: ListType, brief: bool = False) -> list[int]:
    least, most = type_.limits
    top = most if most is not None and most <= MOST_ITEMS else max(least, 300)
    lengths = [least, top, least + 1, top - 1, 2, 3, 17]
    if brief:
        lengths = [least, 2, top] if top == most else [least, 2]
    return [each for each in dict.fromkeys(lengths) if least <= each <= top]


def _texts(type_: StringType, brief: bool) -> Iterator[str]:
    pattern, least, most = type_.limits
    limits = [least] if most is None or most > MOST_CHARACTERS else [least, most, most - 1]
    limits, letters = (limits[:2], "x\U0001f600") if brief else (limits, "xé\U0001f600")
    texts = [letter * length for letter in letters for length in limits]
    if pattern is not None:
        lengths = (length for length in (*limits, least + 1, 8, 64) if 0 <= length <= 1000)
        texts += filter(None, (patterns.shortest_match(pattern, each, most) for each in lengths))
    texts += (each.ljust(least, "x") for each in (_BRIEF_TEXTS if brief else _TEXTS))
    return (each for each in texts if pattern is None or len(each) <= 2000)


def _numbers(type_: NumberType, brief: bool) -> list[int | float]:
    edges = edges_of(type_.constraints)
    numbers: list[int | float] = [math.floor(each) + by for by in (0, 1, -1) for each in edges]
    numbers += _BRIEF_INTEGERS if brief else (*_INTEGERS, *_HUGE)
    if len(edges) > 1:
        numbers.append((math.floor(min(edges)) + math.floor(max(edges))) // 2)
    if type_.integer:
        return numbers
    doubles = (each for each in edges if abs(each) < 1e308)
    near = [math.nextafter(each, to) for each in doubles for to in (math.inf, -math.inf)]
    return [*edges, *numbers, *near, *(_BRIEF_FRACTIONS if brief else _FRACTIONS)]


def _allows(type_: Type, value: Json) -> bool:
    return all(each.allows(value) for each in constraints_of(type_))

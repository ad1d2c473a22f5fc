"""Small valid values of a spec's types, and whole example frames of its messages."""

import functools
import json
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from .. import patterns
from ..errors import WiresmithError
from .spec import Message, Spec
from .types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    Type,
    UnionType,
)

# Thirty shapes that each require the next twice have no value under a billion parts.
MAX_SIZE = 100_000
MAX_DEPTH = 100


class NoSample(WiresmithError):
    """The type has no value within `MAX_SIZE` and `MAX_DEPTH`."""


class _Sample(NamedTuple):
    value: Json
    size: int = 1
    """One for each value inside, and one for each character that `min_length` demands."""
    depth: int = 0


class Samples:
    """Of several equally small values, the one written first in the spec is chosen."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._shapes: dict[str, _Sample] = {}
        self._string = functools.cache(_string)
        # Each round revisits only the users of what shrank, so a cycle needs no recursion.
        pending = list(spec.shapes)
        while pending:
            shrunk = [name for name in pending if self._shrink(name)]
            pending = list(dict.fromkeys(user for name in shrunk for user in spec.used_by[name]))

    def smallest(self, type_: Type) -> Json:
        """A valid value that the caller may change. Raises `NoSample` if all are too large."""
        sample = self._sample(type_)
        if sample is None:
            raise NoSample(
                f"the smallest valid value has over {MAX_SIZE:,} parts or {MAX_DEPTH} levels"
            )
        return _copy(sample.value)

    def envelope(self, message: Message) -> dict[str, Json]:
        """The required fields of the envelope, and any other that the message gives."""
        envelope = {}
        for field in self._spec.envelopes[message.direction]:
            if field.name in message.example_envelope:
                envelope[field.name] = _copy(message.example_envelope[field.name])
            elif not field.optional:
                given = field.example
                envelope[field.name] = _copy(given.value) if given else self.smallest(field.type)
        return envelope

    def frames(self, message: Message) -> list[dict[str, Json]]:
        """A frame for each example of the message, else of its payload, else the smallest one.

        There is none if even that is too large.
        """
        examples = message.examples or self._spec.shapes[message.payload].examples
        framing = self._spec.framings[message.direction]
        try:
            return [
                framing.frame(message.type, self.envelope(message), _copy(payload))
                for payload in examples or [self.smallest(Ref(message.payload))]
            ]
        except NoSample:
            return []

    def _shrink(self, name: str) -> bool:
        known, found = self._shapes.get(name), self._sample(self._spec.shapes[name].type)
        if found is None:
            return False
        self._shapes[name] = found
        return known is None or found.size < known.size

    def _sample(self, type_: Type) -> _Sample | None:
        match type_:
            case StringType():
                return self._string(type_)
            case NumberType():
                return next((_Sample(n) for n in _numbers(type_) if type_.limits.allow(n)), None)
            case BooleanType():
                return _Sample(False)
            case NullType():
                return _Sample(None)
            case AnyType():
                # Not null, which a reader takes for absence in an optional field.
                return _Sample(0)
            case ConstType(value=value):
                return _Sample(value)
            case EnumType(values=values):
                return _Sample(values[0].value) if values else self._string(StringType())
            case ListType(item=item):
                count, _ = type_.limits
                return _repeated(self._sample(item), count) if count else _Sample([])
            case MapType():
                return _Sample({})
            case UnionType(members=members):
                return _least(map(self._sample, members))
            case Ref(name=name):
                return self._shapes.get(name)
            case ObjectType():
                return self._object(type_)
            case _:
                assert_never(type_)

    def _object(self, type_: ObjectType) -> _Sample | None:
        choices = set(type_.exactly_one_of)
        found = {
            field.name: self._sample(field.type)
            for field in type_.fields
            if not field.optional or field.name in choices
        }
        if choices:
            least = _least(found[name] for name in type_.exactly_one_of)
            choices.remove(next(name for name in type_.exactly_one_of if found[name] is least))
        kept = {name: each for name, each in found.items() if each and name not in choices}
        if len(kept) + len(choices) < len(found):
            return None
        size = 1 + sum(each.size for each in kept.values())
        depth = 1 + max((each.depth for each in kept.values()), default=0)
        if size > MAX_SIZE or depth > MAX_DEPTH:
            return None
        return _Sample({name: each.value for name, each in kept.items()}, size, depth)


def _copy(value: Json) -> Json:
    """Unlike `deepcopy`, this parts the places that share one list or object."""
    copied: Json = json.loads(json.dumps(value))
    return copied


def _least(samples: Iterable[_Sample | None]) -> _Sample | None:
    return min(filter(None, samples), key=lambda each: each.size, default=None)


def _repeated(item: _Sample | None, count: int) -> _Sample | None:
    if item is None or item.size * count >= MAX_SIZE or item.depth >= MAX_DEPTH:
        return None
    return _Sample([item.value] * count, 1 + item.size * count, 1 + item.depth)


def _string(type_: StringType) -> _Sample | None:
    pattern, least, most = type_.limits
    if least >= MAX_SIZE:
        return None
    if pattern is None:
        return _Sample("text".ljust(least, "x")[:most], 1 + least)
    text = patterns.shortest_match(pattern, least, most)
    return None if text is None else _Sample(text, 1 + least)


def _numbers(type_: NumberType) -> Iterator[int | float]:
    """Candidates, the plainest first. If the limits allow any number, they allow one of these."""
    minimum, maximum, above, below = type_.limits
    bounds = [each for each in (minimum, above, maximum, below) if abs(each) != math.inf]
    yield 0
    # From 2**53 on, a reader that holds doubles cannot tell a bound from the next integer.
    steps = [math.ceil(math.ulp(each)) if isinstance(each, float) else 1 for each in bounds]
    for reach in (max(steps), 1):
        near = [math.floor(each) + step for each in bounds for step in (0, reach, -reach)]
        yield from sorted(near, key=abs)
    if not type_.integer:
        yield from bounds
        yield max(minimum, above) / 2 + min(maximum, below) / 2

"""Small valid values of a spec's types, and whole example frames of its messages."""

import functools
import json
from itertools import count
from typing import assert_never

from .. import patterns
from ..errors import WiresmithError
from ..model.formats import CHECKED_FORMATS
from ..model.spec import Message, Spec
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
)
from .scalars import numbers_in
from .sizes import Sizes, sizes_of

# Thirty shapes that each require the next twice have no value under a billion parts.
MAX_SIZE = 100_000
MAX_DEPTH = 100
# For an example that an output makes up. Each message that shares a large shape would repeat it.
MAX_SHOWN_SIZE = 500


class NoSample(WiresmithError):
    """The type has no value within `MAX_SIZE` and `MAX_DEPTH`."""

    def __str__(self) -> str:
        return f"the smallest valid value has over {MAX_SIZE:,} parts or {MAX_DEPTH} levels"


class Samples:
    """Of several equally small values, the one written first in the spec is chosen.

    A field that has an `example` takes it, whatever its size.
    """

    def __init__(self, spec: Spec, max_size: int = MAX_SIZE) -> None:
        self._spec, self._max_size = spec, max_size
        self._string = functools.cache(_string)

    @property
    def _sizes(self) -> Sizes:
        return sizes_of(self._spec)

    def smallest(self, type_: Type) -> Json:
        """A valid value that the caller may change. Raises `NoSample` if it is too large."""
        if self._sizes.of(type_) > self._max_size:
            raise NoSample
        return self._value(type_, MAX_DEPTH)

    def of_field(self, field: Field) -> Json:
        """Its example, or else its smallest value. Raises `NoSample`."""
        return _copy(field.example.value) if field.example else self.smallest(field.type)

    def envelope(self, message: Message) -> dict[str, Json]:
        """The required fields of the envelope, and any other that the message gives."""
        envelope = {}
        for field in self._spec.envelope_of(message):
            if field.name in message.example_envelope:
                envelope[field.name] = _copy(message.example_envelope[field.name])
            elif not field.optional:
                envelope[field.name] = self.of_field(field)
        return envelope

    def frame(self, message: Message, payload: Json) -> Json:
        """The whole frame around a payload. Raises `NoSample`."""
        if message.whole_frame:
            return payload
        framing = self._spec.framings[message.direction]
        return framing.frame(message.tag, self.envelope(message), payload)

    def frames(self, message: Message) -> list[Json]:
        """A frame for each example of the message, else of its payload, else the smallest one.

        There is none if even that is too large.
        """
        examples = message.examples or self._spec.shapes[message.payload].examples
        try:
            payloads = examples or [self.smallest(Ref(message.payload))]
            return [self.frame(message, _copy(payload)) for payload in payloads]
        except NoSample:
            return []

    def _value(self, type_: Type, levels_left: int) -> Json:
        type_ = self._sizes.smallest_alternative(type_)
        match type_:
            case StringType():
                return self._string(type_)
            case NumberType():
                return next(numbers_in(type_))
            case BooleanType():
                return False
            case NullType():
                return None
            case AnyType():
                # Not null, which a reader takes for absence in an optional field.
                return 0
            case ConstType(value=value):
                return value
            case EnumType(values=values):
                return values[0].value
            case OtherTag(known=known, base=base):
                tags = (n if isinstance(base, NumberType) else f"other{n or ''}" for n in count())
                return next(tag for tag in tags if tag not in known)
            case ListType(item=item):
                least, _ = type_.limits
                return [self._inner(item, levels_left) for _ in range(least)]
            case TupleType(items=items):
                return [self._inner(item, levels_left) for item in items]
            case MapType():
                return {}
            case ObjectType():
                return {e.name: self._held(e, levels_left) for e in self._sizes.fields(type_)}
            case Ref() | UnionType():
                raise AssertionError("not an alternative")
            case _:
                assert_never(type_)

    def _held(self, field: Field, levels_left: int) -> Json:
        return _copy(field.example.value) if field.example else self._inner(field.type, levels_left)

    def _inner(self, type_: Type, levels_left: int) -> Json:
        if not levels_left:
            raise NoSample
        return self._value(type_, levels_left - 1)


def _copy(value: Json) -> Json:
    """Unlike `deepcopy`, this gives a list or object that appears twice two separate copies."""
    copied: Json = json.loads(json.dumps(value))
    return copied


def _string(type_: StringType) -> str:
    pattern, least, most = type_.limits
    if pattern is None:
        return "text".ljust(least, "x")[:most]
    for example in (each.example for each in CHECKED_FORMATS.values() if each.pattern == pattern):
        if least <= len(example) and (most is None or len(example) <= most):
            return example
    text = patterns.shortest_match(pattern, least, most)
    assert text is not None, "the loader refuses limits that no string meets"
    return text

"""Which message a reader takes a frame for: for a given frame, and as types for the searches."""

from collections.abc import Iterator
from functools import cache, cached_property

from ...model.framing import Framing
from ...model.reading import EXACT, Reading
from ...model.spec import Direction, Message, Spec
from ...model.types import (
    EnumType,
    EnumValue,
    Field,
    Json,
    MapType,
    ObjectType,
    OtherTag,
    StringType,
    Type,
    UnionType,
)
from ...values.checker import Checker
from ...values.readers import frame_schema, reader_schema, type_schema
from .exact import ExactObject, exactly
from .inclusion import EVERY_VALUE


def nested_alike(specs: tuple[Spec, Spec], direction: Direction) -> bool:
    """Whether envelopes and payloads can be compared apart."""
    old, new = (spec.framings[direction] for spec in specs)
    nulls_differ = old.payload_optional and old.null_is_absent != new.null_is_absent
    same = (old.keys, old.payload_optional) == (new.keys, new.payload_optional)
    return same and old.payload is not None and not nulls_differ


def spell_layout(framing: Framing) -> str:
    payload = "flat: true" if framing.payload is None else f"payload: {framing.payload}"
    optional = ", payload_optional: true" if framing.payload_optional else ""
    return f"{{tag: {framing.tag}, {payload}{optional}}}"


class Dispatch:
    """One spec's frames of one direction, in the order that `model.reading` describes."""

    def __init__(self, spec: Spec, direction: Direction, reading: Reading) -> None:
        self._spec, self._direction, self._reading = spec, direction, reading
        self._framing = spec.framings[direction]
        self._tagged, self._untagged = spec.tagged(direction), spec.untagged(direction)
        self._checker_of = cache(
            lambda tag: Checker(frame_schema(spec, self._tagged[tag], reading))
        )

    @cached_property
    def _checker(self) -> Checker:
        return Checker(reader_schema(self._spec, self._direction, self._reading))

    @cached_property
    def _whole_frames(self) -> list[tuple[str, Checker]]:
        return [
            (each.type, Checker(type_schema(self._spec, self._spec.frame_type(each), reading)))
            for reading in dict.fromkeys([EXACT, self._reading])
            for each in self._untagged
        ]

    def accepts(self, frame: Json) -> bool:
        # One message's schema is far cheaper to build than the whole direction's.
        tag = self._known_tag(frame)
        return (self._checker if tag is None else self._checker_of(tag)).accepts(frame)

    def _known_tag(self, frame: Json) -> str | None:
        tag = frame.get(self._framing.tag) if isinstance(frame, dict) else None
        return tag if isinstance(tag, str) and tag in self._tagged else None

    def type_of(self, frame: Json) -> str | None:
        if (tag := self._known_tag(frame)) is not None:
            return tag
        return next((type_ for type_, each in self._whole_frames if each.accepts(frame)), None)

    def _with_tag(self, type_: Type, optional: bool = False) -> ObjectType:
        tag = Field(self._framing.tag, type_, self._framing.position, optional)
        return ExactObject((tag,), open=True)

    @cached_property
    def _named(self) -> Type:
        """Objects whose tag names a message."""
        return self._with_tag(EnumType(tuple(map(EnumValue, self._tagged))))

    def _exact(self, message: Message) -> Type:
        return exactly(self._spec, self._spec.frame_type(message))

    def before(self, message: Message) -> list[Type]:
        """The frames that go to another message before this one is tried."""
        if not message.whole_frame:
            return []
        earlier = self._untagged[: self._untagged.index(message)]
        return [*([self._named] if self._tagged else []), *map(self._exact, earlier)]

    def conditions_to_accept(self, writer: "Dispatch") -> Iterator[list[Type]]:
        """What a frame of a message that this reader lacks must fit: one type of every list."""
        unknown = [self._framing.unknown_frame] if self._reading.tolerant else []
        yield [self._named, *map(self._spec.frame_type, self._untagged), *unknown]
        taken = writer._tagged if writer._framing.tag == self._framing.tag else {}
        if own := [each for type_, each in self._tagged.items() if type_ not in taken]:
            other_tag = OtherTag(tuple(each.type for each in own))
            no_text = (each for each in EVERY_VALUE if not isinstance(each, StringType))
            unnamed = self._with_tag(UnionType((other_tag, *no_text)), optional=True)
            no_object = (each for each in EVERY_VALUE if not isinstance(each, MapType))
            yield [unnamed, *no_object, *map(self._spec.frame_type, own)]

    def conditions_to_win(
        self, rival: Message, own: Message
    ) -> Iterator[tuple[Reading, list[Type]]]:
        """When a frame of `own` goes to the rival: if it fits the rival under the reading, and fits
        none of the types."""
        if not rival.whole_frame:
            yield self._reading, []
            return
        yield EXACT, self.before(rival)
        if own.whole_frame and self._untagged.index(rival) < self._untagged.index(own):
            yield self._reading, [self._named, *map(self._exact, self._untagged)]

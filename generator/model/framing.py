"""How a message is laid out in a frame. No other module knows where its tag and payload stand.

A frame is an object that holds a tag, the envelope's fields, and the payload. The payload stands
under a key of its own, or is flat: its fields stand beside the others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import Position
from .types import (
    AnyType,
    Field,
    Json,
    MapType,
    NumberType,
    ObjectType,
    StringType,
    Type,
    holds_null,
)


@dataclass(frozen=True)
class Framing:
    """The layout of one direction's frames."""

    position: Position
    envelope: tuple[Field, ...] = ()
    tag: str = "type"
    """The key that holds the message's type."""
    payload: str | None = "data"
    """The key that holds the payload. None if frames are flat."""
    payload_optional: bool = False
    null_is_absent: bool = False
    request_envelope: tuple[Field, ...] = ()
    """Further fields, which only a message with `returns` has. JSON-RPC's `id` is one."""
    integer_tags: bool = False

    @property
    def keys(self) -> tuple[str, ...]:
        """Those that the layout itself uses, so that no field of a frame may have them."""
        return (self.tag,) if self.payload is None else (self.tag, self.payload)

    def frame_type(
        self, tag: Type, envelope: Sequence[Field], payload: Type, alternatives: Sequence[Type]
    ) -> ObjectType:
        """`alternatives` are the payload's. For a flat frame there is just one, an object."""
        # The tag and the payload's key have no unchecked part, so one that appears is a change.
        head = (Field(self.tag, tag, self.position, unchecked=""), *envelope)
        if self.payload is None:
            body = alternatives[0]
            body = body if isinstance(body, ObjectType) else ObjectType((), open=True)
            return replace(body, fields=(*head, *body.fields))
        optional = self.payload_optional and any(map(_may_be_empty, alternatives))
        null_is_absent = optional and self.null_is_absent and not any(map(holds_null, alternatives))
        body_field = Field(
            self.payload,
            payload,
            self.position,
            optional,
            null_is_absent=null_is_absent,
            unchecked="",
        )
        return ObjectType((*head, body_field))

    @property
    def unknown_frame(self) -> ObjectType:
        """What can be said of a frame that has a tag, whatever its type."""
        tag = NumberType(integer=True) if self.integer_tags else StringType()
        return self.frame_type(tag, self.envelope, AnyType(), [AnyType()])

    def frame(self, tag: str | int, envelope: Mapping[str, Json], payload: Json) -> dict[str, Json]:
        if self.payload is not None:
            return {self.tag: tag, **envelope, self.payload: payload}
        assert isinstance(payload, dict)
        head = {self.tag: tag, **envelope}
        # An open payload may hold a key of the envelope, which then is not the payload's.
        return head | {key: value for key, value in payload.items() if key not in head}

    def payload_of(self, frame: Mapping[str, Json], envelope: Sequence[Field]) -> Json:
        """The payload of a valid frame. One that was left out is empty."""
        if self.payload is None:
            head = {self.tag, *(field.name for field in envelope)}
            return {key: value for key, value in frame.items() if key not in head}
        return frame.get(self.payload, {})


def _may_be_empty(type_: Type) -> bool:
    if isinstance(type_, ObjectType):
        return not type_.exactly_one_of and all(field.optional for field in type_.fields)
    return isinstance(type_, MapType | AnyType)

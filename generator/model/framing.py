"""How a message is laid out in a frame. No other module knows where its tag and payload stand."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import Position
from .types import AnyType, Field, Json, ObjectType, StringType, Type


@dataclass(frozen=True)
class Framing:
    """The layout of one direction's frames."""

    position: Position
    envelope: tuple[Field, ...] = ()
    tag: str = "type"
    """The key that holds the message's type."""
    payload: str = "data"
    """The key that holds the payload."""

    @property
    def keys(self) -> tuple[str, ...]:
        """Those that the layout itself uses, so that no field of a frame may have them."""
        return self.tag, self.payload

    def frame_type(self, tag: Type, payload: Type) -> ObjectType:
        return ObjectType(
            (
                Field(self.tag, tag, self.position),
                *self.envelope,
                Field(self.payload, payload, self.position),
            )
        )

    @property
    def unknown_frame(self) -> ObjectType:
        """What can be said of a frame whatever its type."""
        return self.frame_type(StringType(), AnyType())

    def frame(self, type_: str, envelope: Mapping[str, Json], payload: Json) -> dict[str, Json]:
        return {self.tag: type_, **envelope, self.payload: payload}

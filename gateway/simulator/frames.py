"""A list of decoded frames, with helpers for assertions."""

from collections.abc import Iterable
from typing import Any

from pinecall_wire import AnyEvent

from ..core.base.logs import Entry

_MAX_DATA_CHARS = 200


class Frames(list[AnyEvent]):
    @classmethod
    def decode(cls, entries: Iterable[Entry]) -> "Frames":
        """Raw text that a test pushed has no type, and is left out."""
        return cls(entry.frame for entry in entries if entry.type)

    @property
    def types(self) -> list[str]:
        return [frame.type for frame in self]

    def of(self, *types: str) -> "Frames":
        return Frames(frame for frame in self if frame.type in types)

    def last(self, type_: str) -> Any:
        """The payload of the newest frame of this type."""
        if not (found := self.of(type_)):
            raise LookupError(f"no {type_} among these frames:\n{self.timeline()}")
        return found[-1].data

    def timeline(self) -> str:
        """A line for each frame that is not ephemeral, with its time since the first."""
        durable = (frame for frame in self if not frame.ephemeral)
        return "\n".join(f"{f.seq:4} {f.ts - self[0].ts:8.2f}s {summary(f)}" for f in durable)


def summary(frame: AnyEvent) -> str:
    """One line, with control characters escaped for a terminal."""
    data = frame.data.model_dump_json(exclude_unset=True)
    shown = data if len(data) <= _MAX_DATA_CHARS else f"{data[:_MAX_DATA_CHARS]}..."
    printable = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in shown)
    return f"{frame.type:22} {printable}"

"""Entries, and the logs that number them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydantic_core import to_json

from pinecall_wire import EVENTS, AnyEvent, EventType, WireModel, decode_event

from .clock import Clock

_TYPE_BY_PAYLOAD = {info.model_name: type_ for type_, info in EVENTS.items()}


def event_type(payload: type[WireModel]) -> EventType:
    return _TYPE_BY_PAYLOAD[payload.__name__]


class Entry(NamedTuple):
    """One event, stored as JSON text, which is compact and immutable."""

    seq: int
    type: str
    ephemeral: bool
    text: str
    masked: str | None = None
    """The text without its personal data, if it has any."""

    @property
    def for_readers(self) -> "Entry":
        return self._replace(text=self.masked, masked=None) if self.masked else self

    @property
    def frame(self) -> AnyEvent:
        return decode_event(self.text)


class Log:
    """A call's log, or an agent's own. With `keep`, only the newest entries stay."""

    def __init__(self, clock: Clock, agent: str, call: str | None, keep: int | None = None) -> None:
        self.agent = agent
        self.call = call
        self.last_seq = 0
        self.sealed = False
        self.entries: list[Entry] = []
        self.watchers: list[Callable[[Entry], object]] = []
        self._clock = clock
        self._keep = keep

    def write(
        self, payload: WireModel, ephemeral: bool | None = None, masked: WireModel | None = None
    ) -> Entry:
        entry = self.make_entry(payload, ephemeral, self.last_seq + 1)
        if masked is not None:
            entry = entry._replace(masked=self.make_entry(masked, ephemeral, entry.seq).text)
        self.last_seq += 1
        self.entries.append(entry)
        # Trimming in bulk keeps the cost of a write flat.
        if self._keep and len(self.entries) >= 2 * self._keep:
            del self.entries[: self._keep]
        for watcher in self.watchers:
            watcher(entry.for_readers)
        return entry

    def make_entry(self, payload: WireModel, ephemeral: bool | None = None, seq: int = 0) -> Entry:
        """Builds an entry with this log's envelope, without adding it to the log."""
        type_ = event_type(type(payload))
        if ephemeral is None:
            ephemeral = EVENTS[type_].ephemeral
        # The payload was validated when it was built, and the other fields are our own. A frame
        # model would only check them again, at four times the cost.
        frame = {
            "seq": seq,
            "ts": self._clock.now,
            "call": self.call,
            "agent": self.agent,
            "ephemeral": ephemeral,
            "type": type_,
            "data": payload,
        }
        return Entry(seq, type_, ephemeral, to_json(frame).decode())

    @property
    def last_dropped_seq(self) -> int:
        """The last `seq` that is no longer kept, or 0."""
        return self.last_seq - len(self.entries)

    def after(self, seq: int) -> Iterator[Entry]:
        """The entries after `seq` as readers get them: none ephemeral, and personal data masked."""
        places = range(max(seq - self.last_dropped_seq, 0), len(self.entries))
        later = map(self.entries.__getitem__, places)
        return (entry.for_readers for entry in later if not entry.ephemeral)

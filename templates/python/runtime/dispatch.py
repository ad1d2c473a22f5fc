"""Which message a parsed frame is, whichever library checks it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any, Generic, Self, TypeVar

from .faults import WireError
from .leniency import EXACT, FORMER_NAMES, UNKNOWN_KEYS, UNKNOWN_VALUES, attempts

Frame = TypeVar("Frame")

_MAX_KEPT_TOPICS = 1024


@dataclass(frozen=True)
class Reading:
    """How a decoder reads the frames of one direction."""

    tag: str
    """The key that holds a message's tag."""
    unknown_values: bool
    """Unless it is strict, it keeps enum values and union tags that the spec lacks."""
    integer_tags: bool = False
    unknown_type: str | None = None
    """If it keeps unknown keys and types too: the class in `frames` for such a type."""
    unknown_topic: str | None = None
    """The same for an unknown topic, whose frames may be any JSON."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """For each topic as the spec writes it, the pattern of its names."""


class Dispatcher(ABC, Generic[Frame]):
    """Each of `messages` has a `frame`, `tag`, `whole_frame`, `claimed_tags` and `topics`."""

    _misfit: type[Exception]
    """What `_validate` raises."""

    def __init__(
        self,
        messages: Mapping[Any, Any],
        reading: Reading,
        on_topic: frozenset[str] | None = None,
    ) -> None:
        """`on_topic` makes it the reader for a topic, which just these types have."""
        self._messages, self._reading, self._on_topic = messages, reading, on_topic
        self._tag = reading.tag
        self._types = {
            type_ if info.tag is None else info.tag: type_
            for type_, info in messages.items()
            if not info.whole_frame
        }
        untagged = [type_ for type_, info in messages.items() if info.whole_frame]
        own = [type_ for type_ in untagged if type_ in (on_topic or ())]
        self._untagged = own, [type_ for type_ in untagged if type_ not in own]
        self._leniency = UNKNOWN_KEYS if reading.unknown_type else FORMER_NAMES
        if reading.unknown_values:
            self._leniency = UNKNOWN_VALUES
        remembered: Any = lru_cache(_MAX_KEPT_TOPICS)
        self.on: Callable[[str], Self] = remembered(self._for_topic)
        self._narrowed: dict[frozenset[str], Self] = {}

    def _for_topic(self, topic: str) -> Self:
        """The reader of the messages that have this topic, or have none."""
        patterns, messages = self._reading.topics, self._messages.items()
        if not patterns:
            return self
        fitting = {k for k, pattern in patterns.items() if re.fullmatch(pattern, topic)}
        types = frozenset(
            k for k, info in messages if fitting.intersection(info.topics)
        )
        if types not in self._narrowed:
            kept = {k: info for k, info in messages if k in types or not info.topics}
            self._narrowed[types] = type(self)(kept, self._reading, types)
        return self._narrowed[types]

    def read(self, value: Any, context: object) -> Frame:
        """A frame is the message that its tag names. Failing that, it is the first
        whole-frame message that it fits exactly, and then the first that it fits at all.
        Those of its topic are tried before those that have none.
        """
        tag = self._tag_of(value)
        if tag in self._types:
            return self._validate(self._model(tag), value, context)
        misfits: dict[str, Any] = {}
        for types, attempt in product(filter(None, self._untagged), attempts(context)):
            fits = self._fits(types, value, attempt, misfits)
            for type_, frame in fits:
                if self._on_topic is None and self._messages[type_].topics:
                    self._refuse_rival(type_, (other for other, _ in fits))
                return frame
        if claimants := {
            k: e for k, e in misfits.items() if tag in self._messages[k].claimed_tags
        }:
            raise self._why_no_message(value, claimants)
        reading, unknown_topic = self._reading, self._on_topic == frozenset()
        kept_as = reading.unknown_topic if unknown_topic else None
        # A topic that only whole frames have does a tag's job.
        named_by_topic = 0 < len(self._untagged[0]) == len(self._on_topic or ())
        if not kept_as and tag is not None and not named_by_topic:
            kept_as = reading.unknown_type
        if kept_as and context is not EXACT:
            return self._validate(self._unrecognized(kept_as), value, context)
        if unknown_topic:
            raise WireError("no message has this topic")
        own = {type_: misfits[type_] for type_ in self._untagged[0]}
        raise self._why_no_message(value, own or misfits)

    def _fits(
        self,
        types: list[str],
        value: Any,
        context: object,
        misfits: dict[str, Any],
    ) -> Iterator[tuple[str, Frame]]:
        for type_ in types:
            try:
                yield type_, self._validate(self._messages[type_].frame, value, context)
            except self._misfit as error:
                misfits[type_] = error

    def _refuse_rival(self, first: str, others: Iterator[str]) -> None:
        """Raises if only a topic could tell the first message from one of the others."""
        ours = self._messages[first].topics
        for other in others:
            theirs = self._messages[other].topics
            if theirs and set(theirs) != set(ours):
                both = f"{first!r} (on {ours[0]}) and {other!r} (on {theirs[0]})"
                raise WireError(f"fits {both}; give topic= to say which it is")

    def _tag_of(self, value: object) -> Any:
        """None unless the frame has a tag of the right kind."""
        tag = value.get(self._tag) if isinstance(value, dict) else None
        if not self._reading.integer_tags:
            return tag if isinstance(tag, str) else None
        if isinstance(tag, float) and tag.is_integer():
            return int(tag)
        return tag if isinstance(tag, int) and not isinstance(tag, bool) else None

    def _why_no_message(self, value: Any, misfits: Mapping[str, Any]) -> WireError:
        """The fault by the nearest whole-frame message, or else the fault in the tag."""
        if nearest := self._nearest(value, misfits):
            return nearest
        if not isinstance(value, dict):
            return WireError("a frame must be a JSON object")
        if (tag := self._tag_of(value)) is not None:
            # Unlike `repr`, a Decimal can show an integer of any length.
            shown = repr(tag[:80]) if isinstance(tag, str) else f"{Decimal(tag):.80}"
            where = " on this topic" if self._on_topic else ""
            return WireError(f"unknown type {shown}{where}", [self._tag])
        kind = "an integer" if self._reading.integer_tags else "a string"
        has_tag = self._tag in value
        return WireError(f"must be {kind}" if has_tag else "is required", [self._tag])

    @abstractmethod
    def _model(self, tag: str | int) -> Any:
        """The `frame` of the message that has this tag."""

    @abstractmethod
    def _unrecognized(self, name: str) -> Any:
        """The same for a name from `Reading`."""

    @abstractmethod
    def _validate(self, model: Any, value: Any, context: object) -> Frame: ...

    @abstractmethod
    def _nearest(self, value: Any, misfits: Mapping[str, Any]) -> WireError | None:
        """The fault by the whole-frame message that was meant, if one was."""

"""The requests that were sent on a socket, and which of them a frame follows."""

import asyncio
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..errors import WireError
from ._frames import Received, value_at
from ._ids import Ids
from ._inbox import Inbox
from ._role import Exchange, FollowUp, Path

Key: TypeAlias = tuple[str, Path, object]
"""A follow-up's type, where it repeats an id, and that id."""

# Not bool, since Python takes True for 1.
_ID_CLASSES = (int, str, float)


def key_of(part: FollowUp, id_: object) -> Key:
    return part.message, part.id, id_ if part.id and type(id_) in _ID_CLASSES else None


@dataclass(eq=False, slots=True)
class Call:
    """A call or a stream. With no `result` and no `items`, the program has given it up."""

    type: str
    exchange: Exchange
    id: object
    """The one that was made for it."""
    keys: list[Key]
    result: "asyncio.Future[Received | Exception] | None"
    items: Inbox | None
    needs_cancel: bool = False
    """Whether the peer is to be told that it was given up."""

    @property
    def is_due(self) -> bool:
        """Whether it still lacks the result that it will get."""
        return bool(self.result and not self.result.done())

    @property
    def is_waiting(self) -> bool:
        return self.is_due or (self.items is not None and self.items.is_awaited)

    def settle(self, outcome: Received | Exception) -> None:
        if self.result and self.is_due:
            self.result.set_result(outcome)

    def fail(self, error: Callable[[], Exception]) -> None:
        self.settle(error())
        if self.items is not None:
            self.items.end(error)


class Calls:
    """It outlives a client, so that the next one on the socket takes only its own replies."""

    def __init__(self) -> None:
        self._by_key: dict[Key, list[Call]] = {}
        self._id_paths: dict[str, dict[Path, None]] = {}
        self._ids_made = 0
        self._ids_in_use: set[object] = set()

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def new_id(self, ids: Ids | None) -> Any:
        if not ids:
            return None
        for _ in range(len(self._ids_in_use) + 1):
            id_ = ids[self._ids_made % len(ids)]
            self._ids_made += 1
            if id_ not in self._ids_in_use:
                return id_
        raise WireError(f"all {len(ids)} ids are in use")

    # Only with replies.
    def add(self, call: Call) -> None:
        self._ids_in_use.add(call.id)
        for key in call.keys:
            self._by_key.setdefault(key, []).append(call)
            self._id_paths.setdefault(key[0], {})[key[1]] = None

    # Only with replies.
    def remove(self, call: Call) -> None:
        self._ids_in_use.discard(call.id)
        while call.keys:
            calls = self._by_key[key := call.keys.pop()]
            calls.remove(call)
            if not calls:
                del self._by_key[key]

    # Only with replies.
    def is_streaming(self, key: Key) -> bool:
        return any(call.items is not None for call in self._by_key.get(key, ()))

    # Only with replies.
    def find(self, frame: Received) -> tuple[Call, WireError | None] | None:
        """The oldest call that the frame follows, and the fault if it cannot be its answer."""
        fault = frame.frame if isinstance(frame.frame, WireError) else None
        # A bad frame with no tag may be any reply that has an id.
        types = self._id_paths if fault and frame.type is None else (frame.type or "",)
        for type_ in types:
            for path in self._id_paths.get(type_, ()):
                id_ = value_at(frame.json, path) if path else None
                if (path or frame.type is None) and type(id_) not in _ID_CLASSES:
                    continue
                if calls := self._by_key.get((type_, path, id_)):
                    return calls[0], fault
                if path and (
                    calls := self._by_key.get((type_, path, ours := _other_kind(id_)))
                ):
                    fault = WireError(
                        f"the peer gave the id {ours!r} back as {id_!r}", path
                    )
                    fault.type, fault.raw = frame.type, frame.raw
                    return calls[0], fault
        return None


def _other_kind(id_: object) -> object:
    """1 for "1", and "1" for 1."""
    if isinstance(id_, str) and len(id_) < 20 and id_.removeprefix("-").isdecimal():
        return int(id_)
    return str(id_)


_BY_SOCKET: dict[int, Calls] = {}


def calls_on(socket: object) -> Calls:
    """By identity, since a socket need not be hashable."""
    calls = _BY_SOCKET.get(id(socket))
    if calls is None:
        calls = Calls()
        # An object with `__slots__` may take no weak reference, and so cannot be told again.
        with suppress(TypeError):
            weakref.finalize(socket, _BY_SOCKET.pop, id(socket))
            _BY_SOCKET[id(socket)] = calls
    return calls

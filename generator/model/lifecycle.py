"""The order of a protocol's messages: a state machine that events move on.

A life is one run of the machine, such as a call. A message with `during` may come only in those
states, and an event with `enters` moves its life to that state. Whoever joins in the middle does
not know the state, so steps are taken on the set of the states that are still possible.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias, TypeVar

from ..errors import Position
from .types import Json

States: TypeAlias = frozenset[str]
Life: TypeAlias = str | int | float
"""The value of the `per` field."""
CONNECTION: Life = ""
"""The only life of a lifecycle without `per`."""


class Ordered(Protocol):
    """What a lifecycle reads of a message."""

    @property
    def during(self) -> tuple[str, ...] | None: ...
    @property
    def enters(self) -> str | None: ...


Event = TypeVar("Event", bound=Ordered)


@dataclass(frozen=True)
class Lifecycle:
    position: Position
    states: Mapping[str, str]
    """Each with its doc. The first is the start."""
    per: str | None = None
    """The envelope field that tells lives apart. None if a connection is one life."""

    @cached_property
    def start(self) -> str:
        return next(iter(self.states))

    @cached_property
    def all_states(self) -> States:
        return frozenset(self.states)

    def life_of(self, frame: Mapping[str, Json]) -> Life | None:
        """None if the frame belongs to no life, so that no order applies to it."""
        if self.per is None:
            return CONNECTION
        life = frame.get(self.per)
        return life if isinstance(life, str | int | float) else None

    def allowed(self, message: Ordered) -> States:
        """The states that the message may come in."""
        return self.all_states if message.during is None else frozenset(message.during)

    def step(self, possible: States, event: Ordered) -> States:
        """The states that are possible after the event. Empty if it is out of order."""
        if event.during is not None:
            possible = possible.intersection(event.during)
        return frozenset((event.enters,)) if possible and event.enters is not None else possible

    def transitions(self, events: Iterable[Event]) -> list[tuple[str, Event, str]]:
        """Each move from one state to another: from, by which event, and to."""
        return [
            (state, event, event.enters)
            for event in events
            if event.enters is not None
            for state in event.during or self.states
            if state != event.enters
        ]

    def final_states(self, events: Iterable[Ordered]) -> States:
        """Those that no event leads out of. A life that reaches one is finished."""
        return self.all_states - {state for state, _, _ in self.transitions(events)}

    def routes(self, start: str, events: Iterable[Event]) -> dict[str, list[Event]]:
        """The fewest of these events that lead to each state, with the nearest states first."""
        moves: dict[str, list[tuple[Event, str]]] = {}
        for state, event, target in self.transitions(events):
            moves.setdefault(state, []).append((event, target))
        routes: dict[str, list[Event]] = {start: []}
        for here in (reached := [start]):
            for event, target in moves.get(here, ()):
                if target not in routes:
                    routes[target] = [*routes[here], event]
                    reached.append(target)
        return routes

    def reachable(self, events: Iterable[Ordered]) -> States:
        return frozenset(self.routes(self.start, events))

"""Sequences of events in an order that the spec allows.

Each step picks a life, and then an event that the life's state allows. Events that change the state
are few among many, so some steps pick only from those. A random walk seldom gets far, so each
example also draws a goal, and ends by taking a life there along the shortest path.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hypothesis import strategies as st

from ._entry_points import FrameRules
from ._records import Record
from ._rules import Budget, Rule, choose, index_below, part, whole


@dataclass(frozen=True)
class Conversations:
    """The first of `states` is the start. `ids` are the rules for the field `per`."""

    frames: FrameRules
    ids: Sequence[Rule] = ()
    per: str | None = None
    states: Sequence[str] = ("",)
    during: Mapping[str, Sequence[str]] = field(default_factory=dict)
    enters: Mapping[str, str] = field(default_factory=dict)

    def legal(
        self, /, *types: str, max_events: int = 50, max_lives: int = 3, **pins: object
    ) -> st.SearchStrategy[list[Any]]:
        """Lists of valid events in a legal order, with every life from its start.

        Types and keywords are those of `events()`.
        """
        if max_events < 0 or max_lives < 1:
            raise ValueError("max_events must be at least 0, and max_lives at least 1")
        rules = dict(self.frames.chosen(types, pins))
        lives = max_lives if self.per else 1
        # If the test pins the field `per`, the lives' ids come from that pin.
        ids = self.ids
        for type_, rule in rules.items():
            if type_ not in self.frames.untagged and isinstance(rule, Record):
                pinned = (each for name, each in rule.pins.items() if name in pins)
                ids = [each.rule for each in pinned if each.name == self.per] or ids
        return whole(
            lambda draw, budget: _Walk(self, rules, ids, lives).run(
                draw, budget, max_events
            )
        )

    def allows(self, type_: str, state: str) -> bool:
        return type_ not in self.during or state in self.during[type_]


class _Walk:
    """The state of one example while it is drawn."""

    def __init__(
        self,
        order: Conversations,
        rules: Mapping[str, Rule],
        ids: Sequence[Rule],
        lives: int,
    ) -> None:
        self._order, self._rules, self._id_rules, self._lives = order, rules, ids, lives
        self._types = list(rules)
        self._moves = [each for each in rules if each in order.enters]
        self._ids: list[Any] = []
        self._states: dict[Any, str] = {}
        self._events: list[Any] = []

    def run(self, draw: st.DrawFn, budget: Budget, most: int) -> list[Any]:
        goal = choose(draw, self._order.states)
        # Drawn first, so that dropping a step does not take a life's id with it.
        self._ids = [
            choose(draw, self._id_rules).value(draw, budget) if self._id_rules else None
            for _ in range(1 + choose(draw, range(self._lives)))
        ]
        step = part(self._step)
        for _ in range(most):
            if not draw(step):
                break
        life = self._ids[0]
        path = self._shortest_path(self._state(life), goal)
        for type_ in path[: most - len(self._events)]:
            draw(part(partial(self._add, type_, life)))
        return self._events

    def _state(self, life: Any) -> str:
        return self._states.get(life, self._order.states[0])

    def _step(self, draw: st.DrawFn, budget: Budget) -> bool:
        """False ends the walk, and is what a step shrinks to."""
        if not (kind := draw(index_below(12))):
            return False
        life = self._ids[draw(index_below(self._lives)) % len(self._ids)]
        # An index into all types keeps its meaning when the shrinker drops an earlier step.
        index = choose(draw, range(len(self._types)))
        state = self._state(life)
        moves = self._moves if kind > 8 else []
        for types in (moves, [self._types[index]], self._types):
            if allowed := [each for each in types if self._order.allows(each, state)]:
                self._add(allowed[index % len(allowed)], life, draw, budget)
                break
        return True

    def _add(self, type_: str, life: Any, draw: st.DrawFn, budget: Budget) -> None:
        order = self._order
        frame = self._rules[type_].value(draw, budget)
        if type_ not in order.frames.untagged:
            if order.per:
                frame[order.per] = life
        elif order.frames.may_be_misread(type_, frame):
            return
        elif order.per:
            # A whole frame has no envelope, so it keeps the life that was drawn for it, if any.
            named = frame.get(order.per) if isinstance(frame, dict) else None
            if not isinstance(named, str | int | float):
                self._events.append(frame)
                return
            life = named
        if order.allows(type_, state := self._state(life)):
            self._states[life] = order.enters.get(type_, state)
            self._events.append(frame)

    def _shortest_path(self, start: str, goal: str) -> list[str]:
        """The fewest event types that lead from `start` to `goal`. Empty if none do."""
        paths: dict[str, list[str]] = {start: []}
        waiting = deque(paths)
        while waiting and goal not in paths:
            state = waiting.popleft()
            for type_ in self._moves:
                entered = self._order.enters[type_]
                if entered not in paths and self._order.allows(type_, state):
                    paths[entered] = [*paths[state], type_]
                    waiting.append(entered)
        return paths.get(goal, [])

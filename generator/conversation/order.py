"""Follows each life through the spec's lifecycle.

A "life" is one run through it: one call, one job, or the connection itself.

A capture may begin anywhere, so each life has a set of possible states, which each event narrows.
An event that none of them allows is reported. Either that event or an earlier one was misplaced,
so the life continues in the states of both readings. One misplaced entry then does not turn every
later one into a finding.

Open lives are all kept, and so are the latest finished ones. Of older ones only a hash and the way
that they ended are kept, in two generations: when the newer is full, the older is forgotten.
"""

from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cache
from typing import TypeAlias

from ..model.lifecycle import CONNECTION, Life, Lifecycle, States
from ..model.spec import Message, Spec
from ..model.types import Json
from ..values.faults import shown
from ..values.wording import listed

MAX_FINISHED_LIVES = 10_000
MAX_OLD_LIVES = 250_000
"""In each generation."""

_Ending: TypeAlias = tuple[States, str | None]


def life_of(lifecycle: Lifecycle | None, frame: Json) -> Life | None:
    """None if no order applies to the frame, which may be any JSON."""
    return lifecycle.life_of(frame if isinstance(frame, dict) else {}) if lifecycle else None


@dataclass(slots=True)
class History:
    """What is known of one life."""

    life: Life
    states: States
    cause: str | None = None
    """The type of the event that put it in these states."""
    place: int | None = 0
    waiting: int = 0
    """How many of its commands wait for a reply."""
    moves: int = 0
    left: dict[str, int] = field(default_factory=dict)
    """For each state that it may have left while commands waited, the number of that move."""

    def states_since(self, moves: int) -> States:
        """Every state that it may have been in since it had made so many moves."""
        return self.states.union(state for state, move in self.left.items() if move >= moves)


class Order:
    """`from_start` and `unit` are as in `Conversation`."""

    def __init__(self, spec: Spec, from_start: bool = False, unit: str | None = None) -> None:
        self._lifecycle, self._unit = spec.protocol.lifecycle, unit
        self._histories: dict[Life, History] = {}
        self._finished: OrderedDict[Life, None] = OrderedDict()
        self._old: dict[Life, _Ending] = {}
        self._older: dict[Life, _Ending] = {}
        self._endings: dict[_Ending, _Ending] = {}
        self.forgotten = 0
        """How many finished lives may again be taken for new ones."""
        events = spec.messages["event"].values()
        self._ordered = {each.type for each in events if each.during is not None or each.enters}
        self._initial: States = frozenset()
        if lifecycle := self._lifecycle:
            self._initial = frozenset([lifecycle.start] if from_start else lifecycle.states)
            self._final = lifecycle.final_states(events)
            self._step = cache(
                lambda states, type_: lifecycle.step(states, spec.messages["event"][type_])
            )

    def states(self, life: Life = CONNECTION) -> States:
        """The states that a life may be in."""
        return known.states if (known := self._known(life)) else self._initial

    def move(self, event: Message, frame: Json, place: int = 0, sure: bool = True) -> str | None:
        """Follows an event. Says why, if it is out of order. Unless `sure`, it may not be one."""
        if event.type not in self._ordered or not (history := self._history(frame)):
            return None
        assert self._lifecycle
        before, problem = history.states, None
        after = self._step(before, event.type)
        if not sure:
            after |= before
        elif not after:
            problem = self.misplaced(event, history)
            after = before | self._step(self._lifecycle.all_states, event.type)
        if after != before:
            history.states, history.cause, history.place = after, event.type, place
            if history.waiting:
                history.left.update(dict.fromkeys(before, history.moves))
            history.moves += 1
            self._finished.pop(history.life, None)
            if after <= self._final:
                self._finish(history.life)
        return problem

    def obstacle(self, command: Message, frame: Json) -> str | None:
        """Why a command may not come now, if no possible state allows it."""
        if command.during is None or (life := life_of(self._lifecycle, frame)) is None:
            return None
        history = self._known(life) or History(life, self._initial)
        is_allowed = history.states.intersection(command.during)
        return None if is_allowed else self.misplaced(command, history)

    def watch(self, frame: Json) -> History | None:
        """The history of a command's life, which keeps the states it leaves until `release`."""
        if history := self._history(frame):
            history.waiting += 1
        return history

    def release(self, history: History) -> None:
        history.waiting -= 1
        if not (history.waiting or history.cause):
            del self._histories[history.life]

    def misplaced(self, message: Message, history: History) -> str:
        assert self._lifecycle
        per, states = self._lifecycle.per, self._lifecycle.states
        who = f"{per} {shown(history.life)}" if per else "the connection"
        now = listed(each for each in states if each in history.states)
        since = history.cause or "its start"
        if history.cause and self._unit and history.place is not None:
            since += f" at {self._unit} {history.place}"
        during = listed(message.during or ())
        return f"{message.type}: may come only during {during}, but {who} is {now} since {since}"

    def _history(self, frame: Json) -> History | None:
        if (life := life_of(self._lifecycle, frame)) is None:
            return None
        if not (history := self._histories.get(life) or self._known(life)):
            history = self._histories[life] = History(life, self._initial)
        return history

    def _known(self, life: Life) -> History | None:
        key = _key(life)
        if ending := self._old.pop(key, None) or self._older.pop(key, None):
            self._histories[life] = History(life, *ending, place=None)
            self._finish(life)
        return self._histories.get(life)

    def _finish(self, life: Life) -> None:
        self._finished[life] = None
        if len(self._finished) > MAX_FINISHED_LIVES:
            oldest = self._histories.pop(self._finished.popitem(last=False)[0])
            if len(self._old) == MAX_OLD_LIVES:
                self.forgotten += len(self._older)
                self._older, self._old = self._old, {}
            ending = oldest.states, oldest.cause
            self._old[_key(oldest.life)] = self._endings.setdefault(ending, ending)


def _key(life: Life) -> Life:
    """Of one size, however long the id. Numbers stay, since -1 and -2 have the same hash."""
    return hash(life) if isinstance(life, str) else life

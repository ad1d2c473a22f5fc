"""Sends the mock's events, each only where the order allows it. No I/O.

A "life" is one run through the spec's lifecycle, such as one call. Some changes of its state are
the server's own moves: no command causes them, just as no command makes a telephone ring. When a
message needs a state that such moves lead to, they are sent first.
"""

from collections import OrderedDict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from ...conversation.order import life_of
from ...conversation.rules import Rules
from ...model.exchanges import value_at, with_value
from ...model.lifecycle import Life
from ...model.spec import Message, Spec
from ...model.types import Json
from .composing import Composer, Edit, Templates, echoed, fitted
from .counters import Counter

MAX_LIVES = 100_000


class Answer(NamedTuple):
    frames: list[bytes]
    """As JSON in UTF-8."""
    notes: list[str]
    """For people: why a command was refused, or a frame left out."""


class Moves:
    """Where the server's own moves lead. All connections share it."""

    def __init__(self, spec: Spec, rules: Rules) -> None:
        self._spec, self._rules, self._lifecycle = spec, rules, spec.protocol.lifecycle
        self.route = cache(self._shortest)

    def greeting(self) -> tuple[str, ...]:
        """The states that the server must lead a new connection to, before its client can go on."""
        if not (lifecycle := self._lifecycle) or lifecycle.per:
            return ()
        commands = [each.during for each in self._spec.messages["command"].values() if each.during]
        if (lifecycle.start,) in commands:
            return ()
        events = [e.during for e in self._spec.messages["event"].values() if not e.enters]
        later = (each for each in commands or events if each and lifecycle.start not in each)
        return tuple(state for each in later for state in each)

    def _shortest(self, state: str, during: tuple[str, ...]) -> Sequence[Message]:
        """The fewest of the server's own moves that lead to one of these states, if any do."""
        assert self._lifecycle
        events = self._spec.messages["event"].values()
        caused = {*self._rules.answers, *(key for key, by in self._spec.written_by.items() if by)}
        routes = self._lifecycle.routes(state, (each for each in events if each.type not in caused))
        # A life is not ended for the sake of a message that could also come before its end.
        goals = set(during) - self._lifecycle.final_states(events) or set(during)
        return next((route for end, route in routes.items() if end in goals), [])


class Sender:
    """One connection's lives and counters. What it sends is added to the latest answer."""

    def __init__(
        self,
        spec: Spec,
        composer: Composer,
        moves: Moves,
        counters: Mapping[str, Counter],
        seed: int,
        states: Mapping[Life, str],
    ) -> None:
        self._composer, self._moves, self._random = composer, moves, Random(seed)
        self._lifecycle, self._states = spec.protocol.lifecycle, OrderedDict(states)
        self._counters, self._counted = counters, 0
        self._answer = Answer([], [])

    def begin_answer(self) -> Answer:
        self._answer = Answer([], [])
        return self._answer

    def note(self, text: str) -> None:
        self._answer.notes.append(text)

    def has_begun(self, life: Life) -> bool:
        return life in self._states

    def send(self, event: Message, frame: Json, given: Container[str] = ()) -> Json:
        """Returns the frame as it is sent, if it is. Its counters advance, except those `given`."""
        if (life := self.life_of(frame)) is not None:
            if event.during is not None and (state := self.state(life)) not in event.during:
                self.note(f"{event.type} is left out: the state is {state}")
                return None
            if event.enters:
                self._states[life] = event.enters
                self._states.move_to_end(life)
                if len(self._states) > MAX_LIVES:
                    self._states.popitem(last=False)
        if (counters := self._counters) and isinstance(frame, dict):
            keys = (key for key in counters if frame.get(key) is not None and key not in given)
            if edits := [((key,), counters[key](self._counted)) for key in keys]:
                frame = fitted(frame, edits, self._composer.fits(event.type))
                self._counted += 1
        self._answer.frames.append(self._composer.encode(frame))
        return frame

    def send_event(
        self, templates: Templates, command: Message, frame: Json, life: Life | None
    ) -> Life | None:
        """Returns the command's life, or a new one if it had none and the event needs one."""
        event = templates.event
        if not templates.frames:
            need = "its topic to be told apart, or an example" if event.topics else "an example"
            self.note(f"{event.type} is left out: it needs {need}")
            return life
        landed = self.filled(templates, echoed(templates, frame) + self.life_edits(templates, life))
        if event.during is not None or event.enters:
            if life is None and (per := self._per):
                if all(path != (per,) for path, _ in echoed(templates, frame)):
                    landed = self._in_a_new_life(templates, landed, per)
                life = self.life_of(landed)
            if (own := self.life_of(landed)) is not None:
                self.reach(event.during, own, command, frame)
        self.send(event, landed)
        return life

    def reach(
        self, during: tuple[str, ...] | None, life: Life, command: Message | None, frame: Json
    ) -> bool:
        """Whether the life is in one of these states, after any of the server's own moves there."""
        if during is None or self.state(life) in during:
            return True
        for event in self._moves.route(self.state(life), during):
            templates = self._composer.event(event.type, command.type if command else None)
            if not templates.frames:
                return False
            edits = [edit for edit in echoed(templates, frame) if edit[0] != (self._per,)]
            move = self.filled(templates, edits + self.life_edits(templates, life, always=True))
            if self.life_of(move) != life:
                return False
            self.send(event, move)
        return self.state(life) in during

    def assume(self, message: Message, frame: Json) -> None:
        """A conversation may begin in any state, and may leave out moves."""
        life = self.life_of(frame)
        if life is not None and message.during and self.state(life) not in message.during:
            self._states[life] = message.during[0]

    def life_edits(
        self, templates: Templates, life: Life | None, always: bool = False
    ) -> list[Edit]:
        """The edit that puts an event in the command's life, if the order applies to the event."""
        ordered = always or templates.event.during is not None or templates.event.enters
        return [((self._per,), life)] if ordered and self._per and life is not None else []

    def filled(self, templates: Templates, edits: list[Edit]) -> Json:
        frames = templates.frames
        frame = self._random.choice(frames) if frames[1:] else frames[0]
        return fitted(frame, edits, templates.fits)

    def life_of(self, frame: Json) -> Life | None:
        return life_of(self._lifecycle, frame)

    def state(self, life: Life) -> str:
        assert self._lifecycle
        return self._states.get(life, self._lifecycle.start)

    @property
    def _per(self) -> str | None:
        return self._lifecycle.per if self._lifecycle else None

    def _in_a_new_life(self, templates: Templates, frame: Json, per: str) -> Json:
        for name in self._names_like(value_at(frame, (per,))):
            if name not in self._states and templates.fits(
                named := with_value(frame, (per,), name)
            ):
                return named
        return frame

    def _names_like(self, example: Json) -> Iterator[Life]:
        """Candidate names for a new life, those most like the spec's example first."""
        digits = f"{self._random.getrandbits(48):012x}"
        if isinstance(example, str):
            yield example
            yield f"{example}_{digits[:8]}"
            # Changing only the end is the likeliest way to still match a pattern or a format.
            for end in (digits, str(int(digits, 16))):
                yield from (example[:-size] + end[-size:] for size in (12, 4, 2, 1))
        elif isinstance(example, int | float):
            yield example
            yield example + len(self._states)
        yield from (digits, len(self._states) + 1)

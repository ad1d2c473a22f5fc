"""What to send for each command: first every boundary and every edit once, then random frames."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from ...conversation.checker import Conversation
from ...conversation.rules import Rules
from ...model.exchanges import KeyPath, value_at, with_value
from ...model.reading import EXACT
from ...model.spec import Message, Spec
from ...model.types import Json, Type, UnionType, parts
from ...strategies.boundaries import Boundaries
from ...strategies.building import draw
from ...strategies.rules._rules import ABSENT, Edit, Rule
from ...values.dispatch import Dispatcher
from ...values.faults import Fault, Path
from ...values.samples import NoSample, Samples
from .paths import name_of, places

MAX_PLANNED = 2000
"""Boundaries of one command, and as many edits."""
_TRIES = 3
_BATCH = 30
# A frame gets its id when it is sent, and ids grow longer during a run.
_ROOM_FOR_ID = 12


def as_text(frame: Json) -> str:
    return json.dumps(frame, ensure_ascii=False, separators=(",", ":"))


class Case(NamedTuple):
    frame: Json
    """Valid, though its ids mean nothing to the server yet."""
    focus: Path | None = None
    """The place that it is meant to test."""
    edit: Edit | None = None
    tries: int = 1


class Referee:
    """Judges the commands that are about to be sent, and numbers them."""

    def __init__(self, spec: Spec, max_bytes: int) -> None:
        self._spec, self._max_bytes = spec, max_bytes
        self._exact = Dispatcher(spec, "command", EXACT)
        # Shared, so that a schema is compiled once for all connections.
        self._dispatchers = Conversation(spec).dispatchers
        self._declared = self._dispatchers["command"]
        self.rules = Rules(spec, "command")
        self.id = self.rules.id[0] if self.rules.id else None
        self.per = spec.protocol.lifecycle.per if spec.protocol.lifecycle else None
        self.is_tolerant = "command" in spec.protocol.tolerant
        """Whether the server may pass over what it does not know, and so take invalid commands."""
        lists_refusals = any(each.refusals for each in spec.messages["command"].values())
        codes = [self.rules.malformed.get(each) for each in ("type", "payload")]
        self.open_codes = [] if lists_refusals or codes[0] == codes[1] else [*filter(None, codes)]
        """With no refusals listed, as after an import, "no such method" and "bad params" pass."""
        self._takes_id = {
            command.type
            for command in spec.messages["command"].values()
            if self.id and spec.types_at(spec.frame_type(command), (self.id,))
        }

    def conversation(self, from_start: bool) -> Conversation:
        # It would number events and probes too, which the report does not show.
        return Conversation(
            self._spec, from_start=from_start, unit=None, dispatchers=self._dispatchers
        )

    def command_of(self, frame: Json) -> Message | None:
        """None if the frame is invalid."""
        return self._exact.message_of(frame)

    def faults(self, frame: Json) -> list[Fault]:
        """Those that a server must find in it."""
        return self._declared.judge(frame).faults

    def is_like(self, frame: Json) -> Callable[[Json], bool]:
        """Tests whether another frame is the same valid command, or is wrong in the same way."""
        if command := self.command_of(frame):
            return lambda other: self.command_of(other) is command

        def flaws(value: Json) -> list[object]:
            faults = ((each.path, each.kind) for each in self.faults(value))
            return [self._exact.named_by(value), *faults]

        wanted = flaws(frame)
        return lambda other: not self.command_of(other) and flaws(other) == wanted

    def is_invalid(self, frame: Json) -> bool:
        return not self._declared.accepts(frame)

    def fits(self, frame: Json) -> bool:
        return len(as_text(frame).encode()) + _ROOM_FOR_ID * bool(self.id) <= self._max_bytes

    def with_id(self, frame: Json, number: int) -> Json:
        """With an id of its own, if its type has room for one. An invalid frame stays so."""
        if not (path := self._id_path(frame)):
            return frame
        old, digits = value_at(frame, path), str(number)
        ids: list[Json] = [f"f{number}", 1000 + number, number % 100 + 1]
        if isinstance(old, str):
            ids.append(old[: -len(digits)] + digits)
        ids.sort(key=lambda each: type(each) is not type(old))
        return next(
            filter(self.is_like(frame), (with_value(frame, path, each) for each in ids)), frame
        )

    def _id_path(self, frame: Json) -> KeyPath | None:
        named = self._exact.named_by(frame) or self.command_of(frame)
        takes_id = named and named.type in self._takes_id
        if self.id and isinstance(frame, dict) and (self.id in frame or takes_id):
            return (self.id,)
        # Two open streams must not share an id.
        exchange = self.rules.exchanges.get(named.type) if named else None
        path = exchange.item.request_id if exchange and exchange.item else None
        return path if path and value_at(frame, path) is not None else None


class Cases:
    """The frames to send for one command: a plan of boundaries and edits, then random ones."""

    def __init__(
        self,
        spec: Spec,
        command: Message,
        referee: Referee,
        boundaries: Boundaries,
        rule: Rule,
        random: Random,
    ) -> None:
        self.command, self._spec, self._referee = command, spec, referee
        self._boundaries, self._rule, self._random = boundaries, rule, random
        self._type = spec.frame_type(command)
        self._drawn: list[Json] = []
        ordinary = Samples(spec).frames(command)
        with suppress(NoSample):
            ordinary += (boundaries.plain(self._type, full) for full in (False, True))
        self.ordinary = list(filter(self._is_usable, ordinary))
        """The spec's examples, and plain frames with and without their optional parts."""
        valid = list(islice(self._sweep(), MAX_PLANNED))
        invalid = list(
            islice(self._edits([*self.ordinary, *(c.frame for c in valid)]), MAX_PLANNED)
        )
        # A tolerant server takes some edits, such as an unknown key.
        invalid = [c for c in invalid if c.edit and referee.is_invalid(c.edit.applied_to(c.frame))]
        self.probes = [each for each in invalid if len(each.focus or ()) > 1][:1] or invalid[-1:]
        valid, invalid = _in_rounds(valid, random), _in_rounds(invalid, random)
        first = [Case(frame) for frame in self.ordinary]
        self._planned = {True: deque([*first, *valid]), False: deque(invalid)}
        self.size = len(valid)
        """How many boundaries it has."""

    @property
    def planned(self) -> int:
        return sum(map(len, self._planned.values()))

    def next(self, planned: bool) -> Case | None:
        random = self._random
        if planned and self.planned:
            return random.choice(list(filter(None, self._planned.values()))).popleft()
        frame = self._random_frame()
        if frame is None or not self._is_usable(frame):
            return None
        if random.random() > 0.15:
            return Case(frame)
        edits = list(self._usable_edits(frame))
        if not edits:
            return None
        edit = random.choice(edits)
        return Case(frame, edit.path, edit)

    def retry(self, case: Case) -> None:
        """Queues a refused case again, since the server's state may have been the reason."""
        if case.focus is not None and case.tries < _TRIES:
            self._planned[case.edit is None].append(case._replace(tries=case.tries + 1))

    def _random_frame(self) -> Json:
        random, way = self._random, self._random.random()
        if way < 0.3 and self.ordinary:
            return random.choice(self.ordinary)
        # A batch from Hypothesis costs as much as a hundred frames, so the plan goes first.
        if way < 0.8 or self.planned:
            with suppress(NoSample):
                return self._boundaries.mixed(self._type, random)
        if not self._drawn:
            self._drawn = draw(self._rule, _BATCH, random.getrandbits(32))
        return self._drawn.pop() if self._drawn else None

    def _is_usable(self, frame: Json) -> bool:
        return self._referee.command_of(frame) is self.command and self._referee.fits(frame)

    def _sweep(self) -> Iterator[Case]:
        seen = set(map(as_text, self.ordinary))
        sweeps = (self._boundaries.sweep(self._type, full) for full in (False, True))
        for place, frame, _ in chain(*sweeps):
            if place[:1] != (self._referee.id,) and (text := as_text(frame)) not in seen:
                seen.add(text)
                if self._is_usable(frame):
                    yield Case(frame, place)

    def _edits(self, valid: list[Json]) -> Iterator[Case]:
        shapes = self._spec.shapes.values()
        tags = {tag for shape in shapes for tag in _tags(shape.type)}
        covered: set[object] = set()
        seen: set[object] = set()
        counts: Counter[object] = Counter()
        for frame in valid:
            # Listing a frame's edits is slow, so one that has no new part is passed over.
            outline = {
                (
                    place,
                    each if isinstance(each, str | int) and name_of(place) in tags else type(each),
                )
                for place, each in places(frame, 1)
            }
            if outline <= covered:
                continue
            covered |= outline
            for edit in self._usable_edits(frame):
                key = edit.path, edit.flaw, repr(edit.value)
                if key not in seen and counts[edit.path, edit.flaw] < 6:
                    seen.add(key)
                    counts[edit.path, edit.flaw] += 1
                    yield Case(frame, edit.path, edit)

    def _usable_edits(self, frame: Json) -> Iterator[Edit]:
        # With no id that a server can read, a refusal could not be told from another's.
        spared = [(), (self._referee.id,)] if self._referee.id else []
        # With no tag it would look like a broken reply, and a reply is never answered.
        tag = (self._spec.framings["command"].tag,) if self._spec.reply_types["command"] else None
        edits = (e for e in self._rule.edits(frame) if e.path[:1] not in spared)
        return (e for e in edits if not (e.path == tag and e.value is ABSENT))


def _in_rounds(cases: list[Case], random: Random) -> list[Case]:
    """Each place's first case, then each one's second, so a run cut short has met every limit."""
    counts: Counter[object] = Counter()

    def round_of(case: Case) -> float:
        counts[key := (case.focus, case.edit and case.edit.flaw)] += 1
        return counts[key] + random.random()

    return sorted(cases, key=round_of)


def _tags(type_: Type) -> Iterator[str]:
    if isinstance(type_, UnionType) and type_.tag:
        yield type_.tag
    for part in parts(type_):
        yield from _tags(part)

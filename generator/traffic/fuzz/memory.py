"""Puts values that mean something to the server into commands, so that they are accepted.

A spec does not say that `loan` in one command is the `id` in another's result. So each place in a
command has several sources: the value as drawn, a new id, or a value seen under some name on this
connection. `Sources` counts how often each led to acceptance, and prefers those that did.
"""

import re
import secrets
import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import NamedTuple, TypeAlias

from ...model.lifecycle import Life
from ...model.spec import Message, Spec
from ...model.types import Json
from ...strategies.rules._rules import put
from ...values.faults import Path
from .cases import Case, Referee
from .paths import name_of, overlap, places

_KEY_LIKE = re.compile(r"(?i:(^|[_-])(ids?|key|name|token|handle|slug|ref|uri))$|[a-z]Ids?$")
_VALUES_PER_NAME, _MAX_PLACES, _MAX_ID_LENGTH = 12, 40, 200
# Sources other than a key seen in frames: the value as drawn, an invented id, a value from the
# setup, and one that came with the life's id. The NUL keeps them apart from real keys.
_DRAWN, _NEW, _SETUP, _BESIDE = "\0drawn", "\0new", "\0setup", "\0beside"

Value: TypeAlias = str | int


class Provenance(NamedTuple):
    """Where a value came from: a turn, and its place in the command or in what came back."""

    turn: object = None
    """None for an id that was invented."""
    place: Path = ()
    from_server: bool = False


class Memory:
    """The values seen on one connection, by the name that they stood under."""

    def __init__(self, referee: Referee, is_secret: Callable[[str, str], bool]) -> None:
        self._referee, self._is_secret = referee, is_secret
        self.seen: dict[str, dict[Value, Provenance]] = defaultdict(dict)
        self.invented: set[Value] = set()
        self.setup: dict[str, dict[Value, Provenance]] = {}
        """What `seen` was when the setup was over."""
        self.beside: dict[Value, dict[str, dict[Value, Provenance]]] = {}
        """For each life, the other values at the top of the first frame that named it."""
        self._by_link: dict[Provenance, Value] = {}
        self._first: dict[Value, Provenance] = {}

    def keep_setup(self) -> None:
        for name, values in self.seen.items():
            self.setup[name] = self.setup.get(name, {}) | values

    def learn(self, frame: Json, turn: object, from_server: bool) -> None:
        top: dict[str, dict[Value, Provenance]] = {}
        for place, value in _leaves(frame):
            if place == (self._referee.id,):
                continue
            link = Provenance(turn, place, from_server)
            if self._is_secret(name_of(place), str(value)):
                # A secret goes back only under the key that we gave it, such as a token's.
                if not from_server:
                    self._by_link.setdefault(link, value)
                    self.setup.setdefault(name_of(place), {}).setdefault(value, link)
                continue
            self._by_link.setdefault(link, value)
            if len(str(value)) > 3:
                # Too long to repeat by chance, so link it to the turn that first showed it.
                link = self._first.setdefault(value, link)
            values = self.seen[name_of(place)]
            values[value] = values.pop(value, link)
            if len(values) > _VALUES_PER_NAME:
                del values[next(iter(values))]
            if len(place) == 1:
                top[name_of(place)] = {value: link}
        for life in top.get(self._referee.per or "", ()):
            self.beside.setdefault(life, top)

    def invent(self, like: Value, fits: Callable[[Value], bool]) -> Value | None:
        """Not from the seed, since a server may remember the ids of an earlier run."""
        candidates: list[Value] = [10**6 + secrets.randbelow(10**9)]
        if isinstance(like, str):
            letters = "".join(secrets.choice(string.ascii_lowercase) for _ in range(8))
            candidates = [letters, like[:-8] + "".join(map(_alike, like[-8:]))]
        value = next((each for each in candidates if each != like and fits(each)), None)
        if value is not None and len(str(value)) >= 6:
            self.invented.add(value)
        return value

    def relinked(self, frame: Json, links: Mapping[Path, Provenance]) -> Json:
        """A frame of another connection, with its ids replaced by those of this one."""
        old = dict(_leaves(frame))
        is_like = self._referee.is_like(frame)
        for place, link in links.items():
            if place not in old:
                continue

            def fits(value: Value, place: Path = place, frame: Json = frame) -> bool:
                return is_like(put(frame, place, value))

            if link.turn is None:
                value = self.invent(old[place], fits)
            else:
                latest = next(reversed(self.seen[name_of(link.place)]), None)
                value = self._by_link.get(link, latest)
            if value is not None and fits(value):
                frame = put(frame, place, value)
        return frame


class Grounded(NamedTuple):
    """A frame with known values put in, where they came from, and which sources were chosen."""

    frame: Json
    links: dict[Path, Provenance]
    choices: list[tuple[object, ...]]


class Sources:
    def __init__(self, spec: Spec, referee: Referee, random: Random) -> None:
        self._referee, self._random = referee, random
        self._tag = spec.framings["command"].tag
        self._envelope = {each.name for each in spec.envelopes["command"]}
        self._per = referee.per
        self._counts: dict[tuple[object, ...], list[float]] = defaultdict(lambda: [0, 0])

    def ground(
        self,
        command: Message,
        case: Case,
        memory: Memory,
        in_time: Callable[[Value], bool],
        life: Life | None = None,
    ) -> Grounded:
        """The case's frame, with values that the server knows in place of drawn ones.

        `in_time` says whether a life is in a state that allows the command. With `life`, the
        command is addressed to that one.
        """
        frame, links = case.frame, {}
        choices: list[tuple[object, ...]] = []
        pools = {_SETUP: memory.setup}
        found: dict[Path, Value | None] = dict(_leaves(frame))
        if isinstance(frame, dict):
            # An id of the envelope may have been drawn as null.
            found |= {(key,): None for key in frame if key in self._envelope and frame[key] is None}
        if self._per and command.during is not None and isinstance(frame, dict):
            found.setdefault((self._per,), None)
        # The life comes first, since it decides which other values go with it.
        for place, drawn in sorted(found.items(), key=lambda each: each[0] != (self._per,)):
            if place in ((self._tag,), (self._referee.id,)):
                continue
            if case.focus and overlap(place, case.focus):
                continue

            def fits(value: Value, place: Path = place, frame: Json = frame) -> bool:
                return self._referee.command_of(put(frame, place, value)) is command

            key = (command.type, tuple(each for each in place if isinstance(each, str)))
            name = name_of(place)
            own = {source: pool[name] for source, pool in pools.items() if pool.get(name)}
            addressed = life is not None and place == (self._per,)
            source = name if addressed else self._source(key, name, drawn, memory, own)
            value = None
            if source == _NEW:
                value, link = memory.invent("" if drawn is None else drawn, fits), Provenance()
            elif source != _DRAWN:
                pool = own.get(source) or memory.seen[source]
                values = list(filter(fits, pool))
                if addressed:
                    values = [each for each in values if each == life]
                elif place == (self._per,) and self._random.random() < 0.9:
                    values = list(filter(in_time, values)) or values
                if values:
                    value = (
                        values[-1] if self._random.random() < 0.6 else self._random.choice(values)
                    )
                    link = pool[value]
            if value is None:
                self._counts[*key, source][1] += source != _DRAWN
                source = _DRAWN
            else:
                frame, links[place] = put(frame, place, value), link
                if place == (self._per,):
                    pools[_BESIDE] = memory.beside.get(value, {})
            choices.append((*key, source))
        return Grounded(frame, links, choices)

    def record(self, grounded: Grounded, accepted: bool) -> None:
        for choice in grounded.choices:
            # A refusal may be for any of the choices, or for none, so it says less of each.
            self._counts[choice][not accepted] += 1 if accepted else 0.5

    def _source(
        self,
        key: tuple[object, ...],
        name: str,
        drawn: Value | None,
        memory: Memory,
        own: Iterable[str],
    ) -> str:
        """`own` are the special sources that have a value of this name."""
        random = self._random
        is_key = name in self._envelope or bool(_KEY_LIKE.search(name))
        accepted, refused = self._counts[*key, _DRAWN]
        if not is_key and accepted + 1 > refused and random.random() < 0.85:
            return _DRAWN
        # A head start in acceptances and in refusals.
        priors = {_DRAWN: (1, 1), _NEW: (1, 1 if is_key else 3)}
        for other, values in memory.seen.items():
            if values and other == name:
                priors[other] = (4, 1)
            elif values and (drawn is None or type(next(iter(values))) is type(drawn)):
                related = other.lower() in name.lower() or name.lower() in other.lower()
                if related or _KEY_LIKE.search(other) or other == self._per:
                    priors[other] = (1, 1 if related else 4)
        for source in own:
            priors[source] = (12 if source == _BESIDE else 5, 1)
        if random.random() < 0.05:
            # Even the best source must not be the only one: a name used twice is a case too.
            return name if name in priors and random.random() < 0.7 else random.choice([*priors])

        def sampled_success_rate(source: str) -> float:
            accepted, refused = self._counts[*key, source]
            return random.betavariate(priors[source][0] + accepted, priors[source][1] + refused)

        return max(priors, key=sampled_success_rate)


def _leaves(frame: Json) -> list[tuple[Path, Value]]:
    """The integers and short strings in a frame, any of which may be an id."""
    return [
        (place, value)
        for place, value in places(frame)
        if isinstance(value, str | int)
        and not isinstance(value, bool)
        and (isinstance(value, int) or len(value) <= _MAX_ID_LENGTH)
    ][:_MAX_PLACES]


def _alike(character: str) -> str:
    for kind in (string.digits, "abcdef", string.ascii_lowercase, string.ascii_uppercase):
        if character in kind:
            return secrets.choice(kind)
    return character

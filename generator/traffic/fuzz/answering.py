"""The frames that follow a request: answers to the server's, and cancels of the fuzzer's own.

A wrong answer is wrong only in what it carries. The server can still tell which request it is for.
"""

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice

from ...conversation.rules import Rules
from ...model.exchanges import Code, Exchange, FollowUp, Malformation, value_at, with_value
from ...model.spec import Spec
from ...model.types import Json, Type
from ...strategies.boundaries import Boundaries
from ...strategies.rules._rules import ABSENT, put
from ...values.samples import NoSample, Samples
from .cases import Referee
from .paths import places

_MAX_FORMS = 200


class FollowUps:
    """Each method gives None if no such frame can be made."""

    def __init__(self, spec: Spec, referee: Referee) -> None:
        self._spec, self._referee, self._commands = spec, referee, spec.messages["command"]
        self._boundaries, self._samples = Boundaries(spec), Samples(spec)
        self._rules = Rules(spec, "event")
        self._bases, self._forms = cache(self._make_bases), cache(self._make_forms)

    def answer(self, exchange: Exchange, request: Json, number: int) -> Json:
        """Numbers take valid answers, wrong ones and refusals in turn. 0 is the plainest."""
        if not (groups := self._forms(exchange.request)):
            return None
        rounds, kind = divmod(number, len(groups))
        follow_up, frames = groups[kind]
        return self._addressed(frames[rounds % len(frames)], follow_up, request)

    def refusal(self, request: Json, malformation: Malformation) -> Json:
        """For a request that is invalid, or that the spec lacks."""
        refusal, code = self._rules.refusal, self._rules.malformed.get(malformation)
        if not (refusal and refusal.request_id) or value_at(request, refusal.request_id) is None:
            return None
        frames = self._refusals([code] if code is not None else [])
        return self._addressed(frames[0], refusal, request) if frames else None

    def plain(self, follow_up: FollowUp, request: Json, number: int) -> Json:
        """Such as a cancel. `number` is for its own id."""
        for base in self._bases(follow_up.message):
            frame = self._addressed(self._referee.with_id(base, number), follow_up, request)
            if self._is_a(follow_up, frame):
                return frame
        return None

    def _addressed(self, frame: Json, follow_up: FollowUp, request: Json) -> Json:
        """With the request's id, and whatever else of its envelope fits, such as a session's id."""
        for field in self._spec.envelope_of(self._commands[follow_up.message]):
            value = value_at(request, (field.name,))
            if value is not None and field.name != self._referee.id:
                echoed = with_value(frame, (field.name,), value)
                frame = echoed if self._referee.is_like(frame)(echoed) else frame
        if follow_up.id and follow_up.request_id:
            return with_value(frame, follow_up.id, value_at(request, follow_up.request_id))
        return frame

    def _is_a(self, follow_up: FollowUp, frame: Json) -> bool:
        return self._referee.command_of(frame) is self._commands[follow_up.message]

    def _make_bases(self, name: str) -> list[Json]:
        command = self._commands[name]
        return [*self._samples.frames(command), *self._values(self._spec.frame_type(command), 0)]

    def _values(self, type_: Type, edges: int = _MAX_FORMS) -> list[Json]:
        """Without and with its optional parts, and then at its boundaries."""
        values: list[Json] = []
        with suppress(NoSample):
            values += (self._boundaries.plain(type_, full) for full in (False, True))
            values += (each.value for each in islice(self._boundaries.sweep(type_, True), edges))
        return values

    def _make_forms(self, name: str) -> list[tuple[FollowUp, list[Json]]]:
        exchange = self._rules.exchanges[name]
        if not (reply := exchange.result or exchange.item):
            return []
        command = self._commands[reply.message]
        frames: Iterable[Json] = self._bases(reply.message)
        if exchange.result and exchange.returns:
            under, values = exchange.result.value, self._values(exchange.returns)
            frames = [with_value(base, under, value) for base in [*frames][:1] for value in values]
        else:
            frames = chain(frames, self._values(self._spec.frame_type(command)))
            payload = None if command.whole_frame else self._spec.framings["command"].payload
            under = (payload,) if payload else ()
        valid = [e for e in frames if self._is_a(reply, e) and self._referee.fits(e)]
        if not valid:
            return []
        spared = [reply.id, (self._referee.id,), (self._spec.framings["command"].tag,)]
        wrong = [
            frame
            for frame in islice(_spoiled(valid[:2][-1], under, spared), _MAX_FORMS)
            # A shared reply that is no frame would be taken for a request.
            if reply.message not in self._rules.replies or self._is_a(reply, frame)
        ]
        groups: list[tuple[FollowUp, list[Json]]] = [(reply, valid), (reply, wrong)]
        if exchange.refusal:
            groups.append((exchange.refusal, self._refusals([*exchange.codes])))
        return [each for each in groups if each[1]]

    def _refusals(self, codes: list[Code]) -> list[Json]:
        refusal = self._rules.refusal
        assert refusal
        frames = self._bases(refusal.message)
        if refusal.code:
            frames = [with_value(each, refusal.code, code) for each in frames for code in codes]
        return [each for each in frames if self._is_a(refusal, each)]


def _spoiled(frame: Json, under: tuple[str, ...], spared: Container[object]) -> Iterator[Json]:
    """With one part of the value missing, null or of another type. A few may still be valid."""
    for place, value in places(frame):
        path = tuple(map(str, place))
        if path and path[: len(under)] == under and path not in spared:
            if isinstance(place[-1], str):
                yield put(frame, place, ABSENT)
            yield put(frame, place, None)
            yield put(frame, place, 7 if isinstance(value, str) else "wrong")

"""Makes the frames that the mock sends, out of the spec's examples and a command's values.

A template is an example frame of an event. To answer a command, its id and its same-named fields
are written into a copy. The copy is then checked, and a value that spoils it is left out, so that
whatever comes from here is exactly the event that was asked for, and within the limits of size and
nesting. Templates are never changed.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import msgspec

from ...errors import WiresmithError
from ...model.exchanges import Code, KeyPath, value_at, with_value
from ...model.reading import EXACT
from ...model.spec import Message, Spec
from ...model.types import Field, Json, ObjectType, Ref, Type
from ...values.checker import Checker
from ...values.dispatch import Dispatcher
from ...values.explaining import Explainer
from ...values.faults import outside_json
from ...values.readers import type_schema
from ...values.samples import NoSample, Samples
from ..limits import MAX_FRAME, is_within_limits

Edit: TypeAlias = tuple[KeyPath, Json]
Fits: TypeAlias = Callable[[Json], bool]


@dataclass(frozen=True)
class Templates:
    event: Message
    frames: list[Json]
    """Empty if the spec allows no such frame."""
    fits: Fits
    echoes: list[tuple[KeyPath, KeyPath]]
    """Where a field stands in the command, and where the same-named one does in the event."""


class Composer:
    """Each kind of answer is worked out when it is first needed, for all connections."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._samples = spec, Samples(spec)
        self._events, self._commands = spec.messages["event"], spec.messages["command"]
        self._dispatcher = Dispatcher(spec, "event", EXACT)
        self.event, self.result = cache(self._event), cache(self._result)
        self.refusal = cache(self._refusal)
        self.fits = cache(lambda type_: self._fits(self._events[type_], may_be_too_deep=True))
        self._last_encoded: tuple[Json, bytes] = None, b"null"

    def encode(self, frame: Json) -> bytes:
        """A frame is measured and then sent, so the last result is kept for the second call."""
        if frame is not self._last_encoded[0]:
            self._last_encoded = frame, msgspec.json.encode(frame)
        return self._last_encoded[1]

    def given_event(self, event: Message, payload: Json, envelope: dict[str, Json]) -> Json:
        """The event's first example, with these laid over it. Raises if that is not valid."""
        frame = next(self._frames(event), None)
        frame = frame if payload is None else self._overlaid(event, frame, payload)
        frame = frame | envelope if isinstance(frame, dict) else frame
        self._require(event.type, self._spec.frame_type(event), frame)
        if not self.fits(event.type)(frame):
            raise WiresmithError(f"{event.type}: the frame is too large, or reads as another event")
        return frame

    def given_result(self, command: str, value: Json) -> Templates:
        """`value` is what the command returns, or is laid over the event that answers it."""
        exchange, usual = self._spec.exchanges["command"][command], self.result(command)
        assert exchange.result
        event, path, frame = usual.event, exchange.result.value, next(iter(usual.frames), None)
        if exchange.returns:
            self._require(f"the result of {command}", exchange.returns, value)
        if path or exchange.returns:
            frame = self._placed(event, frame, path, value)
        else:
            frame, path = self._overlaid(event, frame, value), self._payload_path(event)
        self._require(f"the result of {command}", self._spec.frame_type(event), frame)
        if not usual.fits(frame):
            raise WiresmithError(f"no {event.type} can hold this result of {command}")
        # What the caller gave is sent as it is, whatever the command holds.
        given = {(*path, key) for key in value} if isinstance(value, dict) else set()
        echoes = [each for each in usual.echoes if each[1] not in given]
        return replace(usual, frames=[frame], echoes=echoes)

    def _overlaid(self, event: Message, frame: Json, payload: Json) -> Json:
        example = value_at(frame, path := self._payload_path(event))
        both = isinstance(example, dict) and isinstance(payload, dict)
        return with_value(frame, path, example | payload if both else payload)  # type: ignore[operator]

    def _require(self, what: str, type_: Type, value: Json) -> None:
        for fault in list(outside_json(value)) or Explainer(self._spec).faults(type_, value):
            raise WiresmithError(f"{what}: {fault}")

    def _event(self, type_: str, command: str | None) -> Templates:
        event = self._events[type_]
        echoes = self._echoes(command, event, self._payload_fields(event)) if command else []
        fits = self._fits(event, _deepens(echoes))
        return Templates(event, list(filter(fits, self._frames(event))), fits, echoes)

    def _result(self, command: str) -> Templates:
        exchange = self._spec.exchanges["command"][command]
        result, returns, refusal = exchange.result, exchange.returns, exchange.refusal
        assert result
        event = self._events[result.message]
        code = (refusal.mark or ()) if refusal and refusal.message == event.type else ()
        fields = self._fields(returns, result.value, _is_open_to_echo) if returns else {}
        if event.type not in self._spec.reply_types["event"]:
            fields = self._payload_fields(event)
        echoes = [each for each in self._echoes(command, event, fields) if each[1] != result.id]
        is_event = self._fits(event, _deepens(echoes) or len(result.id or ()) > 1)
        is_value = returns and Checker(type_schema(self._spec, returns, EXACT)).accepts_json

        def fits(frame: Json) -> bool:
            return (
                is_event(frame)
                and (not is_value or is_value(value_at(frame, result.value)))
                and (not code or value_at(frame, code) is None)
            )

        bases = self._bases(event, without=code)
        frames = []
        for value in self._values(returns) if returns else ():
            made = (self._placed(event, base, result.value, value) for base in bases)
            frames += list(filter(fits, made))[:1]
        frames = frames or list(filter(fits, bases))
        places = (self._payload_path(event), result.value)
        return Templates(event, [_saying(True, f, places, fits) for f in frames], fits, echoes)

    def _refusal(self, code: Code | None) -> Templates:
        """If `code` is None, the code of an example is used."""
        replies = self._spec.protocol.replies.get("command")
        assert replies and replies.refusal
        refusal, result = replies.refusal, replies.result
        event = self._events[refusal.message]
        fits = self._fits(event, may_be_too_deep=True)
        shared = result.value if result and result.message == event.type else ()
        bases = self._bases(event, without=shared)
        echoes = [each for each in self._envelope_echoes(event) if each[1] != refusal.id]
        if not (mark := refusal.mark):
            return Templates(event, list(filter(fits, bases))[:1], fits, echoes)
        types = self._spec.types_at(self._spec.frame_type(event), mark)
        given = [value_at(base, mark) for base in bases]
        plain = [
            v for t in types for each in self._spec.alternatives(t) for v in self._values(each)
        ]
        codes = [
            each
            for each in ([*given, *plain] if code is None or not refusal.code else [code])
            if each is not None
        ]
        made = (self._placed(event, base, mark, each) for each in codes for base in bases)
        frames, places = list(filter(fits, made))[:1], [self._payload_path(event)]
        return Templates(event, [_saying(False, f, places, fits) for f in frames], fits, echoes)

    def _fits(self, event: Message, may_be_too_deep: bool) -> Fits:
        dispatcher = self._dispatcher

        def fits(frame: Json) -> bool:
            if dispatcher.message_of(frame) is not event:
                return False
            data = self.encode(frame)
            return is_within_limits(data) if may_be_too_deep else len(data) <= MAX_FRAME

        return fits

    def _frames(self, event: Message) -> Iterator[Json]:
        with suppress(NoSample):
            for payload in event.examples or self._values(Ref(event.payload)):
                yield self._samples.frame(event, payload)

    def _bases(self, event: Message, without: KeyPath) -> list[Json]:
        """Frames to make a reply from.

        One event may serve as both result and refusal. `without` is the path that would make a
        frame the other of the two, so frames that lack it come first.
        """
        frames = list(self._frames(event))
        with suppress(NoSample):
            for each in self._spec.alternatives(Ref(event.payload)):
                frames.append(self._samples.frame(event, self._samples.smallest(each)))
        cuts = [without[:end] for end in range(1, len(without) + 1)]
        return [*(removed(frame, cut) for cut in cuts for frame in frames), *frames]

    def _values(self, type_: Type) -> list[Json]:
        if isinstance(type_, Ref) and (examples := self._spec.shapes[type_.name].examples):
            return list(examples)
        try:
            return [self._with_examples(type_, self._samples.smallest(type_))]
        except NoSample:
            return []

    def _with_examples(self, type_: Type, smallest: Json) -> Json:
        """The value, with an example for each shape in it that has one."""
        if isinstance(type_, Ref) and (examples := self._spec.shapes[type_.name].examples):
            return examples[0]
        if not isinstance(type_ := self._spec.resolve(type_), ObjectType):
            return smallest
        assert isinstance(smallest, dict)
        return {
            field.name: self._with_examples(field.type, smallest[field.name])
            for field in type_.fields
            if field.name in smallest
        }

    def _placed(self, event: Message, frame: Json, path: KeyPath, value: Json) -> Json:
        """`with_value`, but an object that is missing on the way gets its required fields too."""
        if not path:
            return frame | value if isinstance(frame, dict) and isinstance(value, dict) else value
        for way in (path[:end] for end in range(1, len(path))):
            if not isinstance(value_at(frame, way), dict | list):
                types = self._spec.types_at(self._spec.frame_type(event), way)
                kinds = (each for type_ in types for each in self._spec.alternatives(type_))
                found = (v for each in kinds for v in self._values(each) if isinstance(v, dict))
                frame = with_value(frame, way, next(found, {}))
        return with_value(frame, path, value)

    def _echoes(
        self, command: str, event: Message, targets: dict[str, KeyPath]
    ) -> list[tuple[KeyPath, KeyPath]]:
        replies = self._spec.protocol.replies.get("command")
        # In a payload of its own, a field named like the command's id means something else,
        # unless the event answers the command.
        label = replies.id if replies else None
        exchange = self._spec.exchanges["command"].get(command)
        answer = exchange.result.message if exchange and exchange.result else None
        if event.type not in self._spec.reply_types["event"] and (
            event.type == answer or targets.get(label or "") == (label,)
        ):
            label = None
        envelope = [each.name for each in self._spec.envelopes["command"] if each.name != label]
        payload = self._payload_fields(self._commands[command])
        sources = {name: (name,) for name in envelope} | payload
        echoes = {to: source for source, to in self._envelope_echoes(event)}
        if not event.whole_frame:
            head = (each.name for each in self._spec.envelopes["event"])
            echoes = {(name,): payload[name] for name in head if name in payload} | echoes
        echoes = {to: sources[name] for name, to in targets.items() if name in sources} | echoes
        return [(source, to) for to, source in echoes.items()]

    def _envelope_echoes(self, event: Message) -> list[tuple[KeyPath, KeyPath]]:
        if event.whole_frame:
            names = set(self._payload_fields(event))
        else:
            # An example's null says that this event has no such thing, as a ping has no session.
            nulls = {name for name, value in event.example_envelope.items() if value is None}
            names = {each.name for each in self._spec.envelopes["event"]} - nulls
        keys = [each.name for each in self._spec.envelopes["command"]]
        # A reply may name its command under the key that tags commands.
        if (tag := self._spec.framings["command"].tag) != self._spec.framings["event"].tag:
            keys.append(tag)
        return [((key,), (key,)) for key in keys if key in names]

    def _payload_fields(self, message: Message) -> dict[str, KeyPath]:
        return self._fields(Ref(message.payload), self._payload_path(message))

    def _payload_path(self, message: Message) -> KeyPath:
        key = None if message.whole_frame else self._spec.framings[message.direction].payload
        return () if key is None else (key,)

    def _fields(
        self, type_: Type, under: KeyPath, keep: Callable[[Field], bool] = bool
    ) -> dict[str, KeyPath]:
        objects = (each for each in self._spec.alternatives(type_) if isinstance(each, ObjectType))
        return {
            field.name: (*under, field.name)
            for each in objects
            for field in filter(keep, each.fields)
        }


def _is_open_to_echo(field: Field) -> bool:
    """An object that the spec spells out is the server's own, as its capabilities are."""
    return not (field.example and isinstance(field.example.value, dict))


def _deepens(echoes: list[tuple[KeyPath, KeyPath]]) -> bool:
    """Whether some value is copied to a deeper place than it had in the command."""
    return any(len(to) > len(source) for source, to in echoes)


def _saying(success: bool, frame: Json, places: Iterable[KeyPath], fits: Fits) -> Json:
    """The smallest boolean is false, and an example may be of the other outcome."""
    paths = ((*place, key) for place in ((), *places) for key in ("success", "ok"))
    flags = (path for path in paths if isinstance(value_at(frame, path), bool))
    return fitted(frame, [(path, success) for path in flags], fits)


def parts(value: Json, path: KeyPath = ()) -> Iterator[Edit]:
    """Every value inside this one, with its path, each before those that it holds."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (here := (*path, str(key))), inner
            yield from parts(inner, here)


def addressed(frame: Json, path: KeyPath, id_: Json, fits: Fits) -> Json:
    """The frame with this id, or else with none: the example's would name some other request.

    None if it can be neither.
    """
    ways = [removed(frame, path), with_value(frame, path, None)]
    return next(filter(fits, ways if id_ is None else [with_value(frame, path, id_), *ways]), None)


def echoed(templates: Templates, command: Json) -> list[Edit]:
    """The edits that copy a command's values into the event's fields of the same names."""
    found = ((to, value_at(command, source)) for source, to in templates.echoes)
    return [edit for edit in found if edit[1] is not None]


def fitted(frame: Json, edits: Iterable[Edit], fits: Fits) -> Json:
    """Applies the edits, except those after which the frame would no longer fit."""
    # Examples often hold the value already. `==` would not do, as it takes true for 1.
    edits = [(path, value) for path, value in edits if not _same(value_at(frame, path), value)]
    whole = frame
    for path, value in edits:
        whole = with_value(whole, path, value)
    if not edits or fits(whole):
        return whole
    for path, value in edits:
        if fits(tried := with_value(frame, path, value)):
            frame = tried
    return frame


def _same(one: Json, other: Json) -> bool:
    """For scalars. Lists and objects count as different."""
    return type(one) is type(other) and not isinstance(one, list | dict) and one == other


def removed(frame: Json, path: KeyPath) -> Json:
    if not isinstance(holder := value_at(frame, path[:-1]), dict):
        return frame
    return with_value(frame, path[:-1], {key: v for key, v in holder.items() if key != path[-1]})

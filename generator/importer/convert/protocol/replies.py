"""How requests are answered: `lands_as` from the source's replies, and RPC's `returns`.

An RPC response is a frame without a tag that repeats the request's id beside a result or an error.
Only that id tells two results apart, so all of them become one message, and each request `returns`
the result that the source gives as its reply, or names after it. Either side may ask.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....errors import quoted
from ....model.framing import Framing
from ....model.spec import Direction, opposite
from ....model.types import ConstType, ObjectType
from ....targets.extensions import filled
from ...draft import DraftShape
from ...read.documents import Place
from ...read.sources import SourceMessage
from ..types.comparing import wire, wire_without
from ..types.converter import Converter
from ..types.unions import const_of
from .layout import fits, tag_values
from .messages import Candidate
from .results import Results, definitions_around, takes_anything

# A request's id, and the keys under which a response repeats it.
_IDS = {"id": ("id", "request_id"), "seq": ("request_seq",)}
_VALUES = ("result", "body")
_GENERAL_RESPONSE = re.compile(r"(json_?rpc_?)?(result|success|error)?_?(response|error)", re.I)
_METHOD_TAGS = ("method", "command")
_UNLISTED = "these answer the requests, so they are messages too; check that they are sent"
MAY_BE_EMPTY = "may be empty, so a frame without it is taken"
_INVALID_REQUEST = -32600


def add_lands_as(commands: Sequence[Candidate], events: Sequence[Candidate]) -> None:
    types: dict[SourceMessage, list[str]] = {}
    for event in events:
        types.setdefault(event.source, []).extend([event.draft.type] if event.draft else [])
    for command in commands:
        listed = [each for reply in command.source.replies for each in types.get(reply, ())]
        if command.draft and listed:
            earlier = command.draft.keys.get("lands_as", ())
            command.draft.keys["lands_as"] = list(dict.fromkeys([*earlier, *listed]))


def with_optional_payload(message: Candidate, layout: Framing) -> Candidate:
    """A call that must have its payload, though that may be empty, as one that fits the layout.

    DAP's `launch` is one. As a whole frame, its method would not take the payload's keys.
    """
    found, key = message.frame.resolved, layout.payload or ""
    if layout.tag not in _METHOD_TAGS or not (found.place and key in found.fields):
        return message
    lists = (layer["required"] for layer in (found.place, *found.place["allOf"]))
    required = next((each for each in lists if key in (name.value for name in each)), None)
    if required is None or message.source.channels or fits(layout, found):
        return message
    frame = replace(found, extends=[], comments=list(found.comments))
    frame.change_field(key, optional=True)
    if not fits(layout, frame):
        return message
    frame.widen(required, f"{quoted(key)} {MAY_BE_EMPTY}")
    return replace(message, frame=frame)


def request_tag(layouts: Mapping[Direction, Framing], commands: Sequence[Candidate]) -> str:
    """The key that names a request: the commands' tag, unless DAP's sides were swapped."""
    tag = layouts["event"].tag
    is_swapped = tag == "command" and any(tag_values(each.frame, tag) for each in commands)
    return tag if is_swapped else layouts["command"].tag


def infer_replies(
    sides: Mapping[Direction, "Rpc"],
    messages: Mapping[Direction, Sequence[Candidate]],
    converter: Converter,
) -> dict[str, Any]:
    """`protocol.replies`, in its short form if only the client asks."""
    results, commands, events = Results(converter), messages["command"], messages["event"]
    asked = sides["command"].replies(commands, events, results)
    asked_back = sides["event"].replies(events, commands, results)
    results.note_unpaired(place for each in sides.values() for place in each.set_aside)
    return filled(command=asked, event=asked_back) if asked_back else asked


class Rpc:
    """One side's requests and the other's responses, if the protocol has them."""

    def __init__(
        self, way: Direction, sent: Sequence[Candidate], tag: str, converter: Converter
    ) -> None:
        """`sent` are the messages that go `way`. `tag` is their `request_tag`."""
        self._converter, self._draft, self._tag = converter, converter.draft, tag
        self._back = opposite(way)
        if tag in _METHOD_TAGS:
            sent = [each for each in sent if tag in each.frame.fields]
        if way == "event":
            # Many events have an id, so only one that is written like a call is a request.
            sent = [each for each in sent if tag in _METHOD_TAGS and tag_values(each.frame, tag)]
        keys = {key for each in sent for key in each.frame.fields}
        self._id = next((key for key in _IDS if key in keys), "")
        self._requests = [each for each in sent if self._id and self._id in each.frame.fields]
        self._values: dict[SourceMessage, DraftShape] = {}
        self._result: Candidate | None = None
        self._refusal: Candidate | None = None
        self._general: DraftShape | None = None
        """The frame of any result."""
        self.set_aside: list[Place] = []
        """Responses that are no messages, so that each needs a request that returns it."""

    @property
    def repeated_id(self) -> str:
        """The requests' id, once `with_one_result` has found a response that repeats it."""
        return self._id if self._result or self._refusal else ""

    def with_one_result(self, events: Sequence[Candidate]) -> list[Candidate]:
        """The other side's messages, with the responses that carry a result merged into one."""
        if not self._requests:
            return list(events)
        events = [
            *events,
            *(() if any(map(self._reply_id, events)) else self._unlisted_responses()),
        ]
        responses = [each for each in events if self._reply_id(each)]
        if general := next(filter(_has_success_flag, responses), None):
            self._result, self._refusal = _by_success(general, True), _by_success(general, False)
            self._general = general.frame
            self.set_aside = [each.source.place for each in responses]
            return [*(e for e in events if e not in responses), self._result, self._refusal]
        self._refusal = next(filter(_code_path, responses), None)
        results = [each for each in responses if _value_key(each)]
        if not results:
            return events
        first, key = results[0], _value_key(results[0])

        def head(each: Candidate) -> object:
            return _value_key(each), wire_without(each.frame, key), each.frame.is_open

        results = [each for each in results if head(each) == head(first)]
        self._values = {e.source: self._draft.shapes[e.frame.fields[key].type] for e in results}
        self._result = _merged(results, key) if results[1:] else first
        self._general = self._result.frame
        if self._refusal in results:
            self._refusal = self._result
        return [self._result if e is first else e for e in events if e not in results[1:]]

    def _reply_id(self, event: Candidate) -> str:
        fields = event.frame.fields
        if tag_values(event.frame, self._tag) or not (_value_key(event) or _code_path(event)):
            return ""
        # With an `id` alone, only a `result` or an `error` makes it a response.
        if self._id == "id" and (
            self._tag in fields or fields.keys().isdisjoint({"result", "error"})
        ):
            return ""
        return next((key for key in _IDS[self._id] if key in fields), "")

    def _unlisted_responses(self) -> Iterator[Candidate]:
        """The responses that are defined beside the requests, though nobody pointed at them."""
        if self._tag not in _METHOD_TAGS or not (beside := definitions_around(self._requests[0])):
            return
        for name, place in beside.items():
            if _GENERAL_RESPONSE.fullmatch(name):
                found = Candidate(
                    SourceMessage(self._back, name, place, place), self._converter.named(place)
                )
                if self._reply_id(found):
                    text = f"{quoted(name)} answers the requests, though nothing points at it"
                    self._draft.notices.mistake(place, text, _UNLISTED)
                    yield found

    def replies(
        self, commands: Sequence[Candidate], events: Sequence[Candidate], results: Results
    ) -> dict[str, Any]:
        """Its part of `protocol.replies`. It also gives each laid-out request its `returns`."""
        types = {each.frame: each.draft.type for each in events if each.draft}
        replies: dict[str, Any] = {}
        if (result := self._result) and result.frame in types:
            value, id_ = _value_key(result), self._reply_id(result)
            replies["result"] = {self._back: types[result.frame], "id": id_, "value": value}
            if self._general and (place := self._general.resolved.place):
                results.claimed.add(place)
            asking = {each.source for each in self._requests}
            for each in commands:
                if each.draft and each.source in asking and self._id in each.frame.fields:
                    each.draft.returns = self._returns(each, value, results)
        if (refusal := self._refusal) and refusal.frame in types:
            code, id_ = _code_path(refusal), self._reply_id(refusal)
            # The Debug Adapter Protocol's `message` is mostly prose, and may be absent.
            key = "message" if const_of(refusal.frame.at("success")) is False else "code"
            replies["refusal"] = {self._back: types[refusal.frame], "id": id_, key: code}
            codes = _error_code(refusal) if "jsonrpc" in refusal.frame.fields else None
            if codes and codes.accepts(_INVALID_REQUEST):
                replies["refusal"]["malformed"] = _INVALID_REQUEST
        answers = {each[self._back] for each in replies.values()}
        for draft in (each.draft for each in commands if each.draft):
            if others := [each for each in draft.keys.pop("lands_as", ()) if each not in answers]:
                draft.keys["lands_as"] = others
        return {"id": self._id, **replies} if replies else {}

    def _returns(self, command: Candidate, key: str, results: Results) -> DraftShape | None:
        if stated := [self._values[e] for e in command.source.replies if e in self._values]:
            return _union_of_distinct(stated)
        # With channels, the document says which requests are answered, or names their results.
        if command.source.channels and not results.is_named_for(command):
            return None
        return results.of(command, key, self._general)


def _has_success_flag(response: Candidate) -> bool:
    """Whether it is the Debug Adapter Protocol's one frame for a result and a refusal."""
    flag = response.frame.at("success")
    is_free = flag and flag.accepts(True) and flag.accepts(False)
    is_general = response.name == "Response" and not response.source.channels
    return bool(is_free and is_general and _code_path(response) == "message")


def _by_success(response: Candidate, success: bool) -> Candidate:
    found = response.frame.resolved
    name, const = "response" if success else "failure", found.draft.add(ConstType(success))
    frame = replace(found, name=name.title() + response.source.direction.title(), extends=[])
    frame.change_field("success", type=const.ref)
    return Candidate(replace(response.source, name=name), frame)


def _value_key(event: Candidate) -> str:
    return next((key for key in _VALUES if key in event.frame.fields), "")


def _error_code(event: Candidate) -> DraftShape | None:
    return error.at("code") if (error := event.frame.at("error")) else None


def _code_path(event: Candidate) -> str:
    fields = event.frame.fields
    if _error_code(event):
        return "error.code"
    # The Debug Adapter Protocol's way: a response has a `message` only if it is no success.
    return "message" if {"success", "message", "request_seq"} <= fields.keys() else ""


def _union_of_distinct(values: Sequence[DraftShape]) -> DraftShape:
    first, *others = {wire(each): each for each in values}.values()
    return first.draft.union([first, *others], values[0].place) if others else first


def _merged(results: Sequence[Candidate], key: str) -> Candidate:
    first, draft = results[0], results[0].frame.draft
    fields = [each.frame.fields[key] for each in results]
    values = [draft.shapes[each.type] for each in fields]
    # Where one of them takes any JSON, it takes what the others do.
    anything = [each for each in values if takes_anything(each)]
    value = _union_of_distinct(anything[:1] or values)
    type_ = ObjectType(tuple(first.frame.fields.values()), open=first.frame.is_open)
    frame = DraftShape(draft, type_, first.frame.resolved.place, name="Response")
    frame.change_field(key, type=value.ref, optional=any(each.optional for each in fields))
    examples = [example for each in results for example in each.source.examples]
    source = replace(first.source, name="response", doc="The answer to a request.")
    return Candidate(replace(source, examples=examples), frame)

"""How commands are answered: `lands_as` from the source's replies, and RPC's `returns`.

An RPC response is a frame without a tag that repeats the request's id beside a result or an error.
Only that id tells two results apart, so all of them become one event, and each command `returns`
the result that the source gives as its reply, or names after it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ....errors import quoted
from ....model.types import AnyType, ObjectType, UnionType
from ...draft import DraftShape
from ...read.documents import Place
from ...read.sources import SourceMessage
from ..types.comparing import wire, wire_of_fields
from ..types.converter import Converter
from .layout import tag_values
from .messages import Candidate

# A request's id, and the keys under which a response repeats it.
_IDS = {"id": ("id", "request_id"), "seq": ("request_seq",)}
_VALUES = ("result", "body")
_GENERAL_RESPONSE = re.compile(r"(json_?rpc_?)?(result|success|error)?_?(response|error)", re.I)
_ONE_OF_EACH_KIND: tuple[Any, ...] = (None, True, 0.5, "", [0], {"": 0})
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


class Rpc:
    """The requests of a protocol and their responses, if it has them."""

    def __init__(self, commands: Sequence[Candidate], tag: str, converter: Converter) -> None:
        self._converter, self._draft, self._tag = converter, converter.draft, tag
        keys = {key for each in commands for key in each.frame.fields}
        self._id = next((key for key in _IDS if key in keys), "")
        self._requests = [each for each in commands if self._id and self._id in each.frame.fields]
        self._values: dict[SourceMessage, DraftShape] = {}
        self._result: Candidate | None = None
        self._refusal: Candidate | None = None

    def with_one_result(self, events: Sequence[Candidate]) -> list[Candidate]:
        """The events, with the responses that carry a result merged into one event."""
        if not self._requests:
            return list(events)
        events = [
            *events,
            *(() if any(map(self._reply_id, events)) else self._unlisted_responses()),
        ]
        responses = [each for each in events if self._reply_id(each)]
        self._refusal = next(filter(_code_path, responses), None)
        results = [each for each in responses if _value_key(each)]
        if not results:
            return events
        first, key = results[0], _value_key(results[0])

        def head(each: Candidate) -> object:
            fields = (field for name, field in each.frame.fields.items() if name != key)
            return _value_key(each), wire_of_fields(self._draft, fields), each.frame.is_open

        results = [each for each in results if head(each) == head(first)]
        self._values = {e.source: self._draft.shapes[e.frame.fields[key].type] for e in results}
        self._result = _merged(results, key) if results[1:] else first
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
        first = self._requests[0]
        if first.source.channels or self._tag not in ("method", "command"):
            return
        for name, place in _siblings(first).items():
            if _GENERAL_RESPONSE.fullmatch(name):
                found = Candidate(
                    SourceMessage("event", name, place, place), self._converter.named(place)
                )
                if self._reply_id(found):
                    text = f"{quoted(name)} answers the commands, so it is an event too"
                    self._draft.notices.widened(place, text)
                    yield found

    def replies(self, commands: Sequence[Candidate], events: Sequence[Candidate]) -> dict[str, Any]:
        """`protocol.replies`. It also gives each laid-out command its `returns`."""
        types = {each.frame: each.draft.type for each in events if each.draft}
        replies: dict[str, Any] = {}
        if (result := self._result) and result.frame in types:
            value, id_ = _value_key(result), self._reply_id(result)
            replies["result"] = {"event": types[result.frame], "id": id_, "value": value}
            for each in commands:
                if each.draft and self._id in each.frame.fields:
                    each.draft.returns = self._returns(each, value)
        if (refusal := self._refusal) and refusal.frame in types:
            code, id_ = _code_path(refusal), self._reply_id(refusal)
            replies["refusal"] = {"event": types[refusal.frame], "id": id_, "code": code}
            codes = _error_code(refusal) if "jsonrpc" in refusal.frame.fields else None
            if codes and codes.accepts(_INVALID_REQUEST):
                replies["refusal"]["malformed"] = _INVALID_REQUEST
        answers = {each["event"] for each in replies.values()}
        for draft in (each.draft for each in commands if each.draft):
            if others := [each for each in draft.keys.pop("lands_as", ()) if each not in answers]:
                draft.keys["lands_as"] = others
        return {"id": self._id, **replies} if replies else {}

    def _returns(self, command: Candidate, key: str) -> DraftShape | None:
        if stated := [self._values[e] for e in command.source.replies if e in self._values]:
            return _union_of_distinct(stated)
        stem, place = command.name.removesuffix("Request"), command.frame.resolved.place
        home = place.parent if place else None
        if home and f"{stem}Result" in home:
            result = home[f"{stem}Result"]
            return self._draft.add(self._converter.named(result).ref, result)
        if home and f"{stem}Response" in home:
            value = self._converter.named(home[f"{stem}Response"]).at(key)
            # A response that only inherits its value says nothing of it.
            if value and not isinstance(value.resolved.type, UnionType | AnyType):
                return value
        return None


def _siblings(candidate: Candidate) -> dict[str, Place]:
    place = candidate.frame.resolved.place
    return dict(place.parent.items()) if place and place.parent else {}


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
    anything = [each for each in values if all(map(each.accepts, _ONE_OF_EACH_KIND))]
    value = _union_of_distinct(anything[:1] or values)
    field = replace(fields[0], type=value.ref, optional=any(each.optional for each in fields))
    type_ = ObjectType(
        tuple((first.frame.fields | {key: field}).values()), open=first.frame.is_open
    )
    frame = DraftShape(draft, type_, first.frame.resolved.place, name="Response")
    examples = [example for each in results for example in each.source.examples]
    source = replace(first.source, name="response", doc="The answer to a command.")
    return Candidate(replace(source, examples=examples), frame)

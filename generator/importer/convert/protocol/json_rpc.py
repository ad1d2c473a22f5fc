"""JSON-RPC 2.0 as `preset: json-rpc`, for a list of schemas whose responses are the standard's.

The preset adds `jsonrpc` to every frame and `id` to every request, and has its own responses. So
the document's requests lose their `id` before they are laid out, and its general frames are left
out. Some documents, such as MCP's older ones, have those two keys in the general frames alone.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....errors import quoted
from ....model.framing import Framing
from ....model.spec import DIRECTIONS, Direction
from ....model.types import Field
from ...draft import NOWHERE, DraftShape
from ...read.sources import SourceMessage
from ..types.comparing import wire_of_fields
from ..types.converter import Converter
from ..types.unions import const_of
from .layout import fits, tag_values
from .messages import Candidate
from .replies import with_optional_payload
from .results import Results, definitions_around

_GENERAL = re.compile(
    r"json_?rpc_?(batch)?(result|success|error)?_?(request|notification|response|error|message)"
    r"|(success|error)?_?response",
    re.I,
)
_PRESET_MESSAGES = {"result", "failure"}
_PRESET_SHAPES = {"jsonrpcid", "jsonrpcresult", "jsonrpcfailure", "jsonrpcerror"}
# The notifications that withdraw a request, in MCP and LSP, and where they hold its id.
_CANCELS = {"notifications/cancelled": "requestId", "$/cancelRequest": "id"}
_REPLACED = "'preset: json-rpc' stands for these frames, and has no batches; check that it suits"

Found = Mapping[Direction, list[Candidate]]


class JsonRpc:
    """Use it only if it `applies`."""

    def __init__(self, found: Found, converter: Converter) -> None:
        self._converter, self._draft, self._found = converter, converter.draft, found
        self._all = [each for way in DIRECTIONS for each in found[way]]
        self._methods = [each for each in self._all if tag_values(each.frame, "method")]
        beside = definitions_around(self._methods[0]) if self._methods else None
        named = beside.items() if beside else ()
        self._general = {name: place for name, place in named if _GENERAL.fullmatch(name)}
        self._whole: dict[SourceMessage, DraftShape] = {}
        self._requests: set[SourceMessage] = set()
        self._head: dict[str, Field] = {}
        self.applies = bool(beside) and self._is_standard()

    def _is_standard(self) -> bool:
        frames = [each.frame for each in self._methods]
        if not any("jsonrpc" in each.fields for each in frames):
            frames = [self._converter.named(p) for k, p in self._general.items() if "equest" in k]
            frames = [each for each in frames if each.object]
        if not all(const_of(each.at("jsonrpc")) == "2.0" for each in frames):
            return False
        for key in ("jsonrpc", "id"):
            fields = [each.fields[key] for each in frames if key in each.fields]
            if len({wire_of_fields(self._draft, [e]) for e in fields}) != 1 or fields[0].optional:
                return False
            self._head[key] = fields[0]
        tags = {str(tag).lower() for e in self._methods for tag in tag_values(e.frame, "method")}
        others = [each for each in self._all if each not in self._methods]
        return (
            tags.isdisjoint(_PRESET_MESSAGES)
            and not any(each.union for each in self._methods)
            and all(each.name in self._general or _is_bare_result(each) for each in others)
            and all(map(_is_standard_response, self._responses()))
        )

    def _responses(self) -> list[DraftShape]:
        frames = map(self._converter.named, self._general.values())
        return [each for each in frames if "result" in each.fields or "error" in each.fields]

    @property
    def layout(self) -> Framing:
        return Framing(NOWHERE, (self._head["jsonrpc"],), "method", "params", True)

    def messages(self, way: Direction) -> list[Candidate]:
        """Those that the preset does not have, ready to be laid out."""
        found = [self._without_id(each) for each in self._found[way] if each in self._methods]
        for each in self._responses():
            if "error" in each.fields and each.fields["id"].optional and each.place:
                # The preset's failure always has an id, if only null.
                frame = replace(each.resolved, name="FailureWithoutId", extends=[], closed=True)
                frame.set_fields(each.fields_without("id"))
                frame.name += way.title()
                source = SourceMessage(way, "failure_without_id", each.place, each.place)
                found.append(Candidate(source, frame))
        return found

    def _without_id(self, message: Candidate) -> Candidate:
        found, fields = message.frame.resolved, message.frame.fields
        if "jsonrpc" not in fields:
            keys = ("jsonrpc", "id") if message.name.endswith("Request") else ("jsonrpc",)
            fields = {key: self._head[key] for key in keys} | fields
        whole, frame = replace(found, extends=[]), replace(found, extends=[])
        whole.set_fields(fields.values())
        frame.set_fields(whole.fields_without("id"))
        if "id" in fields:
            self._requests.add(message.source)
        frame = with_optional_payload(replace(message, frame=frame), self.layout).frame
        if not fits(self.layout, frame):
            return replace(message, frame=whole)
        self._whole[message.source] = whole
        return replace(message, frame=frame)

    def settings(self, laid_out: Found) -> dict[str, Any]:
        """The keys of `protocol`. It also gives each request its `returns`."""
        draft, results = self._draft, Results(self._converter)
        general = next((each for each in self._responses() if "result" in each.fields), None)
        replies: dict[str, Any] = {}
        for way in DIRECTIONS:
            asks = any(each.source in self._requests for each in laid_out[way])
            for each in laid_out[way]:
                if not each.draft:
                    continue
                if each.draft.frame and each.source in self._whole:
                    each.draft.frame = self._whole[each.source]
                if each.source in self._requests:
                    each.draft.returns = results.of(each, "result", general)
                elif asks and (cancel := _as_cancel(each.draft.type, each.frame)):
                    replies[way] = {"cancel": cancel}
        for name, place in self._general.items():
            results.claimed.add(place)
            draft.notices.widened(place, f"{quoted(name)} is left to the preset", _REPLACED)
        results.note_unpaired(each.source.place for each in self._all if _is_bare_result(each))
        for shape in draft.shapes.values():
            shape.name += "Shape" if shape.name.lower() in _PRESET_SHAPES else ""
        draft.envelopes = {"request": (self._head["id"],)}
        return {"preset": "json-rpc"} | ({"replies": replies} if replies else {})


def _as_cancel(type_: str, frame: DraftShape) -> dict[str, str]:
    key, params = _CANCELS.get(type_), frame.at("params")
    return {"message": type_, "id": f"params.{key}"} if params and key in params.fields else {}


def _is_bare_result(message: Candidate) -> bool:
    """Whether it is the value of a response, and so no frame, though the user pointed at it."""
    return message.name.endswith("Result") and "jsonrpc" not in message.frame.fields


def _is_standard_response(frame: DraftShape) -> bool:
    if (error := frame.at("error")) is None:
        return frame.fields.keys() == {"jsonrpc", "id", "result"}
    required = {key for key, each in error.fields.items() if not each.optional}
    return (
        frame.fields.keys() == {"jsonrpc", "id", "error"}
        and required == {"code", "message"}
        and error.fields.keys() <= {"code", "message", "data"}
    )

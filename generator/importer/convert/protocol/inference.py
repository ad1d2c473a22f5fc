"""From a source's messages to the draft of a whole spec."""

import re
import unicodedata
from typing import Any

from ....model.spec import DIRECTIONS, Direction
from ...draft import DraftSpec, reached
from ...read.documents import Notices
from ...read.sources import Source, is_definition
from ..types.converter import Converter
from ..types.unsupported import where
from .layout import Layout, frames_key, infer_layout
from .messages import Candidate, candidates_of, check_examples, lay_out
from .replies import Rpc, add_lands_as


def draft_spec(source: Source, converter: Converter, notices: Notices) -> DraftSpec:
    found: dict[Direction, list[Candidate]] = {direction: [] for direction in DIRECTIONS}
    for message in source.messages:
        is_named = is_definition(message.schema)
        frame = (converter.shape if is_named else converter.convert)(message.schema)
        found[message.direction] += candidates_of(message, frame)
    check_examples([*found["event"], *found["command"]], notices)
    layouts = {
        direction: infer_layout([each.frame for each in found[direction]])
        for direction in DIRECTIONS
    }
    rpc = Rpc(found["command"], layouts["command"], converter, notices)
    found["event"] = rpc.with_one_result(found["event"])
    events, commands = (lay_out(found[way], layouts[way], source, notices) for way in DIRECTIONS)
    add_lands_as(commands, events)
    replies = rpc.replies(commands, events)

    drafts = list(dict.fromkeys(each.draft for each in (*commands, *events) if each.draft))
    used: dict[Direction, Layout] = {
        direction: layout
        for direction, layout in layouts.items()
        if any(each.direction == direction and not each.frame for each in drafts)
    }
    protocol: dict[str, Any] = {
        "name": _protocol_name(source.name),
        "version": source.version or "1.0.0",
    }
    protocol |= {"doc": source.doc} if source.doc else {}
    objects = [e for e in reached([each.frame for each in events]) if e.kind == "fields"]
    if not objects or not all(each.closed for each in objects):
        protocol["readers"] = "tolerant"
    protocol |= frames_key(used) if used else {}
    protocol |= {"replies": replies} if replies else {}
    envelopes = {str(direction): dict(layout.envelope) for direction, layout in used.items()}
    spec = DraftSpec(protocol, envelopes, drafts, source.place)
    # A union of messages is no shape of the spec, so nothing else would say this.
    unions = {each.source.union for each in (*events, *commands)}
    spec.comments = [
        f"Widened: {each.text} ({where(each.place)})"
        for each in notices
        if each.kind == "widened" and each.place.parent and each.place.parent in unions
    ]
    opened = (e.union for e in (*events, *commands) if e.draft and e.union is not e.draft.frame)
    spec.comments += (text for each in dict.fromkeys(opened) if each for text in each.comments)
    return spec


def _protocol_name(title: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    words = re.findall("[a-z0-9]+", unaccented.lower())
    name = "-".join(words)[:60].strip("-") or "protocol"
    return f"protocol-{name}" if name[0].isdigit() else name

"""From a source's messages to a whole draft, where the source does not state its layout."""

from collections.abc import Sequence

from ....casing import ascii_words
from ....errors import quoted
from ....model.framing import Framing
from ....model.spec import DIRECTIONS, Direction
from ....targets.extensions import filled
from ...draft import reached, widened_comment
from ...read.sources import Source, is_definition, unaccented
from ..types.converter import Converter
from ..types.other_keys import mark_other_keys
from .connection import add_answers, add_connection
from .json_rpc import JsonRpc
from .layout import frames_key, infer_layout, with_id
from .messages import Candidate, candidates_of, check_examples, lay_out
from .replies import Rpc, add_lands_as, infer_replies, request_tag, with_optional_payload


def infer_protocol(source: Source, converter: Converter) -> None:
    """Fills in the converter's draft."""
    draft = converter.draft
    found: dict[Direction, list[Candidate]] = {direction: [] for direction in DIRECTIONS}
    for message in source.messages:
        is_named = is_definition(message.schema)
        frame = (converter.named if is_named else converter.convert)(message.schema)
        found[message.direction] += candidates_of(message, frame)
    check_examples([*found["event"], *found["command"]], draft.notices)
    preset = JsonRpc(found, converter)
    is_json_rpc = preset.applies and not any(each.topics for each in source.messages)
    if is_json_rpc:
        layouts = dict.fromkeys(DIRECTIONS, preset.layout)
        found = {way: preset.messages(way) for way in DIRECTIONS}
    else:
        layouts = {
            way: infer_layout([each.frame for each in found[way] if not each.source.topics])
            for way in DIRECTIONS
        }
        tag = request_tag(layouts, found["command"])
        sides = {way: Rpc(way, found[way], tag, converter) for way in DIRECTIONS}
        found["event"] = sides["command"].with_one_result(found["event"])
        found["command"] = sides["event"].with_one_result(found["command"])
        for way, side in sides.items():
            found[way] = [with_optional_payload(each, layouts[way]) for each in found[way]]
            if side.repeated_id:
                layouts[way] = with_id(
                    layouts[way], [e.frame for e in found[way]], side.repeated_id
                )
    found = {way: lay_out(found[way], layouts[way], source) for way in DIRECTIONS}
    events, commands = found["event"], found["command"]
    add_lands_as(commands, events)

    draft.messages = list(dict.fromkeys(each.draft for each in (*commands, *events) if each.draft))
    if is_json_rpc:
        settings = preset.settings(found)
    else:
        tagged = {each.direction for each in draft.messages if not each.frame}
        used = {way: layout for way, layout in layouts.items() if way in tagged}
        settings = filled(frames=frames_key(used), replies=infer_replies(sides, found, converter))
        draft.envelopes = {way: layout.envelope for way, layout in used.items()}
    draft.protocol = {
        "name": _protocol_name(source.name),
        "version": source.version or "1.0.0",
        **filled(doc=source.doc, readers=_readers(events, commands)),
        **settings,
    }
    for way, messages in found.items():
        if not _are_all_closed(messages):
            _note_tolerance(messages, layouts[way])
    add_answers([*commands, *events], draft)
    add_connection(source, converter)
    mark_other_keys(draft)
    # A union of messages is no shape of the spec, so nothing else would say this.
    unions = {each.source.union for each in (*events, *commands)}
    draft.comments = [
        widened_comment(each.place, each.text)
        for each in draft.notices
        if each.kind == "widened" and each.place.parent and each.place.parent in unions
    ]
    opened = (e.union for e in (*events, *commands) if e.draft and e.union is not e.draft.frame)
    draft.comments += (text for each in dict.fromkeys(opened) if each for text in each.comments)


def _readers(events: Sequence[Candidate], commands: Sequence[Candidate]) -> str | dict[str, str]:
    """JSON Schema lets an object have other keys, unless it says otherwise."""
    event = "strict" if _are_all_closed(events) else "tolerant"
    if commands and not _are_all_closed(commands):
        return {"event": event, "command": "tolerant"}
    return event if event == "tolerant" else ""


def _are_all_closed(messages: Sequence[Candidate]) -> bool:
    objects = [e for e in reached(each.frame for each in messages) if e.object is e.type]
    return bool(objects) and all(each.closed for each in objects)


def _note_tolerance(messages: Sequence[Candidate], layout: Framing) -> None:
    """What a tolerant reader lets through, though the source refuses it."""
    for each in messages:
        frame, notices = each.frame.resolved, each.frame.draft.notices
        if each.draft and not each.draft.frame and layout.payload and frame.closed and frame.place:
            keyword = frame.place["additionalProperties"]
            text = f"other keys beside {quoted(layout.payload)} are not refused"
            notices.widened(keyword if keyword.value is False else frame.place, text)


def _protocol_name(title: str) -> str:
    name = ascii_words(unaccented(title), "-")[:60].strip("-") or "protocol"
    return f"protocol-{name}" if name[0].isdigit() else name

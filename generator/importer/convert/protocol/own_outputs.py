"""Reads back our own `asyncapi` and `schema` outputs, which state what is otherwise inferred.

Their `x-wiresmith` objects hold the protocol's settings, the layout and each message's facts.
Types still come from the schemas, so that an edit to one is not lost.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....model.framing import Framing
from ....model.spec import DIRECTIONS, Direction, opposite
from ....model.types import AnyType, Field
from ....targets.extensions import KEY, filled
from ...draft import NOWHERE, Draft, DraftMessage
from ...read.channels import NOT_CARRIED
from ...read.documents import DocumentError, Notices, Place
from ...read.sources import Source
from ..types.annotations import description, stated_facts, without_repeats
from ..types.comparing import wire_of_fields
from ..types.converter import Converter
from .layout import Payloads, fits, frames_key
from .messages import file_of

_DEFAULTS = {"readers": "strict", "stored_events": True, "null_is_absent": False}
_MESSAGE_KEYS = (
    *("name", "deprecated", "unstable", "ephemeral"),
    *("scope", "lands_as", "during", "enters"),
    *("tag", "topic", "binary", "answered_by", "stream"),
)
_RESTATED = frozenset(("address", "parameters", "variables", "ws"))
_ACTIONS: dict[str, Direction] = {"send": "event", "receive": "command"}


def own_outputs(source: Source, pointers: Sequence[str]) -> list[Place]:
    """The files that the messages come from, if each is one of ours and is imported whole."""
    roots = list(dict.fromkeys(each.schema.root for each in source.messages))
    whole = not any(
        each.partition("#")[2] or ("#" not in each and "." not in each) for each in pointers
    )
    stated = all((facts := stated_facts(each)) and "frames" in facts for each in roots)
    has_operations = all("asyncapi" not in e or any(e["operations"].items()) for e in roots)
    return roots if whole and stated and has_operations else []


def added_by_hand(notices: Notices) -> Notices:
    """Of the readers' notices, those about keys that we never write, such as `security`.

    The others are about what `x-wiresmith` states again, or what only looks like a mistake, such as
    a frame that is a string.
    """
    kept = Notices()
    for each in notices:
        path = each.place.path
        is_server = path[:-1] == ("servers",)
        if each.cause == NOT_CARRIED and _RESTATED.isdisjoint(path) and not is_server:
            kept.widened(each.place, each.text, each.cause)
    return kept


def restore_protocol(roots: Sequence[Place], converter: Converter) -> None:
    """Fills in the converter's draft from one AsyncAPI document, or one or both frame schemas."""
    draft, facts = converter.draft, stated_facts(roots[0])
    assert facts is not None
    layouts = {direction: _layout(facts["frames"][direction]) for direction in DIRECTIONS}
    draft.place = facts
    draft.protocol = {
        key: _lifecycle(each) if key == "lifecycle" else each.value
        for key, each in facts.items()
        if key not in ("frames", "envelopes", "replies", "events", "commands", "binary")
        and _DEFAULTS.get(key) != each.value
    } | filled(doc=description(roots[0]["info"]), frames=frames_key(layouts))
    if not isinstance(draft.protocol.get("connection", {}), dict):
        raise DocumentError(facts["connection"], "'connection' must be a mapping")
    for key in ("parameters", "headers"):
        if key in facts["connection"]:
            draft.connection[key] = _fields(facts["connection"][key], converter)
    draft.envelopes["request"] = _fields(facts["envelopes"]["request"], converter)
    for root in roots:
        if "asyncapi" in root:
            _read_asyncapi(root, layouts, converter)
        else:
            _read_schema(root, converter)
    replies = _replies(facts, draft)
    missing = [way for way in DIRECTIONS if all(each.direction != way for each in draft.messages)]
    for direction in DIRECTIONS:
        if place := facts["binary"].get(direction):
            draft.messages.append(_message(direction, place, place, converter))
    for direction in missing:
        _keep_request_fields(draft, layouts[opposite(direction)])
        _drop_what_needs(direction, draft, replies)
    draft.protocol |= filled(replies=replies if "event" in replies else replies.get("command"))


def _fields(schema: Place, converter: Converter) -> tuple[Field, ...]:
    if schema.value is None:
        return ()
    if not (found := converter.convert(schema).object):
        raise DocumentError(schema, f"'{schema.key}' must be the schema of an object")
    return found.fields


def _replies(facts: Place, draft: Draft) -> dict[Direction, dict[str, Any]]:
    """By the direction of the requests."""
    stated, found = facts["replies"], {}
    for direction in DIRECTIONS:
        place = stated if direction == "command" and "event" not in stated else stated[direction]
        if not (keys := {key: each.value for key, each in place.items()}):
            continue
        if "always" in place["refusal"]:
            keys["refusal"] = keys["refusal"] | {"always": _codes(place["refusal"]["always"])}
        found[direction], id_ = keys, place["id"]
        if not draft.envelopes.get(direction) and id_.text in _envelope_keys(facts, direction):
            # No frame shows the envelope, and `replies` must still find its field.
            draft.envelopes[direction] = (Field(id_.text, draft.add(AnyType(), id_).ref, NOWHERE),)
    return found


def _keep_request_fields(draft: Draft, layout: Framing) -> None:
    """For requests that are about to lose their `returns`, and these fields with it."""
    fields = draft.envelopes.get("request", ())
    requests = [each for each in draft.messages if fields and each.returns]
    if requests and layout.payload is not None:
        # Nothing then says which frames have them, so any may.
        optional = tuple(replace(each, optional=True) for each in draft.envelopes.pop("request"))
        draft.envelopes |= {way: draft.envelopes.get(way, ()) + optional for way in DIRECTIONS}
        return
    for each in requests:
        if each.payload and (found := each.payload.object):
            whole = replace(found, fields=fields + found.fields)
            each.payload = replace(each.payload.resolved, type=whole, name="")


def _drop_what_needs(
    missing: Direction, draft: Draft, replies: dict[Direction, dict[str, Any]]
) -> None:
    """One frame schema alone names messages that it does not hold."""
    dropped: list[object] = [replies.pop(opposite(missing), None)]
    keys = ["answered_by", "stream"]
    keys += ["during", "lands_as"] if missing == "event" else ["refusals"]
    if missing == "event":
        dropped.append(draft.protocol.pop("lifecycle", None))
    # What answers the missing side's requests can stay, if an envelope has their id.
    shared = replies.get(missing, {})
    ids = [each.name for key in (missing, "request") for each in draft.envelopes.get(key, ())]
    dropped.append(shared.pop("cancel", None))
    if shared.keys() <= {"id"} or shared.get("id") not in (None, *ids):
        dropped.append(replies.pop(missing, None))
    for message in draft.messages:
        dropped += (message.keys.pop(key, None) for key in keys)
        dropped.append(message.returns)
        message.returns = None
    if any(dropped):
        what = "replies and order" if missing == "event" else "replies that need commands"
        text = f"{what} are left out; add --{missing}s {missing}.json for them"
        draft.notices.mistake(draft.place, text)


def _layout(facts: Place) -> Framing:
    payload = None if facts["flat"].value else facts["payload"].text
    return Framing(NOWHERE, (), facts["tag"].text, payload, facts["payload_optional"].value is True)


def _lifecycle(facts: Place) -> dict[str, Any]:
    states = {each["name"].text: each["doc"].text for each in facts["states"]}
    return {"per": facts["per"].text, "states": states} if "per" in facts else {"states": states}


def _envelope_keys(facts: Place, direction: Direction) -> list[str]:
    return list(dict.fromkeys(each.text for each in facts["envelopes"][direction]))


def _read_asyncapi(root: Place, layouts: dict[Direction, Framing], converter: Converter) -> None:
    seen = set()
    for _, operation in root["operations"].items():
        if (direction := _ACTIONS.get(operation["action"].text)) is None:
            raise DocumentError(operation, "an operation's action is 'send' or 'receive'")
        for place in (each.followed() for each in operation["messages"]):
            # A message has an operation for each of its topics.
            if (direction, place) in seen:
                continue
            seen.add((direction, place))
            message = _asyncapi_message(root, place, direction, layouts[direction], converter)
            message.file = file_of(operation["tags"][0]["name"].text, direction)
            converter.draft.messages.append(message)
    payloads = {_shape_name(each[KEY]) for _, each in root["components"]["messages"].items()}
    shapes = root["components"]["schemas"].items()
    converter.draft.spare += (
        converter.named(each) for name, each in shapes if name not in payloads
    )


def _asyncapi_message(
    root: Place, place: Place, direction: Direction, layout: Framing, converter: Converter
) -> DraftMessage:
    draft, shapes = converter.draft, root["components"]["schemas"]
    facts = place[KEY]
    message = _message(direction, facts, place, converter)
    message.doc = without_repeats(description(place), ("deprecated", "unstable"))
    if "binary" in facts:
        return message
    frame, message.schema = converter.convert(place["payload"]), place["payload"]
    examples = [each["payload"].value for each in place["examples"]]
    tag = None if "frame" in facts else frame.at(layout.tag)
    tags = list(tag.resolved.listed_values) if tag else []
    if len(tags) == 1:
        keys, fields = _envelope_keys(root[KEY], direction), frame.fields
        envelope = tuple(fields[key] for key in keys if key in fields)
        request = draft.envelopes["request"] if message.returns else ()
        layout = replace(layout, envelope=draft.envelopes.setdefault(direction, envelope) + request)
    if len(tags) != 1 or not fits(layout, frame):
        name = facts["frame"].text
        message.keys.pop("tag", None)
        message.frame = converter.named(shapes[name]) if _refers_only_to(place, name) else frame
        message.keys |= filled(examples=list(filter(frame.accepts, examples)))
        return message
    if "tag" in facts or not isinstance(tags[0], str):
        message.keys["tag"] = tags[0]
    else:
        message.type = tags[0]
    Payloads(layout).fill(message, frame, examples)
    # A flat frame repeats the fields of its payload's shape, and wins if the two differ.
    if layout.payload is None and message.payload and (stated := shapes.get(_shape_name(facts))):
        named = converter.named(stated)
        if len({wire_of_fields(draft, e.fields.values()) for e in (named, message.payload)}) == 1:
            message.payload = named
    return message


def _refers_only_to(message: Place, shape: str) -> bool:
    """Whether the message's payload only refers to that shape."""
    references = (message["payload"], message["payload"]["allOf"][0])
    return any(each["$ref"].text == f"#/components/schemas/{shape}" for each in references)


def _read_schema(root: Place, converter: Converter) -> None:
    facts, tagged = stated_facts(root), root.get("then") or root
    required, properties = {each.text for each in tagged["required"]}, tagged["properties"]
    for direction in DIRECTIONS:
        if not facts or f"{direction}s" not in facts:
            continue
        converter.draft.envelopes[direction] = tuple(
            Field(key, converter.convert(properties[key]).ref, NOWHERE, key not in required)
            for key in _envelope_keys(facts, direction)
            if key in properties
        )
        for each in facts[f"{direction}s"]:
            place = root["$defs"][_shape_name(each)]
            if place.value is None:
                raise DocumentError(each, f"the shape of {each['type'].text!r} is not in $defs")
            message, shape = _message(direction, each, place, converter), converter.named(place)
            message.file = file_of("", direction)
            message.frame, message.payload = (shape, None) if "frame" in each else (None, shape)
            converter.draft.messages.append(message)


def _shape_name(facts: Place) -> str:
    return facts["frame"].text or facts["data"].text or facts["name"].text


def _codes(listed: Place) -> dict[str, str]:
    return {each["code"].text or str(each["code"].value): each["when"].text for each in listed}


def _message(
    direction: Direction, facts: Place, place: Place, converter: Converter
) -> DraftMessage:
    keys: dict[str, Any] = {key: facts[key].value for key in _MESSAGE_KEYS if key in facts}
    if not isinstance(keys.get("name", ""), str):
        raise DocumentError(facts["name"], "'name' must be text")
    keys |= filled(refusals=_codes(facts["refusals"]))
    type_ = facts["type"].text or place["name"].text or place.key
    returns = converter.convert(facts["returns"]) if "returns" in facts else None
    return DraftMessage(direction, type_, place, keys=keys, returns=returns)

"""Reads back our own `asyncapi` and `schema` outputs, which state what is otherwise inferred.

Their `x-wiresmith` objects hold the protocol's settings, the layout and each message's facts.
Types still come from the schemas, so that an edit to one is not lost.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ....model.spec import DIRECTIONS, Direction
from ....targets.extensions import KEY
from ...draft import Definition, DraftMessage, DraftSpec, all_fields
from ...read.documents import DocumentError, Notices, Place
from ...read.sources import Source
from ..types.annotations import description, facts_in_comment, without_repeats
from ..types.comparing import accepts
from ..types.converter import Converter
from .layout import Layout, Trimmer, frames_key, tag_values, wire_of_fields
from .messages import add_examples, file_of

_DEFAULTS = {"readers": "strict", "stored_events": True, "null_is_absent": False}
_MESSAGE_KEYS = (
    *("name", "deprecated", "unstable", "ephemeral"),
    *("scope", "lands_as", "during", "enters"),
)
_ACTIONS: dict[str, Direction] = {"send": "event", "receive": "command"}


def stated_facts(place: Place) -> Place | None:
    """Its `x-wiresmith`, which JSON Schema holds as the text of a comment."""
    if isinstance(place[KEY].value, dict):
        return place[KEY]
    facts = facts_in_comment(place["$comment"].text)
    return place.holding("$comment", facts) if isinstance(facts, dict) else None


def own_outputs(source: Source, pointers: Sequence[str]) -> list[Place]:
    """The files that the messages come from, if each is one of ours and is imported whole."""
    roots = list(dict.fromkeys(each.schema.root for each in source.messages))
    whole = not any(
        each.partition("#")[2] or ("#" not in each and "." not in each) for each in pointers
    )
    stated = all((facts := stated_facts(each)) and "frames" in facts for each in roots)
    return roots if whole and stated else []


def restore(roots: Sequence[Place], converter: Converter, notices: Notices) -> DraftSpec:
    """`roots` is one AsyncAPI document, or `event.json`, `command.json` or both."""
    facts = stated_facts(roots[0])
    assert facts is not None
    protocol = {
        key: each.value
        for key, each in facts.items()
        if key not in ("envelopes", "events", "commands") and _DEFAULTS.get(key) != each.value
    }
    if doc := description(roots[0]["info"]):
        protocol["doc"] = doc
    if "lifecycle" in facts:
        protocol["lifecycle"] = _lifecycle(facts["lifecycle"])
    converter.restoring, converter.null_is_absent = True, bool(protocol.get("null_is_absent"))
    spec = DraftSpec(protocol, place=facts)
    layouts = {}
    for direction in DIRECTIONS:
        stated = facts["frames"][direction]
        layouts[direction] = Layout(
            stated["tag"].text,
            None if stated["flat"].value else stated["payload"].text,
            stated["payload_optional"].value is True,
        )
    protocol.pop("frames", None)
    protocol |= frames_key(layouts)
    for root in roots:
        read = _from_asyncapi if "asyncapi" in root else _from_schema
        spec.messages += read(root, spec, layouts, converter)
        if "asyncapi" in root:
            payloads = {
                _shape_name(each[KEY]) for _, each in root["components"]["messages"].items()
            }
            shapes = root["components"]["schemas"].items()
            spec.spare += (converter.shape(each) for name, each in shapes if name not in payloads)
    if roots[1:]:
        _share_shapes(spec)
    id_ = facts["replies"]["id"]
    has_envelope = not all(each.frame for each in spec.messages if each.direction == "command")
    if not has_envelope and id_.text in (each.text for each in facts["envelopes"]["command"]):
        # No frame shows the envelope, and `replies` must still find its field.
        spec.envelopes.setdefault("command", {}).setdefault(id_.text, Definition("any", id_))
    if not any(each.direction == "event" for each in spec.messages):
        _drop_what_needs_events(spec, facts, notices)
    return spec


def _drop_what_needs_events(spec: DraftSpec, facts: Place, notices: Notices) -> None:
    """`command.json` alone names events that it does not hold."""
    dropped = [spec.protocol.pop(key, None) for key in ("lifecycle", "replies")]
    for message in spec.messages:
        dropped += (message.keys.pop(key, None) for key in ("during", "lands_as"))
        dropped.append(message.returns)
        message.returns = None
    if any(dropped):
        notices.mistake(facts, "replies and order are left out; add --events event.json for them")


def _lifecycle(facts: Place) -> dict[str, Any]:
    states = {each["name"].text: each["doc"].text for each in facts["states"]}
    return {"per": facts["per"].text, "states": states} if "per" in facts else {"states": states}


def _envelope(
    root: Place, direction: Direction, fields: dict[str, Definition]
) -> dict[str, Definition]:
    facts = stated_facts(root)
    names = [each.text for each in facts["envelopes"][direction]] if facts else []
    return {name: fields[name] for name in names if name in fields}


def _from_asyncapi(
    root: Place, spec: DraftSpec, layouts: dict[Direction, Layout], converter: Converter
) -> Iterator[DraftMessage]:
    for _, operation in root["operations"].items():
        if (direction := _ACTIONS.get(operation["action"].text)) is None:
            raise DocumentError(operation, "an operation's action is 'send' or 'receive'")
        for place in (each.followed() for each in operation["messages"]):
            facts, frame = place[KEY], converter.convert(place["payload"])
            draft = _message(direction, facts, place, converter)
            draft.file = file_of(operation["tags"][0]["name"].text, direction)
            draft.doc = without_repeats(description(place), ("deprecated", "unstable"))
            examples = [each["payload"].value for each in place["examples"]]
            examples = [each for each in examples if accepts(frame, each)]
            layout, fields = layouts[direction], all_fields(frame)
            tags = [] if "frame" in facts else tag_values(frame, layout.tag)
            if len(tags) == 1:
                envelope = spec.envelopes.setdefault(direction, _envelope(root, direction, fields))
                layout = replace(layout, envelope=envelope)
            if len(tags) != 1 or not layout.fits(frame):
                name = facts["frame"].text
                shapes = root["components"]["schemas"]
                draft.frame = (
                    converter.shape(shapes[name]) if _refers_only_to(place, name) else frame
                )
                draft.keys |= {"examples": examples} if examples else {}
            else:
                draft.type = tags[0]
                if layout.payload is not None:
                    draft.payload = fields.get(layout.payload)
                else:
                    named = root["components"]["schemas"].get(_shape_name(facts))
                    draft.payload = _flat_payload(
                        frame, layout, converter.shape(named) if named else None
                    )
                add_examples(draft, examples, layout)
            yield draft


def _refers_only_to(message: Place, shape: str) -> bool:
    """Whether the message's payload only refers to that shape."""
    references = (message["payload"], message["payload"]["allOf"][0])
    return any(each["$ref"].text == f"#/components/schemas/{shape}" for each in references)


def _flat_payload(frame: Definition, layout: Layout, named: Definition | None) -> Definition:
    """A flat frame repeats the fields of its payload's shape, and wins if the two differ."""
    payload = Trimmer(layout).payload(frame)
    same = named and wire_of_fields(all_fields(named)) == wire_of_fields(all_fields(payload))
    return named if named and same else payload


def _from_schema(
    root: Place, spec: DraftSpec, layouts: dict[Direction, Layout], converter: Converter
) -> Iterator[DraftMessage]:
    facts = stated_facts(root)
    for direction in DIRECTIONS:
        if not facts or f"{direction}s" not in facts:
            continue
        tagged = root.get("then") or root
        required = {each.text for each in tagged["required"]}
        fields = {
            key: replace(converter.convert(each), optional=key not in required)
            for key, each in tagged["properties"].items()
            if key in (name.text for name in facts["envelopes"][direction])
        }
        spec.envelopes[direction] = _envelope(root, direction, fields)
        for each in facts[f"{direction}s"]:
            place = root["$defs"][_shape_name(each)]
            if place.value is None:
                raise DocumentError(each, f"the shape of {each['type'].text!r} is not in $defs")
            draft, shape = _message(direction, each, place, converter), converter.shape(place)
            draft.file = file_of("", direction)
            draft.frame, draft.payload = (shape, None) if "frame" in each else (None, shape)
            yield draft


def _shape_name(facts: Place) -> str:
    return facts["frame"].text or facts["data"].text or facts["name"].text


def _message(
    direction: Direction, facts: Place, place: Place, converter: Converter
) -> DraftMessage:
    keys: dict[str, Any] = {key: facts[key].value for key in _MESSAGE_KEYS if key in facts}
    if not isinstance(keys.get("name", ""), str):
        raise DocumentError(facts["name"], "'name' must be text")
    if refusals := {
        each["code"].text or str(each["code"].value): each["when"].text
        for each in facts["refusals"]
    }:
        keys["refusals"] = refusals
    type_ = facts["type"].text or place["name"].text or place.key
    returns = converter.convert(facts["returns"]) if "returns" in facts else None
    return DraftMessage(direction, type_, place, keys=keys, returns=returns)


def _share_shapes(spec: DraftSpec) -> None:
    """Each file is complete in itself, so a shape that both directions use is there twice."""
    firsts: dict[str, Definition] = {}
    seen: set[Definition] = set()
    waiting: list[Definition] = []

    def shared(definition: Definition) -> Definition:
        if definition.name:
            definition = firsts.setdefault(definition.name, definition)
        if definition not in seen:
            seen.add(definition)
            waiting.append(definition)
        return definition

    for envelope in spec.envelopes.values():
        envelope.update({key: shared(each) for key, each in envelope.items()})
    for message in spec.messages:
        message.payload = message.payload and shared(message.payload)
        message.frame = message.frame and shared(message.frame)
        message.returns = message.returns and shared(message.returns)
    while waiting:
        each = waiting.pop()
        each.item = each.item and shared(each.item)
        each.members = list(map(shared, each.members))
        each.extends = list(map(shared, each.extends))
        each.fields = {key: shared(field) for key, field in each.fields.items()}

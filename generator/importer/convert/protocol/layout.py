"""Finds the layout that one direction's frames share, and takes frames apart by it.

The tag is the key whose constant tells the most frames apart. The payload stands under a key of
its own if most frames are just a tag, one set of shared fields and that key; otherwise frames are
flat, and the envelope is their constants and what they all have from one base. A frame fits only if
the layout says the same about it as the source does, so a poor guess costs more messages with
`frame`, but never changes which frames are valid.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from ....model.framing import Framing
from ....model.spec import Direction
from ....model.types import AnyType, ConstType
from ....targets.extensions import layout_facts
from ...draft import ANY_OBJECT, NOWHERE, DraftMessage, DraftShape
from ..types.comparing import ANNOTATION_KEYS, wire_of_fields

USUAL_TAGS = ("type", "event", "method", "op", "action", "command", "kind", "event_type")
_USUAL_PAYLOADS = ("data", "payload", "params", "body", "arguments", "args", "properties", "d")
# A longer list under the tag's key is data, and names no messages.
_MAX_TAG_VALUES = 32

Tag: TypeAlias = str | int


def frames_key(layouts: Mapping[Direction, Framing]) -> dict[str, Any]:
    """`protocol.frames`, without defaults, and written once if the directions agree."""
    usual = layout_facts(Framing(NOWHERE))
    keys = {
        direction: {key: v for key, v in layout_facts(layout).items() if usual.get(key) != v}
        for direction, layout in layouts.items()
    }
    first = next(iter(keys.values()), {})
    if all(each == first for each in keys.values()):
        return first
    return {direction: each for direction, each in keys.items() if each}


def fits(layout: Framing, frame: DraftShape) -> bool:
    draft, fields, head = frame.draft, frame.fields, _head(layout)
    shared = [fields[each.name] for each in layout.envelope if each.name in fields]
    if not head.isdisjoint(frame.exactly_one_of):
        return False
    if wire_of_fields(draft, shared) != wire_of_fields(draft, layout.envelope):
        return False
    if layout.payload is None:
        return True
    if frame.is_open or frame.exactly_one_of or fields.keys() - head - {layout.payload}:
        return False
    if (payload := fields.get(layout.payload)) is None:
        return layout.payload_optional and not frame.resolved.closed
    ours = layout.frame_type(
        AnyType(), layout.envelope, payload.type, draft.alternatives(payload.type)
    )
    return payload.optional == ours.fields[-1].optional


def infer_layout(frames: Sequence[DraftShape]) -> Framing:
    if (tag := _best_tag(frames)) is None:
        return Framing(NOWHERE)
    tagged = [each for each in frames if tag_values(each, tag)]
    numbered = sum(isinstance(tag_values(each, tag)[0], int) for each in tagged)
    layout = _nested(tagged, tag) or _flat(tagged, tag)
    return replace(layout, integer_tags=2 * numbered > len(tagged))


def with_id(layout: Framing, frames: Sequence[DraftShape], key: str) -> Framing:
    """The id that replies repeat is shared on purpose, wherever the source has written it."""
    tagged = [each for each in frames if tag_values(each, layout.tag)]
    if layout.payload is not None or not tagged:
        return layout
    return replace(layout, envelope=_flat(tagged, layout.tag, key).envelope)


def tag_values(frame: DraftShape, tag: str) -> list[Tag]:
    """The strings or integers that the frame may have under `tag`, if it lists them."""
    return _tags(found) if (found := frame.at(tag)) else []


def _tags(shape: DraftShape) -> list[Tag]:
    values = list(shape.resolved.listed_values)
    is_tag = len(values) <= _MAX_TAG_VALUES and all(type(each) in (str, int) for each in values)
    return values if is_tag else []


def _best_tag(frames: Sequence[DraftShape]) -> str | None:
    held: dict[str, list[list[Tag]]] = {}
    for frame in frames:
        for key, field in frame.fields.items():
            if values := _tags(frame.draft.shapes[field.type]):
                held.setdefault(key, []).append(values)

    def score(key: str) -> tuple[int, bool, int, int]:
        usual = key in USUAL_TAGS
        # Under any other key, a list of values is more likely a status than a tag.
        lists = [each for each in held[key] if usual or len(each) == 1]
        told_apart = min(len(lists), len({value for each in lists for value in each}))
        if not usual and (told_apart < 2 or 2 * len(lists) < len(frames)):
            told_apart = 0
        is_text = isinstance(held[key][0][0], str)
        # `type: request` beside `command: next`: the more general key is the envelope's.
        return told_apart, is_text, -len(held[key]), usual and (1 if key == "type" else 2)

    best = max(held, key=score, default=None)
    return best if best is not None and score(best)[0] else None


def _nested(frames: Sequence[DraftShape], tag: str) -> Framing | None:
    draft = frames[0].draft
    holders = Counter(
        key
        for frame in frames
        for key, each in frame.fields.items()
        if key != tag
        and (key in _USUAL_PAYLOADS or len(frames) > 3)
        and (draft.shapes[each.type].object or draft.resolve(each.type) == ANY_OBJECT)
    )
    if not holders:
        return None
    payload = max(holders, key=lambda key: (holders[key], key in _USUAL_PAYLOADS))
    rests = [frame.fields_without(tag, payload) for frame in frames]
    wires = [wire_of_fields(draft, each) for each in rests]
    envelope = rests[wires.index(Counter(wires).most_common(1)[0][0])]
    layouts = [Framing(NOWHERE, envelope, tag, payload, optional) for optional in (False, True)]
    counts = [sum(fits(layout, each) for each in frames) for layout in layouts]
    fitting = max(counts)
    # In JSON-RPC, requests and notifications differ by their `id`, and either may be the fewer.
    needed = 1 / 3 if payload == "params" else 2 / 3
    is_usual = fitting >= needed * len(frames) and 2 * holders[payload] >= fitting
    return layouts[counts.index(fitting)] if is_usual else None


def _flat(frames: Sequence[DraftShape], tag: str, id_: str | None = None) -> Framing:
    draft = frames[0].draft
    fields = [each.fields for each in dict.fromkeys(frame.resolved for frame in frames)]
    exclusive = {key for frame in frames for key in frame.exactly_one_of}

    def is_shared(key: str) -> bool:
        """Fields that only look alike stay with their messages, whose methods take them."""
        alike = [each[key] for each in fields if key in each]
        if len(alike) < max(len(fields), 2) or len({wire_of_fields(draft, [e]) for e in alike}) > 1:
            return False
        is_written_once = len({draft.shapes[each.type].place for each in alike}) == 1
        is_constant = isinstance(draft.resolve(alike[0].type), ConstType)
        return is_written_once or is_constant or key == id_

    envelope = (e for e in frames[0].fields_without(tag, *exclusive) if is_shared(e.name))
    return Framing(NOWHERE, tuple(envelope), tag, None)


def _head(layout: Framing) -> set[str]:
    return {layout.tag, *(each.name for each in layout.envelope)}


class Payloads:
    """Gives messages the payloads and examples of their frames, which must fit the layout."""

    def __init__(self, layout: Framing) -> None:
        self._layout, self._head = layout, _head(layout)
        self._bases: dict[DraftShape, DraftShape] = {}

    def fill(self, message: DraftMessage, frame: DraftShape, examples: Sequence[Any]) -> None:
        layout = self._layout
        if layout.payload is None:
            message.payload = self._without_head(frame.resolved)
        elif payload := frame.at(layout.payload):
            message.payload = replace(payload)
        examples = [each for each in examples if frame.accepts(each)]
        payloads = [layout.payload_of(each, layout.envelope) for each in examples]
        if any(each != {} for each in payloads):
            message.keys["examples"] = [e for n, e in enumerate(payloads) if e not in payloads[:n]]
        if envelope := {
            field.name: example[field.name]
            for example in examples[:1]
            for field in layout.envelope
            if field.name in example and not isinstance(frame.draft.resolve(field.type), ConstType)
        }:
            message.keys["example_envelope"] = envelope

    def _without_head(self, frame: DraftShape) -> DraftShape:
        """Takes the tag and the envelope out of a flat frame, and out of what it extends."""
        bases = [base for each in frame.extends if (base := self._base(each)).fields]
        keys = {key: each for key, each in frame.keys.items() if key not in ANNOTATION_KEYS}
        payload = replace(frame, name="", doc="", extends=bases, keys=keys)
        payload.set_fields(frame.fields_without(*self._head))
        return payload

    def _base(self, base: DraftShape) -> DraftShape:
        if self._head.isdisjoint(base.fields):
            return base
        if base not in self._bases:
            self._bases[base] = replace(self._without_head(base), name=base.name, doc=base.doc)
        return self._bases[base]

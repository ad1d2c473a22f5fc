"""Finds the layout that one direction's frames share.

The tag is the key whose constant tells the most frames apart. The payload stands under a key of
its own if most frames are just a tag, one set of shared fields and that key; otherwise frames are
flat, and the envelope is what all of them have. A frame fits only if the layout says the same about
it as the source does, so a poor guess costs more messages with `frame`,
but never changes which frames are valid.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ....model.spec import Direction
from ...draft import Definition, all_fields, is_open, resolved

USUAL_TAGS = ("type", "event", "method", "op", "action", "command", "kind", "event_type")
_USUAL_PAYLOADS = ("data", "payload", "params", "body", "arguments", "args", "properties", "d")
_ANNOTATION_KEYS = frozenset({"examples", "example", "deprecated"})
# A longer list under the tag's key is data, and names no messages.
_MAX_TAG_VALUES = 32


@dataclass(frozen=True)
class Layout:
    tag: str = "type"
    payload: str | None = "data"
    """None if frames are flat."""
    payload_optional: bool = False
    envelope: Mapping[str, Definition] = field(default_factory=dict)

    def keys(self) -> dict[str, Any]:
        """What `protocol.frames` must say."""
        said = {
            "tag": self.tag != Layout.tag and self.tag,
            "flat": self.payload is None,
            "payload": self.payload != Layout.payload and self.payload,
            "payload_optional": self.payload_optional,
        }
        return {key: value for key, value in said.items() if value or value == ""}

    def fits(self, frame: Definition) -> bool:
        fields = all_fields(frame)
        head = {self.tag, *self.envelope}
        if not head.isdisjoint(exclusive_fields(frame)):
            return False
        shared = {key: fields[key] for key in self.envelope if key in fields}
        if wire_of_fields(shared) != wire_of_fields(self.envelope):
            return False
        if self.payload is None:
            return True
        if is_open(frame) or exclusive_fields(frame) or fields.keys() - head - {self.payload}:
            return False
        if (payload := fields.get(self.payload)) is None:
            return self.payload_optional and not resolved(frame).closed
        return payload.optional == (self.payload_optional and _may_be_empty(payload))


def frames_key(layouts: Mapping[Direction, Layout]) -> dict[str, Any]:
    """`frames`, as it stands in `protocol`: once if the directions agree, or not at all."""
    keys = {direction: layout.keys() for direction, layout in layouts.items()}
    first, *others = keys.values()
    if all(each == first for each in others):
        return {"frames": first} if first else {}
    return {"frames": {direction: each for direction, each in keys.items() if each}}


def infer_layout(frames: Sequence[Definition]) -> Layout:
    if (tag := _best_tag(frames)) is None:
        return Layout()
    tagged = [each for each in frames if tag_values(each, tag)]
    return _nested(tagged, tag) or _flat(tagged, tag)


def tag_values(frame: Definition, tag: str) -> list[str]:
    """The strings that the frame may have under `tag`, if it lists them."""
    return _strings(found) if (found := all_fields(frame).get(tag)) else []


def _strings(definition: Definition) -> list[str]:
    found = resolved(definition)
    if found.kind not in ("const", "enum") or found.open or len(found.values) > _MAX_TAG_VALUES:
        return []
    return list(found.values) if all(isinstance(each, str) for each in found.values) else []


def _best_tag(frames: Sequence[Definition]) -> str | None:
    held: dict[str, list[list[str]]] = {}
    for frame in frames:
        for key, definition in all_fields(frame).items():
            if values := _strings(definition):
                held.setdefault(key, []).append(values)

    def score(key: str) -> tuple[int, int, int]:
        usual = key in USUAL_TAGS
        # Under any other key, a list of values is more likely a status than a tag.
        lists = [each for each in held[key] if usual or len(each) == 1]
        told_apart = min(len(lists), len({value for each in lists for value in each}))
        if not usual and (told_apart < 2 or 2 * len(lists) < len(frames)):
            told_apart = 0
        # `type: request` beside `command: next`: the more general key is the envelope's.
        return told_apart, -len(held[key]), usual and (1 if key == "type" else 2)

    best = max(held, key=score, default=None)
    return best if best is not None and score(best)[0] else None


def _nested(frames: Sequence[Definition], tag: str) -> Layout | None:
    holders = Counter(
        key
        for frame in frames
        for key, each in all_fields(frame).items()
        if key != tag
        and (key in _USUAL_PAYLOADS or len(frames) > 3)
        and resolved(each).kind in ("fields", "object")
    )
    if not holders:
        return None
    payload = max(holders, key=lambda key: (holders[key], key in _USUAL_PAYLOADS))
    rests = [_without(all_fields(frame), (tag, payload)) for frame in frames]
    wires = list(map(wire_of_fields, rests))
    envelope = rests[wires.index(Counter(wires).most_common(1)[0][0])]
    layouts = [Layout(tag, payload, optional, envelope) for optional in (False, True)]
    best = max(layouts, key=lambda layout: sum(map(layout.fits, frames)))
    # In JSON-RPC, requests and notifications differ by their `id`, and either may be the fewer.
    needed = 1 / 3 if payload == "params" else 2 / 3
    fitting = sum(map(best.fits, frames))
    return best if fitting >= needed * len(frames) and 2 * holders[payload] >= fitting else None


def _flat(frames: Sequence[Definition], tag: str) -> Layout:
    first, *others = map(all_fields, frames)
    exclusive = {key for frame in frames for key in exclusive_fields(frame)}
    envelope = {
        key: definition
        for key, definition in _without(first, (tag, *exclusive)).items()
        if others and all(key in each and wire(each[key]) == wire(definition) for each in others)
    }
    return Layout(tag, None, envelope=envelope)


def _without(fields: Mapping[str, Definition], keys: Iterable[str]) -> dict[str, Definition]:
    dropped = set(keys)
    return {key: each for key, each in fields.items() if key not in dropped}


def wire(definition: Definition) -> Hashable:
    """Equal for two definitions only if they take the same values."""
    return definition.optional, _wire_of_value(definition)


def _wire_of_value(definition: Definition) -> Hashable:
    keys = repr(sorted(_without(definition.keys, _ANNOTATION_KEYS).items()))
    found = resolved(definition)
    if found.name and found.kind not in ("const", "enum"):
        return found, keys
    return (
        found.kind,
        keys,
        found.open,
        repr(list(found.values)),
        found.item and _wire_of_value(found.item),
        tuple(map(_wire_of_value, found.members)),
        wire_of_fields(all_fields(found)),
    )


def wire_of_fields(fields: Mapping[str, Definition]) -> Hashable:
    return frozenset((key, wire(each)) for key, each in fields.items())


def exclusive_fields(frame: Definition) -> list[str]:
    """Its `exactly_one_of`, which may be inherited."""
    found = resolved(frame)
    inherited = [key for base in found.extends for key in exclusive_fields(base)]
    return [*found.keys.get("exactly_one_of", ()), *inherited]


def _may_be_empty(payload: Definition) -> bool:
    found = resolved(payload)
    if found.kind == "union":
        return any(map(_may_be_empty, found.members))
    if found.kind == "fields":
        return not exclusive_fields(found) and all(e.optional for e in all_fields(found).values())
    return found.kind in ("object", "map", "any")


class Trimmer:
    """Takes the tag and the envelope out of flat frames, and out of the shapes that they extend."""

    def __init__(self, layout: Layout) -> None:
        self._head = {layout.tag, *layout.envelope}
        self._bases: dict[Definition, Definition] = {}

    def payload(self, frame: Definition) -> Definition:
        found = resolved(frame)
        bases = [self._base(resolved(each)) for each in found.extends]
        return replace(
            found,
            name=None,
            doc="",
            fields=_without(found.fields, self._head),
            extends=[each for each in bases if all_fields(each)],
            open=is_open(found),
            keys=_without(found.keys, _ANNOTATION_KEYS),
        )

    def _base(self, base: Definition) -> Definition:
        if self._head.isdisjoint(all_fields(base)):
            return base
        if base not in self._bases:
            self._bases[base] = replace(self.payload(base), name=base.name, doc=base.doc)
        return self._bases[base]

"""Writes the facts that JSON Schema has no keyword for into the outputs, under `x-wiresmith`.

With them `import` gives the spec back, and `breaking` can judge one output against another.
"""

import json
from typing import Any

from ..model.framing import Framing
from ..model.spec import Message, Shape, Spec
from ..model.types import EnumType, Field, ObjectType, Type, UnionType
from ..values.lowering import JavaScriptSchemas, Schema

KEY = "x-wiresmith"
# Beside a description in AsyncAPI: the doc as its author wrote it.
SOURCE = f"{KEY}-doc"


def filled(**entries: object) -> dict[str, Any]:
    """The entries whose values are not empty, false or None."""
    return {key: value for key, value in entries.items() if value}


def protocol_facts(spec: Spec) -> dict[str, Any]:
    protocol = spec.protocol
    return {
        "name": protocol.name,
        "version": protocol.version,
        **{key: option.text for key, option in protocol.options.items()},
        "readers": "tolerant" if "event" in protocol.tolerant else "strict",
        "stored_events": protocol.stored_events,
        "null_is_absent": bool(protocol.null_is_absent),
        "frames": {direction: layout_facts(each) for direction, each in spec.framings.items()},
        "envelopes": {
            key: [each.name for each in fields] for key, fields in spec.envelopes.items()
        },
        **filled(reserved=list(protocol.reserved), replies=_replies(spec)),
        **filled(lifecycle=_lifecycle(spec)),
    }


def _lifecycle(spec: Spec) -> dict[str, Any]:
    """The states are a list, because the first is the start, and tools reorder keys."""
    if not (lifecycle := spec.protocol.lifecycle):
        return {}
    states = [{"name": name, "doc": doc} for name, doc in lifecycle.states.items()]
    return filled(per=lifecycle.per, states=states)


def layout_facts(framing: Framing) -> dict[str, Any]:
    flat = framing.payload is None
    return {
        "tag": framing.tag,
        **({"flat": True} if flat else {"payload": framing.payload}),
        **filled(payload_optional=framing.payload_optional),
    }


def _replies(spec: Spec) -> dict[str, Any]:
    if not (replies := spec.protocol.replies.get("command")):
        return {}
    facts = filled(id=replies.id)
    if result := replies.result:
        id_, value = ".".join(result.id or ()), ".".join(result.value)
        facts["result"] = filled(event=result.message, id=id_, value=value)
    if refusal := replies.refusal:
        id_, code = ".".join(refusal.id or ()), ".".join(refusal.code)
        facts["refusal"] = filled(event=refusal.message, id=id_, code=code)
        if refusal.malformed.get("payload") is not None:
            facts["refusal"]["malformed"] = refusal.malformed.get("payload")
    return facts


def refusals(message: Message) -> list[dict[str, Any]]:
    """A list, because a code may be an integer, or a key that tools act on."""
    return [{"code": code, "when": when} for code, when in message.refusals.items()]


def _marks(part: Field | Shape | Message) -> dict[str, Any]:
    return filled(deprecated=part.deprecated, unstable=part.unstable)


class AnnotatedSchemas(JavaScriptSchemas):
    """The same verdicts, with the spec's other facts beside them."""

    def annotated(self, schema: Schema, facts: dict[str, Any]) -> Schema:
        """Strict validators refuse a keyword that they do not know, so this is a comment."""
        if not facts:
            return schema
        earlier = json.loads(schema["$comment"])[KEY] if "$comment" in schema else {}
        return {**schema, "$comment": json.dumps({KEY: earlier | facts}, ensure_ascii=False)}

    def message_facts(self, message: Message) -> dict[str, Any]:
        own = self.spec.shapes[message.payload].declared_by == (message.direction, message.type)
        payload_key = "frame" if message.whole_frame else "name" if own else "data"
        facts = {"type": message.type, payload_key: message.payload, **_marks(message)}
        facts |= filled(
            ephemeral=message.ephemeral,
            scope=message.scope,
            lands_as=list(message.lands_as),
            refusals=refusals(message),
            during=list(message.during or ()),
            enters=message.enters,
        )
        return {**facts, "returns": self.of_result(message.returns)} if message.returns else facts

    def of_result(self, type_: Type) -> Schema:
        return self.of_type(type_)

    def of_type(self, type_: Type) -> Schema:
        facts = {}
        if isinstance(type_, EnumType):
            values = type_.open and [each.value for each in type_.values]
            facts = filled(enum=values, open=type_.open, reserved=list(type_.reserved))
        elif isinstance(type_, UnionType):
            facts = filled(tag=type_.tag, open=type_.open)
        elif isinstance(type_, ObjectType):
            facts = filled(exactly_one_of=list(type_.exactly_one_of), reserved=list(type_.reserved))
        return self.annotated(super().of_type(type_), facts)

    def of_shape(self, shape: Shape) -> Schema:
        facts = _marks(shape)
        in_place = filled(in_place=bool(facts and shape.written_in))
        return self.annotated(super().of_shape(shape), facts | in_place)

    def _of_field(self, field: Field) -> Schema:
        facts = filled(
            unit=field.unit, formerly=list(field.formerly), null_is_absent=field.null_is_absent
        )
        # A schema has no `extends`, so a field carries the mark of the shape that it is from.
        base = self.spec.shapes.get(field.inherited_from)
        if base and base.unstable and not (base.declared_by or base.written_in):
            facts["unstable"] = True
        options = {key: option.text for key, option in field.options.items()}
        return self.annotated(super()._of_field(field), facts | options | _marks(field))

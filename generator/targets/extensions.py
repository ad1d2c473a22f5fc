"""Writes the facts that JSON Schema has no keyword for into the outputs, under `x-wiresmith`.

With them `import` gives the spec back, and `breaking` can judge one output against another.
"""

import json
from collections.abc import Mapping
from typing import Any

from ..model.exchanges import MALFORMATIONS, Code, FollowUp, KeyPath, Malformation, Refusal, Replies
from ..model.framing import Framing
from ..model.spec import DIRECTIONS, BinaryMessage, Direction, Message, Shape, Spec, opposite
from ..model.types import EnumType, Field, ObjectType, Type, UnionType
from ..values.lowering import JavaScriptSchemas, Schema

KEY = "x-wiresmith"
# Beside a description in AsyncAPI: the doc as its author wrote it.
SOURCE = f"{KEY}-doc"


def filled(**entries: object) -> dict[str, Any]:
    """The entries whose values are not empty, false or None."""
    return {key: value for key, value in entries.items() if value}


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


def _paths(**paths: KeyPath | None) -> dict[str, str]:
    return {key: ".".join(path) for key, path in paths.items() if path}


def _replies(direction: Direction, replies: Replies) -> dict[str, Any]:
    facts, answer = filled(id=replies.id, cancel=_cancel(replies.cancel)), opposite(direction)
    if result := replies.result:
        facts["result"] = {answer: result.message, **_paths(id=result.id, value=result.value)}
    if refusal := replies.refusal:
        facts["refusal"] = {
            answer: refusal.message,
            **_paths(id=refusal.id, code=refusal.code, message=refusal.text),
            **({"malformed": malformed(refusal)} if refusal.malformed else {}),
            **filled(always=listed_codes(refusal.always)),
        }
    return facts


def _cancel(cancel: FollowUp | None) -> dict[str, str]:
    return {"message": cancel.message, **_paths(id=cancel.id)} if cancel else {}


def _matching(answer: FollowUp, replies: Replies | None) -> dict[str, str]:
    """Nothing where the default holds, since a path cannot spell a `replies.id` with a dot."""
    if replies and answer.id == answer.request_id == (replies.id,):
        return {}
    elsewhere = answer.request_id if answer.request_id != answer.id else None
    return _paths(id=answer.id, request_id=elsewhere)


def _follow_ups(message: Message, replies: Replies | None) -> dict[str, Any]:
    facts = {}
    if answer := message.answered_by:
        facts["answered_by"] = {"message": answer.message, **_matching(answer, replies)}
    if stream := message.stream:
        rest = filled(end=stream.end and stream.end.message, cancel=_cancel(stream.cancel))
        facts["stream"] = {"item": stream.item.message, **_matching(stream.item, replies), **rest}
    return facts


def malformed(refusal: Refusal) -> Code | dict[Malformation, Code]:
    """One code, if every kind of bad frame gets the same."""
    code, *others = {refusal.malformed.get(kind) for kind in MALFORMATIONS}
    return code if code is not None and not others else {**refusal.malformed}


def listed_codes(codes: Mapping[Code, str]) -> list[dict[str, Any]]:
    """A list, because a code may be an integer, or a key that tools act on."""
    return [{"code": code, "when": when} for code, when in codes.items()]


def binary_facts(message: BinaryMessage) -> dict[str, Any]:
    during = list(message.during or ())
    return {"type": message.type, "binary": True, **_marks(message), **filled(during=during)}


def _marks(part: Field | Shape | Message | BinaryMessage) -> dict[str, Any]:
    return filled(deprecated=part.deprecated, unstable=part.unstable)


class AnnotatedSchemas(JavaScriptSchemas):
    """The same verdicts, with the spec's other facts beside them."""

    def annotated(self, schema: Schema, facts: dict[str, Any]) -> Schema:
        """Strict validators refuse a keyword that they do not know, so this is a comment."""
        if not facts:
            return schema
        earlier = json.loads(schema["$comment"])[KEY] if "$comment" in schema else {}
        return {**schema, "$comment": json.dumps({KEY: earlier | facts}, ensure_ascii=False)}

    def protocol_facts(self) -> dict[str, Any]:
        """A setting is given for each direction only where one word cannot say it."""
        spec, protocol = self.spec, self.spec.protocol
        readers = {way: "tolerant" if way in protocol.tolerant else "strict" for way in DIRECTIONS}
        nulls = {way: way in protocol.null_is_absent for way in DIRECTIONS}
        replies = {way: _replies(way, each) for way, each in protocol.replies.items()}
        envelopes = {way: [each.name for each in fields] for way, fields in spec.envelopes.items()}
        request = self.of_fields(spec.framings["command"].request_envelope)
        return {
            "name": protocol.name,
            "version": protocol.version,
            **{key: option.text for key, option in protocol.options.items()},
            "readers": readers if "command" in protocol.tolerant else readers["event"],
            "stored_events": protocol.stored_events,
            "null_is_absent": nulls if len(protocol.null_is_absent) == 1 else nulls["event"],
            "frames": {way: layout_facts(each) for way, each in spec.framings.items()},
            "envelopes": envelopes | filled(request=request),
            **filled(
                reserved=list(protocol.reserved),
                replies=replies if "event" in replies else replies.get("command"),
                lifecycle=_lifecycle(spec),
                connection=self._connection_facts(),
            ),
        }

    def _connection_facts(self) -> dict[str, Any]:
        if not (connection := self.spec.protocol.connection):
            return {}
        return filled(
            transport=connection.transport,
            address=connection.address,
            parameters=self.of_fields(connection.parameters),
            headers=self.of_fields(connection.headers),
            subprotocol=connection.subprotocol,
        )

    @property
    def stated_fields(self) -> tuple[Field, ...]:
        """Those whose schemas stand in `protocol_facts`."""
        connection = self.spec.protocol.connection
        settings = (*connection.parameters, *connection.headers) if connection else ()
        return (*self.spec.framings["command"].request_envelope, *settings)

    def of_fields(self, fields: tuple[Field, ...]) -> Schema:
        """Of fields that belong to no shape. Others may stand beside them."""
        return self.of_object(ObjectType(fields, open=True)) if fields else {}

    def message_facts(self, message: Message) -> dict[str, Any]:
        own = self.spec.shapes[message.payload].declared_by == (message.direction, message.type)
        payload_key = "frame" if message.whole_frame else "name" if own else "data"
        facts = {"type": message.type, payload_key: message.payload, **_marks(message)}
        facts |= filled(
            ephemeral=message.ephemeral,
            scope=message.scope,
            lands_as=list(message.lands_as),
            refusals=listed_codes(message.refusals),
            during=list(message.during or ()),
            enters=message.enters,
            topic=list(message.topics),
            **_follow_ups(message, self.spec.protocol.replies.get(message.direction)),
        )
        if message.stated_tag is not None:
            facts["tag"] = message.stated_tag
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
            facts |= filled(closed=type_.closed)
        return self.annotated(super().of_type(type_), facts)

    def of_shape(self, shape: Shape) -> Schema:
        facts = _marks(shape)
        in_place = filled(in_place=bool(facts and shape.written_in))
        return self.annotated(super().of_shape(shape), facts | in_place)

    def _of_field(self, field: Field) -> Schema:
        facts = filled(
            unit=field.unit, formerly=list(field.formerly), null_is_absent=field.null_is_absent
        )
        might = self.spec.protocol.null_is_absent and field.optional
        if might and not self.spec.allows_null(field.wire_type):
            facts["null_is_absent"] = False
        # A schema has no `extends`, so a field carries the mark of the shape that it is from.
        base = self.spec.shapes.get(field.inherited_from)
        if base and base.unstable and not (base.declared_by or base.written_in):
            facts["unstable"] = True
        options = {key: option.text for key, option in field.options.items()}
        return self.annotated(super()._of_field(field), facts | options | _marks(field))

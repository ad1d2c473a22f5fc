"""Writes the facts that JSON Schema has no keyword for into the outputs, under `x-wiresmith`.

With them `import` gives the spec back, and `breaking` can judge one output against another.
"""

import json
from collections.abc import Mapping
from functools import cached_property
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
    facts, answer = filled(id=replies.id), opposite(direction)
    if replies.cancel:
        facts["cancel"] = _named(replies.cancel, _usual_id(replies), _usual_id(replies))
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


def _usual_id(replies: Replies | None) -> KeyPath | None:
    return (replies.id,) if replies and replies.id is not None else None


def _named(
    follow_up: FollowUp, id_: KeyPath | None, request_id: KeyPath | None, key: str = "message"
) -> dict[str, Any]:
    """Without the paths that are these defaults, since text cannot spell a key with a dot."""
    return {key: follow_up.message} | _paths(
        id=None if follow_up.id == id_ else follow_up.id,
        request_id=None if follow_up.request_id == request_id else follow_up.request_id,
    )


def _follow_ups(message: Message, replies: Replies | None) -> dict[str, Any]:
    facts, usual = {}, _usual_id(replies)
    if answer := message.answered_by:
        facts["answered_by"] = _named(answer, usual, answer.id)
    if stream := message.stream:
        item, end, cancel = stream.item, stream.end, stream.cancel
        facts["stream"] = _named(item, usual, item.id, "item") | filled(
            end=end and end.message,
            cancel=cancel and _named(cancel, item.id or usual, item.request_id or usual),
        )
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
        return {
            "name": protocol.name,
            "version": protocol.version,
            **{key: option.text for key, option in protocol.options.items()},
            "readers": readers if "command" in protocol.tolerant else readers["event"],
            "stored_events": protocol.stored_events,
            "null_is_absent": nulls if len(protocol.null_is_absent) == 1 else nulls["event"],
            "frames": {way: layout_facts(each) for way, each in spec.framings.items()},
            "envelopes": envelopes | filled(request=self.of_fields(self._request_envelope)),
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
    def _request_envelope(self) -> tuple[Field, ...]:
        """As it is written, once for both directions. One of them may add null to a field."""
        pairs = zip(*(each.request_envelope for each in self.spec.framings.values()), strict=True)
        return tuple(min(pair, key=lambda field: field.null_is_absent) for pair in pairs)

    @cached_property
    def stated_fields(self) -> tuple[Field, ...]:
        """Those whose schemas stand in `protocol_facts`."""
        connection = self.spec.protocol.connection
        settings = (*connection.parameters, *connection.headers) if connection else ()
        return (*self._request_envelope, *settings)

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
        if field.refuses_null:
            facts["null_is_absent"] = False
        # A schema has no `extends`, so a field carries the mark of the shape that it is from.
        base = self.spec.shapes.get(field.inherited_from)
        if base and base.unstable and not (base.declared_by or base.written_in):
            facts["unstable"] = True
        options = {key: option.text for key, option in field.options.items()}
        return self.annotated(super()._of_field(field), facts | options | _marks(field))

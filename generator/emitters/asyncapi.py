"""AsyncAPI 3: one document, from the gateway's side. It receives commands and sends events."""

from typing import Any

from .. import markdown
from ..jsonschema.lowering import JavaScriptSchemas, Schema, prose
from ..model.replies import KeyPath
from ..model.samples import Samples
from ..model.spec import Message, Shape, Spec
from ..model.types import Field, Json, Type
from .classes import class_clashes, frame_class
from .schema import json_file

problems = class_clashes

_CHANNEL = "frames"
_ACTIONS = {"event": "send", "command": "receive"}
# AsyncAPI's tools act on these keys wherever they stand, even in an example, and would fetch what
# a `$ref` names. JSON has no way to escape them.
_LIVE_KEYS = frozenset({"$ref", "$id", "__proto__"})


class _Draft7Schemas(JavaScriptSchemas):
    """AsyncAPI's own dialect, which extends draft-07."""

    misread_names = _LIVE_KEYS

    def of_shape(self, shape: Shape) -> Schema:
        return _adapted(super().of_shape(shape))

    def of_frame(self, message: Message) -> Schema:
        return _adapted({**super().of_frame(message), "title": frame_class(self.spec, message)})

    def of_result(self, type_: Type) -> Schema:
        return _adapted(self.of_type(type_))

    def _of_field(self, field: Field) -> Schema:
        return _adapted(super()._of_field(field))


def _adapted(schema: Schema) -> Schema:
    paragraphs = [markdown.prose(schema.get("description", ""))]
    if not _is_inert(schema.get("default")):
        paragraphs.append(f"Default: {markdown.literal(schema.pop('default'))}.")
    if description := "\n\n".join(filter(None, paragraphs)):
        schema["description"] = description
    if examples := [each for each in schema.pop("examples", ()) if _is_inert(each)]:
        schema["examples"] = examples
    # Draft-07 ignores whatever stands beside a reference.
    if "$ref" in schema and len(schema) > 1:
        schema["allOf"] = [{"$ref": schema.pop("$ref")}]
    return schema


def _is_inert(value: Json) -> bool:
    if isinstance(value, dict):
        return _LIVE_KEYS.isdisjoint(value) and all(map(_is_inert, value.values()))
    return not isinstance(value, list) or all(map(_is_inert, value))


def _filled(**entries: object) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _location(path: KeyPath) -> str:
    """AsyncAPI's runtime expression for a place in a frame."""
    steps = (key.replace("~", "~0").replace("/", "~1") for key in path)
    return "$message.payload#" + "".join(f"/{step}" for step in steps)


def _reply_facts(spec: Spec, message: Message) -> dict[str, Any]:
    """Where the message holds the parts that `replies` names."""
    replies = spec.protocol.replies
    facts: dict[str, Any] = {}
    id_ = _id_path(spec, message)
    if replies and message.direction == "event":
        if replies.refusal and replies.refusal.event == message.type:
            id_ = replies.refusal.id
            facts["x-refusal-code"] = _location(replies.refusal.code)
            if replies.refusal.malformed is not None:
                facts["x-malformed"] = replies.refusal.malformed
        if replies.result and replies.result.event == message.type:
            id_ = replies.result.id or id_
            facts["x-result-value"] = _location(replies.result.value)
    return {**_filled(correlationId=id_ and {"location": _location(id_)}), **facts}


def _id_path(spec: Spec, message: Message) -> KeyPath | None:
    """Where a command holds what its reply repeats."""
    replies = spec.protocol.replies
    if message.direction == "event" or not replies or replies.id is None:
        return None
    return (replies.id,) if spec.types_at(spec.frame_type(message), (replies.id,)) else None


def _answers(spec: Spec, message: Message) -> list[Message]:
    """The events that may follow a command: those it lands as, its result, and its refusal."""
    types = list(message.lands_as)
    if message.direction == "command" and (replies := spec.protocol.replies):
        if replies.result and (message.returns or _id_path(spec, message)):
            types.append(replies.result.event)
        if replies.refusal:
            types.append(replies.refusal.event)
    return [spec.messages["event"][type_] for type_ in dict.fromkeys(types)]


def _message(message: Message, schemas: _Draft7Schemas, samples: Samples) -> dict[str, Any]:
    facts: dict[str, Any] = {"x-ephemeral": message.ephemeral}
    if message.direction == "command":
        # A list, because a code may be a live key.
        refusals = [{"code": code, "when": when} for code, when in message.refusals.items()]
        facts = _filled(**{"x-scope": message.scope, "x-refusals": refusals})
    if message.returns:
        facts["x-returns"] = schemas.of_result(message.returns)
    if message.unstable:
        facts["x-unstable"] = True
    return {
        **_filled(
            name=message.type,
            description=markdown.prose(prose(message)),
            deprecated=bool(message.deprecated),
            payload=schemas.of_frame(message),
            examples=[{"payload": each} for each in samples.frames(message) if _is_inert(each)],
        ),
        **_reply_facts(schemas.spec, message),
        **facts,
    }


def _on_channel(spec: Spec, *messages: Message) -> dict[str, Any]:
    channel = f"#/channels/{_CHANNEL}"
    return {
        "channel": {"$ref": channel},
        "messages": [
            {"$ref": f"{channel}/messages/{frame_class(spec, each)}"} for each in messages
        ],
    }


def _operation(spec: Spec, message: Message, page_title: str) -> dict[str, Any]:
    replies = _answers(spec, message)
    return _filled(
        action=_ACTIONS[message.direction],
        title=message.type,
        tags=[{"name": page_title}],
        **_on_channel(spec, message),
        reply=replies and _on_channel(spec, *replies),
    )


def emit(spec: Spec) -> dict[str, str]:
    schemas = _Draft7Schemas(spec, lambda name: f"#/components/schemas/{name}")
    samples = Samples(spec)
    # A type may hold `:`, `@` or `+`, which a key may not, and may name an event and a command.
    messages, operations = {}, {}
    for page in spec.pages:
        for message in page.messages:
            messages[frame_class(spec, message)] = _message(message, schemas, samples)
            name = _ACTIONS[message.direction] + frame_class(spec, message)
            operations[name] = _operation(spec, message, page.title)
    channel = {
        "address": None,
        "description": "The connection between an app and the gateway. Each message is one frame.",
        "messages": {key: {"$ref": f"#/components/messages/{key}"} for key in messages},
    }
    document = {
        "asyncapi": "3.0.0",
        "info": _filled(
            title=spec.protocol.name,
            version=spec.protocol.version,
            description=markdown.prose(spec.protocol.doc),
        ),
        "defaultContentType": "application/json",
        "channels": {_CHANNEL: channel},
        "operations": operations,
        "components": {
            "messages": messages,
            "schemas": {name: schemas.of_shape(shape) for name, shape in spec.shapes.items()},
        },
    }
    return {"asyncapi.json": json_file(document)}

"""AsyncAPI 3: one document, from the server's side. It receives commands and sends events."""

from typing import Any

from ... import markdown
from ...casing import pascal_case
from ...model.exchanges import KeyPath
from ...model.spec import Message, Shape, Spec
from ...model.types import Field, Json, Type
from ...values.lowering import Schema, prose
from ...values.samples import MAX_SHOWN_SIZE, Samples
from ..classes import class_clashes, frame_class
from ..extensions import KEY, SOURCE, AnnotatedSchemas, filled, protocol_facts, refusals
from ..schema import json_file
from ..target import Target

_CHANNEL = "frames"
_ACTIONS = {"event": "send", "command": "receive"}
# AsyncAPI's tools act on these keys wherever they stand, even in an example, and would fetch what
# a `$ref` names. JSON has no way to escape them.
_LIVE_KEYS = frozenset({"$ref", "$id", "__proto__"})
_MODELS = frozenset({"properties", "enum", "const", "anyOf", "oneOf"})


class _Draft7Schemas(AnnotatedSchemas):
    """AsyncAPI's own dialect, which extends draft-07."""

    misread_names = _LIVE_KEYS

    def annotated(self, schema: Schema, facts: dict[str, Any]) -> Schema:
        return {**schema, KEY: schema.get(KEY, {}) | facts} if facts else schema

    def of_shape(self, shape: Shape) -> Schema:
        return _titled(_adapted(super().of_shape(shape)), shape.name, self.spec)

    def of_frame(self, message: Message) -> Schema:
        title = frame_class(self.spec, message)
        return _titled(_adapted({**super().of_frame(message), "title": title}), title, self.spec)

    def of_result(self, type_: Type) -> Schema:
        return _adapted(self.of_type(type_))

    def _of_field(self, field: Field) -> Schema:
        return _adapted(super()._of_field(field))


def _described(doc: str, last: str = "") -> dict[str, str]:
    """A description that is safe to render. Where that changed the doc, `import` needs both."""
    written = markdown.prose(doc)
    description = "\n\n".join(filter(None, [written, last]))
    return filled(description=description, **{SOURCE: written != doc.strip() and doc.strip()})


def _adapted(schema: Schema) -> Schema:
    """Changes a 2020-12 schema, in place, to one that AsyncAPI's tools read rightly."""
    default = ""
    if not _is_inert(schema.get("default")):
        default = f"Default: {markdown.literal(schema.pop('default'))}."
    schema |= _described(schema.get("description", ""), default)
    if examples := [each for each in schema.pop("examples", ()) if _is_inert(each)]:
        schema["examples"] = examples
    # Draft-07 ignores whatever stands beside a reference.
    if "$ref" in schema and len(schema) > 1:
        schema["allOf"] = [{"$ref": schema.pop("$ref")}]
    return schema


def _titled(schema: Schema, name: str, spec: Spec) -> Schema:
    """Code generators make a model of each object, enum and union, and name it after its title."""
    if "allOf" in schema:
        # A wrapped reference is that shape, and must not become a second model.
        schema.setdefault("title", schema["allOf"][0]["$ref"].rpartition("/")[2])
    elif not _MODELS.isdisjoint(schema):
        while "title" not in schema and name in spec.shapes:
            name += "Value"
        schema.setdefault("title", name)
    inner = [(pascal_case(key), each) for key, each in schema.get("properties", {}).items()]
    inner += [("Item", schema.get("items")), ("Value", schema.get("additionalProperties"))]
    members = schema.get("anyOf") or ("properties" not in schema and schema.get("oneOf")) or []
    inner += [(f"Option{number}", each) for number, each in enumerate(members, 1)]
    for suffix, each in inner:
        if isinstance(each, dict):
            _titled(each, name + suffix, spec)
    return schema


def _is_inert(value: Json) -> bool:
    """Whether the value holds no key that AsyncAPI's tools would act on."""
    if isinstance(value, dict):
        return _LIVE_KEYS.isdisjoint(value) and all(map(_is_inert, value.values()))
    return not isinstance(value, list) or all(map(_is_inert, value))


def _location(path: KeyPath) -> str:
    """AsyncAPI's runtime expression for a place in a frame."""
    steps = (key.replace("~", "~0").replace("/", "~1") for key in path)
    return "$message.payload#" + "".join(f"/{step}" for step in steps)


def _reply_facts(spec: Spec, message: Message) -> dict[str, Any]:
    """Where the message holds the parts that `replies` names."""
    replies = spec.protocol.replies.get("command")
    facts: dict[str, Any] = {}
    id_ = _id_path(spec, message)
    if replies and message.direction == "event":
        if replies.refusal and replies.refusal.message == message.type:
            id_ = replies.refusal.id
            facts["x-refusal-code"] = _location(replies.refusal.code)
            if replies.refusal.malformed.get("payload") is not None:
                facts["x-malformed"] = replies.refusal.malformed.get("payload")
        if replies.result and replies.result.message == message.type:
            id_ = replies.result.id or id_
            facts["x-result-value"] = _location(replies.result.value)
    return {**filled(correlationId=id_ and {"location": _location(id_)}), **facts}


def _id_path(spec: Spec, message: Message) -> KeyPath | None:
    """Where a command holds what its reply repeats."""
    replies = spec.protocol.replies.get("command")
    if message.direction == "event" or not replies or replies.id is None:
        return None
    return (replies.id,) if spec.types_at(spec.frame_type(message), (replies.id,)) else None


def _answers(spec: Spec, message: Message) -> list[Message]:
    """The events that may follow a command: those it lands as, its result, and its refusal."""
    types = list(message.lands_as)
    if message.direction == "command" and (replies := spec.protocol.replies.get("command")):
        if replies.result and (message.returns or _id_path(spec, message)):
            types.append(replies.result.message)
        if replies.refusal:
            types.append(replies.refusal.message)
    return [spec.messages["event"][type_] for type_ in dict.fromkeys(types)]


def _message(message: Message, schemas: _Draft7Schemas, samples: Samples) -> dict[str, Any]:
    facts: dict[str, Any] = {"x-ephemeral": message.ephemeral}
    if message.direction == "command":
        facts = filled(**{"x-scope": message.scope, "x-refusals": refusals(message)})
    if message.returns:
        facts["x-returns"] = schemas.of_result(message.returns)
    if message.unstable:
        facts["x-unstable"] = True
    return {
        **filled(
            name=message.type,
            **_described(prose(message)),
            deprecated=bool(message.deprecated),
            payload=schemas.of_frame(message),
            examples=[{"payload": each} for each in samples.frames(message) if _is_inert(each)],
        ),
        **_reply_facts(schemas.spec, message),
        **facts,
        KEY: schemas.message_facts(message),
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
    return filled(
        action=_ACTIONS[message.direction],
        title=message.type,
        tags=[{"name": page_title}],
        **_on_channel(spec, message),
        reply=replies and _on_channel(spec, *replies),
    )


def emit(spec: Spec) -> dict[str, str]:
    schemas = _Draft7Schemas(spec, lambda name: f"#/components/schemas/{name}")
    samples = Samples(spec, MAX_SHOWN_SIZE)
    # Keyed by class: a type may hold `:`, `@` or `+`, and may name both an event and a command.
    messages, operations = {}, {}
    for page in spec.pages:
        for each in page.messages:
            name = frame_class(spec, each)
            messages[name] = _message(each, schemas, samples)
            operations[_ACTIONS[each.direction] + name] = _operation(spec, each, page.title)
    channel = {
        "address": None,
        "description": "The connection between a client and the server. Each message is one frame.",
        "messages": {key: {"$ref": f"#/components/messages/{key}"} for key in messages},
    }
    document = {
        "asyncapi": "3.0.0",
        "info": filled(
            title=spec.protocol.name,
            version=spec.protocol.version,
            **_described(spec.protocol.doc),
        ),
        KEY: protocol_facts(spec),
        "defaultContentType": "application/json",
        "channels": {_CHANNEL: channel},
        "operations": operations,
        "components": {
            "messages": messages,
            "schemas": {name: schemas.of_shape(shape) for name, shape in spec.shapes.items()},
        },
    }
    return {"asyncapi.json": json_file(document)}


TARGET = Target(emit, class_clashes)

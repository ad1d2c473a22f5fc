"""AsyncAPI 3: one document, from the server's side. It receives commands and sends events."""

from typing import Any

from ...model.exchanges import Direction, KeyPath
from ...model.spec import BinaryMessage, Message, Spec, opposite
from ...values.lowering import prose
from ...values.samples import MAX_SHOWN_SIZE, Samples
from ..classes import class_clashes, frame_class
from ..extensions import KEY, binary_facts, filled, listed_codes, malformed
from ..schema import json_file
from ..target import Target
from .channels import Channels
from .dialect import Draft7Schemas, described, is_inert

_ACTIONS = {"event": "send", "command": "receive"}


def _location(path: KeyPath) -> str:
    """AsyncAPI's runtime expression for a place in a frame."""
    steps = (key.replace("~", "~0").replace("/", "~1") for key in path)
    return "$message.payload#" + "".join(f"/{step}" for step in steps)


def _id_paths(spec: Spec) -> dict[tuple[Direction, str], KeyPath]:
    """Where each message holds the id that ties it to an exchange.

    AsyncAPI has room for one. So a message's place as an answer wins over its place as a request,
    and that over its place as a cancel.
    """
    exchanges = [each for found in spec.exchanges.values() for each in found.values()]
    places = [(opposite(e.direction), a.message, a.id) for e in exchanges for a in e.answers]
    places += [(e.direction, e.request, a.request_id) for e in exchanges for a in e.answers]
    places += [(e.direction, e.cancel.message, e.cancel.id) for e in exchanges if e.cancel]
    return {
        (direction, type_): path
        for direction, type_, path in reversed(dict.fromkeys(places))
        if path and spec.types_at(spec.frame_type(spec.messages[direction][type_]), path)
    }


def _reply_facts(spec: Spec, message: Message) -> dict[str, Any]:
    """Where the message holds the parts that `replies` names."""
    facts: dict[str, Any] = {}
    if replies := spec.protocol.replies.get(opposite(message.direction)):
        if (refusal := replies.refusal) and refusal.message == message.type:
            if refusal.code:
                facts["x-refusal-code"] = _location(refusal.code)
            if refusal.malformed:
                facts["x-malformed"] = malformed(refusal)
        if replies.result and replies.result.message == message.type:
            facts["x-result-value"] = _location(replies.result.value)
    return facts


def _heading(message: Message | BinaryMessage) -> dict[str, Any]:
    deprecated = bool(message.deprecated)
    return filled(name=message.type, **described(prose(message)), deprecated=deprecated)


def _message(
    message: Message, id_: KeyPath | None, schemas: Draft7Schemas, samples: Samples
) -> dict[str, Any]:
    facts = {"x-ephemeral": message.ephemeral} if message.direction == "event" else {}
    facts |= filled(**{"x-scope": message.scope, "x-refusals": listed_codes(message.refusals)})
    returns = {"x-returns": schemas.of_result(message.returns)} if message.returns else {}
    return {
        **_heading(message),
        **filled(
            payload=schemas.of_frame(message),
            examples=[{"payload": each} for each in samples.frames(message) if is_inert(each)],
            correlationId=id_ and {"location": _location(id_)},
        ),
        **_reply_facts(schemas.spec, message),
        **facts,
        **returns,
        **filled(**{"x-unstable": message.unstable}),
        KEY: schemas.message_facts(message),
    }


def _binary_message(message: BinaryMessage) -> dict[str, Any]:
    return {
        **_heading(message),
        "contentType": "application/octet-stream",
        "payload": {"type": "string", "format": "binary"},
        **filled(**{"x-unstable": message.unstable}),
        KEY: binary_facts(message),
    }


def _operation(message: Message | BinaryMessage, page_title: str) -> dict[str, Any]:
    action = _ACTIONS[message.direction]
    return {"action": action, "title": message.type, "tags": [{"name": page_title}]}


def _reply(spec: Spec, message: Message, channels: Channels) -> dict[str, Any]:
    """What may follow the message: the events that it lands as, and its exchange's answers."""
    exchange = spec.exchanges[message.direction].get(message.type)
    types = [*message.lands_as, *(each.message for each in (exchange.answers if exchange else ()))]
    answers = [spec.messages[opposite(message.direction)][each] for each in dict.fromkeys(types)]
    if not answers:
        return {}
    # A reply has one channel. For answers on several topics, that is the one with no address.
    topic, *others = {topic for each in answers for topic in each.topics or [None]}
    names = [frame_class(spec, each) for each in answers]
    return {"reply": channels.carry(None if others else topic, names)}


def emit(spec: Spec) -> dict[str, str]:
    schemas = Draft7Schemas(spec, lambda name: f"#/components/schemas/{name}")
    samples, channels, ids = Samples(spec, MAX_SHOWN_SIZE), Channels(schemas), _id_paths(spec)
    # Keyed by class: a type may hold `:`, `@` or `+`, and may name both an event and a command.
    messages, operations = {}, {}
    for page in spec.pages:
        for each in page.messages:
            name = frame_class(spec, each)
            messages[name] = _message(each, ids.get((each.direction, each.type)), schemas, samples)
            # An operation has one channel, so a message has one for each of its topics.
            for number, topic in enumerate(each.topics or [None], 1):
                key = _ACTIONS[each.direction] + name + (str(number) if number > 1 else "")
                own = _operation(each, page.title) | channels.carry(topic, [name])
                operations[key] = own | _reply(spec, each, channels)
        for raw in page.binary:
            name = f"Binary{raw.direction.title()}"
            messages[name] = _binary_message(raw)
            own = _operation(raw, page.title) | channels.carry(None, [name])
            operations[_ACTIONS[raw.direction] + name] = own
    document = {
        "asyncapi": "3.0.0",
        "info": filled(
            title=spec.protocol.name,
            version=spec.protocol.version,
            **described(spec.protocol.doc),
        ),
        KEY: schemas.protocol_facts(),
        "defaultContentType": "application/json",
        **filled(servers=channels.servers),
        "channels": channels.listed(messages),
        "operations": operations,
        "components": {
            "messages": messages,
            "schemas": {name: schemas.of_shape(shape) for name, shape in spec.shapes.items()},
        },
    }
    return {"asyncapi.json": json_file(document)}


TARGET = Target(lambda spec, _: emit(spec), class_clashes)

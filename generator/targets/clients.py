"""What a client or a server does with each message, in any language.

The two are one runtime, and differ only in the direction that they send. The emitters and the docs'
snippets all read this plan. They add only names and syntax.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Literal, TypeAlias

from ..model.exchanges import Exchange, FollowUp, Refusal, Replies
from ..model.spec import BinaryMessage, Direction, Message, Spec, opposite
from ..model.types import (
    EnumType,
    Field,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    Type,
    constraints_of,
)
from .ids import Ids, choose_ids
from .skeletons import Skeleton, skeleton

Constants: TypeAlias = dict[str, str | int]

_UNLISTED_FAILURES: dict[type, str | int] = {StringType: "internal_error", NumberType: 500}


@dataclass(frozen=True)
class Method:
    message: Message
    payload_key: str | None
    """None if the payload's fields stand at the top of the frame."""
    payload_optional: bool
    constants: Constants
    """What the top of every such frame holds, its tag included."""
    ids: Ids | None
    """Those that the runtime makes for it, at `replies.id`. None if the program gives any id."""
    filled: list[str]
    """The payload's fields that stand at the top of the frame, and that the runtime fills in."""
    may_be_empty: bool
    """A program need give no field."""
    answer: Literal["result", "reply", "stream", "id", "nothing"]
    """What a call gives back. A `result` is the shared one's value, and a `reply` is the payload of
    the message that it is `answered_by`. The last two do not wait.
    """
    exchange: Exchange | None
    """A follow-up is this request's if its `id` holds what the request has at `request_id`."""
    cancel: Skeleton | None


@dataclass(frozen=True)
class Handler:
    message: Message
    answer: Literal["result", "reply", "stream", "nothing"]
    """What it gives back, as in `Method`. Even with `nothing`, its exchange may let it refuse."""
    exchange: Exchange | None
    result: Skeleton | None
    item: Skeleton | None
    end: Skeleton | None


@dataclass(frozen=True)
class Role:
    sends: Direction
    envelope: list[Field]
    """The envelope's fields whose values a program gives.

    The id is among them, as optional, if a message repeats a request's id there. An id that the
    runtime makes takes its place.
    """
    constants: Constants
    """The envelope's, which the runtime fills in, as it does the id."""
    request_only: list[str]
    """The names in `envelope` and `constants` that only a message with `returns` has."""
    methods: Mapping[str, Method]
    """By the message's type."""
    handlers: Mapping[str, Handler]
    """For all that it receives, but the shared result and refusal."""
    refusal: Skeleton | None
    """How it refuses. The follow-up is a `Refusal`, and has the codes for bad frames."""
    failure_code: str | int | None
    """For a handler that raised, or gave a wrong result."""
    binary_sent: BinaryMessage | None
    binary_received: BinaryMessage | None


@lru_cache(maxsize=2)
def plan_role(spec: Spec, sends: Direction) -> Role:
    """A client sends commands, and a server sends events."""
    framing, replies = spec.framings[sends], spec.protocol.replies.get(sends)
    id_key = replies.id if replies else None
    # Finding ids that fit a pattern is slow, and most messages share one type of id.
    ids_of = cache(partial(choose_ids, spec))

    def ids_in(frames: list[Type]) -> Ids | None:
        """Each form of the frame must have an id of the same kind. The narrowest range is used."""
        if not (id_key and all(isinstance(each, ObjectType) for each in frames)):
            return None
        types = [each for frame in frames for each in spec.types_at(frame, (id_key,))]
        choices = [ids for each in types if (ids := ids_of(each))]
        agree = len(choices) == len(frames) and len(set(map(type, choices))) == 1
        return min(choices, key=len) if agree else None

    repeating = {each.message for each in _follow_ups_sent(spec, sends) if each.id == (id_key,)}
    methods = {}
    for type_, message in spec.messages[sends].items():
        ids = None if type_ in repeating else ids_in(spec.alternatives(spec.frame_type(message)))
        methods[type_] = _method(spec, message, ids, replies)

    envelope = (*framing.envelope, *framing.request_envelope)
    but_id = [field for field in envelope if not ids_in([ObjectType((field,))])]
    fixed = constants(spec, but_id)
    given = [field for field in but_id if field.name not in fixed]
    if any(not methods[type_].message.whole_frame for type_ in repeating):
        given += [replace(each, optional=True) for each in framing.envelope if each not in but_id]

    receives = opposite(sends)
    theirs = spec.protocol.replies.get(receives)
    refusal = theirs.refusal if theirs else None
    return Role(
        sends,
        envelope=given,
        constants=fixed,
        request_only=[field.name for field in framing.request_envelope if field in but_id],
        methods=methods,
        handlers={
            type_: _handler(spec, message)
            for type_, message in spec.messages[receives].items()
            if type_ not in spec.reply_types[receives]
        },
        refusal=skeleton(spec, sends, refusal) if refusal else None,
        failure_code=_failure_code(spec, sends, refusal) if refusal else None,
        binary_sent=spec.binary.get(sends),
        binary_received=spec.binary.get(receives),
    )


def _failure_code(spec: Spec, sends: Direction, refusal: Refusal) -> str | int | None:
    """A request's own codes would tell of something that did not happen, so none is borrowed."""
    for code in (*refusal.always, refusal.malformed.get("payload"), *refusal.malformed.values()):
        if code is not None:
            return code
    frame = spec.frame_type(spec.messages[sends][refusal.message])
    types = spec.types_at(frame, refusal.code) if refusal.code else []
    for option in (each for type_ in types for each in spec.alternatives(type_)):
        base = option.base if isinstance(option, EnumType) and option.open else option
        code = _UNLISTED_FAILURES.get(type(base))
        if code and all(limit.allows(code) for limit in constraints_of(base)):
            return code
    return None


def _follow_ups_sent(spec: Spec, sends: Direction) -> Iterator[FollowUp]:
    """What a side sends in an exchange that has begun: its answers, and its cancels."""
    if replies := spec.protocol.replies.get(opposite(sends)):
        yield from filter(None, (replies.result, replies.refusal))
    for exchange in spec.exchanges[opposite(sends)].values():
        yield from exchange.answers
    yield from (each.cancel for each in spec.exchanges[sends].values() if each.cancel)


def constants(spec: Spec, fields: Iterable[Field]) -> Constants:
    """The required fields that have only one value, which a program need not give."""
    values = {field.name: spec.constant(field.type) for field in fields if not field.optional}
    return {name: value for name, value in values.items() if value is not None}


def _handler(spec: Spec, message: Message) -> Handler:
    exchange = spec.exchanges[message.direction].get(message.type)
    sends = opposite(message.direction)
    parts = (exchange.result, exchange.item, exchange.end) if exchange else (None, None, None)
    result, item, end = (skeleton(spec, sends, each) if each else None for each in parts)
    return Handler(message, _answer(message, exchange), exchange, result, item, end)


def _answer(
    message: Message, exchange: Exchange | None
) -> Literal["result", "reply", "stream", "nothing"]:
    if message.stream:
        return "stream"
    if message.answered_by:
        return "reply"
    return "result" if exchange and exchange.result else "nothing"


def _method(spec: Spec, message: Message, ids: Ids | None, replies: Replies | None) -> Method:
    exchange, payload = spec.exchanges[message.direction].get(message.type), Ref(message.payload)
    key = None if message.whole_frame else spec.framings[message.direction].payload
    top = _shared_fields(spec, spec.frame_type(message))
    optional = any(field.name == key and field.optional for field in top)
    fixed = constants(spec, (field for field in top if field.name != key))
    made = [*fixed, replies.id] if replies and ids else [*fixed]
    filled = [] if key else [name for name in _field_names(spec, payload) if name in made]
    may_be_empty = optional or any(
        isinstance(each, ObjectType)
        and not each.exactly_one_of
        and all(field.optional or field.name in filled for field in each.fields)
        for each in spec.alternatives(payload)
    )
    answer = _answer(message, exchange)
    if answer == "result" and not (ids and exchange and exchange.result and exchange.result.id):
        answer = "nothing"
    cancel = exchange.cancel if exchange else None
    return Method(
        message,
        payload_key=key,
        payload_optional=optional,
        constants=fixed,
        ids=ids,
        filled=filled,
        may_be_empty=may_be_empty,
        answer="id" if ids and answer == "nothing" else answer,
        exchange=exchange,
        cancel=skeleton(spec, message.direction, cancel) if cancel else None,
    )


def _field_names(spec: Spec, type_: Type) -> list[str]:
    first = spec.alternatives(type_)[0]
    return [field.name for field in first.fields] if isinstance(first, ObjectType) else []


def _shared_fields(spec: Spec, type_: Type) -> list[Field]:
    """The fields that every value of the type may have, with the same type."""
    first, *others = (
        each.fields if isinstance(each, ObjectType) else () for each in spec.alternatives(type_)
    )
    types = [{field.name: field.type for field in fields} for fields in others]
    return [field for field in first if all(each.get(field.name) == field.type for each in types)]

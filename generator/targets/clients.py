"""What a client does for each command, in any language.

The clients' emitters and the docs' snippets all read this plan. They add only names and syntax.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal, TypeAlias

from ..model.exchanges import FollowUp, Replies
from ..model.spec import Message, Spec
from ..model.types import Field, ObjectType, Ref, Type
from .ids import Ids, choose_ids

Constants: TypeAlias = dict[str, str | int]


@dataclass(frozen=True)
class Method:
    command: Message
    payload_key: str | None
    """None if the payload's fields stand at the top of the frame."""
    payload_optional: bool
    constants: Constants
    """What the top of every such frame holds, its tag included."""
    ids: Ids | None
    """Those that the client makes for it. None if it has no id, or repeats a request's."""
    filled: list[str]
    """The payload's fields that stand at the top of the frame, and that the client fills in."""
    may_be_empty: bool
    """A program need give no field."""
    answer: Literal["result", "id", "nothing"]
    """What a call gives back. It waits only for the result that all commands share.

    A message named by `answered_by`, and the items of a stream, come among the events.
    """


@dataclass(frozen=True)
class ClientPlan:
    envelope: list[Field]
    """The envelope's fields whose values a program gives.

    The id is among them, as optional, if a command repeats a request's id there. An id that the
    client makes takes its place.
    """
    constants: Constants
    """The envelope's, which the client fills in, as it does the id."""
    methods: Mapping[str, Method]
    """By the command's type."""
    request_only: list[str]
    """The names in `envelope` and `constants` that only a command with `returns` has."""


def plan_client(spec: Spec) -> ClientPlan:
    framing, replies = spec.framings["command"], spec.protocol.replies.get("command")
    id_key = replies.id if replies else None
    # Finding ids that fit a pattern is slow, and most commands share one type of id.
    ids_of = cache(partial(choose_ids, spec))

    def ids_in(frames: list[Type]) -> Ids | None:
        """Each form of the frame must have an id of the same kind. The narrowest range is used."""
        if not (id_key and all(isinstance(each, ObjectType) for each in frames)):
            return None
        types = [each for frame in frames for each in spec.types_at(frame, (id_key,))]
        choices = [ids for each in types if (ids := ids_of(each))]
        agree = len(choices) == len(frames) and len(set(map(type, choices))) == 1
        return min(choices, key=len) if agree else None

    repeating = {each.message for each in _follow_ups_sent(spec) if each.id == (id_key,)}
    methods = {}
    for type_, command in spec.messages["command"].items():
        ids = None if type_ in repeating else ids_in(spec.alternatives(spec.frame_type(command)))
        methods[type_] = _method(spec, command, ids, replies)

    envelope = (*framing.envelope, *framing.request_envelope)
    but_id = [field for field in envelope if not ids_in([ObjectType((field,))])]
    fixed = constants(spec, but_id)
    given = [field for field in but_id if field.name not in fixed]
    if any(not methods[type_].command.whole_frame for type_ in repeating):
        given += [replace(each, optional=True) for each in framing.envelope if each not in but_id]
    request_only = [field.name for field in framing.request_envelope if field in but_id]
    return ClientPlan(given, fixed, methods, request_only)


def _follow_ups_sent(spec: Spec) -> Iterator[FollowUp]:
    """What a client sends in an exchange that has begun: its answers, and its cancels."""
    if replies := spec.protocol.replies.get("event"):
        yield from filter(None, (replies.result, replies.refusal))
    for exchange in spec.exchanges["event"].values():
        yield from exchange.answers
    yield from (each.cancel for each in spec.exchanges["command"].values() if each.cancel)


def constants(spec: Spec, fields: Iterable[Field]) -> Constants:
    """The required fields that have only one value, which a program need not give."""
    values = {field.name: spec.constant(field.type) for field in fields if not field.optional}
    return {name: value for name, value in values.items() if value is not None}


def _method(spec: Spec, command: Message, ids: Ids | None, replies: Replies | None) -> Method:
    exchange, payload = spec.exchanges["command"].get(command.type), Ref(command.payload)
    key = None if command.whole_frame else spec.framings["command"].payload
    top = _shared_fields(spec, spec.frame_type(command))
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
    result = exchange and exchange.result
    waits = result and result.id and replies and result == replies.result
    return Method(
        command,
        payload_key=key,
        payload_optional=optional,
        constants=fixed,
        ids=ids,
        filled=filled,
        may_be_empty=may_be_empty,
        answer="nothing" if ids is None else "result" if waits else "id",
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

"""The frames that a runtime writes by itself: results, refusals, items, ends and cancels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..casing import snake_case
from ..model.exchanges import FollowUp, KeyPath, Refusal, Result
from ..model.spec import Direction, Message, Spec, opposite
from ..model.types import (
    BooleanType,
    ConstType,
    EnumType,
    EnumValue,
    Json,
    ListType,
    MapType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    constraints_of,
)
from ..values.sizes import sizes_of

_SUCCESS_FLAGS = ("ok", "success", "successful", "succeeded", "accepted", "status")
_FAILURE_FLAGS = ("error", "failed", "failure")
# Anything larger is a payload, which a handler gives.
_MAX_SIZE = 100


@dataclass(frozen=True)
class Skeleton:
    """A frame to fill in, in this order: the side's envelope values, those `copied` from the
    request, the payload, and then what the follow-up has paths for. Check it before it is sent.
    """

    follow_up: FollowUp
    frame: Json
    """All that is required: constants, empty values, and null at the follow-up's paths.

    Nothing is made up. A field that has no empty value is null too, so the check refuses the
    frame unless the program gives one.
    """
    payload: KeyPath
    """Where the payload stands. If this is empty, its keys join the frame's, or it is the frame."""
    copied: tuple[str, ...]
    """The keys of its envelope that the request's envelope has too, but for the ids. Or the tag."""
    gaps: tuple[KeyPath, ...]
    """The fields with no empty value that neither the runtime nor a handler gives."""


# Most requests share their follow-ups.
@lru_cache(maxsize=64)
def skeleton(spec: Spec, direction: Direction, follow_up: FollowUp) -> Skeleton:
    """`direction` is the follow-up's own."""
    message = spec.messages[direction][follow_up.message]
    paths = [follow_up.id]
    if isinstance(follow_up, Result):
        paths.append(follow_up.value)
    if isinstance(follow_up, Refusal):
        paths += [follow_up.code, follow_up.text]
    filler = _Filler(spec, refuses=isinstance(follow_up, Refusal))
    frame = filler.around(spec.frame_type(message), [path for path in paths if path])

    key = None if message.whole_frame else spec.framings[direction].payload
    ids = {replies.id for replies in spec.protocol.replies.values()}
    shared = set.intersection(*({f.name for f in each} for each in spec.envelopes.values())) - ids
    fields = [field for field in spec.envelope_of(message) if field.name in shared]
    # A reply may repeat its request's tag, as the Debug Adapter Protocol's do.
    whole = spec.resolve(spec.frame_type(message))
    if message.whole_frame and isinstance(whole, ObjectType):
        tags = {framing.tag for framing in spec.framings.values()}
        fields += [field for field in whole.fields if field.name in tags]
    copied = tuple(field.name for field in fields if spec.constant(field.type) is None)

    ours = spec.protocol.replies.get(direction)
    given = {*paths, *((name,) for name in (*copied, ours and ours.id))}
    gaps = [path for path in _unfit_nulls(spec, frame, [whole]) if not given & {path, path[:1]}]
    if _handler_gives_payload(spec, direction, follow_up):
        envelope = {field.name for field in spec.envelope_of(message)}
        gaps = [path for path in gaps if path[0] in envelope]
    return Skeleton(follow_up, frame, (key,) if key else (), copied, tuple(gaps))


def _handler_gives_payload(spec: Spec, direction: Direction, follow_up: FollowUp) -> bool:
    if isinstance(follow_up, Result):
        return not follow_up.value
    return any(follow_up == each.item for each in spec.exchanges[opposite(direction)].values())


def _unfit_nulls(spec: Spec, value: Json, types: list[Type]) -> Iterator[KeyPath]:
    """Where a value of one of these types holds a null that none of them allows."""
    if not isinstance(value, dict | list):
        return
    options = [each for type_ in types for each in spec.alternatives(type_)]
    for key, held in value.items() if isinstance(value, dict) else enumerate(value):
        inner = [each.item for each in options if isinstance(each, ListType)]
        inner += [found for each in options for found in spec.types_at(each, (str(key),))]
        if held is None and not any(map(spec.allows_null, inner)):
            yield (str(key),)
        yield from ((str(key), *path) for path in _unfit_nulls(spec, held, inner))


def cancel_answer(spec: Spec, cancel: Message) -> Json:
    """What a cancel that is a request gets, if it has no handler."""
    type_ = cancel.returns
    if answer := cancel.answered_by:
        type_ = Ref(spec.messages[opposite(cancel.direction)][answer.message].payload)
    return _Filler(spec, refuses=False).fill(type_, []) if type_ else None


class _Filler:
    """Gives null for a type that has no empty value, such as an enum or a date."""

    def __init__(self, spec: Spec, refuses: bool) -> None:
        self._spec, self._refuses, self._sizes = spec, refuses, sizes_of(spec)

    def around(self, type_: Type, paths: list[KeyPath]) -> Json:
        """The alternative that has the most of these paths, with null at each."""
        options = self._spec.alternatives(type_)
        chosen = max(
            options, key=lambda each: sum(bool(self._spec.types_at(each, p)) for p in paths)
        )

        def inner(key: str, held: Type) -> Json:
            return self.fill(held, [path[1:] for path in paths if path[0] == key], key)

        if isinstance(chosen, ObjectType):
            on_paths = {path[0] for path in paths}
            fields = (f for f in chosen.fields if not f.optional or f.name in on_paths)
            return {field.name: inner(field.name, field.type) for field in fields}
        if isinstance(chosen, TupleType):
            return [inner(str(index), each) for index, each in enumerate(chosen.items)]
        return None

    def fill(self, type_: Type, paths: list[KeyPath], key: str = "") -> Json:
        if paths:
            return None if () in paths else self.around(type_, paths)
        if self._spec.allows_null(type_) or self._sizes.of(type_) > _MAX_SIZE:
            return None
        options = list(dict.fromkeys(self._spec.alternatives(type_)))
        if options[1:]:
            # To choose among tags or constants would be to say something.
            return next((e for e in map(_empty, options) if e is not None), None)
        match only := options[0]:
            case BooleanType():
                return self._flag(key)
            case ConstType(value=value) | EnumType(values=[EnumValue(value=value)], open=False):
                return value
            case ObjectType() | TupleType():
                return self.around(only, [])
            case ListType(item=item):
                return [self.fill(item, [], key) for _ in range(only.limits[0])]
        return _empty(only)

    def _flag(self, key: str) -> bool:
        """A spec cannot say what a flag means. One with no name tells of success."""
        name = snake_case(key).removeprefix("is_")
        if name in _SUCCESS_FLAGS or not name or name.isdecimal():
            return not self._refuses
        return self._refuses and name in _FAILURE_FLAGS


def _empty(type_: Type) -> Json:
    if isinstance(type_, EnumType) and type_.open:
        type_ = type_.base
    kinds: dict[type, Json] = {StringType: "", NumberType: 0, ListType: [], MapType: {}}
    value = kinds.get(type(type_))
    fits = value is not None and all(limit.allows(value) for limit in constraints_of(type_))
    return value if fits else None

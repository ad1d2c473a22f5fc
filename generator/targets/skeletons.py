"""The frames that a runtime writes by itself: results, refusals, items, ends and cancels."""

from dataclasses import dataclass
from functools import lru_cache

from ..model.exchanges import FollowUp, KeyPath, Refusal, Result
from ..model.spec import Direction, Spec
from ..model.types import BooleanType, Json, ObjectType, TupleType, Type
from ..values.samples import NoSample, Samples


@dataclass(frozen=True)
class Skeleton:
    """A frame to fill in, in this order: the side's envelope values, those `copied` from the
    request, the payload, and then what the follow-up has paths for. Check it before it is sent.
    """

    follow_up: FollowUp
    frame: Json
    """All that is required, with the least value that fits, and null at the follow-up's paths.

    A spec cannot say what a flag such as `success` means. It is false only in a refusal.
    """
    payload: KeyPath
    """Where the payload stands. If this is empty, its keys join the frame's, or it is the frame."""
    copied: tuple[str, ...]
    """The keys of its envelope that the request's envelope has too, but for the ids. Or the tag."""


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
    filler = _Filler(spec, flag=not isinstance(follow_up, Refusal))
    frame = filler.fill(spec.frame_type(message), [path for path in paths if path])

    key = None if message.whole_frame else spec.framings[direction].payload
    ids = {replies.id for replies in spec.protocol.replies.values()}
    shared = set.intersection(*({f.name for f in each} for each in spec.envelopes.values())) - ids
    fields = [field for field in spec.envelope_of(message) if field.name in shared]
    # A reply may repeat its request's tag, as the Debug Adapter Protocol's do.
    whole = spec.resolve(spec.frame_type(message))
    if message.whole_frame and isinstance(whole, ObjectType):
        tags = {framing.tag for framing in spec.framings.values()}
        fields += [field for field in whole.fields if field.name in tags]
    copied = (field.name for field in fields if spec.constant(field.type) is None)
    return Skeleton(follow_up, frame, (key,) if key else (), tuple(copied))


class _Filler:
    def __init__(self, spec: Spec, flag: bool) -> None:
        self._spec, self._flag, self._samples = spec, flag, Samples(spec)

    def fill(self, type_: Type, paths: list[KeyPath]) -> Json:
        def under(key: str) -> list[KeyPath]:
            return [path[1:] for path in paths if path[0] == key]

        if () in paths or (not paths and self._spec.allows_null(type_)):
            return None
        options = self._spec.alternatives(type_)
        chosen = max(
            options, key=lambda each: sum(bool(self._spec.types_at(each, p)) for p in paths)
        )
        if isinstance(chosen, BooleanType):
            return self._flag
        if paths and isinstance(chosen, ObjectType):
            fields = (f for f in chosen.fields if not f.optional or under(f.name))
            return {field.name: self.fill(field.type, under(field.name)) for field in fields}
        if paths and isinstance(chosen, TupleType):
            return [self.fill(each, under(str(i))) for i, each in enumerate(chosen.items)]
        try:
            return self._samples.smallest(type_)
        except NoSample:
            # A handler's payload takes its place, or else the check refuses the frame.
            return None

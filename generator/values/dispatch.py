"""Which message a frame is, and what is wrong with it, by the rule in `model/reading.py`.

A frame that is no message is explained as the whole-frame message that it comes nearest to, unless
it looks more like a frame with a tag.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import islice, product
from typing import NamedTuple

from ..model.exchanges import Malformation
from ..model.reading import Reading
from ..model.spec import Direction, Message, Spec, opposite
from ..model.types import Type, UnionType
from .checker import Checker
from .explaining import Explainer, distance
from .faults import Fault, outside_json, shown
from .readers import type_schema
from .scalars import is_a
from .topics import Topics
from .wording import listed, nearest

MAX_FAULTS = 20
_MAX_KEPT_TOPICS = 1024


class Verdict(NamedTuple):
    """With no message and no faults, the frame is of a type that a tolerant reader passes over."""

    message: Message | None
    faults: list[Fault]
    """One more than `MAX_FAULTS` says that the search was cut short."""
    nearest: Message | None = None
    """For a frame that is no message: the whole-frame one against which the faults were found."""

    def described(self) -> list[str]:
        """A line for each fault."""
        head = f"{self.message.type}: " if self.message else ""
        if self.nearest:
            head = f"fits no message, nearest is {self.nearest.type}: "
        if len(self.faults) == 1:
            return [head + str(self.faults[0])]
        more = ["and more faults"] if len(self.faults) > MAX_FAULTS else []
        return [f"{head}{fault}" for fault in (*self.faults[:MAX_FAULTS], *more)]


@dataclass(eq=False)
class _Candidates:
    """The messages that a frame may be, given its topic."""

    tagged: dict[str | int, Message]
    untagged: list[list[Message]]
    """Those of the topic, and then those that may travel anywhere. With no topic, one list."""
    unknown_topic: bool = False
    named_by_topic: bool = False
    """Only whole frames have the topic. It does a tag's job, so no frame on it is of a new type."""


class Dispatcher:
    """Judges one direction's frames, which must be values that `outside_json` passes.

    A `topic` is the one that the frame came on. It counts only where some message has a topic.
    A message's schema is compiled when it is first needed.
    """

    def __init__(self, spec: Spec, direction: Direction, reading: Reading) -> None:
        self._spec, self._direction, self._reading = spec, direction, reading
        self._framing = spec.framings[direction]
        self._tag, self._unknown_frame = self._framing.tag, self._framing.unknown_frame
        self._tag_type = self._unknown_frame.by_name[self._tag].type
        self._all = _Candidates(spec.tagged(direction), [spec.untagged(direction)])
        self._claims = {each.type: spec.claimed_tags(each) for each in self._all.untagged[0]}
        on_topics = [each for each in spec.messages[direction].values() if each.topics]
        self._topics = Topics(on_topics) if on_topics else None
        self._readings = reading.attempts
        self._explainer = Explainer(spec, reading, MAX_FAULTS + 1)
        self._on, self._among = lru_cache(_MAX_KEPT_TOPICS)(self._candidates), cache(self._narrowed)
        self._untagged_checkers = cache(self._compile_untagged)
        self._checker, self._envelope = cache(self._compile), cache(self._compile_envelope)
        # The explainer keeps each type that it is given, so a union is made only once.
        self._any_of = cache(UnionType)
        self.checkers: dict[str | int, Checker] = {}
        """The schemas compiled so far, by tag. Public so that a hot loop can skip `judge`."""

    def judge(
        self, frame: object, topic: str | None = None, not_json: Sequence[Fault] = ()
    ) -> Verdict:
        """`not_json` are the reasons, if any, why the frame could not be read in full."""
        if not_json:
            return Verdict(self.named_by(frame, topic), [*not_json])
        if message := self.named_by(frame, topic):
            is_valid = self._fits(message, frame)
            return Verdict(message, []) if is_valid else self._explain(message, frame)
        fitting = self._fitting(frame, topic)
        if len(fitting) == 1:
            return Verdict(fitting[0], [])
        if fitting:
            both = " and ".join(f"{each.type} (on {shown(each.topics[0])})" for each in fitting)
            return Verdict(None, [Fault((), f"fits {both}; give its topic to say which it is")])
        candidates = self._on(topic)
        if candidates.named_by_topic and len(own := candidates.untagged[0]) == 1:
            return self._explain(own[0], frame)
        if claimants := self._claimants(frame, topic):
            return min(self._misfits(claimants, frame), key=lambda each: distance(each.faults))
        if self._passes_over(frame, topic):
            return Verdict(None, [])
        if candidates.unknown_topic:
            return Verdict(None, [Fault((), f"no {self._direction} has the topic {shown(topic)}")])
        return self._explain_unmatched(frame, topic)

    def malformation(self, frame: object, topic: str | None = None) -> Malformation | None:
        """None for a valid message. One that a tolerant reader passes over is `type`.

        Text that does not parse never gets here: that is `json`.
        """
        if fitting := self._fitting(frame, topic):
            return "frame" if fitting[1:] else None
        if message := self.named_by(frame, topic):
            return "payload" if self._envelope(message.type).accepts_json(frame) else "frame"
        candidates = self._on(topic)
        if candidates.named_by_topic or self._claimants(frame, topic):
            return "payload"
        if candidates.unknown_topic:
            return "type"
        return "type" if self._envelope(None).accepts_json(frame) else "frame"

    def message_of(self, frame: object, topic: str | None = None) -> Message | None:
        """The message that the frame is valid as, if any. It is quick: it explains nothing."""
        may_have_rivals = self._topics and topic is None
        if not (may_have_rivals or (isinstance(frame, dict) and self._tag in frame)):
            # Each JSON-RPC reply and each record of a broker comes this way, so it is kept short.
            for message, checker in self._untagged_checkers(self._on(topic)):
                if checker.accepts_json(frame):
                    return message
            return None
        fitting = self._fitting(frame, topic)
        return fitting[0] if len(fitting) == 1 else None

    def accepts(self, frame: object, topic: str | None = None) -> bool:
        """Whether the reader takes the frame or passes it over. It may be any value."""
        if any(outside_json(frame)):
            return False
        if fitting := self._fitting(frame, topic):
            return len(fitting) == 1
        return not self.named_by(frame, topic) and self._passes_over(frame, topic)

    def type_of(self, frame: object, topic: str | None = None) -> str | None:
        """The message that the frame is taken for. If its tag names one, it need not be valid."""
        message = self.named_by(frame, topic) or self.message_of(frame, topic)
        return message.type if message else None

    def is_message(self, frame: object, topic: str | None = None) -> bool:
        return self.message_of(frame, topic) is not None

    def named_by(self, frame: object, topic: str | None = None) -> Message | None:
        """The message that the frame's tag names, whatever else it holds."""
        tag = self._tag_of(frame)
        return None if tag is None else self._on(topic).tagged.get(tag)

    def _tag_of(self, frame: object) -> str | int | None:
        tag = frame.get(self._tag) if isinstance(frame, dict) else None
        return tag if is_a(self._tag_type, tag) else None

    def _claimants(self, frame: object, topic: str | None) -> list[Message]:
        """The whole-frame messages that list the frame's tag."""
        tag, ranks = self._tag_of(frame), self._on(topic).untagged
        return [each for rank in ranks for each in rank if tag in self._claims[each.type]]

    def _candidates(self, topic: str | None) -> _Candidates:
        if topic is None or not self._topics:
            return self._all
        return self._among(self._topics.types_on(topic))

    def _narrowed(self, matching: frozenset[str]) -> _Candidates:
        tagged, (untagged,) = self._all.tagged, self._all.untagged
        own = [each for each in untagged if each.type in matching]
        return _Candidates(
            {tag: e for tag, e in tagged.items() if e.type in matching or not e.topics},
            [own, [each for each in untagged if not each.topics]],
            unknown_topic=not matching,
            named_by_topic=0 < len(own) == len(matching),
        )

    def _fits(self, tagged: Message, frame: object) -> bool:
        if not (checker := self.checkers.get(tagged.tag)):
            checker = self.checkers[tagged.tag] = self._compile(tagged.type, self._reading)
        return checker.accepts_json(frame)

    def _fitting(self, frame: object, topic: str | None) -> list[Message]:
        """The frame's message, if it is valid. Two, if only a topic could tell them apart."""
        if message := self.named_by(frame, topic):
            return [message] if self._fits(message, frame) else []
        # An exact fit wins over a lenient one.
        for messages, reading in product(self._on(topic).untagged, self._readings):
            fits = (e for e in messages if self._checker(e.type, reading).accepts_json(frame))
            if first := next(fits, None):
                if topic is not None or not first.topics:
                    return [first]
                rivals = (e for e in fits if e.topics and set(e.topics) != set(first.topics))
                return [first, *islice(rivals, 1)]
        return []

    def _passes_over(self, frame: object, topic: str | None) -> bool:
        candidates = self._on(topic)
        if not self._reading.tolerant or candidates.named_by_topic or self._claimants(frame, topic):
            return False
        return candidates.unknown_topic or self._unknown_checker.accepts_json(frame)

    def _explain(self, message: Message, frame: object) -> Verdict:
        return Verdict(message, self._explained(self._spec.frame_type(message), frame))

    def _explain_unmatched(self, frame: object, topic: str | None) -> Verdict:
        candidates = self._on(topic)
        untagged = next(filter(None, candidates.untagged), [])
        types = [self._spec.frame_type(each) for each in untagged]
        verdicts = self._misfits(untagged, frame)
        if (candidates.tagged and not candidates.named_by_topic) or not untagged:
            types.insert(0, self._unknown_frame)
            if (tag := self._tag_of(frame)) is None:
                verdicts.append(Verdict(None, self._explained(self._unknown_frame, frame)))
            elif not (verdicts := [each for each in verdicts if self._declares_the_tag(each)]):
                return Verdict(None, self._unknown_type(frame, tag))
        if same_kind := [each for each in verdicts if not _has_another_json_type(each)]:
            return min(same_kind, key=lambda each: distance(each.faults))
        return Verdict(None, self._explained(self._any_of(tuple(types)), frame))

    def _misfits(self, messages: list[Message], frame: object) -> list[Verdict]:
        type_of = self._spec.frame_type
        return [Verdict(None, self._explained(type_of(each), frame), each) for each in messages]

    def _declares_the_tag(self, verdict: Verdict) -> bool:
        """Whether the nearest message has a field named like the tag, and the frame fits it."""
        assert verdict.nearest
        path = (self._tag,)
        declared = self._spec.types_at(self._spec.frame_type(verdict.nearest), path)
        return bool(declared) and all(fault.path != path for fault in verdict.faults)

    def _unknown_type(self, frame: object, tag: str | int) -> list[Fault]:
        if self._reading.tolerant:
            return self._explained(self._unknown_frame, frame)
        message, other = f"unknown {self._direction} type {shown(tag)}", opposite(self._direction)
        if elsewhere := self._all.tagged.get(tag):
            message += f" on this topic; it travels on {listed(map(shown, elsewhere.topics))}"
        elif named := self._spec.messages[self._direction].get(str(tag)):
            if named.whole_frame:
                message += "; that message is a whole frame, with no tag"
            else:
                message += f"; that message's tag is {shown(named.tag)}"
        elif tag in self._spec.messages[other] or tag in self._spec.tagged(other):
            message += f"; it is one of the {other}s"
        elif meant := nearest(tag, map(str, self._all.tagged)):
            message += f"; did you mean {shown(meant)}?"
        return [Fault((self._tag,), message)]

    def _explained(self, type_: Type, refused: object) -> list[Fault]:
        return self._explainer.faults(type_, refused) or [_unexplained(refused)]

    def _compile(self, type_: str, reading: Reading) -> Checker:
        frame = self._spec.frame_type(self._spec.messages[self._direction][type_])
        return Checker(type_schema(self._spec, frame, reading))

    def _compile_envelope(self, type_: str | None) -> Checker:
        """Passes a frame of this type, or of an unknown one, whatever its payload."""
        framing = replace(self._framing, payload_optional=True)
        if type_ is None:
            asked = (replace(each, optional=True) for each in framing.request_envelope)
            envelope = (*framing.envelope, *asked)
        else:
            envelope = self._spec.envelope_of(self._spec.messages[self._direction][type_])
        frame = replace(framing, envelope=envelope).unknown_frame
        return Checker(type_schema(self._spec, frame, self._reading))

    def _compile_untagged(self, candidates: _Candidates) -> list[tuple[Message, Checker]]:
        ways = product(candidates.untagged, self._readings)
        return [(e, self._checker(e.type, reading)) for rank, reading in ways for e in rank]

    @cached_property
    def _unknown_checker(self) -> Checker:
        return Checker(type_schema(self._spec, self._unknown_frame, self._reading))


def _unexplained(refused: object) -> Fault:
    """The schema has the last word, so a frame that it refuses always gets at least this fault."""
    return Fault((), f"{shown(refused)} does not match its type")


def _has_another_json_type(verdict: Verdict) -> bool:
    first = verdict.faults[0]
    return not first.path and first.kind in ("type", "constant")

"""What the spec's exchanges say of a single frame: what it may follow, and how it may be refused.

There is one `Rules` for each direction of asking. It holds no state.
"""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from ..model.exchanges import (
    MALFORMATIONS,
    Code,
    Exchange,
    FollowUp,
    KeyPath,
    Malformation,
    value_at,
)
from ..model.spec import Direction, Message, Spec, opposite
from ..model.types import Json
from ..values.dispatch import Dispatcher, Verdict

Role: TypeAlias = Literal["result", "item", "end", "refusal", "cancel"]
# A spec that gives only -32602 means JSON-RPC, whose standard has a code for each malformation.
_JSON_RPC = {"json": -32700, "frame": -32600, "type": -32601, "payload": -32602}


class Slot(NamedTuple):
    """One way in which a message follows a request. Many exchanges may share it."""

    role: Role
    message: str
    id: KeyPath | None
    request_id: KeyPath | None


class Plan(NamedTuple):
    """What may follow one kind of request."""

    exchange: Exchange | None
    slots: frozenset[Slot]
    id_paths: tuple[KeyPath, ...]
    """Where the request has the ids that they repeat."""
    in_turn: tuple[str, ...]
    """The messages that follow it with no id."""


class Rules:
    def __init__(self, spec: Spec, direction: Direction) -> None:
        self._spec, self.direction = spec, direction
        self.exchanges = spec.exchanges[direction]
        # A frame that is no message has no exchange, but may still get these.
        shared = spec.protocol.replies.get(direction)
        self.id = (shared.id,) if shared and shared.id else None
        self.result = shared.result if shared else None
        self.refusal = shared.refusal if shared else None
        self.malformed = self.refusal.malformed if self.refusal else {}
        self.replies = spec.reply_types[opposite(direction)]
        """The messages that carry the shared result and refusal."""
        self._unknown = _plan(None, [("result", self.result), ("refusal", self.refusal)])
        self._plans = {name: _plan(e, _follow_ups(e)) for name, e in self.exchanges.items()}
        self.answers: dict[str, list[Slot]] = {}
        self.cancels: dict[str, list[Slot]] = {}
        slots = {slot for plan in (self._unknown, *self._plans.values()) for slot in plan.slots}
        slots |= {_slot("refusal", self.refusal)} if self.refusal else set()
        # A message that is both a stream's result and its item is the result first.
        for slot in sorted(slots, key=lambda each: (each.role != "result", repr(each))):
            table = self.cancels if slot.role == "cancel" else self.answers
            table.setdefault(slot.message, []).append(slot)
        self.unasked = {
            event
            for command in spec.messages["command"].values()
            for event in (command.lands_as if direction == "command" else ())
            if event not in self.replies | self.answers_to(command)
        }
        """Events that may come unasked, because a command that they do not answer lands as them."""

    def answers_to(self, request: Message) -> set[str]:
        exchange = self.exchanges.get(request.type)
        return {each.message for each in exchange.answers} if exchange else set()

    def plan(self, message: Message | None, valid: bool) -> Plan | None:
        """None if nothing follows the message."""
        plan = self._plans.get(message.type) if message else None
        exchange = plan.exchange if plan else None
        if (message and valid) or (exchange and (exchange.result or exchange.item)):
            return plan
        # The other side may take a wrong notification for a request.
        return self._unknown._replace(exchange=exchange) if self._unknown.slots else None

    def is_due(self, exchange: Exchange | None, frame: Json, valid: bool = True) -> bool:
        """Whether the frame is promised a result or, if it is invalid, a refusal."""
        answer = (exchange and exchange.result) if valid else self.refusal
        if not answer:
            return False
        return not answer.request_id or value_at(frame, answer.request_id) is not None

    def slots_of(self, answer: Message, frame: Json) -> list[Slot]:
        """What a frame of the other side may be to a request."""
        slots = self.answers[answer.type]
        if len(slots) > 1 and (refusal := self.refusal) and refusal.message == answer.type:
            refused = bool(refusal.mark and value_at(frame, refusal.mark) is not None)
            return [each for each in slots if (each.role == "refusal") == refused]
        return slots

    def code_in(self, refusal: Json) -> Json:
        return value_at(refusal, self.refusal.code) if self.refusal and self.refusal.code else None

    def malformations(
        self, reader: Dispatcher, verdict: Verdict, frame: Json, parses: bool
    ) -> list[Malformation]:
        """What a reader may call an invalid frame, the best word first."""
        if not parses:
            # Many parsers take NaN and the like, and the fault is then found later.
            return ["json"] if frame is None else list(MALFORMATIONS)
        meant, framing = verdict.nearest, self._spec.framings[self.direction]
        if meant and meant.type not in self._spec.reply_types[self.direction]:
            # With no tag, nothing says which message it was meant to be.
            is_other = any(fault.kind == "constant" for fault in verdict.faults)
            return ["type", "frame", "payload"] if is_other else ["payload", "frame", "type"]
        if (best := reader.malformation(frame) or "frame") == "payload":
            # A fault at the payload's edge, such as `"params": 5`, goes by either name.
            depth = 1 if framing.payload is None else 2
            is_inside = all(len(fault.path) >= depth for fault in verdict.faults)
            return ["payload"] if is_inside else ["payload", "frame"]
        if best == "frame" and isinstance(frame, dict) and framing.tag in frame:
            return ["frame", "payload" if verdict.message else "type"]
        return [best]

    def codes_for(self, message: Message | None, kinds: list[Malformation]) -> list[Code] | None:
        """The codes for a frame that is malformed in one of these ways. None if any will do."""
        # A spec with one code for all four may never have thought of frames that are no message.
        is_one_code = len(set(map(self.malformed.get, MALFORMATIONS))) == 1
        if (is_one_code and not message) or not self.malformed.keys() >= set(kinds):
            return None
        own = message.refusals if message else ()
        codes = [*own, *map(self.malformed.__getitem__, kinds)]
        if is_one_code and self.malformed["payload"] == _JSON_RPC["payload"]:
            codes += map(_JSON_RPC.__getitem__, kinds)
        return list(dict.fromkeys(codes))

    def code_when_misplaced(self, command: Message) -> Code | None:
        """The command is well formed, so any other code that it declares suits better."""
        others = (each for each in command.refusals if each not in self.malformed.values())
        return next(others, self.malformed.get("payload"))


def hashable(value: Json) -> Hashable:
    """A key for a JSON value. It keeps true and 1 apart, which Python would not."""
    return (repr(value),) if isinstance(value, (list, dict, bool)) else value


def _follow_ups(exchange: Exchange) -> list[tuple[Role, FollowUp | None]]:
    return [
        ("result", exchange.result),
        ("item", exchange.item),
        ("end", exchange.end),
        ("refusal", exchange.refusal),
        ("cancel", exchange.cancel),
    ]


def _slot(role: Role, follow_up: FollowUp) -> Slot:
    return Slot(role, follow_up.message, follow_up.id, follow_up.request_id)


def _plan(exchange: Exchange | None, follow_ups: Iterable[tuple[Role, FollowUp | None]]) -> Plan:
    slots = [_slot(role, each) for role, each in follow_ups if each]
    if any(each.id for each in slots if each.role != "cancel"):
        # Where answers go by id, a refusal without one does not take its turn among them.
        slots = [each for each in slots if each.id or each.role != "refusal"]
    id_paths = dict.fromkeys(each.request_id for each in slots if each.id and each.request_id)
    in_turn = dict.fromkeys(each.message for each in slots if not each.id)
    return Plan(exchange, frozenset(slots), tuple(id_paths), tuple(in_turn))

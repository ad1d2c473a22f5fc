"""Which commands are due a reply, which frames are replies, and which command each one answers.

A reply that matches no waiting command is stray. But if some commands were not seen, it may answer
one of those. It is then stray only if the command with its id was already answered.

Commands that are due a reply are all kept. Only the latest are kept of answered ids, and of "quiet"
commands, which get no reply when they succeed.
"""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from ..model.exchanges import Code, Replies, value_at
from ..model.lifecycle import States
from ..model.spec import Message
from ..model.types import Json
from .order import History, Order

MAX_QUIET_COMMANDS = 10_000
MAX_ANSWERED_IDS = 10_000


@dataclass(eq=False, slots=True)
class Sent:
    """A command that may yet be answered."""

    frame: Json
    message: Message | None
    valid: bool
    place: int
    id: Json
    due: bool
    """Whether the spec promises a reply."""
    history: History | None = None
    """That of its life. Set only for a command with `during`."""
    moves: int = 0
    """How many times its life had changed state when it was sent."""

    @property
    def allowed(self) -> bool:
        """Whether some state that its life may have been in since it was sent allows it."""
        return not self.history or not self._during.isdisjoint(self._states)

    @property
    def surely_allowed(self) -> bool:
        """Whether every state that its life may have been in since it was sent allows it."""
        return not self.history or self._states <= self._during

    @property
    def _states(self) -> States:
        assert self.history
        return self.history.states_since(self.moves)

    @property
    def _during(self) -> States:
        assert self.message
        return frozenset(self.message.during or ())


class Reply(NamedTuple):
    kind: Literal["result", "refusal"]
    has_id_field: bool
    id: Json
    code: Json
    """Set for a refusal."""


class ReplyRules:
    """What a protocol's `replies` say of a single frame. A protocol may have none."""

    def __init__(self, replies: Replies | None) -> None:
        self.id = (replies.id,) if replies and replies.id else None
        self.result = replies.result if replies else None
        self.refusal = replies.refusal if replies else None
        self.malformed = self.refusal.malformed.get("payload") if self.refusal else None
        self.events = {each.message for each in (self.result, self.refusal) if each}

    def id_of(self, command: Json) -> Json:
        return value_at(command, self.id) if self.id else None

    def is_due(self, id_: Json, valid: bool = True) -> bool:
        """Whether a command with this id is promised a result or, if it is invalid, a refusal."""
        answer = self.result if valid else self.refusal
        return bool(answer and (answer.id is None or id_ is not None))

    def reply_in(self, event: Message, frame: Json) -> Reply | None:
        if event.type not in self.events:
            return None
        result, refusal = self.result, self.refusal
        code = value_at(frame, refusal.code) if refusal and refusal.message == event.type else None
        refused = code is not None or not result or result.message != event.type
        answer = refusal if refused else result
        assert answer
        id_ = value_at(frame, answer.id) if answer.id else None
        return Reply("refusal" if refused else "result", bool(answer.id), id_, code)

    def may_refuse(self, sent: Sent, code: Json) -> bool:
        # The language has no code for a command of an unknown type.
        if not sent.message or _hashable(code) in sent.message.refusals:
            return True
        if not sent.valid:
            return self.malformed is None or code == self.malformed
        # Outside its states it must be refused, even if it declares no code for that.
        return not sent.surely_allowed and (code == self.malformed or not sent.message.refusals)

    def code_when_misplaced(self, command: Message) -> Code | None:
        """The command is well formed, so any other code that it declares suits better."""
        return next((each for each in command.refusals if each != self.malformed), self.malformed)


class Pairing:
    """The commands that wait for a reply. The flags are as in `Conversation`."""

    def __init__(self, rules: ReplyRules, order: Order, from_start: bool, mid_flight: bool) -> None:
        self._rules, self._order = rules, order
        self._saw_commands, self._missed_commands = from_start, mid_flight
        self._by_id: dict[Hashable, OrderedDict[Sent, None]] = {}
        self._quiet: OrderedDict[Sent, None] = OrderedDict()
        # Invalid commands that are waiting: first those without an id, then those with one.
        self._invalid: list[OrderedDict[Sent, None]] = [OrderedDict(), OrderedDict()]
        self._answered_ids: OrderedDict[Hashable, None] = OrderedDict()

    def add(self, message: Message | None, frame: Json, place: int, valid: bool) -> Sent:
        self._saw_commands, id_ = True, self._rules.id_of(frame)
        sent = Sent(frame, message, valid, place, id_, self._rules.is_due(id_, valid))
        if not self._rules.events:
            return sent
        if message and message.during is not None and (history := self._order.watch(frame)):
            sent.history, sent.moves = history, history.moves
        self._by_id.setdefault(self.key(sent), OrderedDict())[sent] = None
        if not valid:
            self._invalid[id_ is not None][sent] = None
        if not sent.due:
            self._quiet[sent] = None
            if len(self._quiet) > MAX_QUIET_COMMANDS:
                self._missed_commands = True
                self.forget(next(iter(self._quiet)))
        return sent

    def take(self, reply: Reply) -> Sent | None:
        """The command that a reply answers, which then waits no longer."""
        if sent := self._answered_by(reply):
            self.forget(sent)
            if reply.id is not None:
                self._answered_ids[_hashable(reply.id)] = None
                if len(self._answered_ids) > MAX_ANSWERED_IDS:
                    self._answered_ids.popitem(last=False)
        return sent

    def is_stray(self, reply: Reply) -> bool:
        """For a reply that answers no waiting command."""
        knows_all = self._saw_commands and not self._missed_commands
        if reply.id is None:
            # A refusal without an id may report a failure that no command caused.
            return knows_all and reply.kind == "result" and not reply.has_id_field
        return knows_all or _hashable(reply.id) in self._answered_ids

    @property
    def unanswered(self) -> list[Sent]:
        """The commands that are due a reply, oldest first."""
        waiting = (sent for same_id in self._by_id.values() for sent in same_id if sent.due)
        return sorted(waiting, key=lambda sent: sent.place)

    def forget(self, sent: Sent) -> None:
        """Stops waiting for a command's reply."""
        same_id = self._by_id.get(key := self.key(sent))
        if same_id is None or sent not in same_id:
            return
        del same_id[sent]
        if not same_id:
            del self._by_id[key]
        self._quiet.pop(sent, None)
        self._invalid[sent.id is not None].pop(sent, None)
        if sent.history:
            self._order.release(sent.history)

    def key(self, sent: Sent) -> Hashable:
        """Where no reply repeats an id, commands are answered in turn."""
        answer = self._rules.result or self._rules.refusal
        return _hashable(sent.id) if answer and answer.id else None

    def _answered_by(self, reply: Reply) -> Sent | None:
        result = self._rules.result
        if reply.id is None and (reply.has_id_field or (result and result.id)):
            # The server could not read the id of a frame that was no command.
            return next(chain(*self._invalid), None) if reply.kind == "refusal" else None
        if not (waiting := self._by_id.get(_hashable(reply.id))):
            return None
        if result:
            return next(iter(waiting))
        # Any of them may have succeeded in silence, so the likeliest is taken.
        fitting = (sent for sent in reversed(waiting) if self._rules.may_refuse(sent, reply.code))
        return next(fitting, None) or next(reversed(waiting))


def _hashable(value: Json) -> Hashable:
    """A key for a JSON value. It keeps true and 1 apart, which Python would not."""
    return (repr(value),) if isinstance(value, list | dict | bool) else value

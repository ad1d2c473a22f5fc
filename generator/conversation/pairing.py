"""The requests of one direction that are still open, and which of them a frame follows.

A request waits under each id that a later frame may repeat. For a message that repeats none, it
waits in that message's queue.

An answer that matches no request is stray. But if some requests were not seen, it may answer one of
those. It is then stray only if its id is known.

Where the frames do not show which request an answer follows, it is counted and not checked.

Only the latest are kept of answered ids, of open requests, and of "quiet" ones, which need get
nothing more: they succeed in silence, or were cancelled.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from heapq import merge
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from ..model.exchanges import Code, Malformation, value_at
from ..model.spec import Message
from ..model.types import Json
from .order import Order
from .requests import Pool, Sent
from .rules import Rules, Slot, hashable

MAX_OPEN_REQUESTS = {"command": 100_000, "event": 10_000}
"""A server's log often holds its own requests and none of the answers, so fewer are kept."""
MAX_QUIET_REQUESTS = 10_000
MAX_ANSWERED_IDS = 10_000
# Each search for a frame's request may look at so many.
_FREE_CANDIDATES = 100
MAX_FURTHER_CANDIDATES = 2_000_000
"""For all searches together. With no limit, the time could grow with the square of the frames."""
_PLACE = attrgetter("place")


class Match(NamedTuple):
    """What a frame is to a request, and that request if it is open."""

    slot: Slot
    id: Json
    key: Hashable
    request: Sent | None


class Pairing:
    """The flags are as in `Conversation`."""

    def __init__(self, rules: Rules, order: Order, from_start: bool, mid_flight: bool) -> None:
        self.rules, self._order = rules, order
        self._from_start, self._missed_requests = from_start, mid_flight
        self.heard = False
        """Whether the side that asks has sent any frame."""
        self.forgotten = 0
        """How many open requests were dropped to save memory."""
        self.unchecked = 0
        """How many answers were in doubt."""
        self.is_lost = False
        """A search was cut short, so it is no longer known which requests are open."""
        self._further_candidates = MAX_FURTHER_CANDIDATES
        self._has_doubtful = False
        """Whether an invalid request that was passed to `doubt` may still be waiting."""
        self.unplaced = 0
        """How many unreadable frames, taken for the other side's, may yet be refused here."""
        # Kept apart, since quiet requests pile up under an id that a client uses again and again.
        self._open, self._quiet = Pool(), Pool()
        # Invalid requests that are waiting: first those without an id, then those with one.
        self._invalid: list[OrderedDict[Sent, None]] = [OrderedDict(), OrderedDict()]
        self._answered: OrderedDict[Hashable, None] = OrderedDict()

    def add(
        self, message: Message | None, frame: Json, place: int, malformations: list[Malformation]
    ) -> Sent:
        rules, valid = self.rules, not malformations
        if not (plan := rules.plan(message, valid)):
            return Sent(message, malformations, place)
        exchange, slots, id_paths, in_turn = plan
        keys: tuple[Hashable, ...] = in_turn
        for path in id_paths:
            if (id_ := value_at(frame, path)) is not None:
                keys += ((path, hashable(id_)),)
        due = rules.is_due(exchange, frame, valid)
        sent = Sent(message, malformations, place, exchange, slots, keys, due)
        if rules.direction == "event":
            # A server may send a request again, and one answer is then enough.
            sent.due = due and not any(map(self._is_waited_on, keys[len(in_turn) :]))
        elif message and message.during is not None and (history := self._order.watch(frame)):
            sent.history, sent.moves = history, history.moves
        if not valid:
            self._invalid[len(keys) > len(in_turn)][sent] = None
        if sent.due or (valid and exchange and exchange.item):
            self._open.add(sent)
            if len(self._open.all) > MAX_OPEN_REQUESTS[rules.direction]:
                self.forgotten += 1
                self._drop_oldest(self._open)
        elif keys or sent.history or not valid:
            self._keep_quiet(sent)
        return sent

    def match(self, slots: list[Slot], frame: Json) -> Match:
        """The first of these slots in which the frame follows an open request. Changes nothing."""
        first = None
        for slot in slots:
            id_ = value_at(frame, slot.id) if slot.id else None
            key = (slot.request_id, hashable(id_)) if slot.id else slot.message
            found = Match(slot, id_, key, self._request_for(slot, key, id_, frame))
            if found.request:
                return found
            first = first or found
        assert first
        return first

    def advance(self, match: Match) -> None:
        """Takes the frame as what it was matched to be."""
        role, sent = match.slot.role, match.request
        if role == "cancel":
            if sent:
                sent.cancelled = True
                self.withdraw(sent)
            return
        if self.is_in_doubt(match):
            self.unchecked += 1
            if sent and match.id is not None and not self.is_lost:
                # The refusal may be that of the other request with this id.
                self.withdraw(sent)
                return
        if self.unplaced and match.id is None and role == "refusal":
            # An invalid request may have earned it, and the unplaced frame's is then still to come.
            self.unplaced -= not sent or sent.valid or sent.answered
        if sent:
            # An item that comes too early leaves the result still to come.
            sent.answered, sent.due = True, sent.due and role == "item"
            sent.has_result |= role == "result"
            if sent.cancels and role == "result":
                sent.cancels.stopped = True
            if self._is_guess(match):
                self.withdraw(sent)
            elif role in ("end", "refusal") or not (sent.exchange and sent.exchange.item):
                self.forget(sent)
        # The end of a stream whose request was not seen is its end all the same.
        if match.id is not None and (sent or (role == "end" and self.heard)):
            self._answered[match.key] = None
            if len(self._answered) > MAX_ANSWERED_IDS:
                self._answered.popitem(last=False)

    def is_in_doubt(self, match: Match) -> bool:
        """Whether the answer may as well follow another request than the one that was found."""
        if not (match.slot.role == "refusal" and match.request and self._is_unsure):
            return self.is_lost
        is_shared_id = match.key in self._open.by_key and match.key in self._quiet.by_key
        return self.is_lost or match.id is None or is_shared_id

    def is_stray(self, match: Match) -> bool:
        """For a frame that follows no open request."""
        slot = match.slot
        # A cancel may cross the answer, and a refusal may report a failure that no request caused.
        if slot.role == "cancel" or (match.id is None and (slot.id or slot.role == "refusal")):
            return False
        if slot.message in self.rules.unasked:
            return False
        # In a log of one side, a message such as `pong` stands alone.
        is_bound = bool(slot.id) or slot.message in self.rules.replies
        knows_all = (self.heard or (self._from_start and is_bound)) and not self._missed_requests
        is_known = match.id is not None and (
            match.key in self._answered or self._is_waited_on(match.key)
        )
        return knows_all or is_known

    def expected_codes(self, sent: Sent, code: Json) -> list[Code] | None:
        """None if the request may be refused with this code. Otherwise, the codes that it has."""
        rules, message = self.rules, sent.message
        if code is None or (rules.refusal and hashable(code) in rules.refusal.always):
            return None
        if sent.cancelled:
            # Many servers say so with a code of their own.
            return None
        if not sent.valid:
            codes = rules.codes_for(message, sent.malformations)
        elif not message:
            return None
        elif sent.surely_allowed or (message.refusals and code != rules.malformed.get("payload")):
            codes = [*message.refusals]
        else:
            # Outside its states it must be refused, even if it declares no code for that.
            return None
        return None if codes is None or hashable(code) in codes else codes

    @property
    def unanswered(self) -> list[Sent]:
        """The requests that are due a reply, oldest first. Empty if that is not known."""
        return [] if self.is_lost else [sent for sent in self._open.all if sent.due]

    def is_open(self, sent: Sent) -> bool:
        """Whether it is due a reply, or is a stream that has not ended or been cancelled."""
        return sent in self._open.all

    def withdraw(self, sent: Sent) -> None:
        """Nothing more is owed to the request, but whatever was on its way may still come."""
        sent.due, sent.withdrawn = False, True
        if self._open.remove(sent):
            self._keep_quiet(sent)

    def doubt(self, sent: Sent) -> None:
        """Withdraws a request that the other side may have sent, or that may have been answered."""
        self.withdraw(sent)
        self._has_doubtful |= not sent.valid

    def forget(self, sent: Sent) -> None:
        """Stops waiting for anything to follow a request."""
        if not (self._open.remove(sent) or self._quiet.remove(sent)):
            return
        if sent.malformations:
            for invalid in self._invalid:
                invalid.pop(sent, None)
            self._has_doubtful &= any(self._invalid)
        if sent.history:
            self._order.release(sent.history)

    @property
    def _is_unsure(self) -> bool:
        return self._has_doubtful or self.unplaced > 0

    def _is_waited_on(self, key: Hashable) -> bool:
        return key in self._open.by_key or key in self._quiet.by_key

    def _keep_quiet(self, sent: Sent) -> None:
        self._quiet.add(sent)
        if len(self._quiet.all) > MAX_QUIET_REQUESTS:
            self._drop_oldest(self._quiet)

    def _drop_oldest(self, pool: Pool) -> None:
        """Forgets a request that is not over, so that what follows it is not taken for stray."""
        sent = next(iter(pool.all))
        for key in sent.keys:
            self._missed_requests = True
            self._answered.pop(key, None)
        self.forget(sent)

    def _unreadable(self, code: Json) -> Sent | None:
        """The invalid request that a refusal with no id is most likely about."""

        def likelihood(sent: Sent) -> tuple[bool, bool, bool, bool, int]:
            has_no_id = sent in self._invalid[0]
            is_notification = bool(self.rules.result and sent.message and has_no_id)
            return (
                self.expected_codes(sent, code) is None,
                not sent.withdrawn,
                not is_notification,
                has_no_id,
                sent.place,
            )

        ranks = {}
        for invalid in self._invalid:
            for sent in self._candidates(reversed(invalid)):
                ranks[sent] = likelihood(sent)
                if all(ranks[sent][:3]):
                    # No earlier one of its kind is likelier.
                    break
        return max(ranks, key=ranks.__getitem__, default=None)

    def _is_guess(self, match: Match) -> bool:
        """A refusal with no id may be another request's. This one's own is then still to come."""
        sent = match.request
        if not (match.slot.id and match.id is None and sent in self._invalid[1]):
            return False
        others = self._candidates(chain(*map(reversed, self._invalid)))
        return self._is_unsure or any(each is not sent and not each.withdrawn for each in others)

    def _candidates(self, requests: Iterable[Sent]) -> Iterator[Sent]:
        for number, sent in enumerate(requests):
            if number >= _FREE_CANDIDATES:
                if not self._further_candidates:
                    self.is_lost = True
                    return
                self._further_candidates -= 1
            yield sent

    def _only_cancels(self, sent: Sent, code: Json) -> bool:
        """A cancel repeats its request's id, so a refusal is the request's unless the code says."""
        message = sent.message
        if not (sent.valid and message and message.type in self.rules.cancels):
            return False
        return hashable(code) not in message.refusals

    def _request_for(self, slot: Slot, key: Hashable, id_: Json, frame: Json) -> Sent | None:
        open_, quiet = self._open.by_key.get(key, ()), self._quiet.by_key.get(key, ())
        if not (open_ or quiet):
            is_unaddressed = id_ is None and slot.role == "refusal"
            return self._unreadable(self.rules.code_in(frame)) if is_unaddressed else None
        if slot.role == "refusal" and not self.rules.result:
            latest = merge(reversed(open_), reversed(quiet), key=_PLACE, reverse=True)
            return self._refused(self._candidates(latest), self.rules.code_in(frame))
        if len(open_) == 1 and not quiet:
            # The usual case, which needs no search.
            (sent,) = open_
            return sent if sent.awaits(slot) else None
        # Only the shared replies are sure to take an invalid request in its turn.
        is_shared, is_reply = slot.message in self.rules.replies, slot.role in ("result", "refusal")
        waiting: Iterable[Sent] = open_
        if quiet and is_shared and not slot.id:
            waiting = merge(open_, quiet, key=_PLACE)
        elif quiet:
            # An item that crosses a cancel is of the stream that was cancelled last.
            waiting = chain(open_, quiet if is_reply else reversed(quiet))
        fallback = None
        for sent in self._candidates(waiting):
            if not sent.awaits(slot):
                continue
            if (sent.valid and not is_reply) or (not sent.withdrawn and (sent.valid or is_shared)):
                return sent
            if not fallback or (slot.role == "result" and sent.valid and not fallback.valid):
                fallback = sent
        return fallback

    def _refused(self, latest: Iterable[Sent], code: Json) -> Sent | None:
        """Any of these may have succeeded in silence, so the likeliest is taken."""
        fallback = None
        for sent in latest:
            if self.expected_codes(sent, code) is None and not self._only_cancels(sent, code):
                return sent
            fallback = fallback or sent
        return fallback

"""What is known of one request, and a pool of those that wait."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass

from ..model.exchanges import Exchange, Malformation
from ..model.lifecycle import States
from ..model.spec import Message
from .order import History
from .rules import Slot


@dataclass(eq=False, slots=True)
class Sent:
    """A request."""

    message: Message | None
    malformations: list[Malformation]
    place: int
    exchange: Exchange | None = None
    slots: frozenset[Slot] = frozenset()
    keys: tuple[Hashable, ...] = ()
    """What it waits under."""
    due: bool = False
    """Whether it is still owed a result or a refusal."""
    answered: bool = False
    """Whether its result or an item has come."""
    has_result: bool = False
    withdrawn: bool = False
    """It was cancelled, or may have been answered. Frames may still come for it."""
    cancelled: bool = False
    stopped: bool = False
    """Its cancel has got a result, so no item can still be crossing it."""
    cancels: "Sent | None" = None
    history: History | None = None
    """That of its life. Set only for a command with `during`."""
    moves: int = 0
    """How many times its life had changed state when it was sent."""

    def awaits(self, slot: Slot) -> bool:
        return slot in self.slots and not (self.has_result and slot.role == "result")

    @property
    def valid(self) -> bool:
        return not self.malformations

    @property
    def waits_in_turn(self) -> bool:
        """Whether it has no id, and begins no stream."""
        has_id = any(isinstance(key, tuple) for key in self.keys)
        return not (has_id or (self.exchange and self.exchange.item))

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


class Pool:
    """Requests in the order in which they came here: all of them, and those under each key."""

    def __init__(self) -> None:
        self.all: OrderedDict[Sent, None] = OrderedDict()
        self.by_key: dict[Hashable, OrderedDict[Sent, None]] = {}

    def add(self, sent: Sent) -> None:
        self.all[sent] = None
        for key in sent.keys:
            self.by_key.setdefault(key, OrderedDict())[sent] = None

    def remove(self, sent: Sent) -> bool:
        """Whether it was here."""
        if sent not in self.all:
            return False
        del self.all[sent]
        for key in sent.keys:
            del (waiting := self.by_key[key])[sent]
            if not waiting:
                del self.by_key[key]
        return True

"""The way into the search: a pair of specs, and what each party depends on."""

from ...model.reading import Reading, declared
from ...model.spec import DIRECTIONS, Direction, Spec
from ..changes import NEW, OLD, Probe, Side
from ..findings import Party, Undecided
from .lowering import CLOSE, Sets, unchanged_shapes
from .sets import Question
from .topics import names_to_try
from .witnesses import Traffic


class Search:
    def __init__(self, old: Spec, new: Spec) -> None:
        self.unchanged = unchanged_shapes(old, new)
        self._sets = sets = Sets(old, self.unchanged), Sets(new, self.unchanged)
        # Commands count as read strictly, since what a tolerant server passes over is lost. For
        # events the baseline's settings count, since they describe what is deployed.
        parties: list[tuple[Party, Direction, Side, Reading]] = [
            ("senders", "command", OLD, CLOSE),
            ("readers", "event", NEW, declared(old.protocol, "event")),
        ]
        if old.protocol.stored_events:
            # But it is new code that reads the logs.
            parties.append(("logs", "event", OLD, declared(new.protocol, "event")))
        topics = {direction: names_to_try((old, new), direction) for direction in DIRECTIONS}
        self.traffic = [
            Traffic(party, direction, side, sets, reading, topic)
            for party, direction, side, reading in parties
            for topic in topics[direction]
        ]

    def may_differ(self, side: Side, probe: Probe) -> bool:
        """Whether a strict reader may refuse a value that this side writes."""
        if (ours := probe.writes[side]) is None:
            return False
        theirs = self._sets[1 - side].of(probe.reads[1 - side], CLOSE)
        traffic = next(each for each in self.traffic if each.side == side)
        try:
            return bool(traffic.answer(Question(self._sets[side].of(ours), (theirs,))))
        except Undecided:
            return True

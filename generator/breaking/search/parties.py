"""The way into the search: a pair of specs, and what each party depends on."""

from ...model.reading import declared
from ...model.spec import Spec
from ..changes import NEW, OLD, Probe, Side
from ..findings import Undecided
from .lowering import CLOSE, Sets, unchanged_shapes
from .sets import Question
from .witnesses import Traffic


class Search:
    def __init__(self, old: Spec, new: Spec) -> None:
        self.unchanged = unchanged_shapes(old, new)
        self._sets = sets = Sets(old, self.unchanged), Sets(new, self.unchanged)
        # The baseline's settings count, since they describe what is deployed.
        self.traffic = [
            Traffic("senders", "command", OLD, sets, declared(old.protocol, "command")),
            Traffic("readers", "event", NEW, sets, declared(old.protocol, "event")),
        ]
        if old.protocol.stored_events:
            # But it is new code that reads the logs.
            self.traffic.append(
                Traffic("logs", "event", OLD, sets, declared(new.protocol, "event"))
            )

    def may_differ(self, side: Side, probe: Probe) -> bool:
        """Whether a strict reader may refuse a value that this side writes."""
        if (ours := probe.writes[side]) is None:
            return False
        theirs = self._sets[1 - side].of(probe.reads[1 - side], CLOSE)
        try:
            return bool(self.traffic[side].answer(Question(self._sets[side].of(ours), (theirs,))))
        except Undecided:
            return True

"""What a test has arranged for one call."""

from collections import deque
from dataclasses import dataclass, field

from ..core.call import Call
from ..core.cast import Action, Cues, Step


@dataclass(eq=False)
class Script(Cues):
    seconds_per_word: float = 0
    steps: deque[Step] = field(default_factory=deque)
    cut_in: tuple[int, Action] | None = None
    """After how many words the caller speaks, and their speaking."""

    @classmethod
    def of(cls, call: Call) -> "Script":
        """A call that the app dialed has none until a test takes it up."""
        if not isinstance(call.cues, Script):
            call.cues = cls()
        return call.cues

    def next_step(self) -> Step | None:
        return self.steps.popleft() if self.steps else None

    def interruption(self, words_played: int) -> Action | None:
        if self.cut_in is None or words_played < self.cut_in[0]:
            return None
        (_, caller_speaks), self.cut_in = self.cut_in, None
        return caller_speaks

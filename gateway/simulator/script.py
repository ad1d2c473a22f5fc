"""What a test has arranged for one call."""

from collections import deque
from dataclasses import dataclass, field

from ..core.base.clock import Action
from ..core.base.language_model import Step
from ..core.state import Call, CallHooks


@dataclass(eq=False)
class Script(CallHooks):
    seconds_per_word: float = 0
    steps: deque[Step] = field(default_factory=deque)
    pending_interruption: tuple[int, Action] | None = None
    """After how many words the caller interrupts, and the action that does it."""

    @classmethod
    def of(cls, call: Call) -> "Script":
        """The call's script. For a call that the app dialed, it is created at first use."""
        if not isinstance(call.hooks, Script):
            call.hooks = cls()
        return call.hooks

    def next_step(self) -> Step | None:
        return self.steps.popleft() if self.steps else None

    def interruption(self, words_played: int) -> Action | None:
        if self.pending_interruption is None or words_played < self.pending_interruption[0]:
            return None
        (_, caller_speaks), self.pending_interruption = self.pending_interruption, None
        return caller_speaks

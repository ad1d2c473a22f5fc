"""A call's life as data: the entries that move it from one phase to the next."""

from enum import StrEnum

from pinecall_wire import (
    CallDialing,
    CallEnded,
    CallRinging,
    CallScore,
    CallStarted,
    CallSummary,
    WireModel,
)


class Phase(StrEnum):
    NEW = "new"
    RINGING = "ringing"
    DIALING = "dialing"
    LIVE = "live"
    ENDED = "ended"
    SUMMED_UP = "summed_up"
    SEALED = "sealed"


TRANSITIONS: dict[type[WireModel], dict[Phase, Phase]] = {
    CallRinging: {Phase.NEW: Phase.RINGING},
    CallDialing: {Phase.NEW: Phase.DIALING},
    CallStarted: {Phase.RINGING: Phase.LIVE, Phase.DIALING: Phase.LIVE},
    CallEnded: {Phase.RINGING: Phase.ENDED, Phase.DIALING: Phase.ENDED, Phase.LIVE: Phase.ENDED},
    CallSummary: {Phase.ENDED: Phase.SUMMED_UP},
    CallScore: {Phase.SUMMED_UP: Phase.SEALED},
}

STARTED = frozenset({Phase.LIVE})
OPEN = STARTED | {Phase.RINGING, Phase.DIALING}
UNSEALED = OPEN | {Phase.SUMMED_UP}

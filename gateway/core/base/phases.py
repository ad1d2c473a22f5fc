"""The spec's lifecycle, arranged for look-ups by the class of a payload."""

from enum import StrEnum

from pinecall_wire import COMMANDS, EVENTS, LIFECYCLE


# The spec's states are spelt out so that type checkers know the members.
class Phase(StrEnum):
    NEW = "new"
    RINGING = "ringing"
    DIALING = "dialing"
    LIVE = "live"
    ENDED = "ended"
    SUMMED_UP = "summed_up"
    SEALED = "sealed"


def _phases(during: tuple[str, ...] | None) -> frozenset[Phase]:
    return frozenset(map(Phase, during or LIFECYCLE.states))


TRANSITIONS: dict[object, dict[Phase, Phase]] = {
    event.model: dict.fromkeys(_phases(event.during), Phase(event.enters))
    for event in EVENTS.values()
    if event.enters
}
ACCEPTED_IN: dict[object, frozenset[Phase]] = {
    command.model: _phases(command.during) for command in COMMANDS.values()
}
STARTED = _phases(EVENTS["turn.user"].during)
OPEN = _phases(EVENTS["call.ended"].during)

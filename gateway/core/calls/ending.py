"""A call's end: `call.ended`, the summary, and the wait before the seal."""

from typing import Any

import pinecall_wire as wire

from ..agents import sockets
from ..base.phases import Phase
from ..base.refusals import NoSession
from ..conversation import speech
from ..metrics import costs
from ..room import participants
from ..state import Call
from . import scoring

WAIT_FOR_DONE_S = 3
LONGEST_CALL_S = 600
LONGEST_WRITTEN_SILENCE_S = 3600


def set_deadline(call: Call) -> None:
    """Restarts the call's timeout. Called at the ring, the start and each written message."""
    if call.deadline:
        call.cancel(call.deadline)
    seconds = LONGEST_WRITTEN_SILENCE_S if call.started and not call.spoken else LONGEST_CALL_S
    call.deadline = call.after(seconds, lambda: end(call, "timeout", "platform"))


def hang_up(call: Call, command: wire.CallHangup) -> None:
    """Unlike a supervisor's `end`, this lets the agent finish its goodbye."""
    talk = call.conversation
    talk.hanging_up, talk.hangup_reason = True, talk.hangup_reason or (command.reason or "").strip()
    speech.when_quiet(call, lambda: end(call, "agent_hung_up", "agent"))


def caller_hangs_up(call: Call) -> None:
    if call.room.caller in call.room.present:
        participants.leave(call, call.room.caller, "client_initiated")
    party_left(call, "caller")


def party_left(call: Call, by: wire.EndedBy) -> None:
    hung_up: wire.EndReason = "caller_hung_up" if by == "caller" else "agent_hung_up"
    end(call, "transferred" if call.line.transferee else hung_up, by)


def end(call: Call, reason: wire.EndReason, by: wire.EndedBy) -> None:
    speech.cut(call)
    talk = call.conversation
    for queue in (talk.speeches, talk.at_start, talk.caller_turns, talk.when_quiet):
        queue.clear()
    for key in list(call.owed):
        call.give_up(key, NoSession("the call ended first"))
    call.cancel_timers()
    duration_s = round(call.now - call.started.started_at, 6) if call.started else 0
    call.write(wire.CallEnded(reason=reason, ended_by=by, ended_at=call.now, duration_s=duration_s))
    recorded = call.spoken and call.started and call.config.record is not False
    call.write(
        wire.CallSummary(
            reason=reason,
            outcome=" ".join((talk.hangup_reason or talk.last_words or "no reply").split()),
            duration_s=duration_s,
            turns=talk.turns,
            usage=list(costs.usage(call)),
            cost=costs.cost(call),
            recording=f"recordings/{call.id}/audio.ogg" if recorded else None,
            **_simulation_fields(call),
        )
    )
    if call.served_by and call.served_by.options.says_done:
        call.after(WAIT_FOR_DONE_S, lambda: scoring.seal(call))
    else:
        scoring.seal(call)
    while call.tools.running:
        sockets.release(call.tools.running.popitem()[1])


def _simulation_fields(call: Call) -> dict[str, Any]:
    run = {"run": call.start_fields["run"]} if "run" in call.start_fields else {}
    return {**run, "simulated": True} if "persona" in call.start_fields else run


def done(call: Call, _: wire.CallDone) -> None:
    if call.phase is Phase.SUMMED_UP:
        scoring.seal(call)

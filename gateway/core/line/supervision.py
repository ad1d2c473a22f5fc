"""Asking for a supervisor, and the supervisor's six verbs."""

from typing import assert_never

import pinecall_wire as wire

from ..base.limits import require_sayable
from ..base.refusals import BadShape
from ..calls import consents, ending
from ..conversation import presence, speech, turns
from ..room.participants import require_voice
from ..state import Call
from . import line, transfers

_BACK_ON_THE_LINE = "A supervisor has handed the call back to you. Carry on with the caller."


def ask_for_attention(call: Call, command: wire.CallAttention) -> None:
    if call.line.attention:
        raise BadShape("the call is already waiting for a supervisor")
    if call.line.supervisor:
        raise BadShape("a supervisor already has the line")
    call.write(wire.AttentionRequested(reason=command.reason, wait_s=command.wait_s))
    call.owed["attention"] = _unanswered
    lapse = _unanswered(f"nobody took the line within {command.wait_s:g} s")
    call.line.attention = call.after(command.wait_s, lambda: _lift_hold(call, lapse))
    line.set_flags(call, held=True, muted=call.line.muted)


def _unanswered(why: object) -> wire.AttentionAnswered:
    return wire.AttentionAnswered(ok=False, by=None, error=str(why))


def _lift_hold(call: Call, outcome: wire.AttentionAnswered) -> None:
    if call.line.attention:
        call.cancel(call.line.attention)
        call.line.attention = None
        del call.owed["attention"]
        call.write(outcome)
    line.set_flags(call, held=False, muted=call.line.muted)


def supervise(call: Call, command: wire.SupervisorVerb) -> None:
    """The verb's own entry is always the first that it writes."""
    by, verb = command.by, command.verb
    match verb:
        case wire.SayVerb():
            require_sayable(verb.text)
            call.write(wire.SupervisorSaid(by=by, text=verb.text))
            turns.say_verbatim(call, verb.text, dictated=True)
        case wire.WhisperVerb():
            call.write(wire.SupervisorWhispered(by=by, text=verb.text))
            call.conversation.whispers.append(verb.text)
            turns.prompt_a_reply(call)
        case wire.TakeoverVerb():
            if call.line.supervisor:
                raise BadShape("a supervisor already has the line")
            call.write(wire.SupervisorTookOver(by=by))
            call.line.supervisor = by
            speech.cut(call)  # First, or lifting the hold would make the reply audible.
            _lift_hold(call, wire.AttentionAnswered(ok=True, by=by))
            speech.fall_silent(call)
        case wire.ReleaseVerb():
            if not call.line.supervisor:
                raise BadShape("no supervisor has the line")
            call.write(wire.SupervisorReleased(by=by))
            call.line.supervisor = None
            presence.rest(call)
            turns.prompt_a_reply(call, _BACK_ON_THE_LINE)
        case wire.TransferVerb():
            require_voice(call)
            consents.require_callable(call.shared, verb.to)
            mode = transfers.effective_mode(call, verb.mode)
            call.write(wire.SupervisorTransferred(by=by, to=verb.to, mode=mode))
            transfers.begin(call, verb.to, mode, "supervisor")
        case wire.EndVerb():
            call.write(wire.SupervisorEnded(by=by, reason=verb.reason))
            ending.end(call, "supervisor_ended", "supervisor")
        case _:
            assert_never(verb)

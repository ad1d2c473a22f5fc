"""Cold and warm transfers."""

import pinecall_wire as wire

from ..calls import consents, dialing, ending
from ..conversation import speech
from ..room import participants
from ..room.state import phone_leg
from ..state import Call, DialOutcome


def transfer(call: Call, command: wire.CallTransfer) -> None:
    consents.require_callable(call.shared, command.to)
    begin(call, command.to, command.mode, "agent")


def effective_mode(call: Call, asked: wire.TransferMode | None) -> wire.TransferMode | None:
    default: wire.TransferMode = "cold" if call.channel == "phone" else "warm"
    return (asked or default) if call.spoken else None


def begin(call: Call, to: str, asked: wire.TransferMode | None, by: wire.EndedBy) -> None:
    mode = effective_mode(call, asked)

    def report(error: str | None) -> None:
        outcome = wire.CallTransferred(to=to, ok=error is None, error=error)
        if mode:
            outcome.mode = mode
        call.write(outcome)

    def settle(outcome: DialOutcome) -> None:
        call.line.transferring = False
        if outcome != "answers":
            report(f"dialing the destination ended in {outcome}")
            return
        if mode == "cold":
            speech.cut(call)
            report(None)
            ending.end(call, "transferred", by)
        else:
            call.line.transferee = phone_leg(to)
            participants.join(call, call.line.transferee, "sip")
            report(None)
            speech.fall_silent(call)

    if not call.spoken:
        report("only voice calls can be transferred")
    elif mode == "cold" and call.channel != "phone":
        report("mode `cold` works on phone calls only")
    elif call.line.transferring or call.line.transferee:
        report("this call is already being transferred")
    else:
        call.line.transferring = True
        speech.when_quiet(call, lambda: dialing.dial_out(call, to, settle))

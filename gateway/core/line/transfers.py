"""Cold and warm transfers."""

import pinecall_wire as wire

from ..calls import consents, dialing, ending
from ..conversation import speech
from ..room import participants
from ..room.state import phone_leg
from ..state import Call, DialOutcome


def transfer(call: Call, command: wire.CallTransfer) -> None:
    consents.require_callable(call.shared, command.to)
    begin(call, command.to, effective_mode(call, command.mode), "agent")


def effective_mode(call: Call, asked: wire.TransferMode | None) -> wire.TransferMode | None:
    default: wire.TransferMode = "cold" if call.opening.channel == "phone" else "warm"
    return (asked or default) if call.spoken else None


def begin(call: Call, to: str, mode: wire.TransferMode | None, by: wire.EndedBy) -> None:
    def result(error: object = None) -> wire.CallTransferred:
        outcome = wire.CallTransferred(to=to, ok=not error, error=str(error) if error else None)
        if mode:
            outcome.mode = mode
        return outcome

    def settle(outcome: DialOutcome) -> None:
        del call.owed["transfer"]
        if outcome != "answers":
            call.write(result(f"dialing the destination ended in {outcome}"))
        elif mode == "cold":
            speech.cut(call)
            call.write(result())
            ending.end(call, "transferred", by)
        else:
            call.line.transferee = phone_leg(to)
            participants.join(call, call.line.transferee, "sip")
            call.write(result())
            speech.fall_silent(call)

    if not call.spoken:
        call.write(result("only voice calls can be transferred"))
    elif mode == "cold" and call.opening.channel != "phone":
        call.write(result("mode `cold` works on phone calls only"))
    elif "transfer" in call.owed or call.line.transferee:
        call.write(result("this call is already being transferred"))
    else:
        call.owed["transfer"] = result
        speech.when_quiet(call, lambda: dialing.dial_out(call, to, settle))

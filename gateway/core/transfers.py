"""Cold and warm transfers."""

import pinecall_wire as wire

from . import consents, ending, far_ends, participants, speech
from .call import Call
from .cast import FarEndOutcome


def transfer(call: Call, command: wire.CallTransfer) -> None:
    consents.require_callable(call.world, command.to)
    begin(call, command.to, command.mode, "agent")


def begin(call: Call, to: str, asked: wire.TransferMode | None, by: wire.EndedBy) -> None:
    natural: wire.TransferMode = "cold" if call.channel == "phone" else "warm"
    mode = asked or (natural if call.spoken else None)

    def report(error: str | None) -> None:
        outcome = wire.CallTransferred(to=to, ok=error is None, error=error)
        if mode:
            outcome.mode = mode
        call.write(outcome)

    def settle(outcome: FarEndOutcome) -> None:
        call.line.transferring = False
        if outcome != "answers":
            report(f"the far end did not take the call: {outcome}")
            return
        if mode == "cold":
            speech.cut(call)
            report(None)
            ending.end(call, "transferred", by)
        else:
            call.line.transferee = participants.phone_leg(to)
            participants.join(call, call.line.transferee, "sip")
            report(None)
            speech.fall_silent(call)

    if not call.spoken:
        report("a written conversation has no line to transfer")
    elif mode == "cold" and call.channel != "phone":
        report("a cold transfer needs the caller on a phone leg")
    elif call.line.transferring or call.line.transferee:
        report("another transfer is under way")
    else:
        call.line.transferring = True
        far_ends.reach(call, to, settle)

"""A call's first entries: ringing or dialing, and the start."""

import pinecall_wire as wire

from ..agents import sockets
from ..base.logs import Log
from ..base.refusals import BadShape
from ..conversation import turns
from ..room import participants
from ..state import ENV, Agent, Call, DialOutcome, Opening, Registration
from . import consents, dialing, ending

NOBODY_HERE = "Nobody can take your call right now. Please try again later."
_KEY_ID = "key_simulated"


def routes(agent: Agent) -> list[wire.Route]:
    """The agent's routes, with those of the newest registration first."""
    return [route for each in reversed(agent.registrations.values()) for route in each.routes]


def dial(registration: Registration, command: wire.CallDial) -> Call:
    every_route = [*registration.routes, *routes(registration.agent)]
    numbers = (route.number for route in every_route if route.channel == "phone" and route.number)
    shown = command.from_ or next(numbers, None)
    if shown is None:
        raise BadShape("there is no `from`, and the agent has no phone route to show")
    consents.require_callable(registration.agent.shared, command.to)
    first = wire.CallDialing(
        channel="phone", from_=shown, to=command.to, caller=command.caller, asked_by=_KEY_ID
    )
    dialer = None if registration.draining else registration
    call = open_call(registration.agent, first, True, dialer)
    call.start_fields["metadata"] = command.metadata

    def settle(outcome: DialOutcome) -> None:
        if outcome == "answers":
            start(call)
        else:
            ending.end(call, outcome, "platform")

    dialing.dial_out(call, command.to, settle)
    return call


def open_call(agent: Agent, first: Opening, spoken: bool, named: Registration | None) -> Call:
    """Logs the first entry. The `named` socket serves the call, or else the default one."""
    shared = agent.shared
    id_ = shared.ids.new("call")
    log = Log(shared.clock, agent.slug, id_)
    call = shared.calls[id_] = Call(shared, id_, agent, log, agent.config, first, spoken)
    for observer in shared.on_new_call:
        observer(call)
    sockets.serve(call, named or agent.default_registration)
    call.write(first)
    ending.set_deadline(call)
    return call


def start(call: Call) -> None:
    _log_start(call)
    turns.greet(call)


def turn_away(call: Call) -> None:
    """For a call that no socket would take."""
    _log_start(call)
    message = wire.AgentTranscript(
        speech_id=call.shared.ids.new("speech"), text=NOBODY_HERE, final=True
    )
    call.write(message, ephemeral=False)
    ending.end(call, "app_detached", "platform")


def _log_start(call: Call) -> None:
    if call.spoken:
        participants.open_room(call)
    call.started = wire.CallStarted(
        channel=call.opening.channel,
        direction="inbound" if isinstance(call.opening, wire.CallRinging) else "outbound",
        from_=call.opening.from_,
        to=call.opening.to,
        caller=call.opening.caller,
        started_at=call.now,
        medium="voice" if call.spoken else "text",
        **{"env": ENV, **call.start_fields},
    )
    call.write(call.started)

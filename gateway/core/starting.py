"""A call's first entries: ringing or dialing, and the start."""

from typing import Any

import pinecall_wire as wire

from . import consents, ending, far_ends, participants, sockets, turns
from .call import Call
from .cast import FarEndOutcome
from .logs import Log
from .refusals import BadShape
from .world import ENV, Agent, Holding

NOBODY_HERE = "Nobody can take your call right now. Please try again later."
_KEY_ID = "key_simulated"


def routes(agent: Agent) -> list[wire.Route]:
    """Those of the newest socket first."""
    return [route for each in reversed(agent.holdings.values()) for route in each.terms.routes]


def ring(agent: Agent, offer: wire.CallRinging, spoken: bool, app: str | None) -> Call:
    named = (h for h in agent.holdings.values() if h.socket.id == app and not h.draining)
    return _open(agent, offer, spoken, next(named, None) if app else None, None)


def dial(holding: Holding, command: wire.CallDial) -> Call:
    every_route = [*holding.terms.routes, *routes(holding.agent)]
    numbers = (route.number for route in every_route if route.channel == "phone" and route.number)
    shown = command.from_ or next(numbers, None)
    if shown is None:
        raise BadShape("there is no `from`, and the agent has no phone route to show")
    consents.require_callable(holding.agent.world, command.to)
    dialing = wire.CallDialing(
        channel="phone", from_=shown, to=command.to, caller=command.caller, asked_by=_KEY_ID
    )
    dialer = None if holding.draining else holding
    call = _open(holding.agent, dialing, True, dialer, command.metadata)

    def settle(outcome: FarEndOutcome) -> None:
        if outcome == "answers":
            start(call)
        else:
            ending.end(call, outcome, "platform")

    far_ends.reach(call, command.to, settle)
    return call


def _open(
    agent: Agent,
    first: wire.CallRinging | wire.CallDialing,
    spoken: bool,
    named: Holding | None,
    metadata: dict[str, Any] | None,
) -> Call:
    world = agent.world
    id_ = world.ids.new("call")
    call = world.calls[id_] = Call(
        world=world,
        id=id_,
        agent=agent,
        log=Log(world.clock, agent.slug, id_),
        config=agent.config,
        channel=first.channel,
        direction="inbound" if isinstance(first, wire.CallRinging) else "outbound",
        spoken=spoken,
        from_=first.from_,
        to=first.to,
        caller=first.caller,
        metadata=metadata,
    )
    for observer in world.on_new_call:
        observer(call)
    sockets.serve(call, named or agent.taker)
    call.write(first)
    ending.set_deadline(call)
    return call


def start(call: Call) -> None:
    _bring_media_up(call)
    turns.greet(call)


def turn_away(call: Call) -> None:
    """For an inbound call that no socket would take."""
    _bring_media_up(call)
    message = wire.AgentTranscript(
        speech_id=call.world.ids.new("speech"), text=NOBODY_HERE, final=True
    )
    call.write(message, ephemeral=False)
    ending.end(call, "app_detached", "platform")


def _bring_media_up(call: Call) -> None:
    if call.spoken:
        participants.open_room(call)
    call.started = wire.CallStarted(
        channel=call.channel,
        direction=call.direction,
        from_=call.from_,
        to=call.to,
        caller=call.caller,
        started_at=call.now,
        env=ENV,
        medium="voice" if call.spoken else "text",
        metadata=call.metadata,
        **call.opening,
    )
    call.write(call.started)

"""Which socket serves a call, and what becomes of its calls when a socket goes."""

import pinecall_wire as wire

from . import dev, scoring
from .call import Call
from .logs import Log
from .numbers import number_key
from .phases import OPEN
from .tools_state import RunningTool
from .world import ENV, Agent, Holding, Socket, World


def serve(call: Call, holding: Holding | None) -> None:
    """Gives the call to a socket, or parks it."""
    call.listed_in.pop(call.id, None)
    call.served_by = holding
    call.listed_in[call.id] = call
    if holding and call.started:
        attached = wire.CallAttached(
            app=holding.socket.id,
            started=call.started,
            state=call.app_data.state,
            seq=call.log.last_seq,
        )
        if call.claim.code:
            attached.claimed = call.claim.code
        call.write(attached)
        for tool in call.tools.running.values():
            holding.socket.deliver(tool.entry)
            ask(tool, holding.socket)


def hand_on(holding: Holding) -> tuple[int, int]:
    """Moves a leaving socket's open calls. Returns how many were handed on, and parked."""
    taker = holding.agent.taker
    calls = [call for call in holding.calls.values() if call.phase in OPEN]
    for call in calls:
        serve(call, taker)
    return (len(calls), 0) if taker else (0, len(calls))


def ask(tool: RunningTool, socket: Socket) -> None:
    tool.asked.append(socket)
    socket.tools_owed += 1


def release(tool: RunningTool) -> None:
    """The tool waits no more, so no socket stays open for it."""
    for socket in tool.asked:
        socket.tools_owed -= 1
        close_if_drained(socket)


def close_if_drained(socket: Socket) -> None:
    holdings = socket.holdings.values()
    if holdings and not socket.tools_owed and all(holding.draining for holding in holdings):
        _detach(socket)


def close(socket: Socket) -> None:
    """The connection is lost. Unlike a drained socket, it does not hear its calls' last scores."""
    socket.deliver = lambda _: None
    _detach(socket)


def _detach(socket: Socket) -> None:
    if not socket.open:
        return
    socket.open = False
    for holding in socket.holdings.values():
        _let_go(holding)
    socket.holdings.clear()
    socket.on_close()


def _let_go(holding: Holding) -> None:
    socket = holding.socket
    agent = holding.agent
    del agent.holdings[socket]
    release_numbers(holding)
    agent.log.write(wire.AgentDetached(app=socket.id, env=ENV, left=not agent.holdings))
    hand_on(holding)
    dev.abandon(holding)
    # What is left has ended, and its `call.done` can no longer come.
    for call in list(holding.calls.values()):
        scoring.seal(call)


def stop(socket: Socket, by: str) -> None:
    _dismiss(socket, "", "stopped", f"{by} has stopped this app")
    close(socket)


def kill(agent: Agent, by: str) -> list[Socket]:
    """Takes the agent from its sockets, which stay open, and parks its calls."""
    holdings = list(agent.holdings.values())
    take_no_more_calls(agent)
    for holding in holdings:
        _dismiss(holding.socket, agent.slug, "killed", f"{by} has killed the agent {agent.slug}")
        _let_go(holding)
        holding.socket.holdings.pop(agent.slug, None)
    return [holding.socket for holding in holdings]


def take_no_more_calls(agent: Agent) -> None:
    """For when all its sockets are about to go, so that none is handed the calls of another."""
    for holding in agent.holdings.values():
        holding.draining = True


def _dismiss(socket: Socket, slug: str, code: str, message: str) -> None:
    error = wire.ErrorEvent(code=code, message=message, recoverable=False)
    socket.deliver(Log(socket.world.clock, slug, None).unlogged(error))


def numbers_of(terms: wire.AgentRegister) -> list[str]:
    return list(dict.fromkeys(number_key(each.number) for each in terms.routes if each.number))


def release_numbers(holding: Holding) -> None:
    world = holding.agent.world
    for number in numbers_of(holding.terms):
        world.route_holders[number].remove(holding)
        if not world.route_holders[number]:
            del world.route_holders[number]


def owner_of(world: World, number: str) -> Agent | None:
    holders = world.route_holders.get(number_key(number), ())
    return next((holding.agent for holding in holders), None)

"""Which socket serves a call, and what happens to its calls when a socket leaves.

A call is served by one `Registration`, or is parked on its agent. When a socket drains or
closes, its open calls go to the agent's default registration, and are parked if there is none. A
draining socket stays open until every tool call that it was sent has a result or has timed out.
"""

import pinecall_wire as wire

from ..base.numbers import number_key
from ..base.phases import OPEN
from ..calls import scoring
from ..state import ENV, Agent, Call, Registration, SharedState, Socket
from ..tools.state import RunningTool
from . import dev


def serve(call: Call, registration: Registration | None) -> None:
    """Gives the call to a socket, or parks it."""
    call.owner_calls.pop(call.id, None)
    call.served_by = registration
    call.owner_calls[call.id] = call
    if registration and call.started:
        attached = wire.CallAttached(
            app=registration.socket.id,
            started=call.started,
            state=call.app_data.state,
            seq=call.log.last_seq,
        )
        if call.claim.code:
            attached.claimed = call.claim.code
        call.write(attached)
        for tool in call.tools.running.values():
            registration.socket.deliver(tool.entry)
            wait_for_result(tool, registration.socket)


def hand_on(registration: Registration) -> tuple[int, int]:
    """Moves a leaving socket's open calls. Returns how many were handed on, and parked."""
    default_registration = registration.agent.default_registration
    calls = [call for call in registration.calls.values() if call.phase in OPEN]
    for call in calls:
        serve(call, default_registration)
    return (len(calls), 0) if default_registration else (0, len(calls))


def wait_for_result(tool: RunningTool, socket: Socket) -> None:
    def stop_waiting() -> None:
        socket.pending_tools -= 1
        close_if_drained(socket)

    socket.pending_tools += 1
    tool.on_end.append(stop_waiting)


def release(tool: RunningTool) -> None:
    """The tool call is over, so draining sockets need not stay open for it."""
    for stop_waiting in tool.on_end:
        stop_waiting()


def close_if_drained(socket: Socket) -> None:
    registrations = socket.registrations.values()
    if (
        registrations
        and not socket.pending_tools
        and all(registration.draining for registration in registrations)
    ):
        _detach(socket)


def close(socket: Socket) -> None:
    """The connection is lost. Unlike a drained socket, it does not hear its calls' last scores."""
    socket.deliver = lambda _: None
    _detach(socket)


def _detach(socket: Socket) -> None:
    if not socket.open:
        return
    socket.open = False
    for registration in socket.registrations.values():
        _unregister(registration)
    socket.registrations.clear()
    socket.on_close()


def _unregister(registration: Registration) -> None:
    socket = registration.socket
    agent = registration.agent
    del agent.registrations[socket]
    release_numbers(registration)
    agent.log.write(wire.AgentDetached(app=socket.id, env=ENV, left=not agent.registrations))
    hand_on(registration)
    dev.abandon(registration)
    # The calls that were not handed on have ended, and their `call.done` can no longer come.
    for call in list(registration.calls.values()):
        scoring.seal(call)


def stop(socket: Socket, by: str) -> None:
    _send_fatal_error(socket, "", "stopped", f"{by} has stopped this app")
    close(socket)


def kill(agent: Agent, by: str) -> list[Socket]:
    """Takes the agent from its sockets, which stay open, and parks its calls."""
    registrations = list(agent.registrations.values())
    take_no_more_calls(agent)
    for registration in registrations:
        _send_fatal_error(
            registration.socket, agent.slug, "killed", f"{by} has killed the agent {agent.slug}"
        )
        _unregister(registration)
        registration.socket.registrations.pop(agent.slug, None)
    return [registration.socket for registration in registrations]


def take_no_more_calls(agent: Agent) -> None:
    """Call this before closing all of an agent's sockets, so that none gets another's calls."""
    for registration in agent.registrations.values():
        registration.draining = True


def _send_fatal_error(socket: Socket, slug: str, code: str, message: str) -> None:
    socket.send_unlogged(slug, wire.ErrorEvent(code=code, message=message, recoverable=False))


def numbers_of(registration: Registration) -> set[str]:
    return {number_key(route.number) for route in registration.routes if route.number}


def release_numbers(registration: Registration) -> None:
    shared = registration.agent.shared
    for number in numbers_of(registration):
        shared.number_owners[number].remove(registration)
        if not shared.number_owners[number]:
            del shared.number_owners[number]


def owner_of(shared: SharedState, number: str) -> Agent | None:
    holders = shared.number_owners.get(number_key(number), ())
    return next((registration.agent for registration in holders), None)

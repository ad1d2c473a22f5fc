"""Registering, configuring and draining an agent."""

import pinecall_wire as wire

from ..base.logs import Log
from ..base.refusals import Refused
from ..state import ENV, Agent, Registration, SharedState, Socket
from . import declarations, sockets

# An agent's log has no end, and every ping is on it.
AGENT_ENTRIES_KEPT = 10_000


def look_up(shared: SharedState, slug: str) -> Agent:
    """An unknown agent is not stored, so that ringing it or reading its log uses no memory."""
    if known := shared.agents.get(slug):
        return known
    empty = Log(shared.clock, slug, None, AGENT_ENTRIES_KEPT)
    return Agent(shared, slug, shared.agent_logs.setdefault(slug, empty))


def get_or_create(shared: SharedState, slug: str) -> Agent:
    return shared.agents.setdefault(slug, look_up(shared, slug))


def answer(socket: Socket, slug: str, payload: wire.WireModel) -> None:
    """Replies to a socket. The reply is logged only if the socket has registered the agent."""
    if registration := socket.registrations.get(slug):
        registration.answer(payload)
    else:
        socket.send_unlogged(slug, payload)


def ping(socket: Socket, slug: str) -> None:
    answer(socket, slug, wire.Pong(ts=socket.shared.clock.now))


def register(socket: Socket, slug: str, options: wire.AgentRegister) -> None:
    shared = socket.shared
    routes = declarations.registered_routes(options.routes)
    for route in routes:
        owner = sockets.owner_of(shared, route.number) if route.number else None
        if owner and owner.slug != slug:
            raise Refused(f"the number {route.number!r} belongs to another agent")

    agent = get_or_create(shared, slug)
    if registration := agent.registrations.pop(socket, None):
        sockets.release_numbers(registration)
        registration.options, registration.routes, registration.draining = options, routes, False
    else:
        registration = socket.registrations[slug] = Registration(socket, agent, options, routes)
    agent.registrations[socket] = registration
    for number in sockets.numbers_of(registration):
        shared.number_owners.setdefault(number, set()).add(registration)

    registration.answer(
        wire.AgentRegistered(routes=routes, app=socket.id, sdk=options.sdk, env=ENV)
    )
    if options.takes_unclaimed:
        for call in list(agent.parked.values()):
            sockets.serve(call, registration)


def merged(
    config: wire.AgentConfig, sent: wire.AgentConfig
) -> tuple[wire.AgentConfig, wire.AgentConfigured]:
    """A new config, so that calls keep the one they began with, and the event to log for it."""
    changes = {name: getattr(sent, name) for name in sent.model_fields_set}
    return config.model_copy(update=changes), wire.AgentConfigured(changed=sorted(changes))


def configure(registration: Registration, command: wire.AgentConfigure) -> None:
    declarations.require_valid_config(command.config)
    registration.agent.config, configured = merged(registration.agent.config, command.config)
    registration.answer(configured)


def drain(registration: Registration, _: wire.AgentDrain) -> None:
    registration.draining = True
    handed, parked = sockets.hand_on(registration)
    registration.answer(
        wire.AgentDraining(app=registration.socket.id, env=ENV, handed=handed, parked=parked)
    )
    sockets.close_if_drained(registration.socket)

"""Registering, configuring and draining an agent."""

import pinecall_wire as wire

from . import declarations, sockets
from .logs import Log
from .refusals import Refused
from .world import ENV, Agent, Holding, Socket, World

# An agent's log has no end, and every ping is on it.
AGENT_ENTRIES_KEPT = 10_000


def named(world: World, slug: str) -> Agent:
    """An unknown one is not kept, so that ringing it or reading its log leaves nothing behind."""
    if known := world.agents.get(slug):
        return known
    empty = Log(world.clock, slug, None, AGENT_ENTRIES_KEPT)
    return Agent(world, slug, world.agent_logs.setdefault(slug, empty))


def kept(world: World, slug: str) -> Agent:
    return world.agents.setdefault(slug, named(world, slug))


def answer(socket: Socket, slug: str, payload: wire.WireModel) -> None:
    """On the agent's log if the socket holds the agent, and on no log otherwise."""
    if holding := socket.holdings.get(slug):
        holding.answer(payload)
    else:
        socket.deliver(Log(socket.world.clock, slug, None).unlogged(payload))


def ping(socket: Socket, slug: str, _: wire.Ping) -> None:
    answer(socket, slug, wire.Pong(ts=socket.world.clock.now))


def register(socket: Socket, slug: str, terms: wire.AgentRegister) -> None:
    world = socket.world
    declarations.require_slug(slug)
    terms.routes = declarations.settled_routes(terms.routes)
    for route in terms.routes:
        owner = sockets.owner_of(world, route.number) if route.number else None
        if owner and owner.slug != slug:
            raise Refused(f"the number {route.number!r} belongs to another agent")

    agent = kept(world, slug)
    if holding := agent.holdings.pop(socket, None):
        sockets.release_numbers(holding)
        holding.terms, holding.draining = terms, False
    else:
        holding = socket.holdings[slug] = Holding(socket, agent, terms)
    agent.holdings[socket] = holding
    for number in sockets.numbers_of(terms):
        world.route_holders.setdefault(number, set()).add(holding)

    holding.answer(wire.AgentRegistered(routes=terms.routes, app=socket.id, sdk=terms.sdk, env=ENV))
    if terms.takes_unclaimed:
        for call in list(agent.parked.values()):
            sockets.serve(call, holding)


def merged(
    config: wire.AgentConfig, sent: wire.AgentConfig
) -> tuple[wire.AgentConfig, wire.AgentConfigured]:
    """A new config, so that calls keep the one they began with, and the entry that tells of it."""
    changes = {name: getattr(sent, name) for name in sent.model_fields_set}
    return config.model_copy(update=changes), wire.AgentConfigured(changed=sorted(changes))


def configure(holding: Holding, command: wire.AgentConfigure) -> None:
    declarations.require_sound(command.config)
    holding.agent.config, configured = merged(holding.agent.config, command.config)
    holding.answer(configured)


def drain(holding: Holding, _: wire.AgentDrain) -> None:
    holding.draining = True
    handed, parked = sockets.hand_on(holding)
    holding.answer(wire.AgentDraining(app=holding.socket.id, env=ENV, handed=handed, parked=parked))
    sockets.close_if_drained(holding.socket)

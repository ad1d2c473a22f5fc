"""The console's dev requests, from the asking to the answer."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pinecall_wire as wire

from .refusals import NoSession
from .world import Agent, DevRequest, Holding, World

ANSWER_WITHIN_S = 120
DevOutcome: TypeAlias = dict[str, Any] | wire.DevRefusal


def family(verb: str) -> str:
    prefix = verb.partition(".")[0]
    return prefix if prefix in ("chat", "knowledge", "memory", "view") else "evals"


def ask(
    world: World,
    slug: str,
    verb: wire.DevVerb,
    data: dict[str, Any],
    settle: Callable[[DevOutcome], object],
) -> None:
    """Calls `settle` once, with the app's answer or with the gateway's own refusal."""
    request = wire.DevRequest(id=world.ids.new("dev"), verb=verb, data=data)
    agent = world.agents.get(slug)
    holding = agent and _answerer(agent, request)
    if not holding:
        settle(wire.DevRefusal(status=409, detail=f"no socket answers {verb} for {slug!r}"))
        return
    late = wire.DevRefusal(status=504, detail=f"the app did not answer in {ANSWER_WITHIN_S} s")
    timer = world.clock.after(ANSWER_WITHIN_S, lambda: _settle(holding, request.id, late))
    holding.agent.dev_requests[request.id] = DevRequest(holding.socket, timer, settle)
    holding.socket.deliver(holding.agent.log.unlogged(request))


def answer(holding: Holding, command: wire.DevAnswer) -> None:
    if command.id not in holding.agent.dev_requests:
        raise NoSession(f"no dev request {command.id!r} is waiting")
    _settle(holding, command.id, command.refused or command.result or {})


def abandon(holding: Holding) -> None:
    gone = wire.DevRefusal(status=409, detail="the socket closed before it answered")
    for id_, request in list(holding.agent.dev_requests.items()):
        if request.socket is holding.socket:
            _settle(holding, id_, gone)


def _answerer(agent: Agent, request: wire.DevRequest) -> Holding | None:
    if request.verb != "view.render":
        return agent.newest(lambda terms: terms.answers_dev)
    call = agent.world.calls.get(str(request.data.get("call")))
    if call and call.agent is agent and call.served_by:
        return call.served_by
    return agent.taker


def _settle(holding: Holding, id_: str, outcome: DevOutcome) -> None:
    request = holding.agent.dev_requests.pop(id_)
    holding.agent.world.clock.cancel(request.timer)
    request.settle(outcome)

"""Dev requests: the console asks, and an app answers or times out."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pinecall_wire as wire

from ..base.refusals import NoSession
from ..state import Agent, DevRequest, Registration, SharedState

ANSWER_WITHIN_S = 120
DevOutcome: TypeAlias = dict[str, Any] | wire.DevRefusal


def family(verb: str) -> str:
    prefix = verb.partition(".")[0]
    return prefix if prefix in ("chat", "knowledge", "memory", "view") else "evals"


def ask(
    shared: SharedState,
    slug: str,
    verb: wire.DevVerb,
    data: dict[str, Any],
    settle: Callable[[DevOutcome], object],
) -> None:
    """Calls `settle` once, with the app's answer or with the gateway's own refusal."""
    request = wire.DevRequest(id=shared.ids.new("dev"), verb=verb, data=data)
    agent = shared.agents.get(slug)
    registration = agent and _answerer(agent, request)
    if not registration:
        settle(wire.DevRefusal(status=409, detail=f"no socket answers {verb} for {slug!r}"))
        return
    late = wire.DevRefusal(status=504, detail=f"the app did not answer in {ANSWER_WITHIN_S} s")
    timer = shared.clock.after(ANSWER_WITHIN_S, lambda: _settle(registration, request.id, late))
    registration.agent.dev_requests[request.id] = DevRequest(registration.socket, timer, settle)
    registration.socket.send_unlogged(slug, request)


def answer(registration: Registration, command: wire.DevAnswer) -> None:
    if command.id not in registration.agent.dev_requests:
        raise NoSession(f"no dev request {command.id!r} is waiting")
    _settle(registration, command.id, command.refused or command.result or {})


def abandon(registration: Registration) -> None:
    gone = wire.DevRefusal(status=409, detail="the socket closed before it answered")
    for id_, request in list(registration.agent.dev_requests.items()):
        if request.socket is registration.socket:
            _settle(registration, id_, gone)


def _answerer(agent: Agent, request: wire.DevRequest) -> Registration | None:
    if request.verb != "view.render":
        return agent.newest(lambda each: each.options.answers_dev)
    call = agent.shared.calls.get(str(request.data.get("call")))
    if call and call.agent is agent and call.served_by:
        return call.served_by
    return agent.default_registration


def _settle(registration: Registration, id_: str, outcome: DevOutcome) -> None:
    request = registration.agent.dev_requests.pop(id_)
    registration.agent.shared.clock.cancel(request.timer)
    request.settle(outcome)

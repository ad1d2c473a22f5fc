"""The simulator's routes, so that a test in any language can play the far end."""

from collections.abc import Callable
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

import pinecall_wire as wire
from pinecall_wire import WireModel
from pinecall_wire.exactness import Exact

from ..core.base.language_model import Step, UseTool
from ..core.metrics.state import Stage
from ..core.state import DialOutcome
from ..simulator.call import SimulatedCall
from ..simulator.gateway import Gateway
from ..simulator.search import Chunk
from .api import Seconds
from .live import LIVE
from .requests import Body, body, open_call

routes = web.RouteTableDef()


class _Ring(WireModel):
    agent: str | None = None
    channel: wire.Channel = "phone"
    from_: Annotated[str | None, Field(alias="from")] = None
    to: str | None = None
    medium: wire.Medium | None = None
    caller: wire.Contact | None = None
    app: str | None = None
    seconds_per_word: Seconds = 0
    answer: bool = True
    external_id: str | None = None
    state: Exact[dict[str, Any] | None] = None
    run: str | None = None
    persona: str | None = None
    today: str | None = None


class _Clock(WireModel):
    advance_s: Seconds


class _FarEnd(WireModel):
    destination: str
    outcome: DialOutcome
    after_s: Seconds | None = None


class _Judge(WireModel):
    name: str
    verdict: wire.ScoreVerdict
    criteria: str = ""


class _Search(WireModel):
    chunks: list[Chunk]
    query: str | None = None


class _Tool(WireModel):
    name: str
    arguments: Exact[dict[str, Any] | None] = None


class _Script(WireModel):
    steps: list[str | _Tool]


class _Say(WireModel):
    text: str
    then: list[str | _Tool] | None = None


class _Interrupt(WireModel):
    text: str
    after_words: Exact[Annotated[int, Field(ge=0)]] = 1


class _Keys(WireModel):
    digits: Annotated[str, Field(max_length=1000)]


class _Leave(WireModel):
    identity: str


class _Vendor(WireModel):
    stage: Stage
    available: bool


def _on_gateway(
    path: str, model: type[Body], act: Callable[[Gateway, Body], object], status: int = 200
) -> None:
    @routes.post(f"/sim/{path}")
    async def handle(request: web.Request) -> web.Response:
        params = await body(request, model)
        with request.app[LIVE] as gateway:
            return web.json_response(act(gateway, params) or {}, status=status)


def _on_call(path: str, model: type[Body], act: Callable[[SimulatedCall, Body], object]) -> None:
    @routes.post(f"/sim/calls/{{call}}/{path}")
    async def handle(request: web.Request) -> web.Response:
        params = await body(request, model)
        with request.app[LIVE] as gateway:
            return web.json_response(act(open_call(gateway, request), params) or {})


def _steps(steps: list[str | _Tool] | None) -> list[Step]:
    return [s if isinstance(s, str) else UseTool(s.name, s.arguments or {}) for s in steps or ()]


def _advance(gateway: Gateway, params: _Clock) -> object:
    gateway.advance(params.advance_s)
    return {"now": gateway.now}


def _script_search(gateway: Gateway, params: _Search) -> None:
    gateway.script_search(*map(dict, params.chunks), query=params.query)


def _use_tool(call: SimulatedCall, params: _Tool) -> object:
    return {"call_id": call.use_tool(params.name, **params.arguments or {})}


def _switch_vendor(call: SimulatedCall, params: _Vendor) -> None:
    (call.vendor_returns if params.available else call.vendor_fails)(params.stage)


_on_gateway("calls", _Ring, lambda gateway, params: {"call": gateway.ring(**dict(params)).id}, 201)
_on_gateway("clock", _Clock, _advance)
_on_gateway("far-ends", _FarEnd, lambda gateway, params: gateway.far_end(**dict(params)))
_on_gateway("judges", _Judge, lambda gateway, params: gateway.add_judge(**dict(params)))
_on_gateway("restart", WireModel, lambda gateway, _: gateway.restart())
_on_gateway("search", _Search, _script_search)
_on_call("answer", WireModel, lambda call, _: call.answer())
_on_call("event", wire.CallEvent, lambda call, params: call.send_event(params.name, **params.data))
_on_call("hangup", WireModel, lambda call, _: call.hang_up())
_on_call("interrupt", _Interrupt, lambda call, params: call.interrupt(**dict(params)))
_on_call("keys", _Keys, lambda call, params: call.press(params.digits))
_on_call("leave", _Leave, lambda call, params: call.leave(params.identity))
_on_call("say", _Say, lambda call, params: call.say(params.text, *_steps(params.then)))
_on_call("script", _Script, lambda call, params: call.script(*_steps(params.steps)))
_on_call("tool", _Tool, _use_tool)
_on_call("vendor", _Vendor, _switch_vendor)

"""The simulator's routes for an app's socket: faults to put on it, and what the app has sent."""

import json
from collections.abc import Callable

from aiohttp import web

import pinecall_wire as wire
from pinecall_wire.exactness import Exact

from ..core.base.refusals import Impossible
from ..simulator.gateway import Gateway
from ..simulator.link import CONNECTION_LOST, Link
from .api import Seconds
from .live import LIVE
from .requests import Body, HttpRefusal, body

routes = web.RouteTableDef()


class _Drop(wire.WireModel):
    code: Exact[int] = CONNECTION_LOST
    reason: str = ""


class _Delay(wire.WireModel):
    type: wire.EventType
    seconds: Seconds


class _Repeat(wire.WireModel):
    type: wire.EventType
    times: Exact[int] = 1


class _Push(wire.WireModel):
    text: str


def _link(gateway: Gateway, request: web.Request) -> Link:
    try:
        return gateway.link(request.match_info["app"])
    except Impossible as error:
        raise HttpRefusal(404, str(error)) from None


def _on_link(path: str, model: type[Body], act: Callable[[Link, Body], None]) -> None:
    @routes.post(f"/sim/apps/{{app}}/{path}")
    async def handle(request: web.Request) -> web.Response:
        params = await body(request, model)
        with request.app[LIVE] as gateway:
            link = _link(gateway, request)
            act(link, params)
        return web.json_response({"app": link.id})


@routes.get("/sim/apps/{app}/commands")
async def commands(request: web.Request) -> web.Response:
    with request.app[LIVE] as gateway:
        link = _link(gateway, request)
    texts = [m if isinstance(m, str) else m.decode(errors="replace") for m in link.messages]
    frames = [json.loads(wire.encode(command)) for command in link.commands]
    return web.json_response(
        {"app": link.id, "commands": frames, "messages": texts, "forgotten": link.forgotten}
    )


_on_link("delay", _Delay, lambda link, params: link.delay(params.type, params.seconds))
_on_link("drop", _Drop, lambda link, params: link.drop(params.code, params.reason))
_on_link("push", _Push, lambda link, params: link.push(params.text))
_on_link("repeat", _Repeat, lambda link, params: link.repeat(params.type, params.times))

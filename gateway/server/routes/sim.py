"""The simulator's routes, so that a test in any language can play the far end.

A route's body has the parameters of the function that it calls, so each is declared once.
"""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field, create_model

import pinecall_wire as wire
from pinecall_wire.exactness import Exact, exact

from ...core.base.language_model import Step, UseTool
from ...core.base.refusals import Impossible
from ...core.metrics.state import Stage
from ...simulator import waiting
from ...simulator.call import SimulatedCall
from ...simulator.gateway import Gateway, Moment
from ...simulator.link import Link
from ...simulator.openings import START_FIELDS
from ...simulator.search import Chunk
from ..live import LIVE
from ..requests import HttpRefusal, Seconds, body, find_log, find_open_call

routes = web.RouteTableDef()
_YEAR_2100 = 4_102_444_800
# Every number with a fraction that the simulator takes is a duration, unless it is a `Moment`.
_BOUNDED: dict[object, object] = {
    float: Seconds,
    float | None: Seconds | None,
    Moment | None: Annotated[float, Field(le=_YEAR_2100)] | None,
}


class _Tool(wire.WireModel):
    name: str
    arguments: Exact[dict[str, Any] | None] = None


class _Until(wire.WireModel):
    type: wire.EventType
    timeout: Seconds = waiting.TIMEOUT_S


def _body_model(act: Callable[..., object]) -> type[wire.WireModel]:
    """A field for each parameter but the first. The key of `from_` is `from`."""
    fields: dict[str, Any] = {}
    for each in list(inspect.signature(act).parameters.values())[1:]:
        if each.kind is each.VAR_KEYWORD:  # Only `ring` has these.
            fields |= {name: (field.annotation, None) for name, field in START_FIELDS.items()}
        else:
            hint = _BOUNDED.get(each.annotation, each.annotation)
            fields[each.name] = (hint, ... if each.default is each.empty else each.default)
    for name, (hint, default) in fields.items():
        fields[name] = (Annotated[exact(hint), Field(alias=name.removesuffix("_"))], default)
    return create_model("Body", __base__=wire.WireModel, **fields)


def _post(path: str, act: Callable[..., object]) -> None:
    """`act` gets the call or the app that the path names, or else the gateway."""
    model = _body_model(act)
    find = (
        find_open_call if "{call}" in path else _link if "{app}" in path else lambda each, _: each
    )

    @routes.post(f"/sim/{path}")
    async def handle(request: web.Request) -> web.Response:
        params = await body(request, model)
        with request.app[LIVE] as gateway:
            subject = find(gateway, request)
            result = act(subject, **dict(params))
        if isinstance(result, SimulatedCall):
            return web.json_response({"call": result.id}, status=201)
        return web.json_response({"app": subject.id} if isinstance(subject, Link) else result or {})


def _link(gateway: Gateway, request: web.Request) -> Link:
    try:
        return gateway.link(request.match_info["app"])
    except Impossible as error:
        raise HttpRefusal(404, str(error)) from None


@routes.get("/sim/apps/{app}/commands")
async def commands(request: web.Request) -> web.Response:
    with request.app[LIVE] as gateway:
        link = _link(gateway, request)
    texts = [m if isinstance(m, str) else m.decode(errors="replace") for m in link.messages]
    frames = [json.loads(wire.encode(command)) for command in link.commands]
    return web.json_response(
        {"app": link.id, "commands": frames, "messages": texts, "forgotten": link.forgotten}
    )


@routes.post("/sim/calls/{call}/until")
async def until(request: web.Request) -> web.Response:
    params = await body(request, _Until)
    with request.app[LIVE] as gateway:
        log = find_log(gateway, request)
    try:
        text = await waiting.until(log, params.type, params.timeout, lambda entry: entry.text)
    except TimeoutError as error:
        raise HttpRefusal(504, str(error)) from None
    return web.json_response(text=text)


def _steps(steps: list[str | _Tool] | None) -> list[Step]:
    return [s if isinstance(s, str) else UseTool(s.name, s.arguments or {}) for s in steps or ()]


def _advance(gateway: Gateway, advance_s: float) -> object:
    gateway.advance(advance_s)
    return {"now": gateway.now}


def _add_judge(gateway: Gateway, name: str, verdict: wire.ScoreVerdict, criteria: str = "") -> None:
    gateway.add_judge(name, verdict, criteria)


def _script_search(gateway: Gateway, chunks: list[Chunk], query: str | None = None) -> None:
    gateway.script_search(*map(dict, chunks), query=query)


def _send_event(call: SimulatedCall, name: str, data: dict[str, Any]) -> None:
    call.send_event(name, **data)


def _interrupt(
    call: SimulatedCall, text: str, after_words: Annotated[int, Field(ge=0)] = 1
) -> None:
    call.interrupt(text, after_words)


def _press(call: SimulatedCall, digits: Annotated[str, Field(max_length=1000)]) -> None:
    call.press(digits)


def _say(call: SimulatedCall, text: str, then: list[str | _Tool] | None = None) -> None:
    call.say(text, *_steps(then))


def _script(call: SimulatedCall, steps: list[str | _Tool]) -> None:
    call.script(*_steps(steps))


def _use_tool(call: SimulatedCall, name: str, arguments: dict[str, Any] | None = None) -> object:
    return {"call_id": call.use_tool(name, **arguments or {})}


def _switch_vendor(call: SimulatedCall, stage: Stage, available: bool) -> None:
    (call.vendor_returns if available else call.vendor_fails)(stage)


_post("calls", Gateway.ring)
_post("clock", _advance)
_post("far-ends", Gateway.far_end)
_post("judges", _add_judge)
_post("restart", Gateway.restart)
_post("search", _script_search)
_post("calls/{call}/answer", SimulatedCall.answer)
_post("calls/{call}/event", _send_event)
_post("calls/{call}/hangup", SimulatedCall.hang_up)
_post("calls/{call}/interrupt", _interrupt)
_post("calls/{call}/keys", _press)
_post("calls/{call}/leave", SimulatedCall.leave)
_post("calls/{call}/say", _say)
_post("calls/{call}/script", _script)
_post("calls/{call}/tool", _use_tool)
_post("calls/{call}/vendor", _switch_vendor)
_post("apps/{app}/delay", Link.delay)
_post("apps/{app}/drop", Link.drop)
_post("apps/{app}/push", Link.push)
_post("apps/{app}/repeat", Link.repeat)

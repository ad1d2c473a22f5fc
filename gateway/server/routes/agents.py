"""Dialing and dev requests for an agent, killing it, and stopping its app."""

import asyncio
from typing import Annotated, Literal, get_args

from aiohttp import web
from pydantic import Field

import pinecall_wire as wire

from ...core.agents import agents, dev
from ...core.calls import starting
from ...core.state import ENV
from ..live import LIVE
from ..requests import HttpRefusal, body, json_object

routes = web.RouteTableDef()


class _Consent(wire.WireModel):
    kind: Literal["express", "written"]
    source: Annotated[str, Field(min_length=1, max_length=200)]
    text: Annotated[str | None, Field(max_length=2000)] = None
    evidence: Annotated[str | None, Field(max_length=500)] = None


class _Dial(wire.WireModel):
    to: str
    from_: Annotated[str | None, Field(alias="from")] = None
    consent: _Consent | None = None
    log: Literal["public", "tenant"] = "public"


@routes.post("/v1/agents/{slug}/dial")
async def dial(request: web.Request) -> web.Response:
    live, slug, params = request.app[LIVE], request.match_info["slug"], await body(request, _Dial)
    command = wire.CallDial(to=params.to, from_=params.from_)
    with live as gateway:
        agent = agents.look_up(gateway.shared, slug)
        if not any(route.channel == "phone" for route in starting.routes(agent)):
            raise HttpRefusal(404, f"no app holds {slug!r} with a phone route to dial from")
        if not agent.default_registration:
            raise HttpRefusal(409, f"no app would take a call of {slug!r}")
        call = starting.dial(agent.default_registration, command)
        if params.consent:
            gateway.record_consent(params.to, **dict(params.consent), given_by=live.key_id)
    ends = {"to": call.opening.to, "from": call.opening.from_}
    placed = {"call": call.id, "agent": slug, **ends, "env": ENV}
    token = live.log_token(call.id, params.log)
    return web.json_response({**placed, "log_token": token}, status=202)


@routes.post("/v1/agents/{slug}/dev/{family}/{verb}")
async def dev_request(request: web.Request) -> web.Response:
    slug, family, name = (request.match_info[key] for key in ("slug", "family", "verb"))
    verbs = {each: each for each in get_args(wire.DevVerb) if dev.family(each) == family}
    if name not in verbs:
        raise HttpRefusal(404, f"the family {family!r} has no verb {name!r}")
    data = await json_object(request)
    with request.app[LIVE] as gateway:
        future = gateway.ask_dev(slug, verbs[name], **data)
    outcome = await asyncio.wrap_future(future)
    if isinstance(outcome, wire.DevRefusal):
        raise HttpRefusal(outcome.status if 400 <= outcome.status < 600 else 502, outcome.detail)
    return web.json_response(outcome)


@routes.post("/v1/agents/{slug}/kill")
async def kill(request: web.Request) -> web.Response:
    live, slug = request.app[LIVE], request.match_info["slug"]
    with live as gateway:
        apps = gateway.kill(slug, live.key_id)
    if not apps:
        raise HttpRefusal(404, f"no app holds {slug!r}")
    return web.json_response({"agent": slug, "envs": [ENV], "apps": apps})


@routes.post("/v1/apps/{app}/stop")
async def stop(request: web.Request) -> web.Response:
    live, id_ = request.app[LIVE], request.match_info["app"]
    with live as gateway:
        if not (link := gateway.links.get(id_)) or not link.open:
            raise HttpRefusal(404, f"the app {id_!r} is not connected")
        link.stop(live.key_id)
    return web.json_response({"app": id_, "stopped": True})

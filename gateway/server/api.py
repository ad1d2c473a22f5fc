"""Verbs, dev requests, codes and consents."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any, get_args

from aiohttp import web
from pydantic import Field

import pinecall_wire as wire

from ..core.agents import dev
from ..core.codes import codes
from ..core.state import ConsentKind
from ..simulator.gateway import Gateway
from .live import LIVE
from .requests import HttpRefusal, Seconds, body, json_object, open_call

routes = web.RouteTableDef()


class _CodeBody(wire.WireModel):
    agent: str
    ttl_s: Annotated[Seconds, Field(gt=0)] = codes.DEFAULT_TTL_S


class _ConsentBody(wire.WireModel):
    number: Annotated[str, Field(min_length=1)]
    kind: ConsentKind
    source: str
    text: str | None = None
    evidence: str | None = None


@routes.post("/v1/calls/{call}/verbs")
async def verb(request: web.Request) -> web.Response:
    live, sent = request.app[LIVE], await json_object(request)
    fields: dict[str, Any] = {"by": {"id": live.key_id}, "verb": sent}
    command = wire.SupervisorVerb(**fields)
    with live as gateway:
        call = open_call(gateway, request)
        seq = call.send_verb(command)
    return web.json_response({"call": call.id, "verb": command.verb.verb, "seq": seq}, status=202)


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


@routes.post("/v1/codes")
async def issue_code(request: web.Request) -> web.Response:
    params = await body(request, _CodeBody)
    with request.app[LIVE] as gateway:
        issued = gateway.issue_code(params.agent, params.ttl_s)
    return web.json_response({"code": issued.code, "expires_at": issued.expires_at}, status=201)


@routes.get("/v1/org/consents/{number}")
async def consents(request: web.Request) -> web.Response:
    with request.app[LIVE] as gateway:
        return _standing(gateway, request.match_info["number"])


@routes.post("/v1/org/consents")
async def record_consent(request: web.Request) -> web.Response:
    live, row = request.app[LIVE], await body(request, _ConsentBody)
    with live as gateway:
        gateway.record_consent(**dict(row), given_by=live.key_id)
        return _standing(gateway, row.number)


def _standing(gateway: Gateway, number: str) -> web.Response:
    rows = [asdict(row) for row in gateway.consents(number)]
    return web.json_response({"number": number, "standing": gateway.standing(number), "rows": rows})

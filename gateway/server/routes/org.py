"""The org's codes and consents."""

from dataclasses import asdict
from typing import Annotated

from aiohttp import web
from pydantic import Field

import pinecall_wire as wire

from ...core.codes import codes
from ...core.state import ConsentKind
from ...simulator.gateway import Gateway
from ..live import LIVE
from ..requests import Seconds, body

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

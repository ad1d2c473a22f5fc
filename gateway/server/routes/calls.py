"""A call's state, its app's lookups and its supervisors' verbs."""

from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import Field

import pinecall_wire as wire
from pinecall_wire.exactness import Exact

from ...core.calls.folding import fold
from ..live import LIVE
from ..requests import body, find_log, find_open_call, json_object

routes = web.RouteTableDef()


class _Lookup(wire.WireModel):
    tool: Literal["recall", "search"]
    input: Exact[dict[str, Any]]
    speech_id: str | None = None


class _Search(wire.WireModel):
    query: str = ""
    k: Exact[Annotated[int, Field(ge=1)] | None] = None


@routes.get("/v1/calls/{call}/state")
async def state(request: web.Request) -> web.Response:
    with request.app[LIVE] as gateway:
        log = find_log(gateway, request)
    folded = fold(entry.text for entry in log.after(0))
    answer = {"state": folded.model_dump(mode="json", by_alias=True), "last_seq": log.last_seq}
    return web.json_response({**answer, "live": not log.sealed})


@routes.post("/v1/calls/{call}/lookup")
async def lookup(request: web.Request) -> web.Response:
    params = await body(request, _Lookup)
    search = _Search(**{k: v for k, v in params.input.items() if k in _Search.model_fields})
    with request.app[LIVE] as gateway:
        call = find_open_call(gateway, request)
        output: dict[str, list[Any]] = {"facts": []}
        if params.tool == "search":
            chunks = gateway.search(call.id, search.query, search.k, params.speech_id)
            output = {"chunks": [dict(chunk) for chunk in chunks]}
    return web.json_response({"output": output, "took_ms": 0})


@routes.post("/v1/calls/{call}/verbs")
async def verb(request: web.Request) -> web.Response:
    live, sent = request.app[LIVE], await json_object(request)
    fields: dict[str, Any] = {"by": {"id": live.key_id}, "verb": sent}
    command = wire.SupervisorVerb(**fields)
    with live as gateway:
        call = find_open_call(gateway, request)
        seq = call.send_verb(command)
    return web.json_response({"call": call.id, "verb": command.verb.verb, "seq": seq}, status=202)

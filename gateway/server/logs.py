"""A log as pages, or as server-sent events."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from aiohttp import web
from pydantic import Field, TypeAdapter, ValidationError

from pinecall_wire import LogCaughtUp, LogGap

from ..core import agents
from ..core.logs import Entry, Log
from .live import LIVE
from .outbox import Outbox
from .requests import HttpRefusal, call_log

MAX_PAGE_ENTRIES = 500
_FULL_PAGE_CHARS = 16 * 2**20
routes = web.RouteTableDef()


@dataclass(frozen=True)
class _Query:
    after: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=1)] = MAX_PAGE_ENTRIES
    types: frozenset[str] = frozenset()
    durable: bool = False

    def wants(self, entry: Entry) -> bool:
        return (not self.types or entry.type in self.types) and not (
            self.durable and entry.ephemeral
        )


_QUERY = TypeAdapter(_Query)


@routes.get("/v1/calls/{call}/events", allow_head=False)
async def of_call(request: web.Request) -> web.StreamResponse:
    with request.app[LIVE] as gateway:
        log = call_log(gateway, request)
    return await _respond(request, log)


@routes.get("/v1/agents/{slug}/calls", allow_head=False)
async def of_agent(request: web.Request) -> web.StreamResponse:
    with request.app[LIVE] as gateway:
        log = agents.named(gateway.world, request.match_info["slug"]).log
    return await _respond(request, log)


async def _respond(request: web.Request, log: Log) -> web.StreamResponse:
    query = _query(request)
    accept = request.headers.get("Accept", "")
    # Pinecall's SDK asks for JSON by name, and cannot read an answer without a body.
    if log.sealed and query.after >= log.last_seq and accept != "application/json":
        return web.Response(status=204)
    if "text/event-stream" in accept:
        return await _stream(request, log, query)
    entries, last_read = _read(log, query, query.after)
    listed = ",".join(entry.text for entry in entries)
    live, next_ = json.dumps(not log.sealed), json.dumps(last_read)
    return web.json_response(text=f'{{"entries":[{listed}],"live":{live},"next":{next_}}}')


def _query(request: web.Request) -> _Query:
    types = {
        each.strip() for listed in request.query.getall("types", ()) for each in listed.split(",")
    }
    values = {**request.query, "types": types - {""}}
    if resumed := request.headers.get("Last-Event-ID"):
        values["after"] = resumed
    try:
        return _QUERY.validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise HttpRefusal(400, f"{first['loc'][0]}: {first['msg']}") from None


def _read(log: Log, query: _Query, after: int) -> tuple[list[Entry], int | None]:
    """A page, and the last `seq` that was read for it, wanted or not."""
    page, last_read, chars = [], None, 0
    if after < log.forgotten:
        page.append(log.unlogged(LogGap(from_seq=after + 1, to_seq=log.forgotten, snapshot=None)))
        last_read = log.forgotten
    for entry in log.after(after):
        if len(page) == min(query.limit, MAX_PAGE_ENTRIES) or chars > _FULL_PAGE_CHARS:
            break
        last_read = entry.seq
        if query.wants(entry):
            page.append(entry)
            chars += len(entry.text)
    return page, last_read


def _event(entry: Entry) -> str:
    # An entry that no log keeps must not move the reader's cursor.
    cursor = f"id: {entry.seq}\n" if entry.seq else ""
    return f"{cursor}event: {entry.type}\ndata: {entry.text}\n\n"


async def _stream(request: web.Request, log: Log, query: _Query) -> web.StreamResponse:
    response = web.StreamResponse(
        headers={"Content-Type": "text/event-stream", "Cache-Control": "no-store"}
    )
    await response.prepare(request)
    outbox = Outbox(request)

    def follow(entry: Entry) -> None:
        if entry.seq > query.after and query.wants(entry):
            outbox.put(_event(entry))
        if log.sealed:
            outbox.close()

    with suppress(ConnectionError):
        cursor = query.after
        while cursor < log.last_seq:
            entries, last_read = _read(log, query, cursor)
            cursor = last_read or cursor
            await response.write("".join(map(_event, entries)).encode())
        if not log.sealed:
            outbox.put(_event(log.unlogged(LogCaughtUp(seq=log.last_seq))))
            watchers = log.watchers
            watchers.append(follow)
            try:
                await outbox.pump(lambda text: response.write(text.encode()))
            finally:
                watchers.remove(follow)
    return response

"""A log as pages, or as server-sent events."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Annotated

from aiohttp import web
from pydantic import Field, TypeAdapter, ValidationError

from pinecall_wire import CallEnded, CallScore, LogCaughtUp, LogGap

from ...core.agents import agents
from ...core.base.logs import Entry, Log, event_type
from ..live import LIVE
from ..outbox import Outbox
from ..requests import HttpRefusal, find_log

MAX_PAGE_ENTRIES = 500
_FULL_PAGE_CHARS = 16 * 2**20
_BATCH_CHARS = 2**16
KEEP_ALIVE_S = 15.0
# Whatever its filter, a reader learns that the call is over, and its cursor reaches the end.
_ALWAYS_SENT = {event_type(CallEnded), event_type(CallScore)}
routes = web.RouteTableDef()


@dataclass(frozen=True)
class _Query:
    after: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=1)] = MAX_PAGE_ENTRIES
    types: frozenset[str] = frozenset()
    durable: bool = False

    def wants(self, entry: Entry) -> bool:
        listed = not self.types or entry.type in self.types or entry.type in _ALWAYS_SENT
        return listed and not (self.durable and entry.ephemeral)


_QUERY = TypeAdapter(_Query)


@routes.get("/v1/calls/{call}/events", allow_head=False)
async def of_call(request: web.Request) -> web.StreamResponse:
    with request.app[LIVE] as gateway:
        log = find_log(gateway, request)
    return await _respond(request, log)


@routes.get("/v1/agents/{slug}/calls", allow_head=False)
async def of_agent(request: web.Request) -> web.StreamResponse:
    with request.app[LIVE] as gateway:
        log = agents.look_up(gateway.shared, request.match_info["slug"]).log
    return await _respond(request, log)


async def _respond(request: web.Request, log: Log) -> web.StreamResponse:
    query = _query(request)
    accept = request.headers.get("Accept", "").lower()
    streams = "text/event-stream" in accept
    # Pinecall's SDK asks for JSON by name, and cannot read an answer without a body.
    needs_a_body = "application/json" in accept and not streams
    if log.sealed and query.after >= log.last_seq and not needs_a_body:
        return web.Response(status=204)
    if streams:
        return await _stream(request, log, query)
    entries, last_read = _read(log, query)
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
    if values.get("after") in ("null", "None", ""):
        raise HttpRefusal(400, "after: when a page's `next` is null, keep the cursor that you had")
    try:
        return _QUERY.validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise HttpRefusal(400, f"{first['loc'][0]}: {first['msg']}") from None


def _read(log: Log, query: _Query) -> tuple[list[Entry], int | None]:
    """A page, and the last `seq` that was read for it, wanted or not."""
    page, chars = _gap(log, query.after), 0
    last_read = log.last_dropped_seq if page else None
    for entry in log.after(query.after):
        if len(page) == min(query.limit, MAX_PAGE_ENTRIES) or chars > _FULL_PAGE_CHARS:
            break
        last_read = entry.seq
        if query.wants(entry):
            page.append(entry)
            chars += len(entry.text)
    return page, last_read


def _gap(log: Log, after: int) -> list[Entry]:
    if after >= log.last_dropped_seq:
        return []
    gap = LogGap(from_seq=after + 1, to_seq=log.last_dropped_seq, snapshot=None)
    return [log.make_entry(gap, seq=log.last_dropped_seq)]


def _event(entry: Entry) -> str:
    return f"id: {entry.seq}\nevent: {entry.type}\ndata: {entry.text}\n\n"


def _in_batches(entries: list[Entry]) -> Iterator[str]:
    """Lazy, so that a stalled reader does not hold a copy of the log."""
    batch, chars = [], 0
    for entry in entries:
        batch.append(_event(entry))
        chars += len(entry.text)
        if chars > _BATCH_CHARS or entry is entries[-1]:
            yield "".join(batch)
            batch, chars = [], 0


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

    async def keep_alive() -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            outbox.put(": keep-alive\n\n")

    stored = [*_gap(log, query.after), *filter(query.wants, log.after(query.after))]
    outbox.begin_with(_in_batches(stored), sum(len(entry.text) for entry in stored))
    if log.sealed:
        outbox.close()
    else:
        # Readers resume from the last `seq` that they saw, whatever its entry.
        cursor = max(log.last_seq, query.after)
        outbox.put(_event(log.make_entry(LogCaughtUp(seq=log.last_seq), seq=cursor)))
    with ExitStack() as stack, suppress(ConnectionError):
        log.watchers.append(follow)
        stack.callback(log.watchers.remove, follow)
        with request.app[LIVE] as gateway:
            gateway.on_restart.add(outbox.close)
            stack.callback(gateway.on_restart.remove, outbox.close)
        stack.callback(asyncio.create_task(keep_alive()).cancel)
        await outbox.pump(lambda text: response.write(text.encode()))
    return response

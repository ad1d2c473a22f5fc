"""The chat socket: a text call on the web, with the caller's words in and the call's log out."""

import json
from typing import Any

from aiohttp import WSCloseCode, web
from pydantic_core import from_json

import pinecall_wire as wire

from ..core.agents import agents
from ..core.base.input_checks import checked_text
from ..core.base.limits import require_shallow
from ..core.base.logs import Entry
from ..core.base.phases import OPEN
from ..core.base.refusals import BadShape, Impossible
from .connection import Connection
from .live import LIVE

PATH = "/v1/chat"
BAD_STATE, WRONG_KEY, NOBODY_HOLDS_THE_AGENT = 4400, 4401, 4404
routes = web.RouteTableDef()


def _state(text: str) -> dict[str, Any] | None:
    state = from_json(text)
    if not isinstance(state, dict):
        raise ValueError
    require_shallow(json.dumps({"state": state}, allow_nan=False))
    return state or None


@routes.get(PATH)
async def chat_socket(request: web.Request) -> web.StreamResponse:
    connection = await Connection.accept(request)
    slug, contact = request.query.get("agent", ""), request.query.get("contact")
    app = request.query.get("app")
    try:
        state = _state(request.query.get("state") or "{}")
    except (BadShape, ValueError):
        await connection.ws.close(code=BAD_STATE, message=b"`state` must be a JSON object")
        return connection.ws
    with request.app[LIVE] as gateway:
        agent = agents.look_up(gateway.shared, slug)
        named = any(h.socket.id == app and not h.draining for h in agent.registrations.values())
        caller = wire.Contact(id=contact) if contact else None
        call = None
        if named or agent.default_registration:
            call = gateway.ring(
                slug,
                "web",
                to=slug,
                medium="text",
                caller=caller,
                app=app,
                answer=False,
                state=state,
            )
            log = gateway.shared.calls[call.id].log
    if call is None:
        await connection.ws.close(code=NOBODY_HOLDS_THE_AGENT, message=b"no app holds this agent")
        return connection.ws

    def follow(entry: Entry) -> None:
        connection.outbox.put(entry.text)
        if log.sealed:
            connection.close(WSCloseCode.OK, "the call is over")

    def hang_up() -> None:
        if call.phase in OPEN:
            call.hang_up()

    def receive(message: str | bytes) -> None:
        try:
            sent = from_json(message)
        except ValueError:
            sent = None
        if not isinstance(sent, dict):
            connection.close(WSCloseCode.UNSUPPORTED_DATA, "send a JSON object")
        elif sent.get("hangup") is True:
            hang_up()
        elif isinstance(text := sent.get("text"), str) and text and call.phase in OPEN:
            try:
                checked_text(text)
            except Impossible as error:
                connection.close(WSCloseCode.MESSAGE_TOO_BIG, str(error))
            else:
                call.say(text)

    for entry in log.entries:
        follow(entry)
    watchers = log.watchers  # Sealing replaces `log.watchers`, so keep the list.
    watchers.append(follow)
    try:
        request.app[LIVE].attempt(call.answer)
        return await connection.serve(receive, hang_up)
    finally:
        watchers.remove(follow)

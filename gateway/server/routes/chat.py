"""The chat socket: a text call on the web, with the caller's words in and the call's log out."""

import json

from aiohttp import WSCloseCode, web

import pinecall_wire as wire

from ...core.agents import agents
from ...core.base.input_checks import checked_text
from ...core.base.logs import Entry
from ...core.base.phases import OPEN
from ...core.base.refusals import BadShape, Impossible
from ..connection import Connection
from ..live import LIVE
from ..requests import parse_object

PATH = "/v1/chat"
BAD_STATE, WRONG_KEY, NOBODY_HOLDS_THE_AGENT = 4400, 4401, 4404
routes = web.RouteTableDef()


def _words(message: str | bytes) -> str | None:
    """What the caller wrote, or None if they hang up."""
    sent = parse_object(message if isinstance(message, str) else message.decode(errors="replace"))
    if sent.get("hangup") is True:
        return None
    if isinstance(text := sent.get("text"), str) and text:
        return checked_text(text)
    raise BadShape('send {"text": "some words"} or {"hangup": true}')


@routes.get(PATH)
async def chat_socket(request: web.Request) -> web.StreamResponse:
    connection = await Connection.accept(request)
    slug, contact = request.query.get("agent", ""), request.query.get("contact")
    app = request.query.get("app")
    try:
        state = parse_object(request.query.get("state") or "{}") or None
        json.dumps(state, allow_nan=False)  # The parser reads 1e999 as infinity.
    except (BadShape, ValueError) as error:
        return await connection.refuse(BAD_STATE, f"`state` is not usable: {error}")
    with request.app[LIVE] as gateway:
        agent = agents.look_up(gateway.shared, slug)
    if app and not agent.registration_of(app):
        return await connection.refuse(NOBODY_HOLDS_THE_AGENT, "that `app` cannot take this call")
    if not (app or agent.default_registration):
        return await connection.refuse(NOBODY_HOLDS_THE_AGENT, "no app holds this agent")
    caller = wire.Contact(id=contact) if contact else None
    with request.app[LIVE] as gateway:
        call = gateway.ring(
            slug, "web", to=slug, medium="text", caller=caller, app=app, answer=False, state=state
        )
        log = gateway.shared.calls[call.id].log

    def follow(entry: Entry) -> None:
        connection.outbox.put(entry.text)
        if log.sealed:
            connection.close(WSCloseCode.OK, "the call is over")

    def hang_up() -> None:
        if call.phase in OPEN:
            call.hang_up()

    def receive(message: str | bytes) -> None:
        try:
            text = _words(message)
        except (BadShape, Impossible) as error:
            too_long = isinstance(error, Impossible)
            code = WSCloseCode.MESSAGE_TOO_BIG if too_long else WSCloseCode.UNSUPPORTED_DATA
            connection.close(code, str(error))
            text = None
        if text is None:
            hang_up()
        elif call.phase in OPEN:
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

"""From a frame's text to its handler, or to the refusal that answers it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

import pinecall_wire as wire

from . import (
    agents,
    app_data,
    codes,
    consents,
    dev,
    ending,
    line,
    room,
    starting,
    supervision,
    tools,
    transfers,
    turns,
)
from .life import OPEN, STARTED, UNSEALED, Phase
from .refusals import BadShape, NoSession, Refusal, UnknownCommand
from .state import Call, Holding, Socket, World

MAX_FRAME_BYTES = 4 * 2**20
MAX_NESTING = 64

# Handlers by the class of the command's payload.
_FROM_ANY_SOCKET: dict[type, Callable[[World, Socket, str, Any], None]] = {
    wire.AgentRegister: agents.register,
    wire.Ping: agents.ping,
}
_ON_AN_AGENT: dict[type, Callable[[World, Holding, Any], None]] = {
    wire.AgentConfigure: agents.configure,
    wire.AgentDrain: agents.drain,
    wire.CallDial: starting.dial,
    wire.DevAnswer: dev.answer,
}
_ON_A_CALL: dict[type, tuple[frozenset[Phase], Callable[[Call, Any], None]]] = {
    wire.AgentReply: (OPEN, turns.reply),
    wire.AgentSay: (OPEN, turns.say),
    wire.CallAttention: (STARTED, supervision.ask_for_attention),
    wire.CallCallback: (OPEN, app_data.callback),
    wire.CallClaim: (OPEN, codes.claim),
    wire.CallDone: (UNSEALED, ending.done),
    wire.CallDtmf: (STARTED, line.send_tones),
    wire.CallEvent: (OPEN, app_data.app_event),
    wire.CallHangup: (OPEN, ending.hang_up),
    wire.CallHold: (STARTED, lambda call, _: line.set_held(call, True)),
    wire.CallLog: (UNSEALED, app_data.note),
    wire.CallMute: (STARTED, lambda call, _: line.set_muted(call, True)),
    wire.CallOptOut: (OPEN, consents.opt_out),
    wire.CallTransfer: (STARTED, transfers.transfer),
    wire.CallUnhold: (STARTED, lambda call, _: line.set_held(call, False)),
    wire.CallUnmute: (STARTED, lambda call, _: line.set_muted(call, False)),
    wire.ParticipantMute: (STARTED, room.mute),
    wire.ParticipantRemove: (STARTED, room.remove),
    wire.PromptSet: (OPEN, app_data.set_prompt),
    wire.RoomInvite: (STARTED, room.invite),
    wire.RoomSend: (STARTED, room.send),
    wire.SessionConfigure: (OPEN, app_data.configure_session),
    wire.StateSet: (OPEN, app_data.set_state),
    wire.SupervisorVerb: (STARTED, supervision.supervise),
    wire.ToolResult: (OPEN, tools.finish),
    wire.ToolsSet: (OPEN, tools.set_tools),
}


def receive(world: World, socket: Socket, message: str | bytes) -> None:
    """Carries out one message of a socket. Bytes stand for a binary message."""
    if not socket.open:
        return
    try:
        _dispatch(world, socket, _read(message))
    except Refusal as refusal:
        labels = _labels(message)
        error = refusal.as_event(labels.get("type"), labels.get("id"))
        agents.answer(world, socket, labels.get("agent", ""), error)


def _read(message: str | bytes) -> wire.AnyCommand:
    if not isinstance(message, str):
        raise BadShape("a frame must be a text message, not a binary one")
    if _too_large(message):
        raise BadShape(f"the frame is larger than {MAX_FRAME_BYTES:,} bytes")
    try:
        frame = wire.decode_command(message)
    except wire.WireError as error:
        unknown = error.path == ("type",) and "type" in _labels(message)
        raise (UnknownCommand if unknown else BadShape)(str(error)) from None
    require_shallow(message)
    return frame


def _too_large(message: str | bytes) -> bool:
    if isinstance(message, str) and not message.isascii():
        message = message.encode(errors="replace")
    return len(message) > MAX_FRAME_BYTES


def require_shallow(text: str) -> None:
    """What an app sends comes back inside entries, which readers must be able to parse."""
    if text.count("{") + text.count("[") <= MAX_NESTING:
        return
    level = [from_json(text)]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise BadShape(f"the frame is nested more than {MAX_NESTING} deep")


def _labels(message: str | bytes) -> dict[str, str]:
    """Whatever a refused frame still says of itself, for the refusal to repeat."""
    with suppress(ValueError):
        text = message.encode() if isinstance(message, str) else message
        if len(text) <= MAX_FRAME_BYTES and isinstance(frame := from_json(text), dict):
            return {key: value for key, value in frame.items() if isinstance(value, str)}
    return {}


def _dispatch(world: World, socket: Socket, frame: wire.AnyCommand) -> None:
    data = frame.data
    kind = type(data)
    if kind in _FROM_ANY_SOCKET:
        _FROM_ANY_SOCKET[kind](world, socket, frame.agent, data)
    elif (holding := socket.holdings.get(frame.agent)) is None:
        raise BadShape(f"this socket has not registered the agent {frame.agent!r}")
    elif kind in _ON_AN_AGENT:
        _ON_AN_AGENT[kind](world, holding, data)
    elif frame.call is None:
        raise NoSession("the frame names no call")
    elif (call := world.calls.get(frame.call)) and call.agent is holding.agent:
        # An invitation can fail later, and its error then names the frame that asked.
        act_on(call, data, frame if kind is wire.RoomInvite else data)
    elif (log := world.sealed.get(frame.call)) and log.agent == frame.agent:
        if kind is not wire.CallDone:
            raise NoSession(f"the call {frame.call!r} is over")
    else:
        raise NoSession(f"the agent has no call {frame.call!r}")


def act_on(call: Call, data: wire.WireModel, argument: wire.WireModel | None = None) -> None:
    phases, handler = _ON_A_CALL[type(data)]
    if call.phase in phases:
        handler(call, argument or data)
    elif call.phase in OPEN:
        raise BadShape("the call has not started")
    else:
        raise NoSession(f"the call {call.id!r} is over")

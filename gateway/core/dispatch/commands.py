"""Routes each command to its handler, and turns a refusal into an `error` entry."""

from collections.abc import Callable
from typing import Any

import pinecall_wire as wire

from ..agents import agents, dev
from ..app_data import app_data
from ..base.phases import ACCEPTED_IN, OPEN, Phase
from ..base.refusals import BadShape, NoSession, Refusal
from ..calls import consents, ending, starting
from ..codes import codes
from ..conversation import turns
from ..line import line, supervision, transfers
from ..room import room
from ..state import Agent, Call, Socket
from ..tools import tools
from . import decoding

# By the class of the command's payload. A handler's first argument follows from the command's
# scope in the spec: the call, or the socket's registration of the agent.
_HANDLERS: dict[type, Callable[[Any, Any], object]] = {
    wire.AgentConfigure: agents.configure,
    wire.AgentDrain: agents.drain,
    wire.CallDial: starting.dial,
    wire.DevAnswer: dev.answer,
    wire.AgentReply: turns.reply,
    wire.AgentSay: turns.say,
    wire.CallAttention: supervision.ask_for_attention,
    wire.CallCallback: app_data.callback,
    wire.CallClaim: codes.claim,
    wire.CallDone: ending.done,
    wire.CallDtmf: line.send_tones,
    wire.CallEvent: app_data.app_event,
    wire.CallHangup: ending.hang_up,
    wire.CallHold: lambda call, _: line.set_held(call, True),
    wire.CallLog: app_data.note,
    wire.CallMute: lambda call, _: line.set_muted(call, True),
    wire.CallOptOut: consents.opt_out,
    wire.CallTransfer: transfers.transfer,
    wire.CallUnhold: lambda call, _: line.set_held(call, False),
    wire.CallUnmute: lambda call, _: line.set_muted(call, False),
    wire.ParticipantMute: room.mute,
    wire.ParticipantRemove: room.remove,
    wire.PromptSet: app_data.set_prompt,
    wire.RoomInvite: room.invite,
    wire.RoomSend: room.send,
    wire.SessionConfigure: app_data.configure_session,
    wire.StateSet: app_data.set_state,
    wire.SupervisorVerb: supervision.supervise,
    wire.ToolResult: tools.finish,
    wire.ToolsSet: tools.set_tools,
}


def receive(socket: Socket, message: str | bytes) -> None:
    """Carries out one message of a socket. Bytes stand for a binary message."""
    if not socket.open:
        return
    try:
        _execute(socket, decoding.decode(message))
    except Refusal as refusal:
        sent = decoding.envelope_strings(message)
        error = refusal.as_event(sent.get("type"), sent.get("id"))
        agents.answer(socket, sent.get("agent", ""), error)


def _execute(socket: Socket, frame: wire.AnyCommand) -> None:
    try:
        _dispatch(socket, frame)
    except Refusal as refusal:
        # An app's tests must not come to rely on a code that the spec does not promise.
        if refusal.code not in wire.COMMANDS[frame.type].refusals:
            raise LookupError(f"the spec gives {frame.type} no {refusal.code}") from refusal
        raise


def _dispatch(socket: Socket, frame: wire.AnyCommand) -> None:
    data = frame.data
    kind = type(data)
    # The spec cannot say that these two need no registration.
    if isinstance(data, wire.AgentRegister):
        agents.register(socket, frame.agent, data)
    elif isinstance(data, wire.Ping):
        agents.ping(socket, frame.agent)
    elif (registration := socket.registrations.get(frame.agent)) is None:
        raise BadShape(f"this socket has not registered the agent {frame.agent!r}")
    elif wire.COMMANDS[frame.type].scope == "agent":
        _HANDLERS[kind](registration, data)
    elif frame.call is None:
        raise NoSession("the frame names no call")
    elif (call := socket.shared.calls.get(frame.call)) and call.agent is registration.agent:
        call.last_command = frame.type, frame.id
        act_on(call, data)
    elif not _is_sealed(registration.agent, frame.call):
        raise NoSession(f"the agent has no call {frame.call!r}")
    elif Phase.SEALED not in ACCEPTED_IN[kind]:
        raise NoSession(f"the call {frame.call!r} is over")


def _is_sealed(agent: Agent, call_id: str) -> bool:
    """Only sealed logs are dropped, so an issued id with no log counts as sealed."""
    if log := agent.shared.call_log(call_id):
        return log.agent == agent.slug
    return agent.shared.ids.was_issued("call", call_id)


def act_on(call: Call, data: wire.WireModel) -> None:
    if call.phase in ACCEPTED_IN[type(data)]:
        _HANDLERS[type(data)](call, data)
    elif call.phase in OPEN:
        raise BadShape("the call has not started")
    else:
        raise NoSession(f"the call {call.id!r} is over")

"""From a command to its handler, or to the refusal that answers it."""

from collections.abc import Callable
from typing import Any

import pinecall_wire as wire

from . import (
    agents,
    app_data,
    codes,
    consents,
    dev,
    ending,
    line,
    reading,
    room,
    starting,
    supervision,
    tools,
    transfers,
    turns,
)
from .call import Call
from .life import OPEN, STARTED, UNSEALED, Phase
from .refusals import BadShape, NoSession, Refusal
from .world import Agent, Holding, Socket

# Handlers by the class of the command's payload.
_FROM_ANY_SOCKET: dict[type, Callable[[Socket, str, Any], None]] = {
    wire.AgentRegister: agents.register,
    wire.Ping: agents.ping,
}
_ON_AN_AGENT: dict[type, Callable[[Holding, Any], None]] = {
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


def receive(socket: Socket, message: str | bytes) -> None:
    """Carries out one message of a socket. Bytes stand for a binary message."""
    if not socket.open:
        return
    try:
        _dispatch(socket, reading.command(message))
    except Refusal as refusal:
        labels = reading.labels(message)
        error = refusal.as_event(labels.get("type"), labels.get("id"))
        agents.answer(socket, labels.get("agent", ""), error)


def _dispatch(socket: Socket, frame: wire.AnyCommand) -> None:
    data = frame.data
    kind = type(data)
    if kind in _FROM_ANY_SOCKET:
        _FROM_ANY_SOCKET[kind](socket, frame.agent, data)
    elif (holding := socket.holdings.get(frame.agent)) is None:
        raise BadShape(f"this socket has not registered the agent {frame.agent!r}")
    elif kind in _ON_AN_AGENT:
        _ON_AN_AGENT[kind](holding, data)
    elif frame.call is None:
        raise NoSession("the frame names no call")
    elif (call := socket.world.calls.get(frame.call)) and call.agent is holding.agent:
        call.last_command = frame.type, frame.id
        act_on(call, data)
    elif not _is_sealed(holding.agent, frame.call):
        raise NoSession(f"the agent has no call {frame.call!r}")
    elif kind is not wire.CallDone:
        raise NoSession(f"the call {frame.call!r} is over")


def _is_sealed(agent: Agent, call_id: str) -> bool:
    """A forgotten log was sealed too, though nobody knows any more whose it was."""
    if log := agent.world.call_log(call_id):
        return log.agent == agent.slug
    return agent.world.ids.was_issued("call", call_id)


def act_on(call: Call, data: wire.WireModel) -> None:
    phases, handler = _ON_A_CALL[type(data)]
    if call.phase in phases:
        handler(call, data)
    elif call.phase in OPEN:
        raise BadShape("the call has not started")
    else:
        raise NoSession(f"the call {call.id!r} is over")

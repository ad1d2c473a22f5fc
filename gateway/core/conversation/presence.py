"""The states of the agent and of the caller, each logged when it changes."""

import pinecall_wire as wire

from ..base.phases import Phase
from ..state import Call

AWAY_AFTER_S = 15


def set_agent(call: Call, state: wire.AgentState) -> None:
    if call.conversation.agent_state != state:
        call.conversation.agent_state = state
        call.write(wire.AgentStateChanged(state=state))
        _reset_silence_timer(call)


def set_caller(call: Call, state: wire.UserState) -> None:
    if call.conversation.caller_state != state:
        call.conversation.caller_state = state
        call.write(wire.UserStateChanged(state=state))
        _reset_silence_timer(call)


def think(call: Call) -> None:
    if not call.conversation.speeches:
        set_agent(call, "thinking")


def rest(call: Call) -> None:
    if call.phase is Phase.LIVE and not call.conversation.speeches:
        set_agent(call, "thinking" if call.tools.running else waiting_state(call))


def waiting_state(call: Call) -> wire.AgentState:
    left_out = call.line.held or call.line.handed_to_a_person
    return "idle" if call.spoken and left_out else "listening"


def _reset_silence_timer(call: Call) -> None:
    conversation = call.conversation
    if conversation.silence:
        call.cancel(conversation.silence)
        conversation.silence = None
    if conversation.agent_state == conversation.caller_state == "listening":
        conversation.silence = call.after(AWAY_AFTER_S, lambda: set_caller(call, "away"))

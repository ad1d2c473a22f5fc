"""The conversation: the caller's turns, the model's steps, and what the app has the agent say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pinecall_wire as wire

from . import app_data, metrics, speech, tools
from .cast import ModelRequest, Said, Step, UseTool
from .participants import CALLER, can_be_heard
from .refusals import BadShape, Impossible
from .state import Action, Call, Speech

# About twenty minutes of talk. Each word is an entry, so this bounds what one command can log.
MAX_UTTERANCE_CHARS = 20_000
_HIDDEN_TOOL_TRIES = 3


@dataclass(frozen=True)
class _Exchange:
    """One reply in the making, through as many tool calls as it takes."""

    speech_id: str
    instructions: str | None = None
    interruptible: bool = True


def say(call: Call, command: wire.AgentSay) -> None:
    if call.handed_to_a_person:
        raise BadShape("a person has the line, so the agent is quiet")
    require_sayable(command.text)
    _once_started(call, lambda: say_verbatim(call, command.text, command.allow_interruptions))


def reply(call: Call, command: wire.AgentReply) -> None:
    if not call.model_may_answer:
        raise BadShape("a person has the line or is awaited, so the model does not answer")
    exchange = _Exchange(_new_id(call), command.instructions, command.allow_interruptions)
    _once_started(call, lambda: _step(call, exchange))


def _once_started(call: Call, action: Action) -> None:
    if call.started:
        action()
    else:
        call.when_quiet.append(action)


def require_sayable(text: str) -> None:
    if len(text) > MAX_UTTERANCE_CHARS:
        raise BadShape(f"the text is longer than {MAX_UTTERANCE_CHARS:,} characters")


def say_verbatim(call: Call, text: str, interruptible: bool = True) -> None:
    speech.speak(call, Speech(_new_id(call), text, interruptible))


def greet(call: Call) -> None:
    """Plays the greeting, and then whatever the app sent while the call was ringing."""
    greeting = call.config.greeting or wire.GreetingConfig()
    interruptible = greeting.allow_interruptions is not False
    if greeting.say is not None:
        say_verbatim(call, greeting.say[:MAX_UTTERANCE_CHARS], interruptible)
    elif greeting.reply is not None:
        _step(call, _Exchange(_new_id(call), greeting.reply, interruptible))
    speech.carry_on(call)


def hear(call: Call, text: str) -> None:
    """The caller says or types this."""
    if call.spoken and (call.held or not can_be_heard(call, CALLER)):
        return
    if call.speeches and not call.speeches[0].interruptible:
        speech.when_quiet(call, lambda: hear(call, text))
        return
    if call.speeches:
        if call.spoken:
            metrics.interrupted(call)
        speech.cut(call)
        speech.rest(call)
    if call.spoken:
        _transcribe(call, text)
    speech_id = _new_id(call)
    speech.record_turn(call, Said("caller", text))
    call.write(
        wire.UserTurnEnded(speech_id=speech_id, text=text, metrics=metrics.of_user_turn(call))
    )
    if call.spoken:
        metrics.turn_closed(call, speech_id)
    if call.model_may_answer and not call.held:
        _step(call, _Exchange(speech_id))
    speech.carry_on(call)


def use_tool(call: Call, name: str, arguments: Mapping[str, Any]) -> str:
    """The model calls a tool unprompted, and replies once it has the result."""
    if not call.model_may_answer:
        raise Impossible("a person has the line or is awaited, so the model calls no tool")
    if name not in (visible := tools.visible(call)):
        raise Impossible(f"the model cannot see a tool {name!r}; it sees {sorted(visible)}")
    return _start_tool(call, _Exchange(_new_id(call)), visible[name], arguments)


def _new_id(call: Call) -> str:
    return call.world.ids.new("speech")


def _transcribe(call: Call, text: str) -> None:
    call.write(wire.UserStateChanged(state="speaking"))
    words = text.split()
    call.write(wire.UserTranscript(text=" ".join(words[: (len(words) + 1) // 2]), final=False))
    call.write(wire.UserTranscript(text=text, final=True), ephemeral=False)
    call.write(wire.UserStateChanged(state="listening"))
    metrics.heard(call, text)


def _step(call: Call, exchange: _Exchange) -> None:
    """Asks the model what to do next, and does it."""
    if not call.model_may_answer:
        speech.rest(call)
        return
    if not call.speeches:
        speech.set_state(call, "thinking")
    visible = tools.visible(call)
    for _ in range(_HIDDEN_TOOL_TRIES):
        step = _ask_model(call, exchange, list(visible.values()))
        if not isinstance(step, UseTool):
            call.whispers.clear()
            speech.speak(call, Speech(exchange.speech_id, step, exchange.interruptible, True))
            return
        if step.name in visible:
            _start_tool(call, exchange, visible[step.name], step.arguments)
            return
        # As with a real model, asking for a tool that is not on offer reaches nobody.
        call.history.append(wire.ToolResult(call_id="", name=step.name, error="no such tool"))
    speech.rest(call)


def _ask_model(call: Call, exchange: _Exchange, visible: list[wire.ToolSpec]) -> Step:
    prompt = {name: call.prompt[name] for name in app_data.block_names(call) if name in call.prompt}
    request = ModelRequest(prompt, visible, call.history, exchange.instructions, (*call.whispers,))
    step = call.script.popleft() if call.script else call.world.model(request)
    told = [*prompt.values(), exchange.instructions or "", *call.whispers]
    read = call.tokens_so_far + sum(map(metrics.tokens, told))
    written = 1 + len(step.arguments) if isinstance(step, UseTool) else metrics.tokens(step)
    metrics.generated(call, exchange.speech_id, read, written)
    return step


def _start_tool(
    call: Call, exchange: _Exchange, tool: wire.ToolSpec, arguments: Mapping[str, Any]
) -> str:
    return tools.start(call, tool, arguments, exchange.speech_id, lambda: _step(call, exchange))

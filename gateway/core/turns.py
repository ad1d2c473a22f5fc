"""The conversation: the caller's turns, the model's steps, and what the app has the agent say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pinecall_wire as wire

from . import app_data, metrics, speech, tools
from .call import Call
from .cast import Action, History, ModelRequest, Said, Step, UseTool, as_logged
from .life import Phase
from .refusals import BadShape, Impossible
from .turns_state import Speech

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
    if call.line.handed_to_a_person:
        raise BadShape("a person has the line, so the agent is quiet")
    require_sayable(command.text)
    _once_started(call, lambda: say_verbatim(call, command.text, command.allow_interruptions))


def reply(call: Call, command: wire.AgentReply) -> None:
    if not call.line.model_may_answer:
        raise BadShape("a person has the line or is awaited, so the model does not answer")
    exchange = _Exchange(_new_id(call), command.instructions, command.allow_interruptions)
    _once_started(call, lambda: _step(call, exchange))


def _once_started(call: Call, action: Action) -> None:
    if call.started:
        action()
    else:
        call.conversation.at_start.append(action)


def require_sayable(text: str) -> None:
    if len(text) > MAX_UTTERANCE_CHARS:
        raise BadShape(f"the text is longer than {MAX_UTTERANCE_CHARS:,} characters")


def checked_text(text: str) -> str:
    """A test's text, checked up front so that no exchange is left half logged."""
    try:
        wire.UserTranscript(text=text, final=True).model_dump_json()
        require_sayable(text)
    except (ValueError, BadShape) as error:
        raise Impossible(f"nobody can say that: {error}") from None
    return text


def checked_step(step: Step) -> Step:
    """The same for a step of the model's. The test can no longer alter what comes back."""
    if not isinstance(step, UseTool):
        return checked_text(step)
    try:
        asked = wire.ToolCall(call_id="", name=step.name, arguments={**step.arguments})
        return UseTool(step.name, as_logged(asked).arguments)
    except (TypeError, ValueError) as error:
        raise Impossible(f"no model can make that tool call: {error}") from None


def say_verbatim(call: Call, text: str, interruptible: bool = True) -> None:
    speech.speak(call, Speech(_new_id(call), text, interruptible))


def greet(call: Call) -> None:
    """Plays the greeting, and then whatever the app sent while the call was ringing."""
    call.conversation.at_start.appendleft(lambda: _say_greeting(call))
    speech.play(call)


def _say_greeting(call: Call) -> None:
    if (greeting := call.config.greeting) is None:
        return
    interruptible = greeting.allow_interruptions is not False
    if greeting.say is not None:
        say_verbatim(call, greeting.say[:MAX_UTTERANCE_CHARS], interruptible)
    elif greeting.reply is not None:
        _step(call, _Exchange(_new_id(call), greeting.reply, interruptible))


def hear(call: Call, text: str) -> None:
    """The caller says or types this."""
    if call.spoken and (call.line.held or not call.room.can_hear(call.room.caller)):
        return
    call.conversation.unheard.append(lambda: _take_turn(call, text))
    speech.play(call)


def _take_turn(call: Call, text: str) -> None:
    # Only the reply being played is cut: each one behind it must still land as a turn.
    if speech.playing(call):
        if call.spoken:
            metrics.interrupted(call)
        speech.close(call, interrupted=True)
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
    if call.line.model_may_answer and not (call.line.held or call.conversation.hanging_up):
        _step(call, _Exchange(speech_id))


def use_tool(call: Call, name: str, arguments: Mapping[str, Any]) -> str:
    """The model calls a tool unprompted, and replies once it has the result."""
    if not call.line.model_may_answer:
        raise Impossible("a person has the line or is awaited, so the model calls no tool")
    if name not in (visible := tools.visible(call)):
        raise Impossible(f"the model cannot see a tool {name!r}; it sees {sorted(visible)}")
    step, exchange = checked_step(UseTool(name, arguments)), _Exchange(_new_id(call))
    speech.think(call)
    _measure(call, exchange, step)
    return _start_tool(call, exchange, visible[name], arguments)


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
    try:
        text = _think(call, exchange)
    except BaseException:
        _give_up(call)
        raise
    if text is None:
        _give_up(call)
    else:
        call.conversation.whispers.clear()
        speech.speak(call, Speech(exchange.speech_id, text, exchange.interruptible, True))


def _give_up(call: Call) -> None:
    if call.phase is Phase.LIVE:
        speech.rest(call)


def _think(call: Call, exchange: _Exchange) -> str | None:
    """The model's reply, unless it calls a tool or has none."""
    for _ in range(_HIDDEN_TOOL_TRIES if call.line.model_may_answer else 0):
        speech.think(call)
        step = _ask_model(call, exchange)
        if not isinstance(step, UseTool):
            return step
        if tool := tools.visible(call).get(step.name):
            _start_tool(call, exchange, tool, step.arguments)
            break
        # As with a real model, asking for a tool that is not on offer reaches nobody.
        call.conversation.history.append(
            wire.ToolResult(call_id="", name=step.name, error="no such tool")
        )
    return None


def _ask_model(call: Call, exchange: _Exchange) -> Step | None:
    if (step := call.cues.next_step()) is None:
        request = ModelRequest(
            prompt=app_data.prompt(call),
            tools=list(tools.visible(call).values()),
            history=History(call.conversation.history),
            instructions=exchange.instructions,
            whispers=tuple(call.conversation.whispers),
        )
        step = checked_step(call.world.model(request))
    # The test's model may itself have ended the call, or had a supervisor take it.
    if call.phase is not Phase.LIVE or not call.line.model_may_answer:
        return None
    _measure(call, exchange, step)
    return step


def _measure(call: Call, exchange: _Exchange, step: Step) -> None:
    told = [
        *app_data.prompt(call).values(),
        exchange.instructions or "",
        *call.conversation.whispers,
    ]
    read = call.conversation.tokens_so_far + sum(map(metrics.tokens, told))
    written = 1 + len(step.arguments) if isinstance(step, UseTool) else metrics.tokens(step)
    metrics.generated(call, exchange.speech_id, read, written)


def _start_tool(
    call: Call, exchange: _Exchange, tool: wire.ToolSpec, arguments: Mapping[str, Any]
) -> str:
    return tools.start(call, tool, arguments, exchange.speech_id, lambda: _step(call, exchange))

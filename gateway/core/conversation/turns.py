"""The conversation: the caller's turns, the model's steps, and what the app has the agent say.

A caller's turn is queued by `hear` and logged by `_take_turn`, which then runs the model. Each
step of the model is text or a tool call. Text goes to `speech`, which plays it. A tool call goes
to `tools`, and the model runs again when the result arrives.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pinecall_wire as wire

from ..app_data import app_data
from ..base.clock import Action
from ..base.input_checks import checked_step, checked_tool_use
from ..base.language_model import History, ModelRequest, Said, Step, UseTool
from ..base.limits import MAX_UTTERANCE_CHARS, require_sayable
from ..base.phases import Phase
from ..base.refusals import BadShape, Impossible, Refused
from ..calls import ending
from ..metrics import metrics
from ..state import Call
from ..tools import read_back, tools
from . import presence, speech
from .state import Speech

_HIDDEN_TOOL_TRIES = 3


@dataclass(frozen=True)
class _Exchange:
    """What stays the same from the model's first step to its reply, across tool calls."""

    speech_id: str
    instructions: str | None = None
    interruptible: bool = True


def say(call: Call, command: wire.AgentSay) -> None:
    if call.line.handed_to_a_person:
        raise BadShape("a person has the line, so the agent is quiet")
    require_sayable(command.text)
    say_verbatim(call, command.text, command.allow_interruptions)


def say_verbatim(call: Call, text: str, interruptible: bool = True, dictated: bool = False) -> None:
    said = Speech(_new_speech_id(call), text, interruptible, dictated=dictated)
    _owe_a_turn(call, said.id, lambda: speech.speak(call, said))


def reply(call: Call, command: wire.AgentReply) -> None:
    if not call.line.model_may_answer:
        raise BadShape("a person has the line or is awaited, so the model does not answer")
    exchange = _Exchange(_new_speech_id(call), command.instructions, command.allow_interruptions)
    _owe_a_turn(call, exchange.speech_id, lambda: _run_model(call, exchange))


def prompt_a_reply(call: Call, instructions: str | None = None) -> None:
    """Has the model speak without a caller's turn, if it may answer now."""
    if call.line.model_may_answer and not call.conversation.hanging_up:
        _run_model(call, _Exchange(_new_speech_id(call), instructions))


def _owe_a_turn(call: Call, speech_id: str, action: Action) -> None:
    call.owe(speech_id)
    if call.started:
        action()
    else:
        call.conversation.at_start.append(action)


def greet(call: Call) -> None:
    """Plays the greeting, and then whatever the app sent while the call was ringing."""
    ending.set_deadline(call)
    presence.set_agent(call, "initializing" if call.spoken else "listening")
    if call.spoken:
        presence.set_caller(call, "listening")
    if greeting := call.config.greeting:
        call.conversation.at_start.appendleft(lambda: _say_greeting(call, greeting))
    speech.play(call)
    presence.rest(call)


def _say_greeting(call: Call, greeting: wire.GreetingConfig) -> None:
    speech_id, interruptible = _new_speech_id(call), bool(greeting.allow_interruptions)
    if greeting.say is not None:
        speech.speak(call, Speech(speech_id, greeting.say[:MAX_UTTERANCE_CHARS], interruptible))
    elif greeting.reply is not None:
        _run_model(call, _Exchange(speech_id, greeting.reply, interruptible))


def hear(call: Call, text: str) -> None:
    """The caller says or types this."""
    if call.spoken and (call.line.held or not call.room.can_hear(call.room.caller)):
        return
    call.conversation.caller_turns.append(lambda: _take_turn(call, text))
    speech.play(call)


def _take_turn(call: Call, text: str) -> None:
    if call.spoken:
        presence.set_caller(call, "speaking")
    else:
        ending.set_deadline(call)
    # Only the reply being played is cut: each one behind it must still be logged as a turn.
    if speech.playing(call):
        if call.spoken:
            metrics.log_interruption(call)
        speech.close(call, interrupted=True)
        presence.rest(call)
    speech_id = _new_speech_id(call)
    language = call.config.language if call.spoken else None  # Only a recognizer reports one.
    if call.spoken:
        _transcribe(call, text, language)
        metrics.log_end_of_turn(call, speech_id)
    speech.record_turn(call, Said("caller", text))
    call.write(
        wire.UserTurnEnded(
            speech_id=speech_id,
            text=text,
            language=language,
            metrics=metrics.of_user_turn(call),
        )
    )
    if call.line.model_may_answer and not (call.line.held or call.conversation.hanging_up):
        _run_model(call, _Exchange(speech_id))


def use_tool(call: Call, name: str, arguments: Mapping[str, Any]) -> str:
    """The model calls a tool unprompted, and replies once it has the result."""
    if not call.line.model_may_answer:
        raise Impossible("a person has the line or is awaited, so the model calls no tool")
    if name not in (visible := tools.visible(call)):
        raise Impossible(f"the model cannot see a tool {name!r}; it sees {sorted(visible)}")
    step, exchange = checked_tool_use(UseTool(name, arguments)), _Exchange(_new_speech_id(call))
    presence.think(call)
    return _call_tool(call, exchange, visible[name], step)


def _new_speech_id(call: Call) -> str:
    return call.shared.ids.new("speech")


def _transcribe(call: Call, text: str, language: str | None) -> None:
    words = text.split()
    half = " ".join(words[: (len(words) + 1) // 2])
    call.write(wire.UserTranscript(text=half, final=False, language=language))
    presence.set_caller(call, "listening")
    call.write(wire.UserTranscript(text=text, final=True, language=language))
    metrics.log_stt(call, text)


def _run_model(call: Call, exchange: _Exchange) -> None:
    """Asks the model what to do next, and does it."""
    try:
        for _ in range(_HIDDEN_TOOL_TRIES):
            if (step := _ask_model(call, exchange)) is None:
                break
            if not isinstance(step, UseTool):
                tokens = _tokens(call, exchange, step)
                call.conversation.whispers.clear()
                speech.speak(call, Speech(exchange.speech_id, step, exchange.interruptible, tokens))
                return
            if tool := tools.visible(call).get(step.name):
                _call_tool(call, exchange, tool, step)
                return
            _refuse_tool(call, exchange, step)
        call.give_up(exchange.speech_id, BadShape("the model gave no reply"))
    finally:
        presence.rest(call)


def _refuse_tool(call: Call, exchange: _Exchange, step: UseTool) -> None:
    if step.name in tools.declared(call):
        closed = Refused(f"the model called {step.name!r}, which `tools.set` has closed")
        call.write(closed.as_event(None, None))
    _log_tool_step(call, exchange, step)
    told = wire.ToolResult(call_id="", name=step.name, error="no such tool")
    call.conversation.history.append(told)


def _ask_model(call: Call, exchange: _Exchange) -> Step | None:
    if not call.line.model_may_answer:
        return None
    presence.think(call)
    if call.script.steps:
        step = call.script.steps.popleft()
    else:
        request = ModelRequest(
            prompt=app_data.prompt(call),
            tools=list(tools.visible(call).values()),
            history=History(call.conversation.history),
            instructions=exchange.instructions,
            whispers=tuple(call.conversation.whispers),
        )
        step = checked_step(call.shared.model(request))
    # The test's model may itself have ended the call, or had a supervisor take it.
    return step if call.phase is Phase.LIVE and call.line.model_may_answer else None


def _tokens(call: Call, exchange: _Exchange, step: Step) -> tuple[int, int]:
    """The input and output tokens of this step."""
    conversation = call.conversation
    inputs = [*app_data.prompt(call).values(), exchange.instructions or "", *conversation.whispers]
    written = 1 + len(step.arguments) if isinstance(step, UseTool) else metrics.count_tokens(step)
    return conversation.tokens_so_far + sum(map(metrics.count_tokens, inputs)), written


def _log_tool_step(call: Call, exchange: _Exchange, step: UseTool) -> None:
    metrics.log_llm(call, exchange.speech_id, *_tokens(call, exchange, step))


def _call_tool(call: Call, exchange: _Exchange, tool: wire.ToolSpec, step: UseTool) -> str:
    """Says `announce`, calls the tool, says `confirm`, and then asks the model again."""
    asked = wire.ToolCall(
        call_id=call.shared.ids.new("tool"),
        name=tool.name,
        arguments={**step.arguments},
        speech_id=exchange.speech_id,
    )
    # `tools.set` sends whole specs, whose `pii` may differ from the declaration's.
    specs = tool, tools.declared(call).get(tool.name, tool)
    call.mask.personal_arguments[asked.call_id] = {key for each in specs for key in each.pii or ()}

    def resume(result: wire.ToolResult) -> None:
        if tool.confirm and result.error is None and not call.line.handed_to_a_person:
            values = {**step.arguments, "result": result.output}
            text = read_back.fill_in(tool.confirm, values, MAX_UTTERANCE_CHARS)
            _say_aside(call, text, then=lambda: _run_model(call, exchange))
        else:
            _run_model(call, exchange)

    def after_announcing() -> None:
        if call.line.handed_to_a_person:
            call.give_up(exchange.speech_id, BadShape("a person took the line"))
        else:
            tools.start(call, tool, asked, resume)

    if tools.ends_the_call(call, tool.name):
        call.write(asked)
        _log_tool_step(call, exchange, step)
        call.write(wire.ToolResult(call_id=asked.call_id, name=tool.name))
        ending.hang_up(call, wire.CallHangup())
    elif tool.announce and not tool.quiet:
        _log_tool_step(call, exchange, step)
        _say_aside(call, tool.announce[:MAX_UTTERANCE_CHARS], then=after_announcing)
    else:
        tools.start(call, tool, asked, resume)
        _log_tool_step(call, exchange, step)
    return asked.call_id


def _say_aside(call: Call, text: str, then: Action) -> None:
    call.conversation.when_quiet.append(then)
    speech.speak(call, Speech(_new_speech_id(call), text, aside=True))

"""Plays the agent's replies, one at a time and a word at a time.

`play` is a small event loop over four queues of the `Conversation`. In order of priority, it
takes a caller's turn (unless the current reply cannot be interrupted), the next word of the
current reply, an action that waited for the call to start, and an action that waited for
silence. If words take time, the loop stops after each one and a timer starts it again.
"""

import re

import pinecall_wire as wire

from ..base.clock import Action
from ..base.language_model import Said
from ..base.refusals import BadShape
from ..metrics import metrics
from ..state import Call
from . import presence
from .state import Speech


def speak(call: Call, speech: Speech) -> None:
    call.conversation.speeches.append(speech)
    play(call)


def when_quiet(call: Call, action: Action) -> None:
    """Now, or once all that is queued has been said."""
    if call.conversation.speeches:
        call.conversation.when_quiet.append(action)
    else:
        action()


def play(call: Call) -> None:
    """Goes on until nothing is queued, or until a word needs time to pass."""
    # An action may call `play` again. The inner call returns and leaves the work to the outer
    # loop, so that a long queue cannot overflow the stack.
    if call.conversation.playing:
        return
    call.conversation.playing = True
    failures = []
    try:
        while action := _next_action(call):
            try:
                action()
            except Exception as failure:
                # A test's model may raise. What is queued behind it must not be stranded.
                failures.append(failure)
    finally:
        call.conversation.playing = False
    if failures:
        raise failures[0]


def _next_action(call: Call) -> Action | None:
    speech = playing(call)
    if call.conversation.caller_turns and (speech is None or speech.interruptible):
        return call.conversation.caller_turns.popleft()
    if call.conversation.speeches and not call.conversation.speeches[0].timer:
        return lambda: _advance(call, call.conversation.speeches[0])
    if call.conversation.at_start:
        return call.conversation.at_start.popleft()
    if call.conversation.when_quiet and not call.conversation.speeches:
        return call.conversation.when_quiet.popleft()
    return None


def _advance(call: Call, speech: Speech) -> None:
    if speech.started_at is None:
        _start_reply(call, speech)
    elif speech.played == len(speech.deltas):
        close(call, interrupted=False)
        (presence.think if speech.aside else presence.rest)(call)
    elif call.script.interruption and speech.played >= call.script.interruption[0]:
        (_, caller_speaks), call.script.interruption = call.script.interruption, None
        caller_speaks()
    else:
        _next_delta(call, speech, speech.started_at)


def playing(call: Call) -> Speech | None:
    """The reply that has begun, and is not over."""
    queue = call.conversation.speeches
    return queue[0] if queue and queue[0].started_at is not None else None


def cut(call: Call) -> None:
    if playing(call):
        close(call, interrupted=False)


def fall_silent(call: Call) -> None:
    """A person takes the line: cuts the reply being played, and drops those behind it."""
    cut(call)
    while queue := call.conversation.speeches:
        call.give_up(queue.popleft().id, BadShape("a person took the line before this was said"))
    presence.rest(call)
    play(call)


def show_state(call: Call) -> None:
    """On a voice call, the agent is `speaking` only while it can be heard."""
    if (speech := playing(call)) is None:
        presence.rest(call)
    elif not call.spoken or (speech.aloud and _audible(call)):
        presence.set_agent(call, "speaking")
    elif call.conversation.agent_state != "thinking":
        presence.set_agent(call, presence.waiting_state(call))


def record_turn(call: Call, said: Said) -> None:
    # A message written on hold is logged, but the model never reads it.
    if said.by == "agent" or call.spoken or not call.line.held:
        call.conversation.history.append(said)
        call.conversation.tokens_so_far += metrics.count_tokens(said.text)
    call.conversation.turns += 1
    call.app_data.causing_event = None


def _audible(call: Call) -> bool:
    return call.room.can_hear(call.room.agent) and not (call.line.muted or call.line.held)


def _start_reply(call: Call, speech: Speech) -> None:
    speech.started_at = call.now
    speech.aloud = _audible(call)
    speech.deltas = speech.text.split() if call.spoken else re.findall(r"\s*\S+|\s+", speech.text)
    show_state(call)
    if speech.aloud:
        metrics.log_tts(call, speech)
    if speech.tokens:
        metrics.log_llm(call, speech.id, *speech.tokens)


def _next_delta(call: Call, speech: Speech, started_at: float) -> None:
    index = speech.played
    speech.played += 1
    aloud = speech.aloud and _audible(call)
    call.write(
        wire.AgentTranscript(
            speech_id=speech.id,
            text=speech.deltas[index],
            final=False,
            start=metrics.audio_ms(call, index) / 1000 if aloud else None,
            end=metrics.audio_ms(call, index + 1) / 1000 if aloud else None,
        )
    )

    def resume() -> None:
        speech.timer = None
        play(call)

    if call.script.seconds_per_word:
        # Counted from the reply's start, so that rounding errors do not add up.
        due = started_at + speech.played * call.script.seconds_per_word
        speech.timer = call.after(due - call.now, resume)


def close(call: Call, interrupted: bool) -> None:
    """Logs the reply being played as a turn. `interrupted` means that the caller cut it."""
    speech = call.conversation.speeches.popleft()
    if speech.timer:
        call.cancel(speech.timer)
    text = (" " if call.spoken else "").join(speech.deltas[: speech.played])
    record_turn(call, Said("agent", text))
    if text.strip() and not speech.dictated:
        call.conversation.last_words = text
    call.owed.pop(speech.id, None)
    call.write(
        wire.AgentTurnEnded(
            speech_id=speech.id,
            text=text,
            interrupted=interrupted,
            metrics=metrics.of_agent_turn(call, speech),
        )
    )

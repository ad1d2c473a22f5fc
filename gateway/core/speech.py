"""Playing the agent's replies, one at a time and a delta at a time."""

import re

import pinecall_wire as wire

from . import metrics
from .cast import Said
from .participants import AGENT, can_be_heard
from .state import Action, Call, Speech


def set_state(call: Call, state: wire.AgentState) -> None:
    if call.agent_state != state:
        call.agent_state = state
        call.write(wire.AgentStateChanged(state=state))


def rest(call: Call) -> None:
    if not call.speeches:
        set_state(call, "thinking" if call.running_tools else "listening")


def speak(call: Call, speech: Speech) -> None:
    call.speeches.append(speech)
    if len(call.speeches) == 1:
        play(call)


def when_quiet(call: Call, action: Action) -> None:
    """Now, or once all that is queued has been said."""
    if call.speeches:
        call.when_quiet.append(action)
    else:
        action()


def play(call: Call) -> None:
    """Goes on until the queue is empty, or until a word needs time to pass."""
    while call.speeches:
        speech = call.speeches[0]
        if speech.timer:
            return
        if speech.started_at is None:
            _begin(call, speech)
        elif speech.played == len(speech.deltas):
            _close(call)
        elif call.cut_in and speech.played >= call.cut_in[0]:
            (_, caller_speaks), call.cut_in = call.cut_in, None
            caller_speaks()
        else:
            _next_delta(call, speech)
    carry_on(call)


def cut(call: Call) -> None:
    """Stops the reply being played, and drops those behind it."""
    if call.speeches:
        _log_turn(call, call.speeches[0], interrupted=True)
    call.speeches.clear()


def fall_silent(call: Call) -> None:
    if call.speeches:
        cut(call)
        rest(call)
        carry_on(call)


def carry_on(call: Call) -> None:
    """Runs what was waiting for the agent to fall silent."""
    # An action may speak, and so come back here. The outer loop goes on for it, so that a long
    # queue cannot overflow the stack.
    if call.carrying_on:
        return
    call.carrying_on = True
    try:
        while call.when_quiet and not call.speeches:
            call.when_quiet.popleft()()
    finally:
        call.carrying_on = False


def record_turn(call: Call, said: Said) -> None:
    call.history.append(said)
    call.turns += 1
    call.tokens_so_far += metrics.tokens(said.text)
    call.fresh_event = None


def _begin(call: Call, speech: Speech) -> None:
    speech.started_at = call.now
    speech.aloud = can_be_heard(call, AGENT) and not (call.muted or call.held)
    speech.deltas = speech.text.split() if call.spoken else re.findall(r"\s*\S+|\s+", speech.text)
    if speech.aloud:
        metrics.voiced(call, speech)
    if speech.aloud or not call.spoken:
        set_state(call, "speaking")


def _next_delta(call: Call, speech: Speech) -> None:
    index = speech.played
    speech.played += 1
    call.write(
        wire.AgentTranscript(
            speech_id=speech.id,
            text=speech.deltas[index],
            final=False,
            start=metrics.audio_ms(call, index) / 1000 if speech.aloud else None,
            end=metrics.audio_ms(call, index + 1) / 1000 if speech.aloud else None,
        )
    )

    def resume() -> None:
        speech.timer = None
        play(call)

    if call.seconds_per_word:
        speech.timer = call.after(call.seconds_per_word, resume)


def _close(call: Call) -> None:
    _log_turn(call, call.speeches.popleft(), interrupted=False)
    rest(call)


def _log_turn(call: Call, speech: Speech, interrupted: bool) -> None:
    if speech.timer:
        call.cancel(speech.timer)
    text = (" " if call.spoken else "").join(speech.deltas[: speech.played])
    record_turn(call, Said("agent", text))
    call.write(
        wire.AgentTurnEnded(
            speech_id=speech.id,
            text=text,
            interrupted=interrupted,
            metrics=metrics.of_agent_turn(call, speech),
        )
    )

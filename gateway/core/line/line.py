"""Hold, mute and touch tones."""

import pinecall_wire as wire

from ..base.refusals import BadShape, RoomVerbFailed
from ..codes.codes import KEYS
from ..conversation import speech
from ..room.participants import require_voice
from ..state import Call

# Tones are kept only for tests to read, so their number is capped.
_TONES_KEPT = 10_000


def set_flags(call: Call, held: bool, muted: bool) -> None:
    """Replies go on unheard, so that each is still logged whole."""
    if (held, muted) != (call.line.held, call.line.muted):
        call.line.held, call.line.muted = held, muted
        call.write(wire.CallLine(held=held, muted=muted))
        speech.show_state(call)


def set_held(call: Call, held: bool) -> None:
    if held == call.line.held:
        raise BadShape(f"the call is {'already' if held else 'not'} on hold")
    if call.line.attention:
        raise BadShape("the call stays on hold for as long as it waits for a supervisor")
    set_flags(call, held, call.line.muted)


def set_muted(call: Call, muted: bool) -> None:
    require_voice(call)
    if muted == call.line.muted:
        raise BadShape(f"the agent is {'already' if muted else 'not'} muted")
    set_flags(call, call.line.held, muted)


def send_tones(call: Call, command: wire.CallDtmf) -> None:
    require_voice(call)
    if call.opening.channel != "phone" and not any(
        each.kind == "sip" for each in call.room.present.values()
    ):
        raise RoomVerbFailed("the call has no phone leg to play tones on")
    if strange := set(command.digits) - {*KEYS, ","}:
        raise RoomVerbFailed(f"{min(strange)!r} is not a touch tone or a pause")
    call.line.tones_sent = (call.line.tones_sent + command.digits)[-_TONES_KEPT:]

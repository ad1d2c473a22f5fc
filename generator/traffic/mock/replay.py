"""A capture, checked and made ready to play to each client."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...conversation.checker import Conversation
from ...conversation.order import life_of
from ...conversation.senders import follow_frame
from ...errors import WiresmithError
from ...model.lifecycle import Life, States
from ...model.spec import Spec
from ..captures import MAX_DOCUMENT, Piece
from ..frames import parsed
from ..order import unmarked


class Replay(NamedTuple):
    texts: list[str]
    states: Mapping[Life, str]
    """The state of each life at the end of the capture."""


def read_replay(spec: Spec, name: str, pieces: Iterable[Piece]) -> Replay:
    """Keeps the events, as they were written. Raises at the first that breaks the spec."""
    conversation = Conversation(spec, unit="line", mid_flight=True)
    lifecycle = spec.protocol.lifecycle
    texts: list[str] = []
    possible: dict[Life, States] = {}
    size = 0
    for line, text in pieces:
        stated, text = unmarked(text)
        frame, faults = parsed(text := text.strip())
        if faults:
            raise WiresmithError(f"{name}:{line}: {faults[0]}")
        side, verdict, problems = follow_frame(spec, conversation, frame, [], line, stated)
        problems, event = verdict.described() or problems, verdict.message
        if side == "command" and not verdict.faults:
            continue
        if not (side or problems) and conversation.pairings["command"].heard:
            problems = ['either side may have sent this; put "> " or "< " before it']
        if problems:
            raise WiresmithError(f"{name}:{line}: {problems[0]}")
        if (size := size + len(text)) > MAX_DOCUMENT:
            raise WiresmithError(f"{name}: a replay may have at most {MAX_DOCUMENT:,} characters")
        texts.append(text)
        if event and (life := life_of(lifecycle, frame)) is not None:
            possible[life] = conversation.order.states(life)
    if not texts:
        raise WiresmithError(f"{name}: there is no event to replay")
    order = list(lifecycle.states) if lifecycle else []
    return Replay(texts, {life: min(each, key=order.index) for life, each in possible.items()})

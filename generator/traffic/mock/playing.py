"""Follows one client's part in an example conversation, with that client's own values.

The loader has already found which step answers which. A step that follows a request gets the id
that the request really had. Any other value is carried over if an earlier step of the client's
showed the same one: it becomes what the client sent in its place.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ...conversation.order import life_of
from ...errors import WiresmithError, quoted
from ...model.conversations import Step
from ...model.exchanges import KeyPath, value_at
from ...model.lifecycle import Life
from ...model.spec import Message, Spec
from ...model.types import Json
from ...values.faults import shown
from ...values.wording import listed
from .composing import Composer, addressed, fitted, parts


class Script(NamedTuple):
    name: str
    steps: dict[int, Step]
    """One client's, by their index in the conversation."""


def script_named(spec: Spec, name: str) -> Script:
    """A conversation's name stands for its first client, and `NAME:CLIENT` for any."""
    conversations = [each for page in spec.pages for each in page.conversations if each.steps]
    found = {each.name: (each, each.steps[0].client) for each in conversations}
    for each in conversations:
        for step in each.steps:
            if step.client != each.steps[0].client or name == f"{each.name}:{step.client}":
                found.setdefault(f"{each.name}:{step.client}", (each, step.client))
    if name not in found:
        names = listed(map(repr, found), "and") if found else "none"
        raise WiresmithError(f"no conversation is named {quoted(name)}; the spec has {names}")
    conversation, client = found[name]
    steps = {at: step for at, step in enumerate(conversation.steps) if step.client == client}
    return Script(conversation.name, steps)


class Play:
    """One connection's way through a script."""

    def __init__(self, spec: Spec, composer: Composer, script: Script) -> None:
        self._spec, self._composer, self._script = spec, composer, script
        self._left = list(script.steps)[::-1]
        self._frames: dict[int, Json] = {}
        self._carried: dict[Hashable, Json] = {}
        self._lives: dict[Life | None, Life | None] = {}

    @property
    def step(self) -> Step | None:
        """The next one, if any is left."""
        return self._script.steps[self._left[-1]] if self._left else None

    @property
    def awaited(self) -> str:
        assert self.step
        return f"step {self._left[-1] + 1} of {quoted(self._script.name)} is {self.step.type}"

    def straying(self, command: Message, frame: Json) -> str | None:
        """Why a valid command is not the next step, if it is not."""
        step = self.step
        assert step
        if command.type != step.type:
            return f"{self.awaited}, but {command.type} came"
        if link := step.follows:
            id_ = value_at(self._frames[link.step], link.request_id)
            if id_ is not None and (sent := value_at(frame, link.id)) != id_:
                return f"{self.awaited} for the id {shown(id_)}, but it came for {shown(sent)}"
        lifecycle = self._spec.protocol.lifecycle
        life, sent = self._lives.get(life_of(lifecycle, step.frame)), life_of(lifecycle, frame)
        if lifecycle and life is not None and sent != life:
            return (
                f"{self.awaited} for {lifecycle.per} {shown(life)}, but it came for {shown(sent)}"
            )
        return None

    def event(self) -> Json:
        """The frame of the next step, which is the server's. None if it cannot hold its id."""
        step = self.step
        assert step
        fits = self._composer.fits(step.type)
        edits = []
        # An object that is carried whole comes last, and so replaces what was carried into it.
        for path, value in reversed(list(parts(step.frame))):
            if known := [each for each in _marks(path, value) if each in self._carried]:
                edits.append((path, self._carried[known[0]]))
        frame = fitted(step.frame, edits, fits)
        if link := step.follows:
            id_ = value_at(self._frames[link.step], link.request_id)
            return addressed(frame, link.id, id_, fits)
        return frame

    def advance(self, frame: Json) -> None:
        """Takes the frame as what the next step really was."""
        step = self.step
        assert step
        self._frames[self._left.pop()] = frame
        lifecycle = self._spec.protocol.lifecycle
        if (life := life_of(lifecycle, step.frame)) is not None and frame is not None:
            self._lives[life] = life_of(lifecycle, frame)
        if step.direction == "command":
            replies = self._spec.protocol.replies.get("command")
            for path, value in parts(step.frame):
                sent = value_at(frame, path)
                if sent is not None and not (replies and path == (replies.id,)):
                    self._carried.update(dict.fromkeys(_marks(path, value), sent))


def _marks(path: KeyPath, value: Json) -> Iterator[Hashable]:
    """What a repeated value is known by. Numbers and empty values are often equal by chance."""
    yield path[-1], repr(value)
    if value and isinstance(value, str | list | dict):
        yield repr(value)

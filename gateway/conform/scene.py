"""A scene is a named behaviour, and the steps that show it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from .client import Client
from .expectations import Json

Play = Callable[[Client], Awaitable[None]]

BOOK: Json = {
    "name": "book",
    "description": "Books a day.",
    "parameters": {"type": "object", "properties": {"day": {"type": "string"}}},
}


@dataclass(frozen=True)
class Scene:
    name: str
    play: Play
    uses_tools: bool = False
    """Whether the gateway's model has to obey `TOOL name {json}`."""


class Suite(list[Scene]):
    def scene(self, name: str, uses_tools: bool = False) -> Callable[[Play], Play]:
        def add(play: Play) -> Play:
            self.append(Scene(name, play, uses_tools))
            return play

        return add

"""A scene is a named behaviour, and the steps that show it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partialmethod

from .client import Client
from .expectations import Json

Play = Callable[[Client], Awaitable[None]]
Opening = Callable[[Client], Awaitable[object]]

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
    opening: Opening | None = None


class Suite(list[Scene]):
    def scene(
        self, name: str, uses_tools: bool = False, opening: Opening | None = None
    ) -> Callable[[Play], None]:
        return lambda play: self.append(Scene(name, play, uses_tools, opening))

    on_an_agent = partialmethod(scene, opening=Client.register)
    on_a_call = partialmethod(scene, opening=Client.chat)

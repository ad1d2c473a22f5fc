"""How a client reaches a server, and the topics on which frames travel through a broker."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..errors import Position
from .types import Field

Transport: TypeAlias = Literal["websocket", "lines", "content-length"]

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
"""A parameter in an address or a topic, such as `{region}`."""


@dataclass(frozen=True)
class Connection:
    """Only a WebSocket has more than its transport. Parameters and headers are scalars."""

    position: Position
    transport: Transport = "websocket"
    address: str = ""
    parameters: tuple[Field, ...] = ()
    headers: tuple[Field, ...] = ()
    subprotocol: str = ""

    @property
    def query(self) -> tuple[Field, ...]:
        """The parameters that the address does not name."""
        named = PLACEHOLDER.findall(self.address)
        return tuple(each for each in self.parameters if each.name not in named)


def topic_levels(topic: str) -> list[str]:
    return topic.split(topic_separator(topic))


def topic_separator(topic: str) -> str:
    return "/" if "/" in topic else "."


def topic_pattern(topic: str) -> str:
    """The ECMA-262 pattern of a topic's names. A parameter stands for one level of the name.

    Levels are split by `/` in a topic that has one, as on MQTT, and by `.` in any other.
    """
    level = f"[^{topic_separator(topic)}]+"
    fixed = PLACEHOLDER.split(topic)[::2]
    return "^" + level.join(re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", each) for each in fixed) + "$"

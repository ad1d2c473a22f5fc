"""A type for each message, from among the names that the document has for it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from ....casing import readable_case
from ....loader.define.names import MAX_NAME_LENGTH, MESSAGE_TYPE
from ...read.sources import unaccented

_Message = TypeVar("_Message")
# What generators such as FastStream call every message.
_MEANINGLESS = re.compile("(Subscribe|Publish)?Message")
# Leaves room for a number.
_MAX_STEM = MAX_NAME_LENGTH - 8


def is_type(text: object) -> bool:
    fits = isinstance(text, str) and len(text) <= MAX_NAME_LENGTH
    return fits and bool(MESSAGE_TYPE.fullmatch(str(text)))


def words(text: str) -> str:
    """`orders.{region}.placed` gives `orders_region_placed`."""
    return "_".join(re.findall("[A-Za-z0-9]+", unaccented(text)))[:_MAX_STEM]


def _code_name(type_: str) -> str:
    """Equal for two types that would get one class or one file."""
    return readable_case(type_).lower()


class MessageTypes(Generic[_Message]):
    """Hands out one direction's types.

    Each message offers names, the best first: its tag, and then others. A name that several offer
    in the same place tells none of them apart, so it goes last, and the order of the document does
    not decide which of them gets it.
    """

    def __init__(self, offered: Mapping[_Message, Sequence[str]]) -> None:
        self._offered = {
            message: [each if is_type(each) else words(each) for each in names]
            for message, names in offered.items()
        }
        self._uses = Counter(
            (rank, _code_name(name))
            for names in self._offered.values()
            for rank, name in enumerate(names)
        )
        self._taken: set[str] = set()

    def take(self, message: _Message) -> str:
        """The best that is free, or else the best with a number."""
        ranked = sorted(
            (rank > 0 and self._is_poor(rank, name), rank, name)
            for rank, name in enumerate(self._offered[message])
            if name
        )
        names = [name for *_, name in ranked] or ["message"]
        wanted = next((each for each in names if _code_name(each) not in self._taken), names[0])
        name, count = wanted, 1
        while _code_name(name) in self._taken:
            count += 1
            name = f"{wanted[:_MAX_STEM]}_{count}"
        self._taken.add(_code_name(name))
        return name

    def _is_poor(self, rank: int, name: str) -> bool:
        return self._uses[rank, _code_name(name)] > 1 or bool(_MEANINGLESS.fullmatch(name))

"""The ids that a command may have, in the order of their use."""

from dataclasses import dataclass
from typing import Any, Protocol


class Ids(Protocol):
    """A range, a tuple or `TextIds`."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


@dataclass(frozen=True)
class TextIds:
    """A prefix, then a counter of `shortest` to `longest` characters of the alphabet."""

    prefix: str
    alphabet: str
    shortest: int
    longest: int

    def __len__(self) -> int:
        return int(len(self.alphabet) ** self.longest)

    def __getitem__(self, index: int, /) -> str:
        index, counter = (index + 1) % len(self), ""
        while index or len(counter) < self.shortest:
            index, digit = divmod(index, len(self.alphabet))
            counter = self.alphabet[digit] + counter
        return self.prefix + counter

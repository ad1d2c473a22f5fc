"""A file's bytes as text, in which an index gives a line and a column."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from ...errors import Position, Problem, SpecError

CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
"""The characters that a spec cannot hold, even as escapes."""


class Unreadable(SpecError):
    """A problem that stops the reading of a file."""

    def __init__(self, position: Position, message: str) -> None:
        super().__init__("", [Problem(position, message)])
        self.position, self.message = position, message


@dataclass(frozen=True, eq=False)
class FileText:
    file: str
    text: str = ""

    def position(self, index: int) -> Position:
        line = bisect_right(self._line_starts, index)
        return Position(self.file, line, index - self._line_starts[line - 1] + 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(each.end() for each in re.finditer("\n", self.text))]


def decode(file: str, content: bytes, forbidden: re.Pattern[str] = CONTROL) -> FileText:
    """UTF-8 text with no byte order mark, whose lines end in line feeds. Raises `Unreadable`."""
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        message = f"byte 0x{error.object[error.start]:02X} is not UTF-8; save the file as UTF-8"
        raise Unreadable(Position.after(file, before), message) from error
    if found := forbidden.search(text):
        message = f"{control_message(found[0])}; remove it, and save the file as UTF-8"
        raise Unreadable(Position.after(file, text[: found.start()]), message)
    return FileText(file, text)


def control_message(character: str) -> str:
    return f"the control character U+{ord(character):04X} is not allowed"

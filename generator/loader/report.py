"""Collects the problems of one load, and leaves out those that only follow from earlier ones."""

import difflib
import re
from collections.abc import Collection

from ..casing import pascal_case, readable_case
from ..errors import Position, Problem, quoted

# Each search compares a word with every candidate, so their number is bounded.
_MAX_SEARCHES = 100
# What JSON Schema and programming languages call our words.
_SYNONYMS = {
    "description": "doc",
    "properties": "fields",
    "payload": "data",
    "min": "minimum",
    "max": "maximum",
    "str": "string",
    "int": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "dict": "object",
}


class Report:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.notices: list[Problem] = []
        self.preset: Position | None = None
        """Where the spec names a preset. All that the preset defines has this position."""
        self._final: set[Position] = set()
        self._dropped: set[str] = set()
        self._searches = 0

    def add(self, position: Position, message: str) -> None:
        if position not in self._final:
            self.problems.append(Problem(position, message))

    def add_final(self, position: Position, message: str) -> None:
        """Reports a misread value, and silences later reports at the same position."""
        self.add(position, message)
        self._final.add(position)

    def blame_the_spec(self) -> None:
        """A preset is sound alone, so a fault found in it follows from the spec's own text."""
        own = [each for each in self.problems if each.position != self.preset]
        self.problems = own or [
            Problem(each.position, f"the preset does not fit what is laid over it: {each.message}")
            for each in self.problems
        ]

    def mark_dropped(self, text: str) -> None:
        """Remembers the words in dropped text: a name that seems unknown may be defined there."""
        for word in set(re.findall(r"[\w.:@+/$-]+", text)):
            self._dropped.update((word.rstrip(":"), pascal_case(word), readable_case(word)))

    def was_dropped(self, name: str) -> bool:
        return name in self._dropped

    def unknown(
        self, position: Position, what: str, name: str, known: Collection[str], advice: str = ""
    ) -> None:
        """`advice` is given where no known name is close."""
        if not self.was_dropped(name):
            hint = self.suggestion(name, known) or (advice and f"; {advice}")
            self.add(position, f"unknown {what} {quoted(name)}{hint}")

    def suggestion(self, word: str, known: Collection[str]) -> str:
        self._searches += 1
        if self._searches > _MAX_SEARCHES:
            return ""
        by_lower = {each.lower(): each for each in known}
        wanted = word.lower()
        if _SYNONYMS.get(wanted) in by_lower:
            wanted = _SYNONYMS[wanted]
        close = difflib.get_close_matches(wanted, by_lower, n=1, cutoff=0.7)
        return f"; did you mean {quoted(by_lower[close[0]])}?" if close else ""


def place(position: Position) -> str:
    return position.under("")

"""Why the tool could not do its job. The command line prints these and exits with 2."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Position:
    """A place in a spec. `file` is a POSIX path inside the spec folder; counts start at 1."""

    file: str
    line: int
    column: int

    def under(self, folder: str) -> str:
        """`folder/file:line:column`, as editors and terminals link it."""
        prefix = "" if folder in ("", ".") else folder.rstrip("/") + "/"
        return f"{prefix}{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Problem:
    position: Position
    message: str


class WiresmithError(Exception):
    """A failure whose text is ready for the user."""


class SpecError(WiresmithError):
    """Every problem of one spec, a line for each, in file order."""

    def __init__(self, folder: str, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        lines = (f"{each.position.under(folder)}: {each.message}" for each in self.problems)
        super().__init__("\n".join(lines))


def quoted(text: str) -> str:
    """Users' text inside a message: on one line, and short."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


FAILURES = (WiresmithError, OSError, UnicodeEncodeError)
"""What comes of the user's input or machine, and never shows as a traceback."""


def format_error(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'wiresmith'}: {error.strerror or error}"
    if isinstance(error, UnicodeEncodeError):
        letters = error.object[error.start : error.end]
        return f"wiresmith: this locale cannot spell {letters!a} in a name; set PYTHONUTF8=1"
    return str(error)

"""Why the tool could not do its job. The command line prints these and exits with 2."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# Control characters, line separators, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True, order=True)
class Position:
    """A place in a spec. `file` is a POSIX path inside the spec folder; counts start at 1."""

    file: str
    line: int
    column: int

    @classmethod
    def after(cls, file: str, text: str) -> "Position":
        """The position just after `text`, which is the start of the file."""
        return cls(file, text.count("\n") + 1, len(text) - text.rfind("\n"))

    def under(self, folder: str) -> str:
        """`folder/file:line:column`, as editors and terminals link it."""
        prefix = "" if folder in ("", ".") else folder.rstrip("/") + "/"
        return printable(f"{prefix}{self.file}:{self.line}:{self.column}")


@dataclass(frozen=True, order=True)
class Problem:
    position: Position
    message: str

    def under(self, folder: str, label: str = "") -> str:
        return f"{self.position.under(folder)}: {label}{printable(self.message)}"


class WiresmithError(Exception):
    """A failure whose text is ready for the user."""


class SpecError(WiresmithError):
    """Every problem of one spec, a line for each, in file order."""

    def __init__(self, folder: str, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(each.under(folder) for each in self.problems))


def printable(text: object) -> str:
    """Users' text, such as a path, on one line and with nothing that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def quoted(text: str) -> str:
    """Users' text inside a message: on one line, and short."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Iterable[str], most: int) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if distinct[most:] else ""
    return ", ".join(distinct[:most]) + more


FAILURES = (WiresmithError, OSError, UnicodeEncodeError)
"""Errors caused by the user's input or machine. They are shown without a traceback."""


def format_error(error: Exception) -> str:
    if isinstance(error, OSError):
        return printable(f"{error.filename or 'wiresmith'}: {error.strerror or error}")
    if isinstance(error, UnicodeEncodeError):
        letters = error.object[error.start : error.end]
        return f"wiresmith: this locale cannot spell {letters!a} in a name; set PYTHONUTF8=1"
    return "\n".join(map(printable, str(error).split("\n")))

"""A project's `header`, as a comment at the top of each source file."""

import posixpath
import re

from ..errors import printable
from .target import Files

# Only line comments, since no text on one line can end them.
_SUFFIXES = {
    "#": ".py .pyi .toml .yaml .yml .sh .rb .ex .exs .jl .graphql",
    "//": ".ts .mts .cts .tsx .js .mjs .cjs .jsx .go .rs .java .kt .kts .scala .swift .cs .fs"
    " .dart .c .h .cc .cpp .hpp .zig .proto",
    "--": ".lua .hs .elm .sql",
}
_MARKS = {suffix: mark for mark, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def with_header(files: Files, header: str | None) -> Files:
    if not header:
        return files
    lines = [printable(line.expandtabs()) for line in header.strip("\r\n").splitlines()]
    return {path: _headed(path, text, lines) for path, text in files.items()}


def _headed(path: str, text: str, lines: list[str]) -> str:
    suffix = posixpath.splitext(path)[1]
    if suffix not in _MARKS:
        return text
    if suffix in (".py", ".pyi", ".rb") and re.search("coding[:=]", " ".join(lines[:2])):
        # They would take "Video coding: Acme" for the file's encoding, unless one came first.
        lines = ["coding: utf-8", *lines]
    if suffix in (".java", ".scala"):
        # They read an escaped line break as a real one, even in a comment.
        lines = [re.sub(r"\\+u", r"\\\\u", line) for line in lines]
    comment = "".join(f"{_MARKS[suffix]} {line}".rstrip() + "\n" for line in lines)
    start = text.find("\n") + 1 if text.startswith("#!/") else 0
    # The blank line keeps it from being the doc of what follows.
    return text[:start] + comment + ("\n" if text[start:] else "") + text[start:]

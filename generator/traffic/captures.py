"""Cuts captured traffic into the text of each frame, with the line on which it starts.

The first lines decide the form. JSON Lines are streamed. An array, or pretty-printed frames, are
read whole, and the standard parser finds where each frame ends. Parsing the array in one call
would lose the line numbers, and one bad value would hide all the other frames.
"""

import io
import json
import re
import zlib
from collections.abc import Iterator
from fileinput import hook_compressed
from functools import partial
from itertools import chain, islice
from typing import TypeAlias, cast

from ..errors import WiresmithError
from ..values.faults import MAX_DEPTH
from .limits import MAX_FRAME, MAX_PARSED_DEPTH, nests_past

Piece: TypeAlias = tuple[int, str]
"""The line on which a frame starts, and its text."""

MAX_DOCUMENT = 256 * 2**20
"""The most characters that are read whole."""

# A bracket alone does not make an array: a log may start with a line like `[INFO] ready`.
_OPENS_ARRAY = re.compile(r"\s*\[\s*($|[{\]\"])")
_OPENS_PRETTY_ARRAY = re.compile(r"\s*\[\s*$")
_OPENS_OBJECT = re.compile(r"\s*\{.*(?<=[^}\s])\s*$")
_CONTINUES_OBJECT = re.compile(r'\s*["}]')
_SPACE = re.compile(r"[ \t\n]*")
# Only used to find where a value ends, so it is lenient and converts no numbers.
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len, strict=False)


class Unreadable(WiresmithError):
    """The rest of the capture cannot be cut into frames."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line

    def located(self, file: str) -> str:
        return f"{file}:{self.line}: {self}" if self.line else f"{file}: {self}"


def read_capture(file: str, arrays_are_frames: bool) -> Iterator[Piece]:
    """The pieces of a file, which may be compressed. `-` is standard input.

    An array at the top is a list of frames, unless `arrays_are_frames`.
    """
    try:
        with open(0, "rb", closefd=False) if file == "-" else hook_compressed(file, "rb") as source:
            # Plain and compressed files alike can peek.
            yield from _pieces(cast(io.BufferedReader, source), arrays_are_frames)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


def _pieces(source: io.BufferedReader, arrays_are_frames: bool) -> Iterator[Piece]:
    opens_array = _OPENS_PRETTY_ARRAY if arrays_are_frames else _OPENS_ARRAY
    encoding = json.detect_encoding(source.peek(4)[:4])
    with io.TextIOWrapper(source, encoding, errors="surrogateescape") as stream:
        reads = iter(partial(stream.readline, MAX_FRAME + 1), "")
        start, first = next(
            (each for each in enumerate(reads, 1) if not each[1].isspace()), (1, "")
        )
        head = [first] if first else []
        if len(first) <= MAX_FRAME and _OPENS_OBJECT.match(first):
            # The next line tells a pretty-printed frame from a line that was cut short.
            head += islice(reads, 1)
        if opens_array.match(first) or (head[1:] and _CONTINUES_OBJECT.match(head[1])):
            yield from _values(_whole(head, stream), start, arrays_are_frames)
        else:
            yield from _lines(chain(head, reads), start)


def _lines(reads: Iterator[str], start: int) -> Iterator[Piece]:
    for piece in enumerate(reads, start):
        text = piece[1]
        if not text.isspace():
            yield piece
        # Of a line past the limit, only the start is ever held.
        while len(text) > MAX_FRAME and not text.endswith("\n"):
            text = next(reads, "")


def _whole(head: list[str], stream: io.TextIOWrapper) -> str:
    text = "".join(head)
    text += stream.read(MAX_DOCUMENT + 1 - len(text))
    if len(text) > MAX_DOCUMENT:
        raise Unreadable(
            f"an array or pretty-printed text may have at most {MAX_DOCUMENT:,} characters; "
            "JSON Lines may be of any length"
        )
    return text


def _values(text: str, start: int, arrays_are_frames: bool) -> Iterator[Piece]:
    line, counted = start, 0
    try:
        for begin, end in _spans(text, arrays_are_frames):
            line += text.count("\n", counted, begin)
            counted = begin
            yield line, text[begin:end]
    except json.JSONDecodeError as error:
        reason = f"{syntax_fault(error)}; the rest was not checked"
        raise Unreadable(reason, start + error.lineno - 1) from None


def _spans(text: str, arrays_are_frames: bool) -> Iterator[tuple[int, int]]:
    """Where each frame stands: a value at the top, or an item of an array at the top."""

    def after_space(index: int) -> int:
        space = _SPACE.match(text, index)
        return space.end() if space else index

    end = 0
    while (index := after_space(end)) < len(text):
        if arrays_are_frames or text[index] != "[":
            yield index, (end := _end_of_value(text, index))
            continue
        index = after_space(index + 1)
        more = not text.startswith("]", index)
        while more:
            yield index, (end := _end_of_value(text, index))
            index = after_space(end)
            if more := text.startswith(",", index):
                index = after_space(index + 1)
            elif not text.startswith("]", index):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, index)
        end = index + 1


def _end_of_value(text: str, start: int) -> int:
    too_deep = f"Nested more than {MAX_DEPTH} levels deep"
    try:
        end, failure = _SCANNER.raw_decode(text, start)[1], None
    except json.JSONDecodeError as error:
        end, failure = error.pos, error
    except RecursionError:
        raise json.JSONDecodeError(too_deep, text, start) from None
    if end - start > MAX_PARSED_DEPTH and nests_past(MAX_PARSED_DEPTH, text[start:end]):
        raise json.JSONDecodeError(too_deep, text, start)
    if failure:
        raise failure
    return end


def syntax_fault(error: json.JSONDecodeError) -> str:
    """The parser's complaint, in the words of a finding."""
    if error.pos >= len(error.doc.rstrip()):
        return "not JSON: it is cut short"
    reason = error.msg.removesuffix(" at").partition(" (")[0]
    return f"not JSON: {reason[0].lower()}{reason[1:]} at column {error.colno}"

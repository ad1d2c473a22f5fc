"""The YAML of a spec. Scalars are typed as in JSON, so `007`, `no` and dates stay as typed."""

import math
import re
from typing import Any

from ruamel.yaml.events import ScalarEvent

from ...errors import Position, quoted
from .composer import TEXT_TAGS, WORDS, Composer
from .nodes import Node
from .text import CONTROL, FileText, Unreadable, control_message, decode

MAX_FILE_BYTES = 16 * 2**20

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?P<fraction>(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
# The second form is a wrapped sentence whose next line starts with something like `#1`.
_CLOSE_COMMENT = re.compile(r"(?: |\n +(?=#[0-9]))(#.{0,30})")


class SpecComposer(Composer):
    max_depth = 64

    def parse(self, file: str, content: bytes) -> Node:
        """The file's document: an empty one if it cannot be read."""
        if len(content) > MAX_FILE_BYTES:
            message = f"the file is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it"
            self.report.add(Position(file, 1, 1), message)
        else:
            try:
                return self.compose(decode(file, content))
            except Unreadable as error:
                self.report.add(error.position, error.message)
        self.report.mark_dropped(content.replace(b"\0", b"").decode(errors="replace"))
        return Node(FileText(file), damaged=True)

    def read_scalar(self, node: Node, event: Any) -> None:
        text = node.text
        if event.style:
            if found := CONTROL.search(text):
                self.report.add_final(node.position, control_message(found[0]))
            return
        if found := _CLOSE_COMMENT.match(node.source.text, event.end_mark.index):
            node.comment = found[1]
        if event.tag:
            return
        if text in WORDS:
            node.scalar = WORDS[text]
        elif (number := _NUMBER.fullmatch(text)) and math.isfinite(float(text)):
            node.scalar = float(text) if number["fraction"] else int(text)
        elif number or _NOT_FINITE.fullmatch(text):
            message = f"{quoted(text)} is not a finite number; if it is text, quote it"
            self.report.add_final(node.position, message)

    def takes_tag(self, event: Any) -> bool:
        return isinstance(event, ScalarEvent) and event.tag in TEXT_TAGS

    def bare_key(self, key: Node) -> str:
        if re.match(r"\w+:(?!//)", key.text):
            hint = "put a space after a key's colon, or quote the whole text"
            raise Unreadable(key.position, f"{quoted(key.text)} has no value; {hint}")
        hint = "inside { } a comma ends the text, so quote text that holds one"
        return f"unknown key {quoted(key.text)}, with no value; {hint}"

    def repeated_key(self, mapping: Node, first: Node, value: Node) -> str:
        return f"duplicate key {quoted(first.text)}; it is also on line {first.position.line}"

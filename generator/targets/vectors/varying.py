"""The fuzzer's boundaries and edits, each made once, in the smallest frame that can hold it.

Every message's own fields are varied. The envelope, and a shape that a payload holds, are varied
only where they are met first, breadth first. So the files grow in step with the spec, and a change
to a field changes few lines but that field's.
"""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from ...errors import counted
from ...model.spec import Spec
from ...model.types import Json, Ref, Type
from ...strategies.boundaries import Boundaries
from ...strategies.building import rule_maker
from ...strategies.rules._rules import ABSENT, Edit, Flaw, put
from ...values.faults import Fault, Path, shown
from ...values.samples import NoSample
from .subjects import Subject

# Go's `bufio.Scanner` reads no longer line, and .NET no value that nests more than 64 deep.
MAX_LINE = 65_000
MAX_DEPTH = 32
_OF_KEYS = (Flaw.MISSING, Flaw.UNKNOWN_KEY, Flaw.NOT_EXACTLY_ONE)

Line = dict[str, Json]


class Variations:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._boundaries = spec, Boundaries(spec, brief=True)
        self._rule = cache(rule_maker(spec, spec.shapes))

    def lines(self, subjects: list[Subject]) -> Iterator[Line]:
        """Those of one file."""
        sheets = [_Sheet(each) for each in subjects]
        for sheet in sheets:
            self._add_whole(sheet)
        owners: dict[str | int, _Sheet] = {}
        met = {each.payload for each in subjects}
        # A type to vary, a valid frame that holds one, and its place in that frame.
        queue: deque[tuple[_Sheet, Type, Json, Path]]
        queue = deque((each, each.subject.type, None, ()) for each in sheets)
        while queue:
            sheet, type_, holder, above = queue.popleft()
            subject, edited = sheet.subject, set()
            for place, value, inner in self._boundaries.sweep(type_, full=False):
                path, frame = (*above, *place), put(holder, above, value)
                in_envelope = path and path[0] in subject.envelope
                if in_envelope and owners.setdefault(path[0], sheet) is not sheet:
                    continue
                part = _at(value, place)
                is_valid = sheet.add(frame, True, _why(path, _described(part)))
                if not (is_valid and inner) or (place, inner) in edited:
                    continue
                edited.add((place, inner))
                for edit in self._edits(inner, part):
                    sheet.add_edit(frame, edit._replace(path=(*path, *edit.path)))
                if isinstance(inner, Ref) and len(path) < MAX_DEPTH:
                    is_own = type_ is subject.type and inner.name == subject.payload
                    if is_own or inner.name not in met:
                        met.add(inner.name)
                        task = sheet, self._spec.types[inner.name], frame, path
                        # A payload's fields go ahead of the shapes that other messages hold.
                        (queue.appendleft if is_own else queue.append)(task)
        for sheet in sheets:
            yield from sheet.lines.values()

    def _add_whole(self, sheet: "_Sheet") -> None:
        subject = sheet.subject
        for example in subject.examples:
            sheet.add(example, True, "an example")
        with suppress(NoSample):
            plain = self._boundaries.plain(subject.type)
            if sheet.add(plain, True, "only what is required"):
                sheet.add_spellings(plain)
            sheet.add(self._boundaries.plain(subject.type, full=True), True, "with optional parts")

    def _edits(self, type_: Type, valid: Json) -> Iterator[Edit]:
        """Of the value itself, and of its keys. What it holds gets its own turn."""
        for edit in self._rule(type_).edits(valid):
            if not edit.path or (len(edit.path) == 1 and edit.flaw in _OF_KEYS):
                yield edit


class _Sheet:
    """One subject's lines. It takes a value only with the verdict that the value really gets."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.lines = subject, dict[tuple[str, str | None], Line]()
        self._topic = next(iter(subject.topics), None)

    def add(self, value: Json, valid: bool, why: str) -> bool:
        if self.subject.verdict(value, self._topic) is not valid or not _is_portable(value):
            return False
        return self._write(_text(value), valid, why, self._topic)

    def add_edit(self, valid: Json, edit: Edit) -> None:
        what = edit.flaw.value
        if edit.flaw is Flaw.WRONG_TYPE:
            # In a union it may have another member's JSON type, and miss only that one's limits.
            what = f"{_described(edit.value)} does not fit its type"
        elif edit.flaw not in _OF_KEYS:
            what += f" ({_described(edit.value)})"
        self.add(edit.applied_to(valid), False, _why(edit.path, what))

    def add_spellings(self, valid: Json) -> None:
        """Other ways in which a valid value may arrive, or fail to."""
        text, topic = _text(valid), self._topic
        turned = dict(reversed(valid.items())) if isinstance(valid, dict) else valid
        self._write(f" {json.dumps(turned)} ", True, "spaces, and the keys reversed", topic)
        self._write(f"{text}]", False, "not JSON: more follows the value", topic)
        if isinstance(valid, dict | list):
            self._write(text[:-1], False, "not JSON: cut short", topic)
        for other in [*self.subject.topics[1:], None] if topic else ():
            if (verdict := self.subject.verdict(valid, other)) is not None:
                self._write(text, verdict, "on another topic" if other else "with no topic", other)

    def _write(self, text: str, valid: bool, why: str, topic: str | None) -> bool:
        line: Line = {"type": self.subject.name, "valid": valid, "why": why, "text": text}
        line |= {"topic": topic} if topic else {}
        if fits := len(json.dumps(line)) <= MAX_LINE:
            self.lines.setdefault((text, topic), line)
        return fits


_text = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _is_portable(value: Json) -> bool:
    """A reader that holds numbers as doubles cannot judge an integer from 2^53 on."""
    if isinstance(value, dict | list):
        return all(map(_is_portable, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, int) or abs(value) < 2**53


def _at(value: Any, place: Path) -> Any:
    for step in place:
        value = value.get(step, ABSENT) if isinstance(value, dict) else value[step]
    return value


def _why(path: Path, what: str) -> str:
    return str(Fault(path, what))


def _described(part: object) -> str:
    if part is ABSENT:
        return "absent"
    if isinstance(part, dict | list):
        noun = "key" if isinstance(part, dict) else "item"
        return f"{shown(part)} with {counted(len(part), noun)}"
    return counted(len(part), "character") if isinstance(part, str) and part[40:] else shown(part)

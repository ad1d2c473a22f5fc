"""Type expressions, such as `map<Turn[]> | null`."""

import re
from collections.abc import Callable, Iterable

from ...errors import quoted
from ...model.types import (
    AnyType,
    BooleanType,
    ListType,
    MapType,
    NullType,
    NumberType,
    StringType,
    Type,
    UnionType,
    members_of,
)

MAX_TYPE_DEPTH = 16
BUILT_IN: dict[str, Type] = {
    "string": StringType(),
    "integer": NumberType(integer=True),
    "number": NumberType(integer=False),
    "boolean": BooleanType(),
    "null": NullType(),
    "any": AnyType(),
    "object": MapType(AnyType()),
}
_TOKEN = re.compile(r"\w[\w.]*|\S")
_HINTS = {
    "?": "use 'optional: true' for a field that may be absent, and '| null' for null",
    ",": "a map's keys are always strings: write map<T>",
    "<": "a list is T[], and a map is map<T>",
    "[": "a list is T[], and a map is map<T>",
}


class ExpressionError(ValueError):
    pass


def parse_type(text: str, shape: Callable[[str], Type]) -> Type:
    """`shape` gives the type of a name that is not built in."""
    if text in BUILT_IN:
        return BUILT_IN[text]
    parser = _Parser(text, shape)
    type_, _ = parser.union(0)
    parser.expect("")
    return type_


def union_of(types: Iterable[Type], tag: str | None = None) -> Type:
    members = tuple(dict.fromkeys(member for type_ in types for member in members_of(type_)))
    return members[0] if len(members) == 1 else UnionType(members, tag)


class _Parser:
    """Each rule gives a type, and how many lists and maps deep it is."""

    def __init__(self, text: str, shape: Callable[[str], Type]) -> None:
        self._text, self._shape = text, shape
        self._tokens = ["", *reversed(_TOKEN.findall(text))]

    def union(self, brackets: int) -> tuple[Type, int]:
        self._check_depth(brackets)
        members = [self._member(brackets)]
        while self._take("|"):
            members.append(self._member(brackets))
        return union_of(type_ for type_, _ in members), max(depth for _, depth in members)

    def expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(quoted(token) if token else "'|' or the end")

    def _member(self, brackets: int) -> tuple[Type, int]:
        if self._take("("):
            type_, depth = self.union(brackets + 1)
            self.expect(")")
        elif self._take("map"):
            self.expect("<")
            value, depth = self.union(brackets + 1)
            type_, depth = MapType(value), depth + 1
            self.expect(">")
        elif self._tokens[-1][:1].isalnum():
            name = self._tokens.pop()
            if self._tokens[-1] == "<":
                raise self._unexpected("'|' or the end")
            type_, depth = BUILT_IN.get(name) or self._shape(name), 0
        else:
            raise self._unexpected("a type")
        while self._take("["):
            self.expect("]")
            type_, depth = ListType(type_), depth + 1
        self._check_depth(depth)
        return type_, depth

    def _take(self, token: str) -> bool:
        found = self._tokens[-1] == token
        if found:
            self._tokens.pop()
        return found

    def _check_depth(self, depth: int) -> None:
        if depth > MAX_TYPE_DEPTH:
            raise ExpressionError(f"the type nests deeper than the limit of {MAX_TYPE_DEPTH}")

    def _unexpected(self, wanted: str) -> ExpressionError:
        token = self._tokens[-1]
        found = quoted(token) if token else "the end"
        hint = f"; {_HINTS[token]}" if token in _HINTS else ""
        return ExpressionError(
            f"in {quoted(self._text)}, expected {wanted} but found {found}{hint}"
        )

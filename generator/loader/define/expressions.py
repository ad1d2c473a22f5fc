"""Type expressions, such as `map<Turn[]> | null` and `[string, ...Filter]`."""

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
    TupleType,
    Type,
    UnionType,
    members_of,
)

MAX_TYPE_DEPTH = 16
MAX_TUPLE_ITEMS = 64
BUILT_IN: dict[str, Type] = {
    "string": StringType(),
    "integer": NumberType(integer=True),
    "number": NumberType(integer=False),
    "boolean": BooleanType(),
    "null": NullType(),
    "any": AnyType(),
    "object": MapType(AnyType()),
}
_TOKEN = re.compile(r"\w[\w.]*|\.\.\.|\S")
_HINTS = {
    "?": "use 'optional: true' for a field that may be absent, and '| null' for null",
    ",": "a map's keys are always strings: write map<T>; a tuple is [A, B]",
    "...": "only the last item of a tuple may repeat, as in [A, ...B]",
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
    """Each rule gives a type, and how many lists, tuples and maps deep it is."""

    def __init__(self, text: str, shape: Callable[[str], Type]) -> None:
        self._text, self._shape = text, shape
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._taken: list[str] = []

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
        elif self._take("["):
            type_, depth = self._tuple(brackets + 1)
        elif self._take("map"):
            self.expect("<")
            value, depth = self.union(brackets + 1)
            type_, depth = MapType(value), depth + 1
            self.expect(">")
        elif self._tokens[-1][:1].isalnum():
            self._take(name := self._tokens[-1])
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

    def _tuple(self, brackets: int) -> tuple[Type, int]:
        if self._tokens[-1] in ("]", "..."):
            raise self._invalid("a tuple needs a first item, as in [A, ...B]; a list is T[]")
        items = [self.union(brackets)]
        rest: list[tuple[Type, int]] = []
        while not rest and self._take(","):
            (rest if self._take("...") else items).append(self.union(brackets))
        if len(items) > MAX_TUPLE_ITEMS:
            raise ExpressionError(f"the tuple is over the limit of {MAX_TUPLE_ITEMS} items")
        if rest and self._tokens[-1] == ",":
            raise self._invalid(_HINTS["..."])
        # In TypeScript, ...T[] means what ...T does here, so either reading would surprise someone.
        if rest and self._taken[-2:] == ["[", "]"]:
            raise self._invalid("write ...T for any number of T, or ...(T[]) if each is a list")
        self.expect("]")
        type_ = TupleType(tuple(each for each, _ in items), rest[0][0] if rest else None)
        return type_, 1 + max(depth for _, depth in items + rest)

    def _invalid(self, problem: str) -> ExpressionError:
        return ExpressionError(f"in {quoted(self._text)}, {problem}")

    def _take(self, token: str) -> bool:
        found = self._tokens[-1] == token
        if found:
            self._taken.append(self._tokens.pop())
        return found

    def _check_depth(self, depth: int) -> None:
        if depth > MAX_TYPE_DEPTH:
            raise ExpressionError(f"the type nests deeper than the limit of {MAX_TYPE_DEPTH}")

    def _unexpected(self, wanted: str) -> ExpressionError:
        token = self._tokens[-1]
        found = quoted(token) if token else "the end"
        hint = f"; {_HINTS[token]}" if token in _HINTS else ""
        return self._invalid(f"expected {wanted} but found {found}{hint}")

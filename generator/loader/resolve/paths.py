"""Paths into frames, such as `data.id`, and whether an id that is repeated fits where it goes."""

from collections.abc import Iterable

from ...errors import quoted
from ...model.exchanges import KeyPath
from ...model.spec import Message, Spec
from ...model.types import (
    AnyType,
    ConstType,
    EnumType,
    NumberType,
    ObjectType,
    StringType,
    TupleType,
    Type,
)
from ..define.definitions import Definitions
from ..read.nodes import Node

_KINDS: dict[type, set[type]] = {NumberType: {int}, StringType: {str}, AnyType: {int, str}}


class Paths:
    def __init__(self, spec: Spec, types: Definitions) -> None:
        self._spec, self._incomplete, self._report = spec, types.incomplete, types.report

    def read(self, message: Message, node: Node, whose: str = "") -> KeyPath:
        """Reports a path that leads nowhere in the message's frame."""
        path = tuple(node.text.split("."))
        for length, key in enumerate(path):
            if not self.types_at(message, path[: length + 1]):
                keys = self.keys(self.types_at(message, path[:length]))
                top = whose or f"the {message.direction}'s frame"
                holder = quoted(".".join(path[:length])) if length else top
                hint = f"; its fields are {', '.join(keys[:12])}" if keys else "; give it 'fields'"
                hint = self._report.suggestion(key, keys) or hint
                if self.is_complete(message):
                    self._report.add(node.position, f"{holder} has no field {quoted(key)}{hint}")
                break
        return path

    def types_at(self, message: Message, path: KeyPath) -> list[Type]:
        if message.payload not in self._spec.shapes:
            return []
        return self._spec.types_at(self._spec.frame_type(message), path)

    def is_complete(self, message: Message) -> bool:
        """No error left a placeholder in its frame."""
        if message.payload not in self._spec.shapes:
            return False
        return not self._incomplete or self._incomplete.isdisjoint(
            self._spec.reached_from(self._spec.frame_type(message))
        )

    def keys(self, types: Iterable[Type]) -> list[str]:
        found: list[str] = []
        for holder in (each for type_ in types for each in self._spec.alternatives(type_)):
            if isinstance(holder, ObjectType):
                found += holder.by_name
            elif isinstance(holder, TupleType):
                found += map(str, range(len(holder.items)))
        return list(dict.fromkeys(found))

    def kinds(self, types: Iterable[Type]) -> set[type]:
        """Which of `int` and `str` they can hold. Ids and codes are one or the other."""
        found: set[type] = set()
        for each in (each for type_ in types for each in self._spec.alternatives(type_)):
            if isinstance(each, ConstType):
                found.add(type(each.value))
            else:
                found |= _KINDS.get(type(each.base if isinstance(each, EnumType) else each), set())
        return found & {int, str}

    def misfit(self, asked: list[Type], follower: Message, path: KeyPath) -> str:
        """Why the path cannot hold a request's id of these types, or nothing if it can."""
        held, wanted = self.types_at(follower, path), self.kinds(asked)
        if not (asked and held) or wanted & self.kinds(held):
            return ""
        if not wanted:
            return "the request's id must be text or a number; name a field that is"
        kind = " or ".join(
            word for each, word in ((str, "text"), (int, "a number")) if each in wanted
        )
        return (
            f"{quoted('.'.join(path))} of {quoted(follower.type)} cannot hold the request's id, "
            f"which is {kind}; give both one type"
        )

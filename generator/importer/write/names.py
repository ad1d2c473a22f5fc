"""Names for shapes and attributes that stay valid, and apart, in generated code."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ...casing import snake_case
from ...loader.define.entries import joined_words
from ...loader.define.names import MAX_NAME_LENGTH, SHAPE_NAME
from ...model.types import AnyType, ConstType, Field, NumberType, Type
from ...targets.python.names import attributes
from ..convert.types.unions import const_of
from ..draft import ANY_OBJECT, NOWHERE, DraftShape
from ..read.documents import Place
from ..read.sources import stem

# Leaves room below the loader's limit for a number.
_MAX_LENGTH = MAX_NAME_LENGTH - 8
# Fern names a schema after its whole path, in which the message's name repeats the channel's.
_PATH_TO_MESSAGE = re.compile(r"^Channels(\w{1,40}?)Messages(?=\1)")
_MAX_COMPARED_MEMBERS = 20


def shape_name(wanted: str) -> str:
    """The source's own name if it is valid, and else the nearest that is."""
    if not SHAPE_NAME.fullmatch(wanted):
        plain = "".join(c for c in unicodedata.normalize("NFKD", wanted) if c.isascii())
        wanted = joined_words(f"Shape {plain}" if re.match(r"[\W_]*(\d|$)", plain) else plain)
    return wanted[:_MAX_LENGTH]


def source_names(name: str, place: Place | None, root: Place) -> list[str]:
    """For a shape that the source names: that name, then with what it is defined in."""
    names = [_PATH_TO_MESSAGE.sub("", name), name]
    if place and place.path[:-2] and place.path[-2] in ("definitions", "$defs"):
        names.append(joined_words(str(place.path[-3])) + shape_name(name))
    if place and place.file != root.file:
        names.append(joined_words(stem(place)) + shape_name(name))
    return [*names, f"{name}Shape"]


def kind_word(type_: Type) -> str:
    """What kind of type it is. For one without parts, that is its whole type expression."""
    if isinstance(type_, NumberType) and type_.integer:
        return "integer"
    return "object" if type_ == ANY_OBJECT else type(type_).__name__.removesuffix("Type").lower()


def member_name(member: DraftShape, members: Sequence[DraftShape], tag: str | None = None) -> str:
    """What sets a union's member apart: a constant, a field that the others lack, or its kind."""
    others = [each for each in members[:_MAX_COMPARED_MEMBERS] if each is not member]
    if isinstance(member.type, ConstType):
        return joined_words(f"x {member.type.value}")[1:]
    for key in [tag] if tag is not None else member.fields:
        value = const_of(member.at(key))
        if value is not None and all(const_of(each.at(key)) != value for each in others):
            return joined_words(f"x {value}")[1:]
    theirs = {key for each in others for key in each.fields}
    keys = sorted(member.fields, key=theirs.__contains__)
    return joined_words(keys[0] if keys else kind_word(member.type))


class ShapeNames:
    """Hands out names. Two that give one strategy, like `LLMUsage` and `LlmUsage`, are the same."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def is_free(self, name: str) -> bool:
        return snake_case(name) not in self._uses

    def take(self, *wanted: str) -> str:
        """The first that is free, or else the last with a number."""
        names = [shape_name(each) for each in wanted]
        name, key = next(filter(self.is_free, names), names[-1]), snake_case(names[-1])
        while not self.is_free(name):
            self._uses[key] += 1
            name = f"{names[-1]}{self._uses[key]}"
        self._uses[snake_case(name)] = 1
        return name


def python_names(wire_names: Iterable[str]) -> dict[str, str]:
    """A `python_name` for each of an object's fields that would share its attribute."""
    wire_names = list(wire_names)
    if all(re.fullmatch("[a-z](?:[a-zA-Z0-9_]*[a-zA-Z0-9])?", name) for name in wire_names):
        return {}
    usual = attributes(tuple(Field(name, AnyType(), NOWHERE) for name in wire_names))
    taken, chosen = {*wire_names, *usual.values()}, {}
    owners = set(wire_names)
    for wire_name, name in usual.items():
        if name != wire_name and name in owners:
            count = 2
            while (other := f"{name.rstrip('_')}_{count}") in taken:
                count += 1
            chosen[wire_name] = other
            taken.add(other)
        owners.add(name)
    return chosen

"""Names for shapes and attributes that stay valid, and apart, in generated code."""

import re
import unicodedata
from collections.abc import Iterable

from ...casing import readable_case, snake_case
from ...model.types import AnyType, Field
from ...targets.python.names import attributes
from ..draft import NOWHERE
from ..read.documents import Place
from ..read.sources import stem

# Leaves room below the loader's limit for a number.
_MAX_LENGTH = 120
_VALID = re.compile(r"[A-Z][A-Za-z0-9_]*")
# Fern names a schema after its whole path, in which the message's name repeats the channel's.
_PATH_TO_MESSAGE = re.compile(r"^Channels(\w{1,40}?)Messages(?=\1)")


def joined_words(text: str) -> str:
    """`user_id` gives `UserId`: what a field adds to its owner's name, as the loader has it."""
    words = re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKD", text))
    return readable_case("-".join(words)) if words else "Field"


def shape_name(wanted: str) -> str:
    """The source's own name if it is valid, and else the nearest that is."""
    if not _VALID.fullmatch(wanted):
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

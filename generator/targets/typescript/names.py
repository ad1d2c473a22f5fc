"""The names that a spec's parts take in TypeScript."""

from collections.abc import Iterable, Iterator

from ...casing import ascii_words, free_name, snake_case
from ...errors import Problem
from ...model.spec import Direction, Spec, opposite
from ..classes import PACKAGE_NAMES, class_clashes, frame_class

# What the modules define beside the spec's types. The last two lines are of no use to TypeScript,
# but released packages have a type `Field_`, and must keep it.
_RESERVED_TYPES = PACKAGE_NAMES.union(
    """
    CommandsByType EventsByType ExactlyOneOf Record ResultsByCommand ResultsByEvent WhenAbsent
    Annotated Any BaseModel ClassVar False Field Literal None Optional TYPE_CHECKING True
    TypeAlias Union WireModel
    """.split()
)
INHERITED = frozenset(
    """
    constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
    """.split()
)
"""The members that every object has."""


def class_name(shape_name: str) -> str:
    return f"{shape_name}_" if shape_name in _RESERVED_TYPES else shape_name


def _camel_names(spec: Spec, direction: Direction) -> Iterator[tuple[str, str]]:
    """Each message's type, and its name before any clash is settled."""
    suffix = f"{direction.title()}Frame"
    stems = {
        t: frame_class(spec, m).removesuffix(suffix) for t, m in spec.messages[direction].items()
    }
    if binary := spec.binary.get(direction):
        stems[binary.type] = ascii_words(binary.type, "_").lstrip("0123456789_") or "binary"
    for type_, stem in stems.items():
        first, *rest = snake_case(stem).split("_")
        yield type_, first + "".join(word.capitalize() for word in rest)


def _free_names(wanted: Iterable[tuple[str, str]], taken: set[str]) -> dict[str, str]:
    names = {}
    for type_, name in wanted:
        names[type_] = free_name(name, taken)
        taken.add(names[type_])
    return names


def method_names(spec: Spec, sends: Direction = "command") -> dict[str, str]:
    """By the message's type."""
    # The class's own members. With `then`, `await` would call the client.
    taken = {*INHERITED, "close", "send", "using", "then", "toJSON"}
    return _free_names(_camel_names(spec, sends), taken)


def handler_names(spec: Spec, sends: Direction) -> dict[str, str]:
    """By the type of the message that the side receives."""
    wanted = ((t, f"on{n[:1].upper()}{n[1:]}") for t, n in _camel_names(spec, opposite(sends)))
    return _free_names(wanted, set(method_names(spec, sends).values()))


def problems(spec: Spec) -> Iterator[Problem]:
    return class_clashes(spec, class_name)

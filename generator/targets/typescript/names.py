"""The names that a spec's parts take in TypeScript."""

from collections.abc import Iterator

from ...casing import free_name, snake_case
from ...errors import Problem
from ...model.spec import Spec
from ..classes import PACKAGE_NAMES, class_clashes, frame_class

# What the modules define beside the spec's types. The last two lines are of no use to TypeScript,
# but released packages have a type `Field_`, and must keep it.
_RESERVED_TYPES = PACKAGE_NAMES.union(
    """
    CommandsByType EventsByType ExactlyOneOf Record ResultsByCommand WhenAbsent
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


def method_names(spec: Spec) -> dict[str, str]:
    """By the command's type."""
    # The client's own members. With `then`, `await` would call the client.
    taken, names = {*INHERITED, "close", "send", "using", "then", "toJSON"}, {}
    for type_, command in spec.messages["command"].items():
        stem = frame_class(spec, command).removesuffix("CommandFrame")
        first, *rest = snake_case(stem).split("_")
        names[type_] = free_name(first + "".join(word.capitalize() for word in rest), taken)
        taken.add(names[type_])
    return names


def problems(spec: Spec) -> Iterator[Problem]:
    return class_clashes(spec, class_name)

"""Which module defines each class, and in what order, so that any module can be imported first."""

import keyword
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import PurePosixPath

from ...casing import snake_case
from ...model.spec import DIRECTIONS, Message, Shape, Spec
from ...model.types import ObjectType, Type, references
from ..classes import class_name, envelope_class, frame_class

SHARED_MODULE = "shared"


@dataclass(frozen=True)
class Definition:
    """A class or a type alias. `uses` names the definitions that it refers to, its base too."""

    name: str
    type: Type
    source: Shape | Message | None
    uses: tuple[str, ...]
    base: str = "WireModel"
    taken: tuple[str, ...] = ()
    """Attributes that its subclasses need."""


@dataclass
class Module:
    titles: list[str] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)


def lay_out(spec: Spec) -> dict[str, Module]:
    """A module for each spec file, and one more for what would make those import in a circle."""
    definitions: dict[str, Definition] = {}
    homes: dict[str, str] = {}
    for file, definition in _definitions(spec):
        definitions[definition.name] = definition
        homes[definition.name] = _module_name(file)
    while entangled := _entangled(definitions, homes):
        homes |= dict.fromkeys(_dependencies_first(entangled, definitions), SHARED_MODULE)

    members: dict[str, dict[str, Definition]] = defaultdict(dict)
    for name, home in homes.items():
        members[home][name] = definitions[name]
    modules = {
        home: Module([], [own[name] for name in _dependencies_first(list(own), own)])
        for home, own in sorted(members.items())
    }
    for page in spec.pages:
        if module := modules.get(_module_name(page.file)):
            module.titles.append(page.title)
    return modules


def _module_name(file: str) -> str:
    name = snake_case(str(PurePosixPath(file).with_suffix("")))
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"page_{name}"


def _definitions(spec: Spec) -> Iterator[tuple[str, Definition]]:
    def classes(type_: Type) -> tuple[str, ...]:
        return tuple(class_name(name) for name in references(type_))

    for direction in DIRECTIONS:
        envelope = ObjectType(spec.envelopes[direction])
        definition = Definition(
            envelope_class(direction),
            envelope,
            None,
            classes(envelope),
            taken=spec.framings[direction].keys,
        )
        yield spec.protocol.position.file, definition
    for page in spec.pages:
        for message in page.messages:
            whole, inherited = spec.frame_type(message), spec.envelopes[message.direction]
            assert isinstance(whole, ObjectType)
            frame = ObjectType(tuple(each for each in whole.fields if each not in inherited))
            base = envelope_class(message.direction)
            uses = (base, *classes(frame))
            yield page.file, Definition(frame_class(spec, message), frame, message, uses, base)
        for shape in page.shapes:
            yield (
                page.file,
                Definition(class_name(shape.name), shape.type, shape, classes(shape.type)),
            )


def _entangled(definitions: dict[str, Definition], homes: dict[str, str]) -> list[str]:
    """Names whose move to the shared module opens one circle of imports; none if there is none."""
    imports: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, definition in definitions.items():
        for used in definition.uses:
            if homes[used] != homes[name]:
                imports[homes[name]][homes[used]].append(used)
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        circle = pairwise(error.args[1])
        links = [imports[user][home] for home, user in circle if home != SHARED_MODULE]
        return min(links, key=len)
    return []


def _dependencies_first(names: list[str], among: dict[str, Definition]) -> list[str]:
    """The names and all that they reach, each after what it uses unless the two form a cycle."""
    ordered: list[str] = []
    seen: set[str] = set()
    # An explicit stack, since a chain of shapes may be longer than Python's recursion limit.
    stack = [(name, False) for name in reversed(names)]
    while stack:
        name, ready = stack.pop()
        if ready:
            ordered.append(name)
        elif name in among and name not in seen:
            seen.add(name)
            stack += [(name, True), *((used, False) for used in reversed(among[name].uses))]
    return ordered

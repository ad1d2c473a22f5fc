"""Which module defines each class, and in what order, so that any module can be imported first."""

import keyword
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import PurePosixPath

from ...casing import free_name, portable, readable_case, snake_case
from ...model.spec import DIRECTIONS, Direction, Message, Shape, Spec
from ...model.types import Field, ObjectType, Ref, Type, parts, references
from ..classes import envelope_class, frame_class
from .names import attributes, class_name, envelope_attributes, layout_attributes, own_fields
from .source import natural

SHARED_MODULE = "shared"


@dataclass(frozen=True)
class Definition:
    """A class or a type alias. `uses` names the definitions that it refers to, its base too."""

    name: str
    type: Type
    source: Shape | Message | None
    uses: tuple[str, ...]
    attributes: Mapping[str, str] = field(default_factory=dict)
    """The Python name of each field of a class, by wire name."""
    base: str = "WireModel"
    inherited: tuple[Field, ...] = ()
    inherited_attributes: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def levels(self) -> int:
        """How deeply its type nests, without following references."""
        return _levels(self.type)

    @cached_property
    def is_frame(self) -> bool:
        return isinstance(self.source, Message) and isinstance(self.type, ObjectType)


@dataclass
class Module:
    titles: list[str] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)


@lru_cache(maxsize=2)
def lay_out(spec: Spec) -> dict[str, Module]:
    """A module for each spec file, and a shared one for what would cause an import cycle."""
    definitions: dict[str, Definition] = {}
    homes: dict[str, str] = {}
    for file, definition in _definitions(spec):
        definitions[definition.name] = definition
        homes[definition.name] = _module_name(file)
    while shared := _cycle_breakers(definitions, homes):
        homes |= dict.fromkeys(dependencies_first(shared, definitions), SHARED_MODULE)

    members: dict[str, dict[str, Definition]] = defaultdict(dict)
    for name, home in homes.items():
        members[home][name] = definitions[name]
    modules = {
        home: Module([], [own[name] for name in dependencies_first(list(own), own)])
        for home, own in sorted(members.items(), key=lambda each: natural(each[0]))
    }
    for page in spec.pages:
        if module := modules.get(_module_name(page.file)):
            module.titles.append(page.title)
    return modules


def _module_name(file: str) -> str:
    name = portable(snake_case(str(PurePosixPath(file).with_suffix(""))))
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"page_{name}"


@lru_cache(maxsize=2)
def returned_names(spec: Spec) -> dict[tuple[Direction, str], str]:
    """The class or alias of what each request returns. A type that has no name is given one."""
    messages = (message for page in spec.pages for message in page.messages)
    names, taken = {}, {*map(class_name, spec.shapes), *(frame_class(spec, m) for m in messages)}
    for request in (*spec.messages["command"].values(), *spec.messages["event"].values()):
        key = request.direction, request.type
        if isinstance(request.returns, Ref):
            names[key] = class_name(request.returns.name)
        elif request.returns is not None:
            names[key] = free_name(f"{readable_case(request.type)}Result", taken)
            taken.add(names[key])
    return names


def absent_tag(spec: Spec, definition: Definition) -> str | None:
    """A late reply comes among the frames that have a tag, where a loop tests this attribute."""
    reply = definition.source
    if not (definition.is_frame and isinstance(reply, Message) and reply.whole_frame):
        return None
    if reply.type not in spec.reply_types[reply.direction] or not spec.tagged(reply.direction):
        return None
    framing, shape = spec.framings[reply.direction], spec.resolve(Ref(reply.payload))
    name = layout_attributes(framing)[framing.tag]
    own = attributes(shape.fields) if isinstance(shape, ObjectType) else {"root": "root"}
    return None if framing.tag in own or name in own.values() else name


def _definitions(spec: Spec) -> Iterator[tuple[str, Definition]]:
    """Each definition, with the spec file that it comes from."""
    envelopes = {direction: envelope_attributes(spec, direction) for direction in DIRECTIONS}
    for direction, names in envelopes.items():
        envelope = ObjectType(spec.envelopes[direction])
        name = envelope_class(direction)
        yield (
            spec.protocol.position.file,
            Definition(name, envelope, None, _classes(envelope), names),
        )
    for page in spec.pages:
        for message in page.messages:
            if message.whole_frame:
                yield page.file, _whole_frame(spec, message)
            else:
                yield page.file, _tagged_frame(spec, message, envelopes[message.direction])
            if (returns := message.returns) is not None and not isinstance(returns, Ref):
                name = returned_names(spec)[message.direction, message.type]
                yield page.file, Definition(name, returns, message, _classes(returns))
        for shape in page.shapes:
            name, type_ = class_name(shape.name), shape.type
            names = attributes(type_.fields) if isinstance(type_, ObjectType) else {}
            yield page.file, Definition(name, type_, shape, _classes(type_), names)


def _levels(type_: Type) -> int:
    return 1 + max(map(_levels, parts(type_)), default=0)


def _classes(type_: Type) -> tuple[str, ...]:
    return tuple(class_name(name) for name in references(type_))


def _tagged_frame(spec: Spec, message: Message, envelope: Mapping[str, str]) -> Definition:
    """A subclass of the envelope."""
    framing, whole = spec.framings[message.direction], spec.frame_type(message)
    assert isinstance(whole, ObjectType)
    frame = replace(whole, fields=own_fields(spec, message))
    names = layout_attributes(framing)
    flat = tuple(each for each in frame.fields if each.name not in names)
    taken = {*names.values(), *envelope.values()}
    for wire_name, wanted in attributes(flat, taken).items():
        names[wire_name] = free_name(wanted, taken)
        taken.add(names[wire_name])
    base = envelope_class(message.direction)
    uses = (base, *_classes(frame))
    return Definition(
        frame_class(spec, message), frame, message, uses, names, base, framing.envelope, envelope
    )


def _whole_frame(spec: Spec, message: Message) -> Definition:
    """A subclass of its shape. If the shape is not an object, the class holds it in `root`."""
    name, shape = frame_class(spec, message), spec.shapes[message.payload]
    while isinstance(shape.type, Ref):
        shape = spec.shapes[shape.type.name]
    if isinstance(shape.type, ObjectType):
        base = class_name(shape.name)
        return Definition(name, ObjectType(()), message, (base,), base=base)
    holder = ObjectType((Field("root", Ref(message.payload), message.position),))
    return Definition(name, holder, message, _classes(holder), {"root": "root"})


def _cycle_breakers(definitions: dict[str, Definition], homes: dict[str, str]) -> list[str]:
    """Names whose move to the shared module breaks one import cycle. Empty if there is none."""
    imports: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, definition in definitions.items():
        for used in definition.uses:
            if homes[used] != homes[name]:
                imports[homes[name]][homes[used]].append(used)
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        cycle = pairwise(error.args[1])
        links = [imports[user][home] for home, user in cycle if home != SHARED_MODULE]
        return min(links, key=len)
    return []


def dependencies_first(names: list[str], among: dict[str, Definition]) -> list[str]:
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

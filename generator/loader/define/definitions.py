"""The types of fields and shapes. One that cannot be built becomes `any`, so loading goes on."""

from dataclasses import dataclass, replace

from ...casing import pascal_case
from ...errors import Position, quoted
from ...model.types import (
    AnyType,
    ConstType,
    Field,
    Given,
    Json,
    ObjectType,
    OtherTag,
    Ref,
    Type,
    members_of,
)
from ..read.nodes import Node
from ..report import Report
from .constraints import with_constraints
from .entries import Entry, is_object, name_in_place
from .enums import build_enum
from .expressions import BUILT_IN, ExpressionError, parse_type, union_of
from .names import check_field_names, reserved_message
from .scalars import data, distinct, options, prose

MAX_EXTENDS_CHAIN = 32
MAX_INHERITED_FIELDS = 500_000
_FIELD_KINDS = ("type", "enum", "const", "fields")
_SHAPE_KINDS = ("fields", "type", "enum", "const", "one_of")
_GOES_WITH = {
    "open": ("enum", "fields", "one_of"),
    "closed": ("fields",),
    "reserved": ("enum", "fields"),
    "tag": ("one_of",),
    "exactly_one_of": ("fields",),
    "name": ("fields",),
}

# Types that other schema languages have.
_IN_OUR_WORDS = {
    **dict.fromkeys(("array", "list"), 'write a list as "T[]"'),
    **dict.fromkeys(("datetime", "timestamp"), "write {type: string, format: date-time}"),
    **{each: f"write {{type: string, format: {each}}}" for each in ("date", "uuid")},
    **dict.fromkeys(("bytes", "binary"), "use a string, or a message with 'binary: true'"),
}


@dataclass(frozen=True, eq=False)
class ValueCheck:
    """A default or an example, to check against its type once every shape is known."""

    what: str
    type: Type
    node: Node


@dataclass(frozen=True)
class TaggedUnion:
    """A union with a `tag`, whose members can be checked once every shape is known."""

    tag: str
    position: Position
    members: list[tuple[Type, Position]]


class Definitions:
    """Builds types, and gathers what can only be checked against the whole spec."""

    def __init__(self, entries: list[Entry], report: Report) -> None:
        self.entries, self.report = entries, report
        self.value_checks: list[ValueCheck] = []
        self.tagged: list[TaggedUnion] = []
        self.null_rules: dict[tuple[Position, str], Node] = {}
        """Each field's own `null_is_absent`, by the field's position and name."""
        self.incomplete: set[str] = set()
        """Shapes in which an error left a placeholder for some type."""
        self.owners: dict[str, Entry] = {}
        """For each shape's name, the entry that defines it."""
        self._defined_twice = set()
        for entry in entries:
            name = entry.shape_name
            if name is not None and self.owners.setdefault(name, entry) is not entry:
                self._defined_twice.add(name)
        # From a name as written to the shape. `RUNSTARTED` and `RunStarted` both name the payload
        # of `RUN_STARTED`.
        self.spellings = {
            pascal_case(entry.key): name
            for name, entry in self.owners.items()
            if entry.kind and "name" not in entry.node
        } | {name: name for name in self.owners}
        self._built: dict[Entry, Type] = {}
        self._building: list[str] = []
        self._extends_depths: dict[str, int] = {}
        self._placeholders = self._inherited = 0

    def shape_named(self, node: Node) -> str | None:
        if node.text not in self.spellings:
            self.report.unknown(node.position, "shape", node.text, self.owners)
        return self.spellings.get(node.text)

    def shape(self, entry: Entry, name: str) -> Type:
        if entry not in self._built:
            before = self._placeholders
            self._building.append(name)
            if entry.kind or entry.written_in:
                type_ = self._object(name, entry.node)
            else:
                type_ = self._definition(name, entry.position, entry.node, _SHAPE_KINDS)
            self._building.pop()
            if name in self._defined_twice or entry.node.damaged:
                type_ = self._placeholder()
            if self._placeholders > before:
                self.incomplete.add(name)
            self._built[entry] = type_
        return self._built[entry]

    def bases(self, node: Node) -> tuple[str, ...]:
        return tuple(self.spellings.get(each.text, each.text) for each in _listed(node["extends"]))

    def fields(self, owner: str, node: Node) -> tuple[Field, ...]:
        return tuple(
            self._field(name, self.type_in(owner, name, at, body), at, body.expanded())
            for name, at, body in node.pairs()
        )

    def type_in(self, owner: str, key: str, at: Position, node: Node) -> Type:
        """The type that is written under a key of its owner."""
        in_place = Ref(name_in_place(owner, key, node)) if is_object(node) else None
        return self._definition(key, at, node.expanded(), _FIELD_KINDS, in_place)

    def value(self, what: str, type_: Type, node: Node) -> Json:
        self.value_checks.append(ValueCheck(what, type_, node))
        return data(node, self.report)

    def _field(self, name: str, type_: Type, at: Position, node: Node) -> Field:
        optional = node.flag("optional") or node.damaged
        if "default" in node and not optional:
            message = "'default' says what an absent field means, so it needs 'optional: true'"
            self.report.add(node.key("default"), message)
            optional = True
        if "null_is_absent" in node:
            self.null_rules[at, name] = node["null_is_absent"]
            if not optional:
                message = "'null_is_absent' is about an absent field, so it needs 'optional: true'"
                self.report.add(node.key("null_is_absent"), message)
        given = {
            key: Given(self.value(key, type_, node[key]))
            for key in ("default", "example")
            if key in node
        }
        return Field(
            name=name,
            type=type_,
            position=at,
            optional=optional,
            doc=prose(node["doc"], self.report),
            default=given.get("default"),
            example=given.get("example"),
            unit=prose(node["unit"], self.report),
            deprecated=prose(node["deprecated"], self.report),
            formerly=tuple(distinct(node["formerly"], self.report)),
            refuses_null=node["null_is_absent"].scalar is False,
            options=options(node, "python_name"),
            unstable=node.flag("unstable"),
        )

    def _definition(
        self,
        name: str,
        at: Position,
        node: Node,
        kinds: tuple[str, ...],
        in_place: Ref | None = None,
    ) -> Type:
        written = [kind for kind in kinds if kind in node or (kind == "fields" and is_object(node))]
        if "enum" in written and "type" in written:
            written.remove("type")
        if len(written) != 1:
            if written or not node.damaged:
                has = f", but has {' and '.join(written)}" if written else ""
                self.report.add(at, f"{quoted(name)} needs exactly one of {', '.join(kinds)}{has}")
            return self._placeholder()
        for key, partners in _GOES_WITH.items():
            if key in node and written[0] not in partners:
                listed = " or ".join(f"'{each}'" for each in partners if each in kinds)
                self.report.add(node.key(key), f"'{key}' only goes with {listed}")
        before = self._placeholders
        match written[0]:
            case "type":
                type_ = self._expression(node["type"])
            case "enum":
                type_ = build_enum(node, self.report) or self._placeholder()
            case "const":
                type_ = self._const(node["const"])
            case "one_of":
                type_ = self._one_of(node)
            case _ if in_place:
                type_ = in_place if in_place.name in self.owners else self._placeholder()
            case _:
                type_ = self._object(name, node)
        if self._placeholders == before:
            type_ = with_constraints(type_, node, self.report)
        return self._placeholder() if node.damaged else type_

    def _placeholder(self) -> Type:
        self._placeholders += 1
        return AnyType()

    def _expression(self, node: Node) -> Type:
        def shape(name: str) -> Type:
            if name in self.spellings:
                return Ref(self.spellings[name])
            known = [*BUILT_IN, *self.owners]
            advice = _IN_OUR_WORDS.get(name, "")
            self.report.unknown(node.position, "type", name, known, advice)
            return self._placeholder()

        try:
            return parse_type(node.text, shape)
        except ExpressionError as error:
            self.report.add(node.position, str(error))
            return self._placeholder()

    def _const(self, node: Node) -> Type:
        value = data(node, self.report)
        if isinstance(value, str | int):
            return ConstType(value)
        message = f"write 'const' as a whole number, or quote it: \"{node.text}\""
        self.report.add(node.position, message)
        return self._placeholder()

    def _one_of(self, node: Node) -> Type:
        before = self._placeholders
        members = [
            (member, each.position)
            for each in distinct(node["one_of"], self.report).values()
            for member in members_of(self._expression(each))
        ]
        if node["one_of"].damaged or self._placeholders > before:
            return self._placeholder()
        tag = node["tag"].text if "tag" in node else None
        if tag is not None:
            self.tagged.append(TaggedUnion(tag, node.position, members))
        types = [member for member, _ in members]
        if node.flag("open") and tag is None:
            self.report.add(
                node.key("open"), "an open union needs a 'tag', to know a new member by"
            )
        elif node.flag("open") and tag is not None:
            # The known tags are filled in once every member is built.
            types.append(ObjectType((Field(tag, OtherTag(()), node.key("open")),), open=True))
        return union_of(types, tag)

    def _object(self, name: str, node: Node) -> Type:
        bases = {each.text: self._base(name, each) for each in _listed(node["extends"])}
        own = self.fields(name, node["fields"])
        sound = [each for each in bases.values() if each]
        if len(sound) < len(bases) or any(
            node[key].damaged for key in ("fields", "extends", "exactly_one_of")
        ):
            return self._placeholder()
        fields = {each.name: each for base in (*sound, ObjectType(own)) for each in base.fields}
        check_field_names(tuple(fields.values()), (), self.report)
        reserved = [each for base in sound for each in base.reserved]
        reserved += distinct(node["reserved"], self.report)
        for taken in fields.keys() & reserved:
            self.report.add(fields[taken].position, reserved_message(taken))
        choices = self._choices(node, sound, fields)
        if choices is None:
            return self._placeholder()
        is_open, closed = self._openness(node, sound)
        reserved = list(dict.fromkeys(reserved))
        return ObjectType(tuple(fields.values()), choices, is_open, tuple(reserved), closed)

    def _openness(self, node: Node, bases: list[ObjectType]) -> tuple[bool, bool]:
        """Whether it is open, and whether it is closed. What it says overrides what it inherits."""
        is_open = "open" not in node and not node.flag("closed") and any(b.open for b in bases)
        closed = "closed" not in node and not node.flag("open") and any(b.closed for b in bases)
        is_open, closed = is_open or node.flag("open"), closed or node.flag("closed")
        if is_open and closed:
            at = node.key("closed" if "closed" in node else "extends")
            self.report.add(at, "an object cannot be both 'open' and 'closed'; write just one here")
        return is_open, closed

    def _choices(
        self, node: Node, bases: list[ObjectType], fields: dict[str, Field]
    ) -> tuple[str, ...] | None:
        """The object's `exactly_one_of`: its own, or else the one that it inherits."""
        places = {k: v.position for k, v in distinct(node["exactly_one_of"], self.report).items()}
        inherited = {base.exactly_one_of for base in bases if base.exactly_one_of}
        if inherited and not places:
            places = dict.fromkeys(inherited.pop(), node.key("extends"))
            if inherited:
                message = (
                    "these shapes each have an 'exactly_one_of'; write here the one that holds"
                )
                self.report.add(node.key("extends"), message)
                return None
        for name, position in places.items():
            if name not in fields:
                self.report.unknown(position, "field", name, fields)
            elif not fields[name].optional:
                message = f"{quoted(name)} is in 'exactly_one_of', so it needs 'optional: true'"
                self.report.add(position, message)
        sound = all(name in fields and fields[name].optional for name in places)
        return tuple(places) if sound else None

    def _base(self, child: str, node: Node) -> ObjectType | None:
        """A shape that `child` extends, with each field marked as inherited. None if refused."""
        if not (name := self.shape_named(node)):
            return None
        if name in self._building:
            route = " -> ".join([*self._building[self._building.index(name) :], name])
            message = (
                f"{quoted(name)} extends itself ({route}); move the shared fields to a new shape"
            )
            self.report.add(node.position, message)
            return None
        too_deep = len(self._building) > MAX_EXTENDS_CHAIN
        type_ = AnyType() if too_deep else self.shape(self.owners[name], name)
        depth = self._extends_depths.get(name, 0) + 1
        if too_deep or depth > MAX_EXTENDS_CHAIN:
            message = f"'extends' is chained deeper than the limit of {MAX_EXTENDS_CHAIN}"
            self.report.add(node.position, message)
            return None
        if not isinstance(type_, ObjectType):
            if name not in self.incomplete:
                message = f"{quoted(name)} has no 'fields' to extend; name a shape that has"
                self.report.add(node.position, message)
            return None
        if self._inherited > MAX_INHERITED_FIELDS:
            return None
        self._inherited += len(type_.fields)
        if self._inherited > MAX_INHERITED_FIELDS:
            message = f"'extends' repeats more than the limit of {MAX_INHERITED_FIELDS:,} fields"
            self.report.add(node.position, message)
        self._extends_depths[child] = max(depth, self._extends_depths.get(child, 0))
        fields = (
            replace(each, inherited_from=each.inherited_from or name) for each in type_.fields
        )
        return replace(type_, fields=tuple(fields))


def _listed(node: Node) -> list[Node]:
    """One name, or a list of them."""
    return [node] if node.text else list(node)

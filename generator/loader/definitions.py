"""The types of fields and shapes. What cannot be built becomes `any`, which upsets no check."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ..errors import Position, quoted
from ..model.types import (
    AnyType,
    ConstType,
    EnumType,
    EnumValue,
    Field,
    Given,
    Json,
    ObjectType,
    Ref,
    Type,
    members_of,
)
from .constraints import with_constraints
from .expressions import BUILT_IN, ExpressionError, parse_type, union_of
from .names import check_field_names
from .nodes import Node
from .report import Report
from .scalars import data, distinct, options, prose

_FIELD_KINDS = ("type", "enum", "const")
_SHAPE_KINDS = ("fields", "type", "enum", "const", "one_of")
_GOES_WITH = {"open": "enum", "tag": "one_of", "exactly_one_of": "fields"}


@dataclass(frozen=True)
class Claim:
    """That a value fits a type: to be checked once every shape is known."""

    what: str
    type: Type
    node: Node


@dataclass(frozen=True)
class Tagged:
    tag: str
    members: list[tuple[Type, Position]]


@dataclass
class Definitions:
    """Builds types, and gathers what can only be checked against the whole spec."""

    shape_names: Collection[str]
    report: Report
    claims: list[Claim] = field(default_factory=list)
    tagged: list[Tagged] = field(default_factory=list)
    unsound: set[str] = field(default_factory=set)
    """Shapes in which some part is not what its author meant."""
    _stand_ins: int = 0

    def shape(self, name: str, position: Position, node: Node, *, is_payload: bool) -> Type:
        before = self._stand_ins
        if is_payload:
            type_ = self._object(node)
            type_ = self._stand_in() if node.damaged else type_
        else:
            type_ = self._definition(name, position, node, _SHAPE_KINDS)
        if self._stand_ins > before:
            self.unsound.add(name)
        return type_

    def fields(self, node: Node, taken: Collection[str] = ()) -> tuple[Field, ...]:
        """`taken` are the keys that the object has beside these fields."""
        fields = tuple(
            self._field(name, self._definition(name, at, body, _FIELD_KINDS), at, body)
            for name, at, body in node.pairs()
        )
        check_field_names(fields, taken, self.report)
        return fields

    def value(self, what: str, type_: Type, node: Node) -> Json:
        self.claims.append(Claim(what, type_, node))
        return data(node, self.report)

    def _field(self, name: str, type_: Type, at: Position, node: Node) -> Field:
        optional = node["optional"].scalar is True or node.damaged
        if "default" in node and not optional:
            message = "'default' says what an absent field means, so it needs 'optional: true'"
            self.report.add(node.key("default"), message)
            optional = True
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
            options=options(node, "python_name"),
        )

    def _definition(self, name: str, at: Position, node: Node, kinds: tuple[str, ...]) -> Type:
        written = [kind for kind in kinds if kind in node]
        if len(written) != 1:
            if written or not node.damaged:
                has = f", but has {' and '.join(written)}" if written else ""
                self.report.add(at, f"{quoted(name)} needs exactly one of {', '.join(kinds)}{has}")
            return self._stand_in()
        for key, kind in _GOES_WITH.items():
            if key in node and kind not in node:
                self.report.add(node.key(key), f"'{key}' only goes with '{kind}'")
        before = self._stand_ins
        match written[0]:
            case "type":
                type_ = self._expression(node["type"])
            case "enum":
                type_ = self._enum(node)
            case "const":
                type_ = self._const(node["const"])
            case "one_of":
                type_ = self._one_of(node)
            case _:
                type_ = self._object(node)
        if self._stand_ins == before:
            type_ = with_constraints(type_, node, self.report)
        return self._stand_in() if node.damaged else type_

    def _stand_in(self) -> Type:
        self._stand_ins += 1
        return AnyType()

    def _expression(self, node: Node) -> Type:
        def shape(name: str) -> Type:
            if name in self.shape_names:
                return Ref(name)
            self.report.unknown(node.position, "type", name, [*BUILT_IN, *self.shape_names])
            return self._stand_in()

        try:
            return parse_type(node.text, shape)
        except ExpressionError as error:
            self.report.add(node.position, str(error))
            return self._stand_in()

    def _enum(self, node: Node) -> Type:
        listed = node["enum"]
        values = [EnumValue(value) for value in distinct(listed, self.report)]
        values += (EnumValue(value, prose(doc, self.report)) for value, _, doc in listed.pairs())
        if listed.damaged:
            return self._stand_in()
        return EnumType(tuple(values), open=node["open"].scalar is True)

    def _const(self, node: Node) -> Type:
        value = data(node, self.report)
        if isinstance(value, str | int):
            return ConstType(value)
        message = f"write 'const' as a whole number, or quote it: \"{node.text}\""
        self.report.add(node.position, message)
        return self._stand_in()

    def _one_of(self, node: Node) -> Type:
        before = self._stand_ins
        members = [
            (member, each.position)
            for each in distinct(node["one_of"], self.report).values()
            for member in members_of(self._expression(each))
        ]
        if node["one_of"].damaged or self._stand_ins > before:
            return self._stand_in()
        tag = node["tag"].text if "tag" in node else None
        if tag is not None:
            self.tagged.append(Tagged(tag, members))
        return union_of((member for member, _ in members), tag)

    def _object(self, node: Node) -> Type:
        fields = {each.name: each for each in self.fields(node["fields"])}
        if node["fields"].damaged or node["exactly_one_of"].damaged:
            return self._stand_in()
        choices = distinct(node["exactly_one_of"], self.report)
        for name, choice in choices.items():
            if name not in fields:
                self.report.unknown(choice.position, "field", name, fields)
            elif not fields[name].optional:
                message = f"{quoted(name)} is in 'exactly_one_of', so it needs 'optional: true'"
                self.report.add(choice.position, message)
        if not all(name in fields and fields[name].optional for name in choices):
            return self._stand_in()
        return ObjectType(tuple(fields.values()), tuple(choices))

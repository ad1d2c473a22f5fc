"""The types of `model.json`.

Most languages must declare an enum, a union or a tuple before a field can hold one. So each that is
written in place becomes a shape here, as an object does in the loader. Null is taken out of unions.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias, assert_never

from ...model import types as t
from ...model.constraints import CONSTRAINTS
from ...model.spec import Shape, Spec
from ..classes import frame_class
from .names import identifiers, pascal

Data: TypeAlias = dict[str, Any]


def copied(part: object, names: str) -> Data:
    """The attributes that `model.json` has under their own names."""
    return {name: getattr(part, name) for name in names.split()}


class Types:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._taken = {frame_class(spec, m) for page in spec.pages for m in page.messages}
        self._taken.update(spec.shapes)
        self._names: dict[tuple[str, str, t.Type], str] = {}
        self.shapes: list[Data] = []
        """The spec's, and those that have been named here so far."""
        for shape in spec.shapes.values():
            self._add(shape)

    def _add(self, shape: Shape) -> None:
        data = copied(shape, "name doc deprecated unstable extends examples")
        data["declared_by"] = _pair(shape.declared_by, "direction", "message")
        data["written_in"] = _pair(shape.written_in, "owner", "key")
        self.shapes.append(data)
        data["type"] = self._whole(shape.type, shape.name, "value")

    def field(self, field: t.Field, owner: str) -> Data:
        return {
            **copied(field, "name doc deprecated unstable optional unit formerly"),
            **copied(field, "null_is_absent refuses_null"),
            "type": self.held(field.type, field.inherited_from or owner, field.name),
            "default": field.default and {"value": field.default.value},
            "example": field.example and {"value": field.example.value},
            "inherited_from": field.inherited_from or None,
            "options": {key: option.text for key, option in field.options.items()},
        }

    def fields(self, fields: Sequence[t.Field], owners: Sequence[str] | str) -> list[Data]:
        """`owners` begin the names of the types written in place. One text holds for all fields."""
        owners = [owners] * len(fields) if isinstance(owners, str) else owners
        names = identifiers([field.name for field in fields], "field")
        rows = zip(names, fields, owners, strict=True)
        return [{"identifier": name, **self.field(field, owner)} for name, field, owner in rows]

    def of_object(self, type_: t.ObjectType, owners: Sequence[str] | str) -> Data:
        rules = copied(type_, "exactly_one_of open closed reserved")
        return {"kind": "object", "fields": self.fields(type_.fields, owners), **rules}

    def held(self, type_: t.Type, owner: str, key: str) -> Data:
        """A type that stands inside another, under this key."""
        if _is_nullable(type_) or not isinstance(type_, t.EnumType | t.UnionType | t.TupleType):
            return self._whole(type_, owner, key)
        if (owner, key, type_) not in self._names:
            name = stem = owner + pascal(identifiers([key], "field")[0])
            number = 1
            while name in self._taken:
                number += 1
                name = f"{stem}{number}"
            self._taken.add(name)
            self._names[owner, key, type_] = name
            self._add(Shape(name, type_, self._spec.protocol.position, written_in=(owner, key)))
        return {"kind": "ref", "name": self._names[owner, key, type_]}

    def _whole(self, type_: t.Type, owner: str, key: str) -> Data:
        match type_:
            case t.StringType():
                return {"kind": "string", **_limits(type_), "pattern": type_.limits.pattern}
            case t.NumberType(integer=integer):
                return {"kind": "integer" if integer else "number", **_limits(type_)}
            case t.BooleanType() | t.NullType() | t.AnyType():
                return {"kind": _WORDS[type_]}
            case t.ConstType(value=value):
                return {"kind": "const", "base": _BASES[type(value)], "value": value}
            case t.EnumType():
                return _enum(type_)
            case t.ListType(item=item):
                return {"kind": "list", "of": self.held(item, owner, key), **_limits(type_)}
            case t.MapType(value=inner):
                return {"kind": "map", "of": self.held(inner, owner, key)}
            case t.TupleType(items=items, rest=rest):
                elements = [self.held(each, owner, f"item{n}") for n, each in enumerate(items)]
                more = rest and self.held(rest, owner, "rest")
                return {"kind": "tuple", "elements": elements, "rest": more}
            case t.UnionType(members=members) if _is_nullable(type_):
                others = tuple(each for each in members if each != t.NullType())
                inner = t.UnionType(others) if others[1:] else others[0]
                return {"kind": "nullable", "of": self.held(inner, owner, key)}
            case t.UnionType():
                return self._union(type_, owner)
            case t.Ref(name=name):
                return {"kind": "ref", "name": name}
            case t.ObjectType():
                return self.of_object(type_, owner)
            case t.OtherTag():
                raise AssertionError("only the last member of an open union has one")
            case _:
                assert_never(type_)

    def _union(self, union: t.UnionType, owner: str) -> Data:
        types = [self.held(each, owner, "member") for each in union.known_members]
        names = identifiers([_label(each) for each in types], "member")
        tags = [self._spec.constant(field.type) for field in self._spec.tag_fields(union)]
        rows = zip(names, types, tags or [None] * len(types), strict=True)
        members = [{"identifier": name, "type": type_, "tag": tag} for name, type_, tag in rows]
        return {"kind": "union", "members": members, **copied(union, "tag open")}


_WORDS: dict[t.Type, str] = {t.BooleanType(): "boolean", t.NullType(): "null", t.AnyType(): "any"}
_BASES = {str: "string", int: "integer", bool: "boolean"}


def _is_nullable(type_: t.Type) -> bool:
    return isinstance(type_, t.UnionType) and t.NullType() in type_.members


def _limits(type_: t.StringType | t.NumberType | t.ListType) -> Data:
    unset = dict.fromkeys(each.key for each in CONSTRAINTS if type_.json_type in each.applies_to)
    return unset | {each.key: each.value for each in type_.constraints}


def _enum(enum: t.EnumType) -> Data:
    names = identifiers([each.value for each in enum.values], "value")
    rows = zip(names, enum.values, strict=True)
    choices = [{"identifier": name, **copied(each, "value doc")} for name, each in rows]
    base = _BASES[type(enum.values[0].value)]
    return {"kind": "enum", "base": base, "choices": choices, **copied(enum, "open reserved")}


def _label(member: Data) -> str:
    """What a union calls a member: `Text`, `integer` or `Text list`."""
    if "of" in member:
        return f"{_label(member['of'])} {member['kind']}"
    return str(member.get("name", member["kind"]))


def _pair(values: tuple[str, str] | None, *keys: str) -> Data | None:
    return values and dict(zip(keys, values, strict=True))

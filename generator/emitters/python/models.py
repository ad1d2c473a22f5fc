"""The source of one module's classes and type aliases."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ... import patterns
from ...jsonschema.lowering import Schema, Schemas, prose
from ...model.spec import Message, Shape, Spec
from ...model.types import (
    ConstType,
    EnumType,
    Field,
    NullType,
    ObjectType,
    StringType,
    Type,
    UnionType,
    constraints_of,
    members_of,
)
from ..classes import class_name
from .datamodel import ClassPlan, write_annotations, write_classes
from .layout import Definition
from .names import attributes
from .source import docstring


@dataclass(frozen=True)
class _PydanticSchemas(Schemas):
    """The emitted schemas, adjusted where pydantic would read them otherwise."""

    def of_type(self, type_: Type) -> Schema:
        match type_:
            case StringType() if (pattern := type_.limits.pattern) is not None:
                return {**super().of_type(type_), "pattern": patterns.portable(pattern)}
            case EnumType(open=True):
                return self.of_type(UnionType((replace(type_, open=False), StringType())))
            case _:
                return super().of_type(type_)


class ModuleBody:
    def __init__(self, spec: Spec, definitions: list[Definition]) -> None:
        self._spec = spec
        self._definitions = definitions
        self._schemas = _PydanticSchemas(spec, lambda name: f"#/$defs/{class_name(name)}")
        self._used = list(dict.fromkeys(name for each in definitions for name in each.uses))
        members = list(dict.fromkeys(self._written_apart()))
        schemas = [self._schemas.of_type(member) for member in members]
        self._annotations = dict(zip(members, write_annotations(schemas, self._used), strict=True))

    def statements(self) -> Iterator[str]:
        plans = {
            each.name: self._plan(each, each.type)
            for each in self._definitions
            if isinstance(each.type, ObjectType)
        }
        classes = write_classes(plans, self._used) if plans else {}
        undefined = {each.name for each in self._definitions}
        for each in self._definitions:
            if each.name in plans:
                yield classes[each.name]
            else:
                yield self._alias(each, lazy=not undefined.isdisjoint(each.uses))
            undefined.remove(each.name)

    def _written_apart(self) -> Iterator[Type]:
        """The types whose annotations we place ourselves, outside a generated class's fields."""
        for definition in self._definitions:
            if not isinstance(definition.type, ObjectType):
                yield from members_of(definition.type)
                continue
            for field in definition.type.fields:
                if _has_limited_member(field.type):
                    yield from members_of(self._attribute_type(field))

    def _joined(self, type_: Type) -> str:
        # `None` goes last, where readers look for it.
        members = sorted(members_of(type_), key=lambda member: isinstance(member, NullType))
        return " | ".join(self._annotations[member] for member in members)

    def _alias(self, definition: Definition, lazy: bool) -> str:
        value = self._joined(definition.type)
        if tag := self._discriminator(definition.type):
            value = f"Annotated[{value}, Field(discriminator={tag!r})]"
        name = definition.name
        statement = (
            f"{name} = TypeAliasType({name!r}, {value!r})"
            if lazy
            else f"{name}: TypeAlias = {value}"
        )
        return f"{statement}\n{_docstring(definition.source, 0)}\n"

    def _discriminator(self, type_: Type) -> str | None:
        """The tag's attribute, unless the members spell it in more than one way."""
        if not isinstance(type_, UnionType) or type_.tag is None:
            return None
        spellings = {
            name
            for member in self._spec.alternatives(type_)
            if isinstance(member, ObjectType)
            for field in member.fields
            if field.name == type_.tag
            for name in (attributes(member.fields)[field.name], *field.formerly)
        }
        return spellings.pop() if len(spellings) == 1 else None

    def _plan(self, definition: Definition, type_: ObjectType) -> ClassPlan:
        fields = type_.fields
        nullable = [f for f in fields if f.optional and self._spec.allows_null(f.type)]
        rules = {
            "__nullable__": tuple(field.name for field in nullable),
            "__formerly__": {old: field.name for field in fields for old in field.formerly},
            "__exactly_one_of__": type_.exactly_one_of,
        }
        return ClassPlan(
            schema={
                "type": "object",
                "properties": {field.name: self._field_schema(field) for field in fields},
                "required": [field.name for field in fields],
            },
            attributes={k: v for k, v in attributes(fields, definition.taken).items() if k != v},
            extras={
                "base": definition.base,
                "docstring": _docstring(definition.source, 4),
                "fields": [self._field_extras(field) for field in fields],
                "rules": {name: repr(value) for name, value in rules.items() if value},
            },
        )

    def _attribute_type(self, field: Field) -> Type:
        """What the attribute holds: the field's type, and None if that stands for absence."""
        # A bare one-value Literal with a default is how the base class knows a required tag.
        holds_none = field.optional and (not field.default or self._sole_value(field) is not None)
        if not holds_none or self._spec.allows_null(field.type):
            return field.type
        return UnionType((*members_of(field.type), NullType()))

    def _sole_value(self, field: Field) -> str | int | None:
        match list(dict.fromkeys(self._spec.alternatives(field.type))):
            case [ConstType(value=value)]:
                return value
            case [EnumType(values=[only], open=False)] if field.optional:
                return only.value
            case _:
                return None

    def _field_schema(self, field: Field) -> Schema:
        # datamodel-code-generator would give each limited member a numbered alias of its own.
        apart = _has_limited_member(field.type)
        schema = {} if apart else self._schemas.of_type(self._attribute_type(field))
        return {**schema, "deprecated": True} if field.deprecated else schema

    def _field_extras(self, field: Field) -> dict[str, str]:
        apart = _has_limited_member(field.type)
        return {
            "union": self._joined(self._attribute_type(field)) if apart else "",
            "default": self._default(field),
            "docstring": _docstring(field, 4),
        }

    def _default(self, field: Field) -> str:
        if not field.optional:
            tag = self._sole_value(field)
            return "" if tag is None else repr(tag)
        value = field.default.value if field.default else None
        if isinstance(value, list | dict):
            return f"Field(default={value!r}, validate_default=True)"
        # On the wire 2.0 is an integer; to a type checker it is not.
        return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _has_limited_member(type_: Type) -> bool:
    return any(constraints_of(member) for member in members_of(type_))


def _docstring(source: Shape | Message | Field | None, indent: int) -> str:
    if source is None:
        return docstring("The fields of a frame beside its `type` and `data`.", indent)
    if isinstance(source, Message):
        return docstring(f"The whole frame of the `{source.type}` {source.direction}.", indent)
    values = source.type.values if isinstance(source.type, EnumType) else ()
    listed = "\n".join(f"- `{each.value}`: {each.doc.strip()}" for each in values if each.doc)
    text = f"{prose(source)}\n\n{listed}".strip()
    return docstring(text, indent) if text else ""

"""The source of one module's classes and type aliases."""

from collections.abc import Iterator

from ...jsonschema.lowering import Schema, prose
from ...model.spec import Message, Shape, Spec
from ...model.types import (
    ConstType,
    EnumType,
    Field,
    NullType,
    ObjectType,
    Type,
    UnionType,
    constraints_of,
    members_of,
)
from ..classes import class_name
from .annotations import FORMAT_TYPES, PydanticSchemas, checked_format, format_names
from .datamodel import ClassPlan, write_annotations, write_classes
from .layout import Definition
from .names import attributes, free_name
from .source import docstring

RUNTIME_NAMES = {
    "..format_text": ("text_length",),
    "..formats": tuple(name for name, *_ in FORMAT_TYPES.values()),
    "..unions": ("Tagged", "Unrecognized"),
}
"""What a module may import from the rest of the package. A spec is free to use these names too."""


class ModuleBody:
    def __init__(self, spec: Spec, definitions: list[Definition]) -> None:
        self._spec = spec
        self._definitions = definitions
        self._used = list(dict.fromkeys(name for each in definitions for name in each.uses))
        taken = {name for each in definitions for name in (each.name, *each.attributes.values())}
        taken.update(self._used)
        self.local = {
            name: free_name(name, taken) for names in RUNTIME_NAMES.values() for name in names
        }
        self._schemas = PydanticSchemas(
            spec, lambda name: f"#/$defs/{class_name(name)}", self.local
        )
        members = list(dict.fromkeys(self._written_apart()))
        schemas = [self._schemas.of_type(member) for member in members]
        written = write_annotations(schemas, [*self._used, *self._schemas.stand_ins])
        annotations = map(self._schemas.without_stand_ins, written)
        self._annotations = dict(zip(members, annotations, strict=True))

    def statements(self) -> Iterator[str]:
        plans = {
            each.name: self._plan(each, each.type)
            for each in self._definitions
            if isinstance(each.type, ObjectType)
        }
        classes = write_classes(plans, [*self._used, *self._schemas.stand_ins]) if plans else {}
        undefined = {each.name for each in self._definitions}
        for each in self._definitions:
            if each.name in plans:
                yield self._schemas.without_stand_ins(classes[each.name])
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
        if isinstance(definition.type, UnionType) and definition.type.tag is not None:
            value = f"Annotated[{value}, {self._discriminator(definition.type)}]"
        name = definition.name
        statement = (
            f"{name} = TypeAliasType({name!r}, {value!r})"
            if lazy
            else f"{name}: TypeAlias = {value}"
        )
        return f"{statement}\n{_docstring(_about(definition), 0)}\n"

    def _discriminator(self, union: UnionType) -> str:
        """Pydantic's own where that reads the tag rightly, since it is the faster."""
        tags, spellings, formerly = [], {union.tag}, set[str]()
        for member in map(self._spec.resolve, union.known_members):
            assert isinstance(member, ObjectType)
            field = next(each for each in member.fields if each.name == union.tag)
            tags.append(self._sole_value(field))
            spellings.add(attributes(member.fields)[field.name])
            formerly.update(field.formerly)
        if isinstance(tags[0], str) and len(spellings | formerly) == 1 and not union.open:
            return f"Field(discriminator={union.tag!r})"
        former = f", formerly={tuple(sorted(formerly))!r}" if formerly else ""
        return f"{self.local['Tagged']}({', '.join(map(repr, [union.tag, *tags]))}{former})"

    def _rules(self, fields: tuple[Field, ...]) -> dict[str, object]:
        nullable = [f for f in fields if f.optional and self._spec.allows_null(f.type)]
        return {
            "__nullable__": [field.name for field in nullable],
            "__null_is_absent__": any(field.null_is_absent for field in fields),
            "__formerly__": {old: field.name for field in fields for old in field.formerly},
        }

    def _plan(self, definition: Definition, type_: ObjectType) -> ClassPlan:
        fields = type_.fields
        # A class's rule replaces its base's, so it must cover the inherited fields too.
        own = self._rules(fields)
        covering = self._rules((*definition.inherited, *fields)) if any(own.values()) else own
        rules = {
            **{name: rule for name, rule in covering.items() if own[name]},
            "__exactly_one_of__": type_.exactly_one_of,
            "__open__": type_.open,
            "__rooted__": definition.is_frame and definition.base == "WireModel",
        }
        return ClassPlan(
            schema={
                "type": "object",
                "properties": {field.name: self._field_schema(field) for field in fields},
                "required": [field.name for field in fields],
            },
            attributes={k: v for k, v in definition.attributes.items() if k != v},
            extras={
                "base": definition.base,
                "docstring": _docstring(_about(definition), 4),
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
            "docstring": _docstring(_described(field), 4),
        }

    def _default(self, field: Field) -> str:
        if not field.optional:
            tag = self._sole_value(field)
            return "" if tag is None else repr(tag)
        value = field.default.value if field.default else None
        parsed = isinstance(value, str) and any(
            map(checked_format, self._spec.alternatives(field.type))
        )
        if parsed or isinstance(value, list | dict):
            return f"Field(default={value!r}, validate_default=True)"
        # On the wire 2.0 is an integer; to a type checker it is not.
        return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _has_limited_member(type_: Type) -> bool:
    return any(constraints_of(member) for member in members_of(type_))


def _about(definition: Definition) -> str:
    source = definition.source
    if source is None:
        return "The fields that every tagged frame has, beside its tag and payload."
    if not isinstance(source, Message):
        return _described(source)
    what = "The whole frame" if definition.is_frame else "The result"
    return f"{what} of the `{source.type}` {source.direction}."


def _described(source: Shape | Field) -> str:
    values = source.type.values if isinstance(source.type, EnumType) else ()
    listed = "\n".join(f"- `{each.value}`: {each.doc.strip()}" for each in values if each.doc)
    formats = ", ".join(format_names(source.type))
    return "\n\n".join(filter(None, [prose(source), formats and f"Format: {formats}.", listed]))


def _docstring(text: str, indent: int) -> str:
    return docstring(text, indent) if text else ""

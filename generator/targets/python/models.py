"""Plans one module's classes and type aliases, for datamodel-code-generator to write.

Each class or alias becomes a `Statement`: a JSON Schema for each field, from which the library
writes the annotation, and the extras that our template prints around it.

The main extra is the marker. Pydantic alone accepts more than the schema does, such as "1" for an
integer, so an annotation is wrapped in a generic like `Exact[...]` from the package's runtime.

Some types cannot be written in place, such as a union's member with limits, or a tuple. Each
first gets a private alias that is named after its field, such as `_NoteTitle`.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ... import patterns
from ...casing import free_name, pascal_case
from ...model.spec import Message, Shape, Spec
from ...model.types import (
    BooleanType,
    ConstType,
    EnumType,
    Field,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
    members_of,
    parts,
    references,
)
from ...values.lowering import Schema, prose
from .datamodel import ModulePlan, NamingSchemas, Statement, name_of, pointer
from .formats import FORMAT_TYPES, checked_format, format_names
from .layout import Definition, Module, absent_tag
from .names import class_name
from .runtime import HEADER
from .source import docstring, tuple_annotation

# What a module may import beside the spec's classes. One that the spec uses too is renamed.
_IMPORTABLE = {
    "typing": ("Annotated", "ClassVar", "TypeAlias"),
    "pydantic": ("Field",),
    "typing_extensions": ("TypeAliasType",),
    "..base": ("ClosedModel", "OpenModel", "WireModel", "constant"),
    "..exactness": ("Enumerated", "Exact", "NullIsAbsent", "Omittable", "never_inline"),
    "..format_text": ("text_length",),
    "..formats": tuple(name for name, *_ in FORMAT_TYPES.values()),
    "..unions": ("Tagged", "Unrecognized"),
}


def plan_module(
    spec: Spec, module: Module, homes: Mapping[str, str], by_call: Collection[str]
) -> ModulePlan:
    return _Planner(spec, module, by_call).plan(homes)


class _Schemas(NamingSchemas):
    """The emitted schemas, adjusted where pydantic would read them otherwise."""

    def in_place(self, type_: Type) -> Schema:
        if isinstance(type_, EnumType) and type_.open:
            return self.of_type(UnionType((replace(type_, open=False), type_.base)))
        schema = super().in_place(type_)
        if isinstance(type_, StringType) and type_.limits.pattern is not None:
            schema["pattern"] = patterns.portable(type_.limits.pattern)
        # An unchecked format would otherwise be given a type of its own, such as EmailStr.
        return {keyword: value for keyword, value in schema.items() if keyword != "format"}


class _Planner:
    def __init__(self, spec: Spec, module: Module, by_call: Collection[str]) -> None:
        self._spec, self._module, self._by_call = spec, module, by_call
        definitions = module.definitions
        self._used = {name for each in definitions for name in each.uses}
        self._undefined = {each.name for each in definitions}
        self._foreign = self._used - self._undefined
        attributes = (name for each in definitions for name in each.attributes.values())
        self._taken = {*self._used, *self._undefined, *attributes}
        self._schemas = _Schemas(spec, lambda name: pointer(class_name(name)), self._named)
        self._imported: dict[str, str] = {}
        self._place = ""
        self._whole: list[Type] = []
        """The field or alias being planned, and its type's members other than null."""
        self._private: dict[Type, str] = {}
        """Its private aliases. No two fields share one, so a new field renames nothing."""
        self._statements: list[Statement] = []

    def plan(self, homes: Mapping[str, str]) -> ModulePlan:
        for each in self._module.definitions:
            if isinstance(each.type, ObjectType):
                self._add_class(each, each.type)
            else:
                self._enter(each.name, each.type)
                self._add_alias(each.name, each.type, _docstring(description(each), 0))
            self._undefined.remove(each.name)
        title = "; ".join(self._module.titles) or "What the other modules need from each other"
        return ModulePlan(
            header=HEADER + docstring(" ".join(title.split()).rstrip(".") + "."),
            imports=self._imports(homes),
            statements=self._statements,
        )

    def _imports(self, homes: Mapping[str, str]) -> dict[str, list[str]]:
        imports = defaultdict(list)
        for source, names in _IMPORTABLE.items():
            for name in filter(self._imported.__contains__, names):
                local = self._imported[name]
                imports[source].append(name if local == name else f"{name} as {local}")
        for name in self._foreign:
            imports[f".{homes[name]}"].append(name)
        return imports

    def _runtime(self, name: str) -> str:
        """Imports a name that is not the spec's, and gives what the module calls it."""
        return self._imported.setdefault(name, free_name(name, self._taken))

    def _enter(self, place: str, type_: Type) -> None:
        self._place, self._private = pascal_case(place), {}
        self._whole = [each for each in members_of(type_) if not isinstance(each, NullType)]

    def _named(self, type_: Type) -> str | None:
        if isinstance(type_, ObjectType):
            return self._runtime("Unrecognized")
        if (format_ := checked_format(type_)) and not _text_limits(type_):
            return self._runtime(FORMAT_TYPES[format_][0])
        is_tuple = isinstance(type_, TupleType)
        if not (is_tuple or constraints_of(type_) or _has_one_value(type_)):
            return None
        if type_ not in self._private:
            wanted = f"_{self._place}{'' if [type_] == self._whole else _kind(type_)}"
            name = self._private[type_] = free_name(wanted, self._taken)
            self._taken.add(name)
            self._add_alias(name, type_, "")
        return self._private[type_]

    def _marker(self, type_: Type) -> str:
        """The generic that wraps the annotation. Empty where pydantic alone is exact."""
        if isinstance(type_, Ref) and class_name(type_.name) not in self._by_call:
            target = self._spec.shapes[type_.name].type
            return self._marker(target) if _is_text_enum(target) else ""
        is_text = isinstance(type_, ConstType) and isinstance(type_.value, str)
        if is_text or isinstance(type_, StringType | BooleanType | NullType):
            return ""
        return "" if _has_one_value(type_) else self._runtime("Exact")

    def _add_alias(self, name: str, type_: Type, doc: str) -> None:
        # An enum stays a bare Literal, so that `get_args` lists its values.
        marker, note, form = "", "", ""
        # `None` goes last, where readers look for it.
        members = sorted(members_of(type_), key=lambda member: isinstance(member, NullType))
        if format_ := checked_format(type_):
            schemas = [{"$ref": pointer(self._runtime(FORMAT_TYPES[format_][0]))}]
            if limits := _text_limits(type_):
                note = f"{self._runtime('text_length')}{limits}"
        elif isinstance(type_, UnionType):
            schemas = [self._schemas.of_type(member) for member in members]
        elif isinstance(type_, TupleType):
            schemas = [self._schemas.of_type(item) for item in parts(type_)]
            form = tuple_annotation(["{}"] * len(type_.items), "{}" if type_.rest else "")
        else:
            schemas = [self._schemas.in_place(type_)]
        if isinstance(type_, UnionType) and type_.tag is not None:
            note = self._discriminator(type_)
        elif _has_one_value(type_):
            marker = self._runtime("Enumerated")
        elif not _is_text_enum(type_):
            marker = self._marker(type_)
        uses = map(class_name, references(type_))
        is_lazy = name in self._by_call or not self._undefined.isdisjoint(uses)
        form_name = self._runtime("TypeAliasType" if is_lazy else "TypeAlias")
        lazy = is_lazy and form_name
        if note:
            self._runtime("Annotated")
        extras = {"marker": marker, "note": note, "form": form, "lazy": lazy, "docstring": doc}
        properties = {f"member_{index}": schema for index, schema in enumerate(schemas)}
        self._statements.append(Statement(properties, {}, self._common(name) | extras))

    def _common(self, name: str) -> dict[str, Any]:
        return {
            "name": name,
            "never_inline": name in self._by_call and self._runtime("never_inline"),
        }

    def _discriminator(self, union: UnionType) -> str:
        fields = self._spec.tag_fields(union)
        tags = [self._spec.constant(field.type) for field in fields]
        formerly = {name for field in fields for name in field.formerly}
        former = f", formerly={tuple(sorted(formerly))!r}" if formerly else ""
        return f"{self._runtime('Tagged')}({', '.join(map(repr, [union.tag, *tags]))}{former})"

    def _add_class(self, definition: Definition, type_: ObjectType) -> None:
        bases = [] if definition.base == "WireModel" else [definition.base]
        if type_.open or type_.closed:
            # Pydantic takes the type of other keys from the first base.
            bases.insert(0, self._runtime("OpenModel" if type_.open else "ClosedModel"))
        bases = bases or [self._runtime("WireModel")]
        if definition.base != "WireModel":
            bases.append("defer_build=True")
        properties = {field.name: self._field_schema(definition, field) for field in type_.fields}
        renamed = {k: v for k, v in definition.attributes.items() if k != v}
        # The library is slow, and has nothing to add to a field whose type is only a name.
        plain = {
            key: name_of(schema)
            for key, schema in properties.items()
            if schema.keys() == {"$ref"} and key not in renamed
        }
        properties = {key: schema for key, schema in properties.items() if key not in plain}
        rules = self._rules(definition, type_)
        extras = {
            "bases": bases,
            "docstring": _docstring(description(definition), 4),
            "fields": [self._field_extras(field, plain.get(field.name)) for field in type_.fields],
            "rules": {name: repr(value) for name, value in rules.items() if value}
            | self._absent_tag(definition),
        }
        self._statements.append(
            Statement(properties, renamed, self._common(definition.name) | extras)
        )

    def _absent_tag(self, definition: Definition) -> dict[str, str]:
        name = absent_tag(self._spec, definition)
        return {f"{name}: {self._runtime('ClassVar')}[None]": "None"} if name else {}

    def _rules(self, definition: Definition, type_: ObjectType) -> dict[str, object]:
        """A class's rule replaces its base's, so it covers the inherited fields too."""
        fields = (*definition.inherited, *type_.fields)
        names = {**definition.inherited_attributes, **definition.attributes}
        nullable = [f for f in fields if f.optional and self._spec.allows_null(f.type)]
        defaulted = [f for f in fields if f.default and not self._spec.allows_null(f.type)]
        null_is_absent = any(field.null_is_absent for field in fields)
        no_null = [f.name for f in fields if f.optional and not self._spec.allows_null(f.wire_type)]
        return {
            # Lists, since a type checker would hold a subclass to the length of a tuple.
            "__nullable__": [names[field.name] for field in nullable],
            "__defaulted__": [names[field.name] for field in defaulted],
            "__renames_optional__": any(names[f.name] != f.name for f in (*nullable, *defaulted)),
            "__null_is_absent__": null_is_absent,
            "__takes_no_null__": null_is_absent and no_null,
            "__refuses_null__": [field.name for field in fields if field.refuses_null],
            "__formerly__": {old: field.name for field in fields for old in field.formerly},
            "__exactly_one_of__": type_.exactly_one_of,
            "__rooted__": definition.is_frame and definition.base == "WireModel",
        }

    def _is_omittable(self, field: Field) -> bool:
        return field.optional and not field.default and not self._spec.allows_null(field.type)

    def _field_schema(self, owner: Definition, field: Field) -> Schema:
        type_ = field.type
        self._enter(f"{owner.name} {owner.attributes[field.name]}", type_)
        # Limits must stand inside `Omittable`, and the field's alias outside it.
        by_name = checked_format(type_) or _has_one_value(type_) or self._is_omittable(field)
        by_name = by_name or isinstance(type_, TupleType)
        schema = self._schemas.of_type(type_) if by_name else self._schemas.in_place(type_)
        return {**schema, "deprecated": True} if field.deprecated else schema

    def _field_extras(self, field: Field, type_name: str | None) -> dict[str, object]:
        omittable = self._is_omittable(field)
        if omittable:
            marker = self._runtime("NullIsAbsent" if field.null_is_absent else "Omittable")
        else:
            marker = self._marker(field.type)
        return {
            "plain": type_name and {"name": field.name, "type_hint": type_name},
            "marker": marker,
            "omittable": omittable,
            "default": self._default(field),
            "docstring": _docstring(notes(field), 4),
        }

    def _default(self, field: Field) -> str:
        if not field.optional:
            tag = self._spec.constant(field.type)
            return "" if tag is None else f"{self._runtime('constant')}({tag!r})"
        value = field.default.value if field.default else None
        if source := plain_default(self._spec, field.type, value):
            return source
        return f"{self._runtime('Field')}(default={value!r}, validate_default=True)"


def plain_default(spec: Spec, type_: Type, value: object) -> str | None:
    """A default's source. None if it must first be read as its type, as a date or a list must."""
    is_formatted = isinstance(value, str) and any(map(checked_format, spec.alternatives(type_)))
    if is_formatted or isinstance(value, list | dict):
        return None
    # On the wire 2.0 is an integer; to a type checker it is not.
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _kind(type_: Type) -> str:
    """What tells the type from others in one field."""
    if isinstance(type_, TupleType):
        return f"TupleOf{len(type_.items)}"
    is_integer = isinstance(type_, NumberType) and type_.integer
    return "Integer" if is_integer else type(type_).__name__.removesuffix("Type")


def _has_one_value(type_: Type) -> bool:
    return isinstance(type_, EnumType) and not type_.open and len(type_.values) == 1


def _is_text_enum(type_: Type) -> bool:
    if not isinstance(type_, EnumType) or type_.open:
        return False
    return len(type_.values) > 1 and isinstance(type_.base, StringType)


def _text_limits(type_: Type) -> tuple[int, int | None] | None:
    assert isinstance(type_, StringType)
    _, least, most = type_.limits
    return (least, most) if least or most is not None else None


def description(definition: Definition) -> str:
    source = definition.source
    if source is None:
        return "The fields that every tagged frame has, beside its tag and payload."
    if not isinstance(source, Message):
        return notes(source)
    what = "The whole frame" if definition.is_frame else "The result"
    return f"{what} of the `{source.type}` {source.direction}."


def notes(source: Shape | Field) -> str:
    values = source.type.values if isinstance(source.type, EnumType) else ()
    listed = "\n".join(f"- `{each.value}`: {each.doc.strip()}" for each in values if each.doc)
    formats = ", ".join(format_names(source.type))
    return "\n\n".join(filter(None, [prose(source), formats and f"Format: {formats}.", listed]))


def _docstring(text: str, indent: int) -> str:
    return docstring(text, indent) if text else ""

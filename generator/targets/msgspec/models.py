"""Plans the module of classes and type aliases, for datamodel-code-generator to write.

The classes come first, since their annotations are not evaluated until a frame is read. Where
msgspec and a type checker must see different types, an alias has a definition for each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...casing import free_name, pascal_case
from ...model.reading import forgiving
from ...model.spec import Message, Shape, Spec
from ...model.types import (
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    members_of,
    parts,
    unconstrained,
)
from ...values.lowering import Schema
from ..classes import frame_class
from ..python.datamodel import ModulePlan, NamingSchemas, Statement, name_of, pointer
from ..python.formats import FORMAT_TYPES, checked_format
from ..python.layout import Definition, absent_tag
from ..python.models import description, notes, plain_default
from ..python.names import class_name
from ..python.runtime import HEADER
from ..python.source import docstring, tuple_annotation
from .frames import Unknown, whole_type
from .native import Native, meta

# What the module may import from `base`, and so no private alias may be called.
_IMPORTED = """
    CONSTANT Meta NotNull Number OnlyFalse OnlyTrue OtherKeys UNSET UUID Unrecognized UnsetType
"""
_OTHER_KEYS = "model_extra"
_NEVER_NAMED = (StringType(), NumberType(integer=True), BooleanType(), NullType())


class _Schemas(NamingSchemas):
    def in_place(self, type_: Type) -> Schema:
        """Without its limits, which stand in a `Meta` of our own."""
        if isinstance(type_, EnumType) and type_.open:
            return {"anyOf": [*map(self.in_place, (replace(type_, open=False), type_.base))]}
        return super().in_place(unconstrained(type_))


class Planner:
    def __init__(
        self, spec: Spec, definitions: Sequence[Definition], unknown: Mapping[str, Unknown]
    ) -> None:
        self._spec, self._definitions, self._unknown = spec, definitions, unknown
        self._native = Native(spec, [each.type for each in definitions])
        self._schemas = _Schemas(spec, lambda name: pointer(class_name(name)), self._named)
        self._taken = {f"_{name}" for name in _IMPORTED.split()}
        self._place = ""
        self._aliases: list[Statement] = []
        self._typing: set[str] = set()
        self._base: set[str] = set()
        commands = spec.messages["command"].values()
        strict = () if forgiving(spec.protocol, "command").tolerant else commands
        self._in_strict_commands = {
            *map(class_name, spec.reached_from(*map(spec.frame_type, strict))),
            *(frame_class(spec, each) for each in strict),
        }
        self.private_rules: dict[str, Type] = {}
        """The types whose rules the module calls, beyond those of the definitions."""

    def plan(self) -> ModulePlan:
        for each in self._definitions:
            if not isinstance(each.type, ObjectType):
                self._place = each.name
                self._add_alias(each.name, each.type, description(each))
                if isinstance(each.source, Shape):
                    self._native.define(each.source.name, each.type)
        classes = [self._class(e) for e in self._definitions if isinstance(e.type, ObjectType)]
        statements = classes + self._aliases
        imports = {".base": ["WireModel", *(f"{name} as _{name}" for name in self._base)]}
        imports |= {"typing": [*self._typing]} if self._typing else {}
        header = HEADER + docstring("The classes and type aliases of the spec.")
        return ModulePlan(header, imports, statements)

    def _runtime(self, name: str) -> str:
        """Imports a name from `base`. No shape or attribute begins with an underscore."""
        self._base.add(name)
        return f"_{name}"

    def _named(self, type_: Type) -> str | None:
        """The name that stands for a type which cannot be written in place."""
        if isinstance(type_, Ref):
            if not self._native.tag_key(type_):
                return None
            return self._private(type_, runtime=f"{self._runtime('tagged')}({{}})")
        # The library takes each name in a union for a class, and warns of two without a tag.
        named = [each for each in members_of(type_) if each not in _NEVER_NAMED]
        in_place = not (named[1:] or isinstance(type_, TupleType) or meta(type_))
        if not (in_place and self._native.holds(type_)):
            return self._private(type_)
        return self._from_base(type_)

    def _from_base(self, type_: Type) -> str | None:
        # The library would write `bool` for a constant, which lets the other value pass.
        if isinstance(type_, ConstType) and isinstance(type_.value, bool):
            return self._runtime(f"Only{type_.value}")
        is_float = isinstance(type_, NumberType) and not type_.integer
        return self._runtime("Number") if is_float else None

    def _private(self, type_: Type, **extras: str) -> str:
        name = free_name(f"_{self._place}", self._taken)
        self._taken.add(name)
        self._add_alias(name, type_, "", **extras)
        if not self._native.holds(type_):
            self.private_rules[name] = type_
        return name

    def _add_alias(self, name: str, type_: Type, doc: str, **given: str) -> None:
        """The template fills `form` with the members, and `runtime` with what that gives."""
        extras = {"name": name, "docstring": doc and docstring(doc), "form": "", "also": ""}
        schemas = self._members(type_)
        if isinstance(type_, TupleType):
            extras["form"] = tuple_annotation(["{}"] * len(type_.items), "{}" if type_.rest else "")
        if isinstance(type_, UnionType) and type_.open:
            runtime = "{}" if schemas[1:] else f"{self._runtime('tagged')}({{}})"
            extras |= {"also": self._runtime("Unrecognized"), "runtime": runtime}
        if not self._native.holds(type_):
            extras["runtime"] = f"{self._runtime('checked')}({name!r})"
        elif keywords := ", ".join(f"{key}={value!r}" for key, value in meta(type_).items()):
            extras["meta"] = f"{self._runtime('Meta')}({keywords})"
        extras |= given
        needs = {"TypeAlias": "name", "Annotated": "meta", "TYPE_CHECKING": "runtime"}
        self._typing |= {name for name, key in needs.items() if key in extras}
        members = {f"member_{index}": schema for index, schema in enumerate(schemas)}
        self._aliases.append(Statement(members, {}, extras))

    def _members(self, type_: Type) -> list[Schema]:
        if format_ := checked_format(type_):
            return [{"$ref": pointer(self._runtime(FORMAT_TYPES[format_][1].split(".")[-1]))}]
        if isinstance(type_, UnionType) and type_.tag is not None:
            return [self._schemas.in_place(each) for each in type_.known_members]
        if isinstance(type_, UnionType):
            members = sorted(type_.members, key=lambda each: isinstance(each, NullType))
            return [self._schemas.of_type(each) for each in members]
        if isinstance(type_, TupleType):
            return [self._schemas.of_type(each) for each in parts(type_)]
        name = None if meta(type_) else self._from_base(type_)
        return [{"$ref": pointer(name)} if name else self._schemas.in_place(type_)]

    def _class(self, definition: Definition) -> Statement:
        assert isinstance(definition.type, ObjectType)
        spec, unknown = self._spec, self._unknown.get(definition.name)
        whole, names = whole_type(spec, definition), definition.attributes
        tag = self._native.tag_key(definition.type)
        if isinstance(source := definition.source, Message) and not source.whole_frame:
            tag = spec.framings[source.direction].tag
        schemas: dict[str, Schema] = {}
        fields = []
        for field in definition.type.fields:
            self._place = pascal_case(f"{definition.name} {names[field.name]}")
            shown = unknown.shown(field) if unknown else field
            schema, extras = self._field(shown, names[field.name], is_tag=field.name == tag)
            # The library is slow, and has nothing to add to a field whose type is only a name.
            if not (plain := name_of(schema)):
                schemas[f"field_{len(schemas)}"] = schema
            doc = notes(field)
            fields.append({**extras, "plain": plain, "docstring": doc and docstring(doc, 4)})
        if definition.type.open:
            fields.append(self._other_keys())
            names = {**names, free_name(_OTHER_KEYS, whole.by_name): _OTHER_KEYS}
        options: dict[str, Any] = {"kw_only": True}
        if tag:
            options |= {"tag_field": tag, "tag": spec.constant(whole.by_name[tag].type)}
        if renamed := {name: key for key, name in names.items() if key not in (name, tag)}:
            options["rename"] = renamed
        # Passing over a former name or an open object's other key would lose its value.
        keeps = whole.renamed or whole.open
        if keeps or whole.closed or definition.name in self._in_strict_commands:
            options["forbid_unknown_fields"] = True
        doc = unknown.doc if unknown else description(definition)
        extras = {
            "name": definition.name,
            "bases": [definition.base, *(f"{key}={value!r}" for key, value in options.items())],
            "docstring": doc and docstring(doc, 4),
            "fields": fields,
            "rules": self._class_rules(definition, tag),
            "exactly_one": self._exactly_one(definition.type, names),
        }
        return Statement(schemas, {}, extras)

    def _other_keys(self) -> dict[str, object]:
        return {
            "name": _OTHER_KEYS,
            "plain": self._runtime("OtherKeys"),
            "form": "{}",
            "default": f"{self._runtime('field')}(default_factory=dict)",
            "docstring": docstring("The keys that the spec does not name.", 4),
        }

    def _field(self, field: Field, name: str, is_tag: bool) -> tuple[Schema, dict[str, object]]:
        type_, constant = field.type, self._spec.constant(field.type)
        form, default = "{}", ""
        if is_tag and constant is not None:
            self._typing.add("ClassVar")
            type_, form, default = ConstType(constant), "ClassVar[{}]", repr(constant)
        elif field.default:
            default = self._default(type_, field.default.value)
        elif not field.optional:
            default = "" if constant is None else self._runtime("CONSTANT")
        elif self._spec.allows_null(type_):
            form, default = f"{{}} | {self._runtime('UnsetType')}", self._runtime("UNSET")
        elif field.refuses_null:
            form, default = f"{self._runtime('NotNull')}[{{}}]", "None"
        else:
            form, default = "{} | None", "None"
        return self._schemas.of_type(type_), {"name": name, "form": form, "default": default}

    def _default(self, type_: Type, value: object) -> str:
        if source := plain_default(self._spec, type_, value):
            return source
        if not value and isinstance(self._spec.resolve(type_), ListType | MapType):
            factory = type(value).__name__
        else:
            name = free_name(f"{self._place} default", self.private_rules)
            self.private_rules[name] = type_
            factory = f"lambda: {self._runtime('read')}({name!r}, {value!r})"
        return f"{self._runtime('field')}(default_factory={factory})"

    def _class_rules(self, definition: Definition, tag: str | None) -> dict[str, str]:
        assert isinstance(definition.type, ObjectType)
        names = {**definition.inherited_attributes, **definition.attributes}
        constants = {
            names[each.name]: constant
            for each in (*definition.inherited, *definition.type.fields)
            if each.name != tag and not each.optional
            if (constant := self._spec.constant(each.type)) is not None
        }
        unknown = self._unknown.get(definition.name)
        rooted = (definition.is_frame or bool(unknown)) and definition.base == "WireModel"
        values = {"__constants__": constants, "__rooted__": rooted}
        rules = {name: repr(value) for name, value in values.items() if value}
        # So that a loop can test the tag of any frame.
        tags = dict(unknown.tags) if unknown and rooted else {}
        if name := absent_tag(self._spec, definition):
            tags[name] = None
        for name, value in tags.items():
            self._typing |= {"ClassVar"} if value is None else {"ClassVar", "Literal"}
            hint = "None" if value is None else f"Literal[{value!r}]"
            rules[f"{name}: ClassVar[{hint}]"] = repr(value)
        return rules

    def _exactly_one(self, type_: ObjectType, names: Mapping[str, str]) -> str:
        tests = []
        for key in type_.exactly_one_of:
            absent = "_UNSET" if self._spec.allows_null(type_.by_name[key].type) else "None"
            tests.append(f"{key!r}: self.{names[key]} is not {absent}")
        return f"{self._runtime('exactly_one')}({{{', '.join(tests)}}})" if tests else ""

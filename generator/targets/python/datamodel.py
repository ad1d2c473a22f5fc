"""Turns the plan of a module into a job for datamodel-code-generator, and caches the result."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ... import worker
from ...model.types import Type
from ...output import cache
from ...values.lowering import Schema, Schemas
from .source import imports

_TOOL = "datamodel-code-generator"
_TEMPLATES = {
    "pydantic_v2.BaseModel": "pydantic_v2/BaseModel.jinja2",
    "msgspec.Struct": "msgspec.jinja2",
}
_OPTIONS = {
    "input_file_type": "jsonschema",
    "allow_leading_underscore_class_name": True,
    "base_class": "..base.WireModel",
    "enum_field_as_literal": "all",
    "field_constraints": True,
    "formatters": [],
    "skip_root_model": True,
    "strict_nullable": True,
    "use_annotated": True,
}


@dataclass
class Statement:
    """A class, or a type alias whose members are given as fields."""

    fields: dict[str, Schema]
    attributes: dict[str, str]
    """Python names, by wire name, where the two differ."""
    extras: dict[str, Any]
    """What our template prints beyond the annotations."""


@dataclass
class ModulePlan:
    header: str
    """A comment and a docstring, with no blank line."""
    imports: dict[str, list[str]]
    """Names to import, by module, beyond those that the library's annotations need."""
    statements: list[Statement]


@dataclass(frozen=True)
class NamingSchemas(Schemas):
    """Schemas in which a name may stand for a type."""

    named: Callable[[Type], str | None] = lambda _: None
    """The name for a type which cannot be written in place."""

    def of_type(self, type_: Type) -> Schema:
        name = self.named(type_)
        return {"$ref": pointer(name)} if name else self.in_place(type_)

    def in_place(self, type_: Type) -> Schema:
        return super().of_type(type_)


def pointer(name: str) -> str:
    return f"#/$defs/{name}"


def name_of(schema: Schema) -> str:
    """The name that the schema's `pointer` stands for. Empty if it is not a reference."""
    return str(schema.get("$ref", "")).removeprefix(pointer(""))


def start_modules(
    plans: Mapping[str, ModulePlan], model: str = "pydantic_v2.BaseModel"
) -> Callable[[], dict[str, str]]:
    """Starts on the modules that are not cached. The function returned waits for all sources."""
    template = (worker.TEMPLATES / _TEMPLATES[model]).read_text("utf-8")
    jobs = {path: _job(plan, model) for path, plan in plans.items()}
    keys = {path: json.dumps([cache.tool_version("black"), template, jobs[path]]) for path in jobs}
    sources = {path: cache.lookup(_TOOL, key) or "" for path, key in keys.items()}
    # Largest first, so that the last one leaves little for black to do.
    missing = sorted((path for path in jobs if not sources[path]), key=lambda p: -len(keys[p]))
    results = worker.submit([jobs[path] for path in missing])

    def finish() -> dict[str, str]:
        for path, result in zip(missing, results, strict=True):
            sources[path] = result()
            cache.store(_TOOL, keys[path], sources[path])
        return {path: _with_imports(sources[path], plans[path]) for path in plans}

    return finish


def _with_imports(source: str, plan: ModulePlan) -> str:
    """The library's imports are in no order, and have the base class even where none uses it."""
    header, future, block, body = source.split("\n\n", 3)
    names = dict(plan.imports)
    for line in block.splitlines():
        module, _, listed = line.removeprefix("from ").partition(" import ")
        if not module.startswith("."):
            names[module] = [*names.get(module, ()), *listed.split(", ")]
    return "\n\n".join([header, future, imports(names), body])


def _job(plan: ModulePlan, model: str) -> worker.Job:
    # References lead to empty objects, which the template leaves out. So a name is printed as it
    # is, and statements keep their order. No shape's name has the form of these keys.
    statements = {f"Statement__{index}": each for index, each in enumerate(plan.statements)}
    schemas = (schema for each in plan.statements for schema in each.fields.values())
    names = {name for schema in schemas for name in _names_in(schema)}
    definitions = {name: _object({}) for name in sorted(names)}
    definitions |= {key: _object(each.fields) for key, each in statements.items()}
    extras = {key: {"plan": each.extras} for key, each in statements.items()}
    options = {
        **_OPTIONS,
        "output_model_type": model,
        "custom_file_header": plan.header,
        "extra_template_data": extras,
        "aliases": {
            f"{key}.{wire_name}": attribute
            for key, each in statements.items()
            for wire_name, attribute in each.attributes.items()
        },
    }
    return worker.Job(schema={"$defs": definitions}, options=options)


def _names_in(schema: Schema) -> Iterator[str]:
    if name := name_of(schema):
        yield name
    members = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    for inner in (*members, schema.get("items"), schema.get("additionalProperties")):
        if inner:
            yield from _names_in(inner)


def _object(fields: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields)}

"""The one place that calls datamodel-code-generator."""

import json
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from ...cache import disk_cached
from ...jsonschema.lowering import Schema

_TEMPLATES = Path(str(files("wiresmith.templates"))) / "python" / "datamodel"
_OPTIONS = {
    "input_file_type": "jsonschema",
    "output_model_type": "pydantic_v2.BaseModel",
    "enum_field_as_literal": "all",
    "field_constraints": True,
    "formatters": [],
    "keep_model_order": True,
    "skip_root_model": True,
    "strict_nullable": True,
    "use_annotated": True,
}
# Docstrings are indented, so only a class statement can start a line like this.
_CLASS = re.compile(r"^class (\w+)\(.*\n(?:(?: .*)?(?:\n|\Z))*", re.MULTILINE)


@dataclass
class ClassPlan:
    """A class's JSON Schema, and what our template for it prints beyond that."""

    schema: Schema
    attributes: dict[str, str] = field(default_factory=dict)
    """Python names, by wire name."""
    extras: dict[str, Any] = field(default_factory=dict)


def write_classes(plans: dict[str, ClassPlan], referred_to: Iterable[str]) -> dict[str, str]:
    """Each class's source. Other names that the schemas refer to are printed as they are."""
    # As empty objects, names stay names: a real alias would be inlined or wrapped in a RootModel.
    stand_ins = {name: {"type": "object", "properties": {}} for name in referred_to}
    schema = {"$defs": stand_ins | {name: plan.schema for name, plan in plans.items()}}
    options = {
        **_OPTIONS,
        "extra_template_data": {name: {"plan": plan.extras} for name, plan in plans.items()},
        "aliases": {
            f"{name}.{wire_name}": attribute
            for name, plan in plans.items()
            for wire_name, attribute in plan.attributes.items()
        },
    }
    template = (_TEMPLATES / "pydantic_v2" / "BaseModel.jinja2").read_text(encoding="utf-8")
    question = json.dumps([template, options, schema])
    source = disk_cached("datamodel-code-generator", question, lambda: _generate(schema, options))
    return {found[1]: found[0] for found in _CLASS.finditer(source)}


def _generate(schema: Schema, options: dict[str, Any]) -> str:
    from datamodel_code_generator import generate

    with warnings.catch_warnings():
        # It warns of changes in its later releases, and we pin this one.
        warnings.simplefilter("ignore", FutureWarning)
        # Left to itself, it would respell the names of classes.
        options = {**options, "custom_class_name_generator": str}
        return str(generate(schema, custom_template_dir=_TEMPLATES, **options))


def write_annotations(schemas: list[Schema], referred_to: Iterable[str]) -> list[str]:
    """The annotation that a required field of each schema gets."""
    if not schemas:
        return []
    properties = {f"field_{index}": schema for index, schema in enumerate(schemas)}
    scratch = ClassPlan({"type": "object", "properties": properties, "required": list(properties)})
    # No shape can have this name: it is one of ours.
    source = write_classes({"WireModel": scratch}, referred_to)["WireModel"]
    return re.findall(r"^    field_\d+: (.*)", source, re.MULTILINE)

"""The one place that calls datamodel-code-generator, which writes each module of models whole."""

import json
import warnings
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from ...cache import disk_cached
from ...jsonschema.lowering import Schema

_TEMPLATES = Path(str(files("wiresmith.templates"))) / "python" / "datamodel"
_OPTIONS = {
    "input_file_type": "jsonschema",
    "output_model_type": "pydantic_v2.BaseModel",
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
    libraries: list[str]
    """Dotted names to import, beyond those that the annotations need."""
    imports: dict[str, list[str]]
    """Names to import from the package itself, by module."""
    statements: list[Statement]
    names: list[str]
    """Those that the schemas refer to, through `pointer`."""


def pointer(name: str) -> str:
    return f"#/$defs/{name}"


def write_module(plan: ModulePlan) -> str:
    # References lead to empty objects, which the template leaves out. So a name is printed as it
    # is, and statements keep their order. No shape's name has the form of these keys.
    statements = {f"Statement__{index}": each for index, each in enumerate(plan.statements)}
    definitions = {name: _object({}) for name in plan.names}
    definitions |= {key: _object(each.fields) for key, each in statements.items()}
    extras = {key: {"plan": each.extras} for key, each in statements.items()}
    extras["Statement__0"]["package_imports"] = plan.imports
    options = {
        **_OPTIONS,
        "custom_file_header": plan.header,
        "additional_imports": plan.libraries,
        "extra_template_data": extras,
        "aliases": {
            f"{key}.{wire_name}": attribute
            for key, each in statements.items()
            for wire_name, attribute in each.attributes.items()
        },
    }
    schema = {"$defs": definitions}
    template = (_TEMPLATES / "pydantic_v2" / "BaseModel.jinja2").read_text(encoding="utf-8")
    question = json.dumps([template, options, schema])
    return disk_cached("datamodel-code-generator", question, lambda: _generate(schema, options))


def _object(fields: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields)}


def _generate(schema: Schema, options: dict[str, Any]) -> str:
    from datamodel_code_generator import generate

    with warnings.catch_warnings():
        # It warns of changes in its later releases, and we pin this one.
        warnings.simplefilter("ignore", FutureWarning)
        # Left to itself, it would respell the names of classes.
        options = {**options, "custom_class_name_generator": str}
        return str(generate(schema, custom_template_dir=_TEMPLATES, **options))

"""`model.json`, the only public view of the model, and its schema.

Users' generators read it, so within one `format` a key is never removed and never changes its
meaning. `format.yaml` describes each key in our own spec language, and becomes the schema.
"""

from importlib.resources import files

from ...loader import load_sources
from ...model.spec import Spec
from ...values.lowering import Schema, Schemas
from ..classes import class_clashes
from ..schema import json_file
from ..target import Files, Target
from .document import document


def format_schema() -> Schema:
    spec = load_sources({"format.yaml": (files(__name__) / "format.yaml").read_bytes()}, "")
    schemas, top = Schemas(spec), spec.shapes["Model"]
    return schemas.standalone(schemas.of_shape(top), top.type)


def emit(spec: Spec) -> Files:
    return {
        "model.json": json_file(document(spec)),
        "model.schema.json": json_file(format_schema()),
    }


TARGET = Target(lambda spec, _: emit(spec), class_clashes)

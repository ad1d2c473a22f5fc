"""Checks values against JSON Schema, with patterns in their ECMA-262 meaning.

jsonschema_rs gives the verdict. The far slower jsonschema is loaded only to explain a refusal.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from jsonschema_rs import Draft202012Validator, RegexOptions

from ..emitters.schema import Schema, Schemas
from ..kinds import Ref, Type, references
from ..model import Spec
from ..patterns import portable
from .faults import Fault, outside_json

__all__ = ["Checker", "Fault", "TypeChecker"]

_ANNOTATIONS = frozenset({"default", "description", "examples", "title"})
_HOLDS_DATA = frozenset({"const", "dependentRequired", "enum"})
_HOLDS_NAMED_SCHEMAS = frozenset({"$defs", "definitions", "dependentSchemas", "properties"})


def _for_rust(schema: Any, ref_keyword: str) -> Any:
    """The schema with its patterns respelled. A field or a value named `pattern` is left alone."""
    if isinstance(schema, list):
        return [_for_rust(each, ref_keyword) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result: Schema = {}
    for keyword, value in schema.items():
        if keyword == "pattern":
            result[keyword] = portable(value)
        elif keyword == "patternProperties":
            result[keyword] = {portable(k): _for_rust(v, ref_keyword) for k, v in value.items()}
        elif keyword == "$ref":
            result[ref_keyword] = value
        elif keyword in _HOLDS_NAMED_SCHEMAS:
            result[keyword] = {k: _for_rust(v, ref_keyword) for k, v in value.items()}
        elif keyword not in _ANNOTATIONS:
            result[keyword] = value if keyword in _HOLDS_DATA else _for_rust(value, ref_keyword)
    return result


def _gate(schema: Schema, on_ref: type[Any] | None = None) -> Callable[[Any], bool]:
    """`on_ref` is a custom keyword that follows references in place of the library."""
    return Draft202012Validator(
        _for_rust(schema, "x-ref" if on_ref else "$ref"),
        keywords={"x-ref": on_ref} if on_ref else None,
        pattern_options=RegexOptions(syntax="engine"),
        offline=True,
    ).is_valid


def _explained(document: Schema, schema: Schema, value: object) -> list[Fault]:
    from .explaining import explain

    return explain(document, schema, value)


class Checker:
    """Checks values against one schema, whose references all point inside it."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._passes = _gate(schema)

    def accepts(self, value: object) -> bool:
        return not any(outside_json(value)) and self._passes(value)

    def faults(self, value: object) -> list[Fault]:
        """Empty exactly when the value is accepted."""
        if (faults := list(outside_json(value))) or self._passes(value):
            return faults
        return _explained(self._schema, self._schema, value)


class TypeChecker:
    """Checks values against any types of one spec.

    Each type is compiled once and alone, and calls on the shapes that it names, so checking a value
    for every type of a spec takes time in proportion to the spec.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._gates: dict[Type, Callable[[Any], bool]] = {}
        # Verdicts within one value, which overlapping unions ask for again and again. Each entry
        # holds its value, so that the id is not reused.
        self._verdicts: dict[tuple[str, int], tuple[bool, object]] = {}
        gates, verdicts = self._gates, self._verdicts

        class ShapeKeyword:
            def __init__(self, parent_schema: Schema, name: str, schema_path: object) -> None:
                self._shape = Ref(name)

            def validate(self, value: object) -> None:
                if (key := (self._shape.name, id(value))) not in verdicts:
                    verdicts[key] = gates[self._shape](value), value
                if not verdicts[key][0]:
                    raise ValueError(self._shape.name)

        self._on_ref = ShapeKeyword

    def faults(self, type_: Type, value: object) -> list[Fault]:
        self._compile(type_)
        self._verdicts.clear()
        if (faults := list(outside_json(value))) or self._gates[type_](value):
            return faults
        return _explained(self._document, Schemas(self._spec).of_type(type_), value)

    def _compile(self, type_: Type) -> None:
        schemas, waiting = Schemas(self._spec, pointer=str), [type_]
        while waiting:
            if (each := waiting.pop()) not in self._gates:
                body = self._spec.shapes[each.name].type if isinstance(each, Ref) else each
                self._gates[each] = _gate(schemas.of_type(body), self._on_ref)
                waiting += map(Ref, references(body))

    @cached_property
    def _document(self) -> Schema:
        of_type = Schemas(self._spec).of_type
        return {"$defs": {name: of_type(shape.type) for name, shape in self._spec.shapes.items()}}

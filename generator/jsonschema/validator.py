"""Checks values against JSON Schema, with patterns in their ECMA-262 meaning.

jsonschema_rs gives the verdict. The far slower jsonschema is loaded only to explain a refusal.
"""

from functools import cached_property

from ..model.spec import Spec
from ..model.types import Ref, Type, references
from .compiling import Gate, gate
from .faults import Fault, outside_json
from .lowering import Schema, Schemas

__all__ = ["Checker", "Fault", "TypeChecker"]


def _explained(document: Schema, schema: Schema, value: object) -> list[Fault]:
    from .explaining import Explainer

    return Explainer(document, schema).faults(value)


class Checker:
    """Checks values against one schema, whose references all point inside it."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._passes = gate(schema)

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
        self._gates: dict[Type, Gate] = {}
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
                self._gates[each] = gate(schemas.of_type(body), self._on_ref)
                waiting += map(Ref, references(body))

    @cached_property
    def _document(self) -> Schema:
        of_type = Schemas(self._spec).of_type
        return {"$defs": {name: of_type(shape.type) for name, shape in self._spec.shapes.items()}}

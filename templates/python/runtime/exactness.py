"""Rewrites pydantic's validators to give JSON Schema's verdicts.

As it comes, pydantic refuses 2.0 as an integer, rounds a large integer in a float field,
takes true for 1 in a Literal, and lets NaN into Any. Each rewrite is a union whose first
member takes the usual case without leaving pydantic's compiled core.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from pydantic_core import SchemaValidator
from pydantic_core import core_schema as core

Schema: TypeAlias = Any

# Labels in an error's location. Complaints from a detour are noise, and are dropped.
MEMBER = "<member>"
DETOUR = "<detour>"

_EXACT_IN_A_FLOAT = 2**53
_JSON_VALUE = f"{__name__}.json"


def first_visit(schema: Schema) -> bool:
    """Pydantic shares schemas between models, and each must be rewritten only once."""
    if schema.get("metadata", {}).get("exact"):
        return False
    schema["metadata"] = {**schema.get("metadata", {}), "exact": True}
    return True


def exact(schema: Schema, resolve: Callable[[Schema], Schema]) -> Schema:
    """The schema of one field's type, made exact. Models within it see to themselves."""
    match schema["type"]:
        case "int":
            return _integer(schema)
        case "float":
            return _number(schema)
        case "literal":
            return _literal(schema)
        case "any":
            return json_value()
        case "definition-ref":
            exact(resolve(schema), resolve)
        case "nullable" | "list" | "dict" | "union" if first_visit(schema):
            for key in schema.keys() & {"schema", "items_schema", "values_schema"}:
                schema[key] = exact(schema[key], resolve)
            if "choices" in schema:
                members = schema["choices"]
                schema["choices"] = [(exact(each, resolve), MEMBER) for each in members]
    return schema


def null_as_absent(schema: Schema, even_if_strict: bool) -> Schema:
    """Also takes null."""
    null: Schema = core.none_schema()
    if not even_if_strict:
        null = core.lax_or_strict_schema(null, core.literal_schema([...]), strict=False)
    return _first_of((schema, MEMBER), (null, DETOUR), written_as=schema)


def json_value() -> Schema:
    return core.definition_reference_schema(_JSON_VALUE, serialization={"type": "any"})


def json_value_definition() -> Schema:
    members = (
        core.str_schema(min_length=0, strict=True),
        core.int_schema(strict=True),
        core.dict_schema(core.str_schema(strict=True), json_value(), strict=True),
        core.bool_schema(strict=True),
        core.list_schema(json_value(), strict=True),
        core.none_schema(),
        core.float_schema(strict=True, allow_inf_nan=False),
    )
    union = _first_of(*((each, MEMBER) for each in members), written_as={"type": "any"})
    return {**union, "ref": _JSON_VALUE}


@cache
def json_object_validator() -> SchemaValidator:
    keys = core.str_schema(min_length=0, strict=True)
    schema = core.dict_schema(keys, json_value())
    whole = core.definitions_schema(schema, [json_value_definition()])
    return SchemaValidator(whole, {"str_min_length": 0})


def _first_of(*members: tuple[Schema, str], written_as: Schema) -> Schema:
    return core.union_schema(
        list(members),
        mode="left_to_right",
        serialization=written_as.get("serialization", written_as),
        metadata={"exact": True},
    )


def _integer(schema: Schema) -> Schema:
    def whole(value: object) -> object:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    from_float = core.no_info_before_validator_function(whole, schema)
    return _first_of((schema, DETOUR), (from_float, MEMBER), written_as=schema)


def _number(schema: Schema) -> Schema:
    small = {
        **schema,
        "gt": max(schema.get("gt", -math.inf), -_EXACT_IN_A_FLOAT),
        "lt": min(schema.get("lt", math.inf), _EXACT_IN_A_FLOAT),
    }
    rounding = {"ge": math.ceil, "gt": math.floor, "le": math.floor, "lt": math.ceil}
    bounds = {key: to(schema[key]) for key, to in rounding.items() if key in schema}
    return _first_of(
        (small, DETOUR),
        ({"type": "int", **bounds}, DETOUR),
        (schema, MEMBER),
        written_as=core.union_schema([core.float_schema(), core.int_schema()]),
    )


def _literal(schema: Schema) -> Schema:
    if all(isinstance(value, str) for value in schema["expected"]):
        return schema
    if all(type(value) is int for value in schema["expected"]):
        listed = core.chain_schema([_integer(core.int_schema()), schema])
        return _first_of((listed, MEMBER), written_as=schema)
    kinds = {bool: core.bool_schema(), int: _integer(core.int_schema())}
    members = [
        core.chain_schema([kinds.get(type(value), core.any_schema()), only])
        for value in schema["expected"]
        for only in [core.literal_schema([value])]
    ]
    return _first_of(*((each, MEMBER) for each in members), written_as=schema)

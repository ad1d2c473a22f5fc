"""Core schemas that give JSON Schema's verdicts on numbers, literals and `any`.

By default, pydantic refuses 2.0 as an integer, rounds a large integer in a float field,
takes true for 1 in a Literal, and lets NaN into Any. Each schema here is a union whose first
member takes the usual case in pydantic's compiled core, and which reports a single error.
"""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

from pydantic_core import core_schema as core

from .faults import EXACT_IN_A_FLOAT
from .leniency import UNKNOWN_VALUES

Schema: TypeAlias = Any

PLAIN = "wire_plain_schema"
"""In a schema's metadata: the ordinary schema that stands for it in a JSON Schema."""

KNOWN_JSON = ContextVar("known_json", default=False)
"""While true, the input is known to be JSON, so an `any` is neither checked again nor copied."""

# For each bound: pydantic's error type, and the nearest integer that means the same.
_BOUNDS = {
    "ge": ("greater_than_equal", math.ceil),
    "gt": ("greater_than", math.floor),
    "le": ("less_than_equal", math.floor),
    "lt": ("less_than", math.ceil),
}


def integer(plain: Schema) -> Schema:
    members = [
        core.int_schema(strict=True),
        core.no_info_plain_validator_function(_whole_float),
    ]
    schema = _first_of(members, "int_type")
    if plain.keys() & _BOUNDS:
        schema = core.chain_schema([schema, plain])
    return _annotated(plain, schema, plain)


def number(plain: Schema) -> Schema:
    schema = _first_of(_numbers({}), "float_type")
    if bounds := {key: plain[key] for key in _BOUNDS if key in plain}:
        schema = core.chain_schema([schema, _within(bounds)])
    either = core.union_schema([core.float_schema(), core.int_schema()])
    return _annotated(plain, schema, either)


def constant(value: str | int) -> Schema:
    plain = core.literal_schema([value])
    if isinstance(value, str):
        return plain
    return _annotated(plain, _one_of([value], _listed([value])), plain)


def enum(values: Sequence[Any]) -> Schema:
    """A reader of events also takes any other value of the same kind."""
    textual = isinstance(values[0], str)

    def unknown(value: Any, info: core.ValidationInfo) -> Any:
        if info.context is not UNKNOWN_VALUES or isinstance(value, str) != textual:
            raise ValueError
        if textual:
            value.encode()  # Refuses a lone surrogate.
        return value if textual or type(value) is int else _whole_float(value)

    other = core.with_info_plain_validator_function(unknown)
    schema = _one_of(values, _listed(values), other)
    written = core.str_schema() if textual else core.int_schema()
    return _annotated(core.literal_schema(list(values)), schema, written)


def json_value() -> Schema:
    inner = core.definition_reference_schema(f"{__name__}.json")
    text = core.str_schema(min_length=0, strict=True)
    members = [
        text,
        core.int_schema(strict=True),
        core.dict_schema(text, inner, strict=True, fail_fast=True),
        core.bool_schema(strict=True),
        core.list_schema({**inner}, strict=True, fail_fast=True),
        core.none_schema(),
        core.float_schema(strict=True, allow_inf_nan=False),
    ]
    union = _first_of(members, "json_value", custom_error_message="Input is not JSON")
    plain = core.any_schema()
    definition = {**_annotated(plain, union, plain), "ref": inner["schema_ref"]}
    from_python = core.no_info_wrap_validator_function(_unless_known_json, {**inner})
    outer = core.json_or_python_schema(inner, from_python)
    return core.definitions_schema(_annotated(plain, outer, plain), [definition])


def _unless_known_json(value: object, validate: Any) -> Any:
    return value if KNOWN_JSON.get() else validate(value)


def _whole_float(value: object) -> int:
    """A larger float may have been rounded when it was parsed, to another integer."""
    if isinstance(value, float) and value % 1 == 0 and abs(value) < EXACT_IN_A_FLOAT:
        return int(value)
    raise ValueError


def _numbers(bounds: dict[str, Any]) -> list[Schema]:
    """A float where that loses nothing, else the integer itself, else a large float."""
    small = {
        **bounds,
        "gt": max(bounds.get("gt", -math.inf), -EXACT_IN_A_FLOAT),
        "lt": min(bounds.get("lt", math.inf), EXACT_IN_A_FLOAT),
    }
    whole: Any = {key: _BOUNDS[key][1](bound) for key, bound in bounds.items()}

    def large(value: object) -> object:
        if not isinstance(value, float):
            raise ValueError
        return value

    finite = core.float_schema(strict=True, allow_inf_nan=False, **bounds)
    return [
        core.float_schema(strict=True, allow_inf_nan=False, **small),
        core.int_schema(strict=True, **whole),
        core.no_info_before_validator_function(large, finite),
    ]


def _within(bounds: dict[str, Any]) -> Schema:
    """One step for each bound, so that the error names the one that was passed."""
    steps = [
        _first_of(
            _numbers({key: bound}), _BOUNDS[key][0], custom_error_context={key: bound}
        )
        for key, bound in bounds.items()
    ]
    return core.chain_schema(steps)


def _listed(values: Sequence[Any]) -> Schema:
    listed = core.literal_schema(list(values))
    if isinstance(values[0], str):
        return listed
    is_bool = isinstance(values[0], bool)
    kind = core.bool_schema(strict=True) if is_bool else integer(core.int_schema())
    return core.chain_schema([kind, listed])


def _one_of(values: Sequence[Any], *members: Schema) -> Schema:
    *others, last = map(repr, values)
    expected = f"{', '.join(others)} or {last}" if others else last
    return _first_of(
        members, "literal_error", custom_error_context={"expected": expected}
    )


def _first_of(members: Sequence[Schema], error: str, **details: Any) -> Schema:
    return core.union_schema(
        list(members),
        mode="left_to_right",
        auto_collapse=False,
        custom_error_type=error,
        **details,
    )


def _annotated(plain: Schema, schema: Schema, written_as: Schema) -> Schema:
    """Validates by `schema`, serializes by `written_as`, and shows `plain` in a JSON Schema."""
    return {**schema, "serialization": written_as, "metadata": {PLAIN: plain}}

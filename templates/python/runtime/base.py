"""What every model shares: the wire's rules for absence, null, tags and former names."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import is_
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import ValidationError
from pydantic_core import core_schema as core

from .errors import explain
from .exactness import (
    Schema,
    exact,
    first_visit,
    json_object_validator,
    json_value,
    json_value_definition,
    null_as_absent,
)

_BUILDING = RLock()
STRICT = object()
"""As the context of a validation, turns off what a reader does beyond the schema."""
_CONSTRUCTING = object()


class WireModel(BaseModel):
    """A frame or a part of one. Building it, or assigning to it, checks it."""

    model_config = ConfigDict(
        allow_inf_nan=False,
        defer_build=True,
        extra="allow",
        protected_namespaces=(),
        ser_json_inf_nan="constants",
        serialize_by_alias=True,
        # Any limit makes pydantic read a string as UTF-8, which refuses lone surrogates.
        str_min_length=0,
        strict=True,
    )

    __nullable__: ClassVar[Sequence[str]] = ()
    """Optional fields whose null is a value. In the others, None means absent."""
    __formerly__: ClassVar[Mapping[str, str]] = {}
    """Today's wire names, by former name."""
    __exactly_one_of__: ClassVar[tuple[str, ...]] = ()
    __null_is_absent__: ClassVar[bool] = False
    """The schema itself allows the nulls that mean absence."""
    __open__: ClassVar[bool] = False
    """The schema allows other keys."""
    __rooted__: ClassVar[bool] = False
    """A frame whose JSON is that of its only attribute, `root`."""

    # Hidden from type checkers, which derive a signature from each model's fields.
    if not TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None:
            tags, wire_names = _construction(type(self))
            if wire_names:
                values = {wire_names.get(key, key): values[key] for key in values}
            if tags:
                values = tags | values
            try:
                self.__pydantic_validator__.validate_python(
                    values, self_instance=self, extra="forbid", context=_CONSTRUCTING
                )
            except ValidationError as error:
                raise explain(error, values) from None

        # Tells pydantic that decoding need not come through here.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name: str, value: Any) -> None:
            given = {k: v for k, v in vars(self).items() if k in self.model_fields_set}
            checked = type(self)(**{**given, name: value})
            vars(self).update(vars(checked))
            self.model_fields_set.difference_update(vars(self))
            self.model_fields_set.update(checked.model_fields_set)
            if checked.model_extra:
                self.model_extra.update(checked.model_extra)

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        """Pydantic recurses from model to model, and runs out of stack at about sixty."""
        with _BUILDING:
            limit = sys.getrecursionlimit()
            sys.setrecursionlimit(limit + 6000)
            try:
                return super().model_rebuild(**options)
            finally:
                sys.setrecursionlimit(limit)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> Schema:
        def resolve(schema: Schema) -> Schema:
            # What is still being built gets its turn when its own field is reached.
            with suppress(LookupError):
                return handler.resolve_ref_schema(schema)
            return {"type": "pending"}

        schema = handler(source)
        model = resolve(schema)
        if model["type"] == "model" and first_visit(model):
            fields = model["schema"]
            fields["extras_schema"] = json_value()
            for name, field in fields["fields"].items():
                cls._follow_the_wire(name, field, resolve)
            model["schema"] = cls._with_object_rules(fields)
        return core.definitions_schema(schema, [json_value_definition()])

    @classmethod
    def _follow_the_wire(cls, name: str, field: Schema, resolve: Any) -> None:
        outer = field["schema"]
        if outer["type"] != "default":
            field["schema"] = exact(outer, resolve)
        elif _is_tag(outer["schema"]):
            field["schema"] = exact(outer["schema"], resolve)
        elif field.get("validation_alias", name) in cls.__nullable__:
            outer["schema"] = exact(outer["schema"], resolve)
        else:
            inner = outer["schema"]
            value = inner["schema"] if inner["type"] == "nullable" else inner
            outer["schema"] = null_as_absent(
                exact(value, resolve), even_if_strict=cls.__null_is_absent__
            )
            field["serialization_exclude_if"] = partial(is_, None)

    @classmethod
    def _with_object_rules(cls, fields: Schema) -> Schema:
        """Adds a step in Python, and only for the few models that need one."""
        never_null, seem_set, defaults = set(), {}, False
        for name, field in fields["fields"].items():
            wire_name = field.get("validation_alias", name)
            has_default = field["schema"].get("default") is not None
            if "serialization_exclude_if" in field:
                never_null.add(wire_name)
                defaults |= has_default
            # Pydantic counts a field as set when an unknown key has its Python name.
            if wire_name != name and (has_default or wire_name in cls.__nullable__):
                seem_set[name] = wire_name
        choices = cls.__exactly_one_of__
        if not (defaults or seem_set or choices or cls.__formerly__ or cls.__open__):
            return fields
        declared = {f.get("validation_alias", n) for n, f in fields["fields"].items()}

        def read(value: Any, check: Any, info: core.ValidationInfo) -> Any:
            if not isinstance(value, dict):
                return check(value)
            if info.context is not STRICT:
                value = _as_written_today(value, cls.__formerly__, never_null)
            elif cls.__null_is_absent__:
                value = _as_written_today(value, {}, never_null)
            if cls.__open__:
                # `extra="forbid"` holds for a whole frame, so the check must not see the
                # other keys. It does see a former name, which no writer may send.
                exactly = info.context is STRICT or info.context is _CONSTRUCTING
                seen = declared.union(cls.__formerly__) if exactly else declared
                attributes, _, given = check({k: value[k] for k in value if k in seen})
                others = {k: value[k] for k in value if k not in seen}
                unknown = json_object_validator().validate_python(others)
                given.update(unknown)
            else:
                attributes, unknown, given = check(value)
            if choices and sum(name in value for name in choices) != 1:
                raise ValueError(f"needs exactly one of {', '.join(choices)}")
            given.difference_update(n for n in seem_set if seem_set[n] not in value)
            return attributes, unknown, given

        return core.with_info_wrap_validator_function(read, fields)


def _is_tag(schema: Schema) -> bool:
    """A required constant has a default for Python's sake; the wire must still hold it."""
    return bool(schema["type"] == "literal" and len(schema["expected"]) == 1)


def _as_written_today(
    value: dict[str, Any], formerly: Mapping[str, str], never_null: set[str]
) -> dict[str, Any]:
    """Without the nulls that mean absence, and with today's names.

    The first of a field's names that is present is the field; a later one is unknown.
    """
    present = {
        key: item
        for key, item in value.items()
        if item is not None or formerly.get(key, key) not in never_null
    }
    for former, name in formerly.items():
        if former in present and name not in present:
            present[name] = present.pop(former)
    return present


@cache
def _construction(model: type[WireModel]) -> tuple[dict[str, Any], dict[str, str]]:
    """The tags that a caller may leave out, and wire names by the attributes that differ."""
    model.model_rebuild()
    tags, wire_names = {}, {}
    for name, field in model.model_fields.items():
        if field.alias is not None:
            wire_names[name] = field.alias
        constant = get_origin(field.annotation) is Literal
        if constant and get_args(field.annotation) == (field.default,):
            tags[wire_names.get(name, name)] = field.default
    return tags, wire_names

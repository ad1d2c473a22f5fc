"""`Annotated` types under which an ordinary annotation gives JSON Schema's verdicts.

To a type checker `Exact[list[int]]` is `list[int]`. To pydantic it is a list that stops at its
first bad item, of integers as JSON counts them. The marker reads the annotation, passes itself
down to items and members, and builds each schema with pydantic's `core_schema` functions.
"""

from functools import partial
from operator import is_
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    TypeAlias,
    TypeVar,
    Union,
    Unpack,
    cast,
    get_args,
    get_origin,
)

from pydantic import Field, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema as core

from . import scalars
from .choosing import FirstFit
from .leniency import EXACT
from .scalars import PLAIN, Schema
from .validators import Deferred, is_model

T = TypeVar("T")

is_none = partial(is_, None)
_NOT_INLINED: dict[int, Deferred] = {}


def never_inline(type_: T) -> T:
    """Keeps a class or alias from being inlined in schemas that would grow too deep or large."""
    _NOT_INLINED[id(type_)] = Deferred(type_)
    return type_


class Marker:
    """A type that is annotated with one of these is exact already, so `exact` leaves it alone."""

    def __get_pydantic_json_schema__(
        self, schema: Schema, handler: GetJsonSchemaHandler
    ) -> Any:
        return handler(schema.get("metadata", {}).get(PLAIN, schema))


class _Json:
    """Stands for `Any`. It is a class, since pydantic takes no recursive schema from a marker."""

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: Any, handler: GetCoreSchemaHandler
    ) -> Schema:
        return scalars.json_value()


class _Exact(Marker):
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> Schema:
        origin, arguments = get_origin(source), get_args(source)
        if source is int:
            return scalars.integer(handler(int))
        if source is float:
            return scalars.number(handler(float))
        if source is Any:
            return handler.generate_schema(_Json)
        if origin is Literal:
            return (
                scalars.enum(arguments)
                if arguments[1:]
                else scalars.constant(*arguments)
            )
        if origin in (list, dict):
            container = origin[(*arguments[:-1], exact(arguments[-1]))]
            return {**handler(container), "fail_fast": True}
        # Only with tuples.
        if origin is tuple:
            return _tuple(arguments, handler)
        if origin in (Union, UnionType):
            schema = _union(arguments, handler)
            return core.nullable_schema(schema) if NoneType in arguments else schema
        if id(source) in _NOT_INLINED:
            return _by_python_call(_NOT_INLINED[id(source)])
        return handler(source)


class _Omittable(Marker):
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> Schema:
        schema = _union(get_args(source), handler)
        return core.lax_or_strict_schema(
            core.nullable_schema(schema), schema, strict=False
        )


class _Enumerated(Marker):
    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> Schema:
        return scalars.enum(get_args(source))


Exact: TypeAlias = Annotated[T, _Exact()]
Omittable: TypeAlias = Annotated[T | None, _Omittable(), Field(exclude_if=is_none)]
"""An optional field whose type has no null. None is never written, and `strict` refuses it."""
NullIsAbsent: TypeAlias = Annotated[T | None, _Exact(), Field(exclude_if=is_none)]
"""The same, where the schema itself lets null stand for absence."""
Enumerated: TypeAlias = Annotated[T, _Enumerated()]
"""An enum that has one value so far. Any other `Literal` of one value is a constant."""


class _Uncached:
    """Subscripts like the alias, but keeps the order of a union's members.

    `typing` caches `Annotated[A | B, marker]` as equal to `Annotated[B | A, marker]`. A new
    marker for each use avoids that cache.
    """

    def __init__(self, alias: Any) -> None:
        inner, marker, *self._rest = get_args(alias)
        self._marker, self._nullable = type(marker), inner is not T

    def __getitem__(self, type_: Any) -> Any:
        if self._nullable:
            is_union = get_origin(type_) in (Union, UnionType)
            type_ = cast(Any, Union)[*(get_args(type_) if is_union else [type_]), None]
        return Annotated[type_, self._marker(), *self._rest]


if not TYPE_CHECKING:
    Exact, Omittable, NullIsAbsent = map(_Uncached, (Exact, Omittable, NullIsAbsent))

JsonValue: TypeAlias = Exact[Any]


def exact(type_: Any) -> Any:
    if get_origin(type_) is Annotated:
        if any(isinstance(each, Marker) for each in get_args(type_)[1:]):
            return type_
    elif (
        type_ is str
        or type_ is bool
        or (is_model(type_) and id(type_) not in _NOT_INLINED)
    ):
        return type_
    return Annotated[type_, _Exact()]


def _tuple(types: tuple[Any, ...], handler: GetCoreSchemaHandler) -> Schema:
    """Pydantic alone cannot read a rest after other items, or strictly take a list."""
    last, rest_at = types[-1], None
    if get_origin(last) is Unpack or getattr(last, "__unpacked__", False):
        # In a quoted alias, Python turns `*tuple[...]` into `Unpack[tuple[...]]`.
        further = get_args(last)[0] if get_origin(last) is Unpack else last
        types, rest_at = (*types[:-1], get_args(further)[0]), len(types) - 1
    items = [handler.generate_schema(exact(each)) for each in types]
    schema = core.tuple_schema(items, variadic_item_index=rest_at, fail_fast=True)
    return core.no_info_before_validator_function(_list_as_tuple, schema)


def _list_as_tuple(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


def _union(types: tuple[Any, ...], handler: GetCoreSchemaHandler) -> Schema:
    """The schema for a union of the types other than None."""
    members = [exact(each) for each in types if each is not NoneType]
    schemas: list[Schema] = [handler.generate_schema(each) for each in members]
    # Only with unions.
    if len(schemas) > 1:
        compiled = core.union_schema(schemas, mode="left_to_right")
        return core.with_info_wrap_validator_function(FirstFit(members).read, compiled)
    (schema,) = schemas
    return schema


def _by_python_call(target: Deferred) -> Schema:
    """A schema that calls the type's own validator, for a type that is not inlined."""

    def read(value: Any, info: core.ValidationInfo) -> Any:
        context = info.context
        return target.validate(value, context=context, strict=context is EXACT or None)

    def write(value: Any, info: Any) -> Any:
        return target.adapter.dump_python(value, mode=info.mode, warnings="error")

    # A model is written by its own serializer.
    written: Schema = core.any_schema()
    plain: Schema = core.dict_schema()
    if not is_model(target.type):
        written = core.plain_serializer_function_ser_schema(write, info_arg=True)
        plain = core.any_schema()
    return core.with_info_plain_validator_function(
        read, serialization=written, metadata={PLAIN: plain}
    )

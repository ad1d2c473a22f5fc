"""The validators and serializers for the rules that span a whole object.

A class gets only those that its attributes call for (see `WireModel`), so most classes never
leave pydantic's compiled core. Subclasses inherit them, like any validator.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import (
    GetCoreSchemaHandler,
    SerializationInfo,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError, ValidationError

from .assigning import around_user_validators, is_assignment
from .errors import unknown_key
from .leniency import EXACT, Leniency, as_written_today

if TYPE_CHECKING:
    from .base import WireModel


@dataclass
class RootKeyword:
    """Marks a constructor's keyword `root`, since a frame may also have a key of that name."""

    value: object


def hooks_for(model: "type[WireModel]") -> dict[str, Any]:
    """The attributes to add to a class, by name."""
    before: Any = model_validator(mode="before")
    around: Any = model_validator(mode="wrap")
    hooks = {}
    if model.__rooted__:
        hooks["_wire_read_root"] = before(classmethod(_read_root))
    has_null_rules = model.__defaulted__ or model.__refuses_null__
    if has_null_rules or model.__formerly__ or model.__exactly_one_of__:
        hooks["_wire_read_keys"] = before(classmethod(_read_keys))
    if model.__renames_optional__:
        hooks["_wire_unset_absent"] = around(classmethod(_unset_absent))
    if model.__rooted__ or model.__defaulted__ or model.__nullable__:
        hooks["_wire_write"] = model_serializer(mode="wrap")(_write)
        if model.__wire__.is_user_class:
            hooks["__get_pydantic_core_schema__"] = classmethod(_chain_serializers)
    if model.__wire__.is_user_class:
        # Under a new name in each class, so that it stands around that class's own validators.
        name = f"_wire_validating_{len(model.__mro__)}"
        hooks[name] = around(classmethod(around_user_validators))
    return hooks


def _read_root(cls: Any, value: Any) -> Any:
    if is_assignment(cls, value):
        return value
    if isinstance(value, dict) and isinstance(value.get("root"), RootKeyword):
        return {**value, "root": value["root"].value}
    return {"root": value}


def _read_keys(cls: Any, value: Any, info: ValidationInfo) -> Any:
    """Applies former names, nulls that mean absence, and `exactly_one_of`."""
    if not isinstance(value, dict):
        return value
    fields, context = cls.__wire__, info.context
    if fields.is_user_class and is_assignment(cls, value):
        return value
    formerly = {} if context is EXACT else cls.__formerly__
    if (context is not EXACT or cls.__null_is_absent__) and (
        formerly or None in value.values()
    ):
        never_null = fields.never_null
        if context is EXACT:
            never_null = never_null.difference(cls.__takes_no_null__)
        refusing = cls.__refuses_null__ if isinstance(context, Leniency) else ()
        if refusing:
            never_null = never_null.difference(refusing)
        value = as_written_today(value, formerly, never_null)
        for key in refusing:
            if key in value and value[key] is None:
                raise _null_refused(key)
    if cls.__formerly__ and (context is EXACT or not isinstance(context, Leniency)):
        # No writer may send a former name, even in an open object.
        for key in cls.__formerly__.keys() & value.keys():
            raise unknown_key(key, value[key])
    if cls.__exactly_one_of__:
        fields.check_exactly_one(value)
    return value


def _null_refused(key: str) -> ValidationError:
    kind = PydanticCustomError("null", "Input should be left out, not null")
    line: Any = {"type": kind, "loc": (key,), "input": None}
    return ValidationError.from_exception_data("", [line])


def _unset_absent(cls: Any, value: Any, read: Any) -> Any:
    """Pydantic counts a field as set when an unknown key has its Python name. Undo that."""
    model = read(value)
    if model.model_extra and isinstance(value, dict):
        fields = cls.__wire__
        given = as_written_today(value, cls.__formerly__, fields.never_null)
        absent = (name for name, key in fields.wire_names.items() if key not in given)
        model.model_fields_set.difference_update(absent)
    return model


# With a return type, a serializer would replace the model's JSON Schema.
def _write(self: Any, write: Any, info: SerializationInfo):  # type: ignore[no-untyped-def]
    """Unwraps `root`, and leaves out the optional fields that were never set."""
    written, given = write(self), self.model_fields_set
    if self.__rooted__:
        return written["root"]
    for name, key in self.__wire__.written_if_given:
        if name not in given:
            written.pop(name if info.by_alias is False else key, None)
    return written


def _chain_serializers(cls: Any, source: Any, handler: GetCoreSchemaHandler) -> Any:
    """Pydantic keeps only a class's last `model_serializer`. Put `_write` back under a user's."""
    schema = handler(source)
    model: Any = handler.resolve_ref_schema(schema)
    while model["type"] != "model":
        model = model["schema"]
    last = model["serialization"]
    function = last["function"]
    if function is not _write and not isinstance(function, _UserSerializer):
        chained = _UserSerializer({**last})
        last.update(
            type="function-wrap", function=chained, info_arg=True, when_used="always"
        )
    return schema


@dataclass
class _UserSerializer:
    """Calls a user's `model_serializer` with a handler that writes by the wire's rules."""

    schema: dict[str, Any]

    def __call__(self, model: Any, write: Any, info: SerializationInfo) -> Any:
        def handler(value: Any) -> Any:
            return _write(value, write, info)

        if self.schema.get("when_used", "").startswith("json") and info.mode != "json":
            return handler(model)
        arguments: list[Any] = [model]
        if self.schema["type"] == "function-wrap":
            arguments.append(handler)
        if self.schema.get("info_arg"):
            arguments.append(info)
        return self.schema["function"](*arguments)

"""Assignment to a model's attribute: checked, and without effect if it is refused.

Pydantic's `validate_assignment` leaves a refused value in place, and recurses without end under
a validator that assigns. So a generated class checks the one value itself, and then stores it.
A user's subclass goes through pydantic, so that its validators run, and is restored on failure.
"""

from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel
from pydantic_core import PydanticCustomError, ValidationError

from .errors import unknown_key

if TYPE_CHECKING:
    from .base import WireModel

_BEING_ASSIGNED: ContextVar[BaseModel | None] = ContextVar("assigned", default=None)
_IN_VALIDATOR = ContextVar("in_validator", default=False)


def assign(model: "WireModel", name: str, value: Any, store: Any) -> None:
    """`store` is pydantic's own `__setattr__`. `name` may also be a field's wire name."""
    cls, fields = type(model), model.__wire__
    name = next((own for own, key in fields.wire_names.items() if key == name), name)
    field = fields.by_name.get(name)
    not_on_the_wire = field is None and (name.startswith("_") or hasattr(cls, name))
    if not_on_the_wire or cls.model_config.get("frozen"):
        store(name, value)
        return
    is_new = field is None and name not in (model.model_extra or ())
    if is_new and (name in cls.__formerly__ or not cls.__open__):
        raise unknown_key(name, value)
    key = fields.key(name)
    absent = value is None and key in fields.never_null
    if key in cls.__exactly_one_of__:
        _check_exactly_one(model, key, absent)
    if absent:
        value = fields.default(name)
    by_pydantic = fields.is_user_class and cls.model_config.get("validate_assignment")
    if field and (field.frozen or (by_pydantic and not _IN_VALIDATOR.get())):
        _store_or_restore(model, name, value, store)
    else:
        home = vars(model) if field else cast(dict[str, Any], model.model_extra)
        home[name] = value if absent else fields.validate(name, value)
        model.model_fields_set.add(name)
    if absent:
        model.model_fields_set.discard(name)


def is_assignment(cls: type, value: object) -> bool:
    """Whether a validator was called for an assignment. It then gets the model, or its `vars`."""
    model = _BEING_ASSIGNED.get()
    if model is None or type(model) is not cls:
        return False
    return value is model or (
        isinstance(value, dict) and vars(model).items() <= value.items()
    )


def around_user_validators(cls: Any, value: Any, read: Any) -> Any:
    """While a subclass's validators run, an assignment does not run them again."""
    token = _IN_VALIDATOR.set(True)
    try:
        return read(value)
    finally:
        _IN_VALIDATOR.reset(token)


def _store_or_restore(model: BaseModel, name: str, value: Any, store: Any) -> None:
    """Assigns through pydantic, and so through a subclass's validators."""
    attributes, extras = {**vars(model)}, {**(model.model_extra or {})}
    given, token = {*model.model_fields_set}, _BEING_ASSIGNED.set(model)
    try:
        store(name, value)
    except ValidationError:
        vars(model).update(attributes)
        model.model_fields_set.intersection_update(given)
        raise
    finally:
        _BEING_ASSIGNED.reset(token)
        # Pydantic mistakes a `cached_property`'s value for an unknown key: move it back.
        for key in (attributes.keys() - extras.keys()) & (
            model.model_extra or {}
        ).keys():
            vars(model)[key] = cast(dict[str, Any], model.model_extra).pop(key)
            model.model_fields_set.discard(key)


def _check_exactly_one(model: "WireModel", key: str, absent: bool) -> None:
    """Checks the keys that the model would have after the assignment."""
    fields = model.__wire__
    keys = set(map(fields.key, model.model_fields_set)) - {key}
    try:
        fields.check_exactly_one(keys if absent else {*keys, key})
    except PydanticCustomError as error:
        line: Any = {"type": error, "input": model}
        raise ValidationError.from_exception_data("", [line]) from None

"""What every model shares: the wire's rules for absence, unknown keys and former names.

A field's own rules are in its annotation (`exactness.py`). Those that span an object are class
attributes, which `hooks.py` turns into validators and serializers. `assigning.py` checks
assignments, and `fields.py` holds what both need to know about a class's fields.
"""

from collections.abc import Collection, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar, cast

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import PydanticKnownError

from .assigning import assign
from .errors import invalid
from .exactness import JsonValue, is_none
from .fields import Fields
from .hooks import RootKeyword, hooks_for
from .leniency import UNKNOWN_KEYS, UNKNOWN_VALUES
from .validators import CONFIG, Deferred

T = TypeVar("T")

_JSON_VALUE = Deferred(JsonValue)


def constant(value: T) -> T:
    """A field that the wire requires, and that a constructor fills in."""
    return cast(T, Field(json_schema_extra={"const": cast(Any, value)}))


def _keep_or_refuse_unknown(value: Any, info: ValidationInfo) -> Any:
    if info.context is UNKNOWN_VALUES or info.context is UNKNOWN_KEYS:
        return _JSON_VALUE.validate(value)
    raise PydanticKnownError("extra_forbidden")


def _refuse_unknown(value: Any) -> Any:
    raise PydanticKnownError("extra_forbidden")


def _complete_json_schema(schema: dict[str, Any], model: Any) -> None:
    if model.__rooted__:
        root = schema["properties"]["root"]
        schema.clear()
        schema.update(root)
    else:
        schema["additionalProperties"] = model.__open__


class WireModel(BaseModel):
    """A frame or a part of one. Building it, or assigning to it, checks it."""

    model_config = CONFIG | ConfigDict(
        defer_build=True,
        # So that unknown keys which a decoder kept are written again. See `__pydantic_extra__`.
        extra="allow",
        json_schema_extra=_complete_json_schema,
        protected_namespaces=(),
        serialize_by_alias=True,
        validate_assignment=True,
    )

    __nullable__: ClassVar[Collection[str]] = ()
    """Attributes that are optional, and whose null is a value."""
    __defaulted__: ClassVar[Collection[str]] = ()
    """Attributes that are optional, have a default, and have no null."""
    __renames_optional__: ClassVar[bool] = False
    """Some nullable or defaulted field has a Python name that an unknown key could have."""
    __formerly__: ClassVar[Mapping[str, str]] = {}
    """Today's wire names, by former name."""
    __exactly_one_of__: ClassVar[tuple[str, ...]] = ()
    __null_is_absent__: ClassVar[bool] = False
    """The schema itself allows the nulls that mean absence."""
    __takes_no_null__: ClassVar[Collection[str]] = ()
    """The wire names of the exceptions to that."""
    __refuses_null__: ClassVar[Collection[str]] = ()
    """The wire names of the optional fields in which no decoder forgives null."""
    __rooted__: ClassVar[bool] = False
    """A frame whose JSON is that of its only attribute, `root`."""
    __open__: ClassVar[bool] = False
    """The schema allows keys that it does not name."""
    __wire__: ClassVar[Fields]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        inherited = cls.model_fields
        # A field that is declared again loses its annotation, and must stay absent all the same.
        if again := [
            k
            for k in vars(cls)
            if k in inherited and inherited[k].exclude_if is is_none
        ]:
            cls.__defaulted__ = (*cls.__defaulted__, *again)
        cls.__wire__ = Fields(cls)
        for name, hook in hooks_for(cls).items():
            # Every model inherits a `__get_pydantic_core_schema__` from pydantic.
            owners = cls.__mro__[: cls.__mro__.index(WireModel)]
            if not any(name in vars(each) for each in owners):
                setattr(cls, name, hook)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Turns `defer_build` off once the class exists: FastAPI warns if adapters inherit it."""
        super().__pydantic_init_subclass__(**options)
        if cls.__module__ != __name__:
            cls.model_config["defer_build"] = False

    @classmethod
    def model_construct(
        cls, _fields_set: set[str] | None = None, **values: Any
    ) -> Self:
        return super().model_construct(
            _fields_set, **cls.__wire__.constructor_input(values)
        )

    # Hidden from type checkers, which derive a signature from each model's fields.
    if not TYPE_CHECKING:
        __pydantic_extra__: dict[
            str, Annotated[Any, PlainValidator(_keep_or_refuse_unknown)]
        ]

        # `wraps` makes pydantic take this for its own `__init__`, which decoding skips.
        @wraps(BaseModel.__init__)
        def __init__(self, /, **values):
            values = self.__wire__.constructor_input(values)
            if self.__rooted__ and "root" in values:
                values["root"] = RootKeyword(values["root"])
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise invalid(error.title, error.errors()) from None

        def __setattr__(self, name, value):
            try:
                assign(self, name, value, super().__setattr__)
            except ValidationError as error:
                raise invalid(type(self).__name__, error.errors()) from None


WireModel.__wire__ = Fields(WireModel)


class OpenModel(WireModel):
    """An object whose schema allows other keys."""

    __open__ = True

    if not TYPE_CHECKING:
        __pydantic_extra__: dict[str, JsonValue]


class ClosedModel(WireModel):
    """An object in which even a tolerant reader refuses other keys."""

    if not TYPE_CHECKING:
        __pydantic_extra__: dict[str, Annotated[Any, PlainValidator(_refuse_unknown)]]

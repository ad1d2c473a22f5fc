"""What every model shares: the wire's rules for absence, unknown keys and former names.

A field's own rules are in its annotation. Those that span an object are class attributes, and
only a class that has some gets the validator or serializer that applies them, so the others
never leave pydantic's compiled core. Subclasses inherit both, like any validator.
"""

from collections.abc import Collection, Mapping
from contextvars import ContextVar
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar, cast

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError, PydanticKnownError

from .errors import invalid
from .exactness import JsonValue, is_none
from .leniency import EXACT, UNKNOWN_KEYS, UNKNOWN_VALUES, Leniency
from .validators import CONFIG, Deferred, build

T = TypeVar("T")

_JSON_VALUE = Deferred(JsonValue)
_ASSIGNED: ContextVar[BaseModel | None] = ContextVar("assigned", default=None)
_VALIDATING = ContextVar("validating", default=False)


def constant(value: T) -> T:
    """A field that the wire requires, and that a constructor fills in."""
    return cast(T, Field(json_schema_extra={"const": cast(Any, value)}))


def _unknown_key(value: Any, info: ValidationInfo) -> Any:
    if info.context is UNKNOWN_VALUES or info.context is UNKNOWN_KEYS:
        return _JSON_VALUE.validate(value)
    raise PydanticKnownError("extra_forbidden")


def _describe(schema: dict[str, Any], model: Any) -> None:
    if model.__rooted__:
        root = schema["properties"]["root"]
        schema.clear()
        schema.update(root)
    else:
        schema["additionalProperties"] = issubclass(model, OpenModel)


class WireModel(BaseModel):
    """A frame or a part of one. Building it, or assigning to it, checks it."""

    model_config = CONFIG | ConfigDict(
        defer_build=True,
        # So that the keys which a reader kept are written again. `_unknown_key` guards them.
        extra="allow",
        json_schema_extra=_describe,
        protected_namespaces=(),
        serialize_by_alias=True,
        validate_assignment=True,
    )

    __nullable__: ClassVar[Collection[str]] = ()
    """Attributes that are optional, and whose null is a value."""
    __defaulted__: ClassVar[Collection[str]] = ()
    """Attributes that are optional, have a default, and have no null."""
    __namesakes__: ClassVar[bool] = False
    """One of those has another name on the wire, so an unknown key may have its Python name."""
    __formerly__: ClassVar[Mapping[str, str]] = {}
    """Today's wire names, by former name."""
    __exactly_one_of__: ClassVar[tuple[str, ...]] = ()
    __null_is_absent__: ClassVar[bool] = False
    """The schema itself allows the nulls that mean absence."""
    __rooted__: ClassVar[bool] = False
    """A frame whose JSON is that of its only attribute, `root`."""
    __wire__: ClassVar["_Rules"]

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
        cls.__wire__ = _Rules(cls)
        for name, step in _steps(cls).items():
            if not hasattr(cls, name):
                setattr(cls, name, step)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Only a generated class's own build waits: FastAPI warns if its adapters wait too."""
        super().__pydantic_init_subclass__(**options)
        if cls.__module__ != __name__:
            cls.model_config["defer_build"] = False

    @classmethod
    def model_construct(
        cls, _fields_set: set[str] | None = None, **values: Any
    ) -> Self:
        return super().model_construct(_fields_set, **cls.__wire__.completed(values))

    # Hidden from type checkers, which derive a signature from each model's fields.
    if not TYPE_CHECKING:
        __pydantic_extra__: dict[str, Annotated[Any, PlainValidator(_unknown_key)]]

        # As a wrapper of pydantic's own, it is not called for each object of a decoded frame.
        @wraps(BaseModel.__init__)
        def __init__(self, /, **values):
            values = self.__wire__.completed(values)
            if self.__rooted__ and "root" in values:
                values["root"] = _Root(values["root"])
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise invalid(error.title, error.errors()) from None

        # By itself, `validate_assignment` leaves a refused value in place, and never ends
        # under a validator that assigns.
        def __setattr__(self, name, value):
            try:
                self.__wire__.assign(self, name, value, super().__setattr__)
            except ValidationError as error:
                raise invalid(type(self).__name__, error.errors()) from None


class _Root:
    """Tells a constructor's keyword `root` from a frame that has a key of that name."""

    def __init__(self, value: object) -> None:
        self.value = value


def _steps(model: type[WireModel]) -> dict[str, Any]:
    """The validators and serializers that a class needs, by the name of their attribute."""
    before: Any = model_validator(mode="before")
    around: Any = model_validator(mode="wrap")
    steps = {}
    if model.__rooted__:
        steps["_wire_read_root"] = before(classmethod(_read_root))
        steps["_wire_write_root"] = model_serializer(mode="wrap")(_write_root)
    if model.__defaulted__ or model.__formerly__ or model.__exactly_one_of__:
        steps["_wire_read_keys"] = before(classmethod(_read_keys))
    if model.__namesakes__:
        steps["_wire_read_namesakes"] = around(classmethod(_read_namesakes))
    if model.__defaulted__ or model.__nullable__:
        steps["_wire_write_given"] = model_serializer(mode="wrap")(_write_given)
    if model.__wire__.is_subclass:
        # Under a new name in each class, so that it stands around that class's own validators.
        steps[f"_wire_validating_{len(model.__mro__)}"] = around(
            classmethod(_validating)
        )
    return steps


def _validating(cls: Any, value: Any, read: Any) -> Any:
    """While a subclass's validators run, an assignment does not run them again."""
    token = _VALIDATING.set(True)
    try:
        return read(value)
    finally:
        _VALIDATING.reset(token)


def _assign_or_leave(model: BaseModel, name: str, value: Any, store: Any) -> None:
    """Assigns through pydantic, and so through a subclass's validators."""
    attributes, extras = {**vars(model)}, {**(model.model_extra or {})}
    given, token = {*model.model_fields_set}, _ASSIGNED.set(model)
    try:
        store(name, value)
    except ValidationError:
        vars(model).update(attributes)
        model.model_fields_set.intersection_update(given)
        raise
    finally:
        _ASSIGNED.reset(token)
        # Pydantic takes what a `cached_property` holds for an unknown key.
        for key in (attributes.keys() - extras.keys()) & (
            model.model_extra or {}
        ).keys():
            vars(model)[key] = cast(dict[str, Any], model.model_extra).pop(key)
            model.model_fields_set.discard(key)


def _read_root(cls: Any, value: Any) -> Any:
    if cls.__wire__.is_being_assigned(value):
        return value
    if isinstance(value, dict) and isinstance(value.get("root"), _Root):
        return {**value, "root": value["root"].value}
    return {"root": value}


# With a return type, a serializer would replace the model's JSON Schema.
def _write_root(self: Any, write: Any):  # type: ignore[no-untyped-def]
    return write(self)["root"]


def _read_keys(cls: Any, value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, dict):
        return value
    rules, context = cls.__wire__, info.context
    if rules.is_subclass and rules.is_being_assigned(value):
        return value
    formerly = {} if context is EXACT else cls.__formerly__
    if (context is not EXACT or cls.__null_is_absent__) and (
        formerly or None in value.values()
    ):
        value = _as_written_today(value, formerly, rules.never_null)
    if cls.__formerly__ and (context is EXACT or not isinstance(context, Leniency)):
        # No writer may send a former name, even in an open object.
        for key in cls.__formerly__.keys() & value.keys():
            raise _at(key, "extra_forbidden", value[key])
    if cls.__exactly_one_of__:
        rules.check_choice(value)
    return value


def _read_namesakes(cls: Any, value: Any, read: Any) -> Any:
    """Pydantic counts a field as set when an unknown key has its Python name."""
    model = read(value)
    if model.model_extra and isinstance(value, dict):
        rules = cls.__wire__
        given = _as_written_today(value, cls.__formerly__, rules.never_null)
        absent = (name for name, key in rules.wire_names.items() if key not in given)
        model.model_fields_set.difference_update(absent)
    return model


def _write_given(self: Any, write: Any, info: SerializationInfo):  # type: ignore[no-untyped-def]
    written, given = write(self), self.model_fields_set
    for name, key in self.__wire__.written_if_given:
        if name not in given:
            written.pop(name if info.by_alias is False else key, None)
    return written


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


def _at(key: str, kind: Any, value: object) -> ValidationError:
    return ValidationError.from_exception_data(
        "", [{"type": kind, "loc": (key,), "input": value}]
    )


class _Rules:
    """What follows from one class's fields, worked out at first use."""

    def __init__(self, model: type[WireModel]) -> None:
        self._model = model
        self.is_subclass = not model.__module__.startswith(f"{__package__}.")
        """It is not one of the package's own classes, and may have validators of its own."""
        self._checks: dict[str, Deferred] = {}

    @cached_property
    def _fields(self) -> dict[str, Any]:
        build(self._model)
        return self._model.model_fields

    @cached_property
    def wire_names(self) -> dict[str, str]:
        """By attribute, where the two differ."""
        return {
            name: f.alias
            for name, f in self._fields.items()
            if f.alias not in (None, name)
        }

    @cached_property
    def never_null(self) -> set[str]:
        """The wire names of the fields in which null means absent."""
        omittable = (
            name for name, f in self._fields.items() if f.exclude_if is is_none
        )
        return {self._key(name) for name in (*omittable, *self._model.__defaulted__)}

    @cached_property
    def written_if_given(self) -> list[tuple[str, str]]:
        names = (*self._model.__nullable__, *self._model.__defaulted__)
        return [
            (name, self._fields[name].serialization_alias or name) for name in names
        ]

    @cached_property
    def _constants(self) -> dict[str, Any]:
        notes = {name: field.json_schema_extra for name, field in self._fields.items()}
        return {
            self._key(name): note["const"]
            for name, note in notes.items()
            if isinstance(note, dict) and "const" in note
        }

    def _key(self, name: str) -> str:
        return self.wire_names.get(name, name)

    def completed(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """A constructor's keywords under their wire names, with the constants."""
        if names := self.wire_names:
            keywords = {names.get(key, key): keywords[key] for key in keywords}
        return self._constants | keywords

    def is_being_assigned(self, value: object) -> bool:
        """On assignment, pydantic shows a validator the model, or all of its attributes."""
        model = _ASSIGNED.get()
        if model is None or type(model) is not self._model:
            return False
        return value is model or (
            isinstance(value, dict) and vars(model).items() <= value.items()
        )

    def check_choice(self, keys: Collection[str]) -> None:
        choices = self._model.__exactly_one_of__
        if sum(key in keys for key in choices) != 1:
            among = {"choices": ", ".join(choices)}
            raise PydanticCustomError(
                "exactly_one_of", "Needs exactly one of {choices}", among
            )

    def assign(self, model: WireModel, name: str, value: Any, store: Any) -> None:
        cls = self._model
        name = next((own for own, key in self.wire_names.items() if key == name), name)
        field = self._fields.get(name)
        not_on_the_wire = field is None and (name.startswith("_") or hasattr(cls, name))
        if not_on_the_wire or cls.model_config.get("frozen"):
            store(name, value)
            return
        is_new = field is None and name not in (model.model_extra or ())
        if is_new and (name in cls.__formerly__ or not issubclass(cls, OpenModel)):
            raise _at(name, "extra_forbidden", value)
        key = self._key(name)
        absent = value is None and key in self.never_null
        if key in cls.__exactly_one_of__:
            self._check_choice_after(model, key, absent)
        if absent:
            value = self._default(name)
        by_pydantic = self.is_subclass and cls.model_config.get("validate_assignment")
        if field and (field.frozen or (by_pydantic and not _VALIDATING.get())):
            _assign_or_leave(model, name, value, store)
        else:
            home = vars(model) if field else cast(dict[str, Any], model.model_extra)
            home[name] = value if absent else self._checked(name, value)
            model.model_fields_set.add(name)
        if absent:
            model.model_fields_set.discard(name)

    def _check_choice_after(self, model: WireModel, key: str, absent: bool) -> None:
        keys = set(map(self._key, model.model_fields_set)) - {key}
        try:
            self.check_choice(keys if absent else {*keys, key})
        except PydanticCustomError as error:
            line: Any = {"type": error, "input": model}
            raise ValidationError.from_exception_data("", [line]) from None

    def _default(self, name: str) -> Any:
        field = self._fields[name]
        value = field.get_default(call_default_factory=True)
        return self._checked(name, value) if field.validate_default else value

    def _checked(self, name: str, value: Any) -> Any:
        field = self._fields.get(name)
        slot = name if field else ""
        if slot not in self._checks:
            type_ = field.rebuild_annotation() if field else JsonValue
            # In a dict, an error's path begins with the field's wire name.
            self._checks[slot] = Deferred(cast(Any, dict)[str, type_])
        key = self._key(name)
        return self._checks[slot].validate({key: value})[key]


WireModel.__wire__ = _Rules(WireModel)


class OpenModel(WireModel):
    """An object whose schema allows other keys."""

    if not TYPE_CHECKING:
        __pydantic_extra__: dict[str, JsonValue]

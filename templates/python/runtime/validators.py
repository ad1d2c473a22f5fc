"""Each type's own validator, built when it is first needed."""

from collections.abc import Callable
from threading import RLock
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

CONFIG = ConfigDict(
    allow_inf_nan=False,
    ser_json_inf_nan="constants",
    # Any limit makes pydantic read a string as UTF-8, which refuses lone surrogates.
    str_min_length=0,
    strict=True,
)

# Pydantic's deferred build is not safe for two threads at once.
_BUILDING = RLock()


def is_model(type_: object) -> bool:
    return isinstance(type_, type) and issubclass(type_, BaseModel)


def build(model: type[BaseModel]) -> None:
    with _BUILDING:
        model.model_rebuild()


class Deferred:
    """A type that is checked by a call from Python, and is in no other type's schema."""

    def __init__(self, type_: Any) -> None:
        self.type = type_
        self.validate: Callable[..., Any] = self._validate_first
        self._adapter: TypeAdapter[Any] | None = None

    @property
    def adapter(self) -> TypeAdapter[Any]:
        if self._adapter is None:
            with _BUILDING:
                if is_model(self.type):
                    self.type.model_rebuild()
                config = None if is_model(self.type) else CONFIG
                self._adapter = TypeAdapter(self.type, config=config)
        return self._adapter

    def _validate_first(self, value: object, **options: Any) -> Any:
        self.validate = self.adapter.validator.validate_python
        return self.validate(value, **options)

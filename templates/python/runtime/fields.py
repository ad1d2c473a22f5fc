"""Facts about one model class's fields, each worked out when it is first needed."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from pydantic_core import PydanticCustomError

from .exactness import JsonValue, is_none
from .validators import Deferred, build

if TYPE_CHECKING:
    from .base import WireModel


class Fields:
    """Each model class has one, as `__wire__`. A `name` is Python's, and a `key` the wire's."""

    def __init__(self, model: "type[WireModel]") -> None:
        self._model = model
        self.is_user_class = not model.__module__.startswith(f"{__package__}.")
        """A user's subclass, which may have validators and serializers of its own."""
        self._validators: dict[str, Deferred] = {}

    @cached_property
    def by_name(self) -> dict[str, Any]:
        build(self._model)
        return self._model.model_fields

    @cached_property
    def wire_names(self) -> dict[str, str]:
        """Keys by name, for the fields where the two differ."""
        return {
            name: f.alias
            for name, f in self.by_name.items()
            if f.alias not in (None, name)
        }

    @cached_property
    def never_null(self) -> set[str]:
        """The wire names of the fields in which null means absent."""
        omittable = (
            name for name, f in self.by_name.items() if f.exclude_if is is_none
        )
        return {self.key(name) for name in (*omittable, *self._model.__defaulted__)}

    @cached_property
    def written_if_given(self) -> list[tuple[str, str]]:
        """The name and key of each field that is left out unless it was set."""
        names = (*self._model.__nullable__, *self._model.__defaulted__)
        return [
            (name, self.by_name[name].serialization_alias or name) for name in names
        ]

    @cached_property
    def _constants(self) -> dict[str, Any]:
        notes = {name: field.json_schema_extra for name, field in self.by_name.items()}
        return {
            self.key(name): note["const"]
            for name, note in notes.items()
            if isinstance(note, dict) and "const" in note
        }

    def key(self, name: str) -> str:
        return self.wire_names.get(name, name)

    def constructor_input(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """A constructor's keywords under their wire names, with the constants."""
        if names := self.wire_names:
            keywords = {names.get(key, key): keywords[key] for key in keywords}
        return self._constants | keywords

    def check_exactly_one(self, keys: Collection[str]) -> None:
        choices = self._model.__exactly_one_of__
        if sum(key in keys for key in choices) != 1:
            among = {"choices": ", ".join(choices)}
            raise PydanticCustomError(
                "exactly_one_of", "Needs exactly one of {choices}", among
            )

    def default(self, name: str) -> Any:
        field = self.by_name[name]
        value = field.get_default(call_default_factory=True)
        return self.validate(name, value) if field.validate_default else value

    def validate(self, name: str, value: Any) -> Any:
        """Checks the value of one field, or of an unknown key."""
        field = self.by_name.get(name)
        slot = name if field else ""
        if slot not in self._validators:
            type_ = field.rebuild_annotation() if field else JsonValue
            # In a dict, an error's path begins with the field's wire name.
            self._validators[slot] = Deferred(cast(Any, dict)[str, type_])
        key = self.key(name)
        return self._validators[slot].validate({key: value})[key]

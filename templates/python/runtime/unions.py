"""Tagged unions.

Pydantic's own `discriminator` has no member for other tags, does not take 2.0 for the tag 2,
and looks for a tag under its Python name too, which on the wire is just another key.
"""

from typing import TYPE_CHECKING, Any, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import PydanticCustomError
from pydantic_core import core_schema as core

from .base import OpenModel, WireModel
from .exactness import Marker, exact
from .leniency import EXACT, UNKNOWN_VALUES
from .scalars import PLAIN, Schema
from .validators import Deferred


class Unrecognized(OpenModel):
    """A member of a union whose tag this version of the spec does not have.

    `model_extra` holds all of its keys, the tag among them.
    """

    if TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None: ...

        def __getattr__(self, name: str) -> Any: ...


_UNRECOGNIZED = Deferred(Unrecognized)


class Tagged(Marker):
    """Annotates a union, given its members' tags in order. An extra member makes it open."""

    def __init__(
        self, key: str, *tags: str | int, formerly: tuple[str, ...] = ()
    ) -> None:
        self._key, self._formerly = key, formerly
        self._indexes = {tag: index for index, tag in enumerate(tags)}
        self._kind, self._other = type(tags[0]), len(tags)
        self._attributes: dict[type[WireModel], str | None] = {}

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> Schema:
        types = get_args(source) or (source,)
        members = [*map(Deferred, types[: self._other]), _UNRECOGNIZED]
        is_open = len(types) > self._other
        expected = f"one of {', '.join(map(repr, self._indexes))}"
        if is_open:
            expected = "a string" if self._kind is str else "an integer"
        details = {"key": repr(self._key), "expected": expected}

        def read(value: Any, info: core.ValidationInfo) -> Any:
            index, context = self._choose(value), info.context
            if index is None or (
                index == self._other and not is_open and context is not UNKNOWN_VALUES
            ):
                message = "Input should be an object whose {key} is {expected}"
                raise PydanticCustomError("union_tag", message, details)
            return members[index].validate(
                value, context=context, strict=context is EXACT or None
            )

        schemas = [handler.generate_schema(exact(each)) for each in types]
        writers = (
            schemas if is_open else [*schemas, handler.generate_schema(Unrecognized)]
        )
        written: Schema = core.tagged_union_schema(
            dict(enumerate(writers)), self._choose
        )
        shown: Schema = core.union_schema([*schemas])
        return core.with_info_plain_validator_function(
            read,
            json_schema_input_schema=shown,
            serialization=written,
            metadata={PLAIN: shown},
        )

    def _choose(self, value: object) -> int | None:
        """The index of the member that the tag names, `_other` for an unknown tag, or None."""
        if not isinstance(value, dict):
            if not isinstance(value, WireModel):
                return None
            if name := self._attribute_in(type(value)):
                return self._index_of(vars(value).get(name))
            value = value.model_extra or {}
        if self._key in value:
            return self._index_of(value[self._key])
        indexes = (self._index_of(value.get(name)) for name in self._formerly)
        return next((each for each in indexes if each not in (None, self._other)), None)

    def _attribute_in(self, model: type[WireModel]) -> str | None:
        """The field that holds the tag. It is kept, since each item of a list asks."""
        if model not in self._attributes:
            names = {each.alias or k: k for k, each in model.model_fields.items()}
            self._attributes[model] = names.get(self._key)
        return self._attributes[model]

    def _index_of(self, tag: Any) -> int | None:
        if isinstance(tag, float) and tag.is_integer():
            tag = int(tag)
        if isinstance(tag, bool) or not isinstance(tag, self._kind):
            return None
        return self._indexes.get(tag, self._other)

"""Tagged unions that pydantic's own `discriminator` would misread.

It has no member for other tags, does not take 2.0 for the tag 2, and looks for a tag under its
Python name too, which on the wire is just another key.
"""

from typing import TYPE_CHECKING, Any, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema as core

from .base import WireModel

_OTHER = "<other>"


class Unrecognized(WireModel):
    """A member of an open union whose tag this version of the spec does not have.

    `model_extra` holds all of its keys, the tag among them.
    """

    __open__ = True

    if TYPE_CHECKING:

        def __init__(self, /, **values: Any) -> None: ...

        def __getattr__(self, name: str) -> Any: ...


class Tagged:
    """Annotates a union. `tags` are its members', in order; a further member takes any other."""

    def __init__(
        self, key: str, *tags: str | int, formerly: tuple[str, ...] = ()
    ) -> None:
        self._key, self._formerly = key, formerly
        self._labels = {tag: f"<tag {tag}>" for tag in tags}
        self._kind = type(tags[0])

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> core.CoreSchema:
        schemas = map(handler.generate_schema, get_args(source) or (source,))
        members = dict(zip([*self._labels.values(), _OTHER], schemas, strict=False))
        expected = f"one of {', '.join(map(repr, self._labels))}"
        if _OTHER in members:
            expected = "a string" if self._kind is str else "an integer"
        return core.tagged_union_schema(
            members,
            self._choose,
            custom_error_type="union_tag",
            custom_error_message=f"Input should be an object whose {self._key!r} is {expected}",
        )

    def _choose(self, value: object) -> str | None:
        if isinstance(value, WireModel):
            fields = type(value).model_fields
            own = {
                fields[name].alias or name: item for name, item in vars(value).items()
            }
            value = (value.model_extra or {}) | own
        if not isinstance(value, dict):
            return None
        if self._key in value:
            return self._label(value[self._key])
        labels = (self._label(value.get(name)) for name in self._formerly)
        return next((each for each in labels if each not in (None, _OTHER)), None)

    def _label(self, tag: Any) -> str | None:
        if isinstance(tag, float) and tag.is_integer():
            tag = int(tag)
        if isinstance(tag, bool) or not isinstance(tag, self._kind):
            return None
        return self._labels.get(tag, _OTHER)

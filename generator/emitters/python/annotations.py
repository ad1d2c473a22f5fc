"""Python's annotation for a type.

datamodel-code-generator writes most from a schema. What it cannot write reaches it as a
reference to a stand-in, whose name is replaced in its output.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256

from ... import patterns
from ...jsonschema.lowering import Schema, Schemas
from ...model.constraints import Format
from ...model.types import EnumType, ObjectType, StringType, Type, UnionType, constraints_of, parts

FORMAT_TYPES = {
    "uuid": ("UUID", "uuid.UUID", "a UUID with its hyphens"),
    "date": ("Date", "date", "a date such as 2026-01-15"),
    "date-time": ("DateTime", "datetime", "a date and time such as 2026-01-15T09:30:00Z"),
}
"""For each checked format: its name in the package, its Python type, and what an error asks for."""

_STAND_IN = re.compile(r"\bStandIn[0-9a-f]{32}\b")


@dataclass(frozen=True)
class PydanticSchemas(Schemas):
    """The emitted schemas, adjusted where pydantic would read them otherwise."""

    local: Mapping[str, str] = field(default_factory=dict)
    """What the module calls each name that it may import from the package's fixed code."""
    stand_ins: dict[str, str] = field(default_factory=dict)
    """Annotations by the name of their stand-in. It grows as schemas are written."""

    def of_type(self, type_: Type) -> Schema:
        match type_:
            case StringType() if format_ := checked_format(type_):
                return self._stand_in(self._formatted(type_, format_))
            case StringType() if (pattern := type_.limits.pattern) is not None:
                schema = {**super().of_type(type_), "pattern": patterns.portable(pattern)}
            case EnumType(open=True):
                return self.of_type(UnionType((replace(type_, open=False), type_.base)))
            case ObjectType():
                return self._stand_in(self.local["Unrecognized"])
            case _:
                schema = super().of_type(type_)
        # A label checks nothing, but would be given a type of its own, such as EmailStr.
        return {keyword: value for keyword, value in schema.items() if keyword != "format"}

    def without_stand_ins(self, source: str) -> str:
        return _STAND_IN.sub(lambda found: self.stand_ins.get(found[0], found[0]), source)

    def _stand_in(self, annotation: str) -> Schema:
        name = f"StandIn{sha256(annotation.encode()).hexdigest()[:32]}"
        self.stand_ins[name] = annotation
        return {"$ref": self.pointer(name)}

    def _formatted(self, type_: StringType, format_: str) -> str:
        name = self.local[FORMAT_TYPES[format_][0]]
        _, least, most = type_.limits
        if not least and most is None:
            return name
        return f"Annotated[{name}, {self.local['text_length']}({least}, {most})]"


def checked_format(type_: Type) -> str | None:
    formats = (each for each in constraints_of(type_) if isinstance(each, Format))
    checked = (each.value for each in formats if each.checked and isinstance(type_, StringType))
    return next(checked, None)


def format_names(type_: Type) -> list[str]:
    """Those on the type, or on its items or members. An object's fields speak for themselves."""
    own = [each.value for each in constraints_of(type_) if isinstance(each, Format)]
    inner = () if isinstance(type_, ObjectType) else parts(type_)
    return list(dict.fromkeys([*own, *(name for each in inner for name in format_names(each))]))

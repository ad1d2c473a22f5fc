"""The schema of what a reader accepts, which is more than the published schema lets writers send.

Under a `Reading`, a field may come under a former name, and unknown keys, unknown values and null
may be allowed.
"""

from dataclasses import dataclass, replace

from ..model.reading import EXACT, Reading, forgives_null
from ..model.spec import Spec
from ..model.types import EnumType, Field, ObjectType, OtherTag, Type, UnionType
from .lowering import Schema, Schemas, has_value


def type_schema(spec: Spec, type_: Type, reading: Reading) -> Schema:
    schemas = _ReaderSchemas(spec, reading=reading)
    return schemas.standalone(schemas.of_type(type_), type_)


@dataclass(frozen=True)
class _ReaderSchemas(Schemas):
    reading: Reading = EXACT

    def of_type(self, type_: Type) -> Schema:
        if self.reading.unknown_values:
            type_ = self._opened(type_)
        # A value that holds former names of two members' tags may fit both.
        if isinstance(type_, UnionType) and self.reading.former_names:
            type_ = UnionType(type_.members)
        return super().of_type(type_)

    def _opened(self, type_: Type) -> Type:
        if isinstance(type_, EnumType):
            return type_.base
        if isinstance(type_, UnionType) and type_.tag and not type_.open:
            tags = self.spec.tag_fields(type_)
            known = tuple(v for each in tags if (v := self.spec.constant(each.type)) is not None)
            other = ObjectType((replace(tags[0], type=OtherTag(known), formerly=()),), open=True)
            return UnionType((*type_.members, other), type_.tag)
        return type_

    def of_presence(self, field: Field) -> Schema:
        names = self.reading.names(field)
        ways = [has_value(field, name) for name in names]
        if field.null_is_absent:
            # The first name that is there is the field, even if it holds null.
            for index in range(1, len(names)):
                ways[index]["not"] = _any_present(names[:index])
        return {"anyOf": ways} if ways[1:] else ways[0]

    def of_object(self, type_: ObjectType) -> Schema:
        if self.reading.nulls:
            fields = (replace(f, null_is_absent=forgives_null(self.spec, f)) for f in type_.fields)
            type_ = replace(type_, fields=tuple(fields))
        schema = super().of_object(type_)
        schema["additionalProperties"] = takes_others = self.reading.takes_other_keys(type_)
        rules = []
        for field in type_.fields:
            names = self.reading.names(field)
            for index, former in enumerate(names[1:], 1):
                schema["properties"][former] = True
                rules.append(
                    {
                        "if": _any_present(names[:index]),
                        "then": {"properties": {former: takes_others}},
                        "else": {"properties": {former: self.of_type(field.wire_type)}},
                    }
                )
            if names[1:] and not field.optional:
                schema["required"].remove(field.name)
                rules.append({"if": _any_present(names), "else": {"required": [field.name]}})
        return {**schema, "allOf": rules} if rules else schema


def _any_present(names: tuple[str, ...]) -> Schema:
    return {"anyOf": [{"required": [name]} for name in names]}

"""A msgspec decoder for a spec's events: about the fastest that Python can read typed JSON.

It checks keys, types and enums, but no limits. What msgspec cannot express is `Any`: a union of
several objects or lists without a tag, and a shape within itself.
"""

from typing import Any, Literal, Union

import msgspec

from wiresmith.model import types as t


class Structs:
    def __init__(self, spec):
        self.spec, self.shapes = spec, {}

    def decoder(self):
        tag = self.spec.framings["event"].tag
        frames = [self.spec.frame_type(each) for each in self.spec.messages["event"].values()]
        return msgspec.json.Decoder(Union[*(self.struct(each, tag) for each in frames)]).decode

    def struct(self, type_, tag=None):
        fields, keys, options = [], {}, {}
        for number, field in enumerate(type_.fields):
            if field.name == tag:
                options = {"tag_field": tag, "tag": self.spec.resolve(field.type).value}
                continue
            keys[name := f"field{number}"] = field.name
            fields.append((name, self.annotation(field.wire_type), *[None] * field.optional))
        return msgspec.defstruct("Struct", fields, kw_only=True, rename=keys, **options)

    def annotation(self, type_):
        match type_:
            case t.Ref(name=name):
                if name not in self.shapes:
                    self.shapes[name] = Any
                    self.shapes[name] = self.annotation(self.spec.shapes[name].type)
                return self.shapes[name]
            case t.ObjectType():
                return self.struct(type_)
            case t.UnionType(tag=str(tag)):
                return Union[*(self.struct(self.spec.resolve(m), tag) for m in type_.known_members)]
            case t.UnionType(members=members):
                union = Union[*map(self.annotation, members)]
                try:
                    msgspec.json.Decoder(union)
                except TypeError:
                    return Any
                return union
            case t.ListType(item=item):
                return list[self.annotation(item)]
            case t.MapType(value=value):
                return dict[str, self.annotation(value)]
            case t.EnumType(open=False):
                return Literal[*(each.value for each in type_.values)]
            case t.NumberType():
                return int if type_.integer else float
        return {t.StringType: str, t.BooleanType: bool, t.NullType: None}.get(type(type_), Any)

"""The codec: each shape and frame as calls on the `Builder` of runtime/checks.ts."""

from functools import partial
from typing import assert_never

from ...model.connection import topic_pattern
from ...model.reading import Reading, forgives_null, forgiving
from ...model.spec import DIRECTIONS, Direction, Message, Spec
from ...model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    Json,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
    references,
)
from ..classes import frame_class
from ..rendering import environment
from .declarations import literal, render_module
from .names import class_name


def _arguments(*arguments: str, **options: Json) -> str:
    """The options come last, as an object. Those that are None are left out."""
    given = [f"{name}: {literal(value)}" for name, value in options.items() if value is not None]
    return ", ".join([*arguments, *[f"{{ {', '.join(given)} }}"] * bool(given)])


def _call(method: str, *arguments: str, **options: Json) -> str:
    return f"s.{method}({_arguments(*arguments, **options)})"


def _limits(type_: Type) -> dict[str, Json]:
    """The type's constraints, as JSON Schema's keywords."""
    schema = {k: v for each in constraints_of(type_) for k, v in each.schema().items()}
    # A checked format comes with its pattern, and any other is only a label.
    return schema | {"format": None}


def _definition(name: str) -> str:
    """The constant that defines a class. No other name in codec.js has this suffix."""
    return f"{name}Definition"


def _leniency(reading: Reading) -> str:
    if reading.unknown_values:
        return "UNKNOWN_VALUES"
    return "UNKNOWN_KEYS" if reading.tolerant else "FORMER_NAMES"


class _Definitions:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self.unions: dict[str, str] = {}
        """Each untagged union's constant, by its members' source. It keys the verdict cache."""

    def schema(self, type_: Type) -> str:
        match type_:
            case StringType():
                return _call("string", **_limits(type_))
            case NumberType(integer=integer):
                return _call("integer" if integer else "number", **_limits(type_))
            case BooleanType():
                return _call("boolean")
            case NullType():
                return _call("null")
            case AnyType():
                return _call("any")
            case ConstType(value=value):
                return _call("constant", literal(value))
            case EnumType(open=False):
                return _call("enum", literal([each.value for each in type_.values]))
            case EnumType() | OtherTag():
                return self.schema(type_.base)
            case ListType(item=item):
                return _call("list", self.schema(item), **_limits(type_))
            case TupleType(items=items, rest=rest):
                listed = f"[{', '.join(map(self.schema, items))}]"
                return _call("tuple", listed, *([self.schema(rest)] if rest else []))
            case MapType(value=inner):
                return _call("map", self.schema(inner))
            case UnionType(tag=tag):
                return self._untagged(type_) if tag is None else self._tagged(type_, tag)
            case Ref(name=name):
                return _call("ref", _definition(class_name(name)))
            case ObjectType():
                return self._object(type_, list(map(self.field, type_.fields)))
            case _:
                assert_never(type_)

    def field(self, field: Field) -> str:
        drop_null = None
        if forgives_null(self._spec, field):
            drop_null = "always" if field.null_is_absent else "forgiving"
        parts = _arguments(
            literal(field.name),
            self.schema(field.type),
            optional=field.optional or None,
            dropNull=drop_null,
            formerly=[*field.formerly] or None,
        )
        return f"[{parts}]"

    def frame(self, direction: Direction, type_: Type) -> str:
        if not isinstance(type_, ObjectType):
            return self.schema(type_)
        envelope = self._spec.envelopes[direction]
        tag, *rest = (self.field(each) for each in type_.fields if each not in envelope)
        return self._object(type_, [tag, *[f"...{direction}Envelope(s)"] * bool(envelope), *rest])

    def _object(self, type_: ObjectType, fields: list[str]) -> str:
        listed = "".join(f"\n  {each}," for each in fields) + "\n" * bool(fields)
        return _call(
            "object",
            f"[{listed}]",
            open=type_.open or None,
            closed=type_.closed or None,
            exactlyOneOf=[*type_.exactly_one_of] or None,
        )

    def _untagged(self, union: UnionType) -> str:
        members = [self.schema(each) for each in union.members if each != NullType()]
        schema = members[0]
        if members[1:]:
            listed = ", ".join(f"(s) => {each}" for each in members)
            schema = _call("firstFit", self.unions.setdefault(listed, f"union{len(self.unions)}"))
        return _call("nullable", schema) if NullType() in union.members else schema

    def _tagged(self, union: UnionType, tag: str) -> str:
        fields = self._spec.tag_fields(union)
        members = [
            f"[{literal(self._spec.constant(field.type))}, {_definition(class_name(name))}]"
            for field, name in zip(fields, references(union), strict=True)
        ]
        formerly = [name for field in fields for name in field.formerly]
        return _call(
            "tagged",
            literal(tag),
            f"[{', '.join(members)}]",
            open=union.open or None,
            formerly=[*dict.fromkeys(formerly)] or None,
        )


def emit(spec: Spec) -> dict[str, str]:
    written = _Definitions(spec)
    messages: list[Message] = [message for page in spec.pages for message in page.messages]
    definitions = {class_name(name): written.schema(s.type) for name, s in spec.shapes.items()}
    for each in messages:
        definitions[frame_class(spec, each)] = written.frame(each.direction, spec.frame_type(each))
    directions, envelopes = {}, {}
    for direction in DIRECTIONS:
        framing, reading = spec.framings[direction], forgiving(spec.protocol, direction)
        directions[direction] = {
            "tag": framing.tag,
            "integer_tags": framing.integer_tags,
            "topics": {m.type: m.topics for m in spec.messages[direction].values() if m.topics},
            "leniency": _leniency(reading),
            "tagged": spec.tagged(direction).values(),
            "untagged": spec.untagged(direction),
            "claims": {m.type: t for m in spec.untagged(direction) if (t := spec.claimed_tags(m))},
            "unknown": reading.tolerant and written.frame(direction, framing.unknown_frame),
        }
        if reading.tolerant or spec.tagged(direction):
            envelopes[direction] = list(map(written.field, framing.envelope))
    results = {
        direction: {type_: written.schema(m.returns) for type_, m in sent.items() if m.returns}
        for direction, sent in spec.messages.items()
    }
    templates = environment(
        "typescript",
        definition=_definition,
        frame_class=partial(frame_class, spec),
        literal=literal,
        topic_pattern=topic_pattern,
    )
    return render_module(templates, "zod", "zod") | render_module(
        templates,
        "codec",
        "codec",
        definitions=definitions,
        directions=directions,
        envelopes=envelopes,
        results=results,
        unions=written.unions,
    )

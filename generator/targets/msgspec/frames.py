"""The package's classes and aliases: those of the pydantic package, in one module."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...casing import free_name
from ...model.spec import Direction, Message, Spec
from ...model.types import AnyType, EnumType, EnumValue, Field, ObjectType, Ref
from ..classes import envelope_class
from ..python.layout import Definition, dependencies_first, lay_out
from ..python.names import class_name, envelope_attributes, layout_attributes
from ..python.registry import unrecognized_classes


@dataclass(frozen=True)
class Unknown:
    """The class of a frame whose `type` or `topic` the spec lacks."""

    definition: Definition
    doc: str
    tags: dict[str, str | int | None] = field(default_factory=dict)
    """By attribute: a tag that no message has."""

    def shown(self, field: Field) -> Field:
        """With any tag, this frame would survive every test of its tag, and none would narrow."""
        tag = self.tags.get(self.definition.attributes[field.name])
        return field if tag is None else replace(field, type=EnumType((EnumValue(tag),)))


def definitions(spec: Spec) -> list[Definition]:
    """The aliases and then the classes, each after those of its kind that it uses."""
    found = [each for module in lay_out(spec).values() for each in module.definitions]
    ordered = []
    for classes in (False, True):
        among = {each.name: each for each in found if isinstance(each.type, ObjectType) == classes}
        ordered += [among[name] for name in dependencies_first([*among], among)]
    return ordered


def unknown_names(spec: Spec, direction: Direction) -> dict[str, str]:
    taken = set(map(class_name, spec.shapes))
    return {k: free_name(v, taken) for k, v in unrecognized_classes(spec, direction).items()}


def unknown_frames(spec: Spec) -> Iterator[Unknown]:
    payload, tags = None, dict[str, str | int | None]()
    for direction, framing in spec.framings.items():
        if not (classes := unknown_names(spec, direction)):
            continue
        names, tagged = layout_attributes(framing), spec.tagged(direction)
        lowest = min([0, *(each for each in tagged if isinstance(each, int))])
        tag: dict[str, str | int | None] = {
            names[framing.tag]: lowest - 1 if framing.integer_tags else "<unrecognized>"
        }
        whole = framing.unknown_frame
        own = replace(whole, fields=tuple(each for each in whole.fields if each.name in names))
        inherited = framing.envelope, envelope_attributes(spec, direction)
        definition = Definition(
            classes["type"], own, None, (), names, envelope_class(direction), *inherited
        )
        yield Unknown(definition, f"Any {direction} of a type that the spec does not have.", tag)
        if "topic" in classes:
            payload, tags = classes["topic"], (tag if tagged else {}) | tags
    if payload:
        holder = ObjectType((Field("root", AnyType(), spec.protocol.position),))
        definition = Definition(payload, holder, None, (), {"root": "root"})
        tags.pop("root", None)
        yield Unknown(definition, "Whatever came on a topic that the spec does not have.", tags)


def whole_type(spec: Spec, definition: Definition) -> ObjectType:
    """A class's type with the fields that it inherits."""
    type_, source = definition.type, definition.source
    if isinstance(source, Message) and source.whole_frame and definition.base != "WireModel":
        type_ = spec.resolve(Ref(source.payload))
    assert isinstance(type_, ObjectType)
    return replace(type_, fields=(*definition.inherited, *type_.fields))

"""The names that a spec's parts take in Python, and the clashes between them."""

import keyword
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from ...casing import portable, snake_case, words
from ...errors import Problem, quoted
from ...model.framing import Framing
from ...model.spec import Direction, Message, Protocol, Shape, Spec
from ...model.types import AnyType, Field, ObjectType, references
from ..classes import PACKAGE_NAMES, clashes, class_clashes

_MAX_PACKAGE_LENGTH = 128
_DEPENDENCIES = ("hypothesis", "msgspec", "pydantic", "pydantic_core")
# What the modules import or define beside the spec's classes. The last line is of no use to Python,
# but released packages have a class `Record_`, and must keep it.
_RESERVED_CLASSES = PACKAGE_NAMES.union(
    """
    Annotated Any BaseModel ClassVar Field Literal Optional TYPE_CHECKING TypeAlias Union WireModel
    CommandsByType EventsByType ExactlyOneOf Record ResultsByCommand WhenAbsent
    """.split()
)
# An attribute of one of these names would hide a method of pydantic's, or a name in an annotation.
_RESERVED_ATTRIBUTES = frozenset(
    """
    Annotated Any ClassVar Config Field Literal bool construct copy dict float from_orm int json
    list model_computed_fields model_config model_construct model_copy model_dump model_dump_json
    model_extra model_fields model_fields_set model_json_schema model_parametrized_name
    model_post_init model_rebuild model_validate model_validate_json model_validate_strings mro
    parse_file parse_obj parse_raw register schema schema_json str update_forward_refs validate
    """.split()
)
# Linters refuse `l`.
_RESERVED_STRATEGIES = frozenset(
    {"commands", "conversations", "events", "invalid_commands", "invalid_events", "l"}
)


def package_name(protocol: Protocol) -> str:
    if chosen := protocol.options.get("package"):
        return chosen.text
    package = re.sub(r"\W+", "_", f"{protocol.name}_wire")
    return package if package.isidentifier() else f"_{package}"


def package_fault(name: str) -> str | None:
    """Why a package cannot have this name, if it cannot."""
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name):
        return "must be a Python identifier, not a keyword"
    if is_taken(name):
        return "would hide the module of that name"
    if portable(name) != name:
        return "cannot be a folder on Windows"
    if len(name) > _MAX_PACKAGE_LENGTH:
        return f"is over the limit of {_MAX_PACKAGE_LENGTH} characters"
    return None


def is_taken(module: str) -> bool:
    return module in sys.stdlib_module_names or module in _DEPENDENCIES


def class_name(shape_name: str) -> str:
    taken = keyword.iskeyword(shape_name) or shape_name in _RESERVED_CLASSES
    return f"{shape_name}_" if taken else shape_name


def strategy_name(shape_name: str) -> str:
    name = snake_case(shape_name)
    return f"{name}_" if keyword.iskeyword(name) or name in _RESERVED_STRATEGIES else name


def attributes(
    fields: tuple[Field, ...], taken: Collection[str] = (), beside: Collection[str] = ()
) -> dict[str, str]:
    """Each field's attribute, by its wire name. `taken` are the class's other attributes.

    A name with capitals becomes snake_case, unless another field has or wants that name.
    `beside` are the wire names of further fields, in subclasses.
    """
    classes = {class_name(name) for name in references(ObjectType(fields))}
    in_scope = classes.union(taken)
    as_written, wanted = {}, {}
    for field in fields:
        chosen = field.options.get("python_name")
        as_written[field.name] = _attribute(chosen.text if chosen else field.name, in_scope)
        if not chosen and field.name != field.name.lower():
            wanted[field.name] = _attribute(snake_case(field.name), classes)
    claims = Counter([*taken, *beside, *as_written, *as_written.values(), *wanted.values()])
    return as_written | {wire_name: name for wire_name, name in wanted.items() if claims[name] == 1}


@lru_cache(maxsize=4)
def envelope_attributes(spec: Spec, direction: Direction) -> dict[str, str]:
    framing, tagged = spec.framings[direction], spec.tagged(direction).values()
    beside = {field.name for message in tagged for field in own_fields(spec, message)}
    return attributes(framing.envelope, layout_attributes(framing).values(), beside)


def layout_attributes(framing: Framing) -> dict[str, str]:
    """The attributes for a frame's tag, and for its payload if that has a key."""
    names: dict[str, str] = {}
    for key in framing.keys:
        field = Field(key, AnyType(), framing.position)
        names |= attributes((field,), names.values(), [each.name for each in framing.envelope])
    return names


def own_fields(spec: Spec, message: Message) -> tuple[Field, ...]:
    """The fields of a tagged message's frame, without those of the envelope."""
    frame = spec.frame_type(message)
    assert isinstance(frame, ObjectType)
    envelope = {field.name for field in spec.envelopes[message.direction]}
    return tuple(field for field in frame.fields if field.name not in envelope)


def _attribute(wire_name: str, in_scope: Collection[str]) -> str:
    """A valid, public attribute name that does not shadow a name which the class needs."""
    name = unicodedata.normalize("NFKC", wire_name)
    if not name.isidentifier() or name.startswith("_"):
        name = "_".join(words(wire_name))
    if not name.isidentifier():
        name = f"field_{name}"
    taken = keyword.iskeyword(name) or name in _RESERVED_ATTRIBUTES or name in in_scope
    return f"{name}_" if taken else name


def problems(spec: Spec) -> Iterator[Problem]:
    """What keeps the spec from becoming a Python package."""
    if (chosen := spec.protocol.options.get("package")) and (fault := package_fault(chosen.text)):
        yield Problem(chosen.position, f"package {quoted(chosen.text)} {fault}")
    taken_classes = list(class_clashes(spec, class_name))
    yield from taken_classes
    reported = {each.position for each in taken_classes}
    strategies: list[tuple[Shape | Message, str]] = [
        (each, snake_case(each.name))
        for each in spec.shapes.values()
        if each.position not in reported
    ]
    yield from clashes("strategy", strategies)
    for framing in spec.framings.values():
        envelope = framing.envelope + framing.request_envelope
        yield from _attribute_problems(envelope, layout_attributes(framing).values())
    for shape in spec.shapes.values():
        if isinstance(shape.type, ObjectType):
            yield from _attribute_problems(shape.type.fields)


def _attribute_problems(
    fields: tuple[Field, ...], taken: Collection[str] = ()
) -> Iterator[Problem]:
    names = attributes(fields, taken)
    renamed = {field.name: field for field in fields if names[field.name] != field.name}
    owners: dict[str, Field] = {}
    for field in fields:
        name, subject = names[field.name], f"field {quoted(field.name)}"
        chosen = field.options.get("python_name")
        if chosen and chosen.text != name:
            message = f"{quoted(chosen.text)} cannot be an attribute here; try {quoted(name)}"
            yield Problem(chosen.position, message)
        if (first := owners.setdefault(name, field)) is not field:
            yield Problem(
                field.position,
                f"{subject} and field {quoted(first.name)} at {first.position.under('')} "
                f"both need the Python name {quoted(name)}; give one a 'python_name'",
            )
        elif other := renamed.get(name):
            # pydantic looks for a union's tag under both of its names.
            yield Problem(
                field.position,
                f"the Python name of {subject} is the wire name of the field at "
                f"{other.position.under('')}; choose another",
            )

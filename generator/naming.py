"""The names that wire names take in code. Each depends on its own name alone, never on a count."""

import keyword
import re
import unicodedata
from collections.abc import Collection

# What the generated modules import or define beside the spec's classes, in any target.
_RESERVED_CLASSES = frozenset(
    """
    Annotated Any AnyCommand AnyEvent BaseModel COMMANDS ClassVar CommandEnvelope CommandInfo
    CommandType CommandsByType EVENTS EventEnvelope EventInfo EventType EventsByType ExactlyOneOf
    Field Literal Optional Record TYPE_CHECKING TypeAlias Union UnrecognizedFrame WhenAbsent
    WireError WireModel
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
# Windows opens a device for these, whatever follows the first dot, and git cannot check them out.
_DEVICE = re.compile(r"^(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?=\.)", re.IGNORECASE)


def _words(name: str) -> list[str]:
    """Runs of characters that an identifier may hold, normalised as Python does to its source."""
    normal = unicodedata.normalize("NFKC", name)
    return "".join(c if c != "_" and f"a{c}".isidentifier() else " " for c in normal).split()


def composed(file: str) -> str:
    """A file's name however it is stored: macOS may part a letter from its accent."""
    return unicodedata.normalize("NFC", file)


def pascal_case(name: str) -> str:
    """`call.started` becomes `CallStarted`: the name of a message's payload."""
    joined = "".join(word[0].upper() + word[1:] for word in _words(name))
    return joined if joined[:1].isupper() and joined.isidentifier() else f"Message{joined}"


def snake_case(name: str) -> str:
    """`LLMMetrics` becomes `llm_metrics`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return "_".join(_words(spaced)).lower()


def class_name(shape_name: str) -> str:
    taken = keyword.iskeyword(shape_name) or shape_name in _RESERVED_CLASSES
    return f"{shape_name}_" if taken else shape_name


def schema_file(direction: str, type_: str) -> str:
    """Where a message's schema stands, under a name that every system can hold."""
    return f"{direction}s/" + _DEVICE.sub(r"\g<0>_", f"{type_.replace(':', '~')}.json")


def attribute_name(wire_name: str, in_scope: Collection[str]) -> str:
    """A public attribute for a field, which hides none of the names that its class needs."""
    name = unicodedata.normalize("NFKC", wire_name)
    if not name.isidentifier() or name.startswith("_"):
        name = "_".join(_words(wire_name))
    if not name.isidentifier():
        name = f"field_{name}"
    taken = keyword.iskeyword(name) or name in _RESERVED_ATTRIBUTES or name in in_scope
    return f"{name}_" if taken else name

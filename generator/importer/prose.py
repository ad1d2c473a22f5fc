"""What a schema says that binds no value: its doc, unit, warnings, default and examples."""

import re
from typing import Any

from .documents import Place
from .drafts import Definition

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff\ud800-\udfff]")
_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
# These are how `lowering.prose` ends a description.
_DEPRECATED = re.compile(r"(?:\A|\n\n)Deprecated: (.+)\Z", re.DOTALL)
_UNSTABLE = re.compile(r"(?:\A|\n\n)(Unstable): it may change without notice\.\Z")
_UNIT = re.compile(r"(?:\A|\n\n)Unit: (.+)\.\Z")


def split_description(text: str, deprecated: bool) -> tuple[str, dict[str, Any]]:
    """The doc, and the keys that its last paragraphs stand for."""
    doc = _CONTROL.sub("", "\n".join(line.rstrip() for line in text.splitlines())).strip()
    keys: dict[str, Any] = {"deprecated": "Do not use it in new code."} if deprecated else {}
    for key, ending in (("deprecated", _DEPRECATED), ("unstable", _UNSTABLE), ("unit", _UNIT)):
        if (found := ending.search(doc)) and (deprecated or key != "deprecated"):
            doc, keys[key] = doc[: found.start()].strip(), key == "unstable" or found[1]
    return doc, keys


def describe(definition: Definition, layers: list[Place]) -> dict[str, list[Place]]:
    """Sets what is known at once. Gives the default and examples, which wait to be checked."""
    values: dict[str, list[Place]] = {}
    for place in layers:
        if not isinstance(schema := place.value, dict):
            continue
        text, title = schema.get("description"), schema.get("title")
        doc, keys = split_description(
            text if isinstance(text, str) else "", schema.get("deprecated") is True
        )
        definition.doc = doc or definition.doc
        definition.keys |= keys
        # pydantic gives every field its own name for a title, which says nothing of its type.
        if isinstance(title, str) and _NAME.fullmatch(title) and definition.kind == "fields":
            definition.title = title
        if isinstance(former := schema.get("x-formerly"), list):
            definition.keys["formerly"] = former
        if "default" in schema:
            values["default"] = [place["default"]]
        if isinstance(schema.get("examples"), list):
            values["examples"] = list(place["examples"])
        elif "example" in schema:
            values["examples"] = [place["example"]]
    return values

"""A schema's annotations, which restrict no value: doc, unit, deprecation, default and examples."""

import html
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .... import markdown
from ....model.types import ObjectType
from ....targets.extensions import KEY, SOURCE
from ...draft import DEPRECATED, DraftShape
from ...read.documents import Place
from ...read.sources import tidy
from .unsupported import shown, unwritable

_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
# The facts that are keys of the language as they stand, each with the kind of its value.
_KEYS = {
    "unit": str,
    "deprecated": str,
    "unstable": bool,
    "formerly": list,
    "reserved": list,
    "python_name": str,
    "closed": bool,
}
# How our outputs repeat a fact at the end of a description.
_REPEATS = {"unit": "Unit: ", "unstable": "Unstable: it may change", "deprecated": "Deprecated: "}
_DEFAULT_IN_PROSE = re.compile(r"(?:\A|\n\n)Default: `(.+)`\.\Z")
_DEFAULT_IN_HTML = re.compile(r"^Default: <code>(.+)</code>\.\Z", re.MULTILINE)


def stated_facts(place: Place) -> Place | None:
    """Its `x-wiresmith`, which JSON Schema holds as the text of a comment."""
    if not isinstance(schema := place.value, dict):
        return None
    if isinstance(schema.get(KEY), dict):
        return place[KEY]
    if isinstance(comment := schema.get("$comment"), str):
        # Any other comment is not one of ours.
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if isinstance(facts := json.loads(comment)[KEY], dict):
                return place.holding("$comment", facts)
    return None


def facts_of(place: Place) -> dict[str, Any]:
    """What our own outputs state beside a schema, but for values of the wrong kind."""
    facts = found.value if (found := stated_facts(place)) else {}
    return {key: each for key, each in facts.items() if isinstance(each, _KEYS.get(key, object))}


def null_is_absent(schema: Place) -> bool:
    """Whether one of our outputs lets this field be null only to say that it is absent."""
    return facts_of(schema).get("null_is_absent") is True


def without_repeats(doc: str, keys: Iterable[str]) -> str:
    """Without the closing paragraphs in which our outputs repeat these facts."""
    for key in keys:
        doc = f"\n\n{doc}".partition(f"\n\n{_REPEATS[key]}")[0].strip()
    return doc


def describe(shape: DraftShape, layers: list[Place], own: bool) -> dict[str, list[Place]]:
    """Copies the layers' annotations to the shape, and returns the default and examples.

    Those go to `keep_fitting_values` once the shape is complete. With `own`, the layers are
    from one of our outputs.
    """
    values: dict[str, list[Place]] = {}
    for place in layers:
        if not isinstance(schema := place.value, dict):
            continue
        facts, doc = facts_of(place), tidy(description(place))
        if own and (found := _DEFAULT_IN_PROSE.search(doc)):
            doc = _take_default(shape, found)
        shape.doc = without_repeats(doc, _REPEATS.keys() & facts.keys()) or shape.doc
        if schema.get("deprecated") is True:
            shape.keys["deprecated"] = DEPRECATED
        shape.keys |= {key: facts[key] for key in _KEYS if facts.get(key)}
        usual = shape.draft.protocol.get("null_is_absent", False)
        # False says more than the protocol can: that the decoders do not forgive null.
        stated = facts.get("null_is_absent")
        if own and (stated is False or stated not in (None, usual)):
            shape.keys["null_is_absent"] = stated
        if facts.get("in_place"):
            # These are the marks of the field that it was written in, which has them too.
            shape.keys.pop("deprecated", None)
            shape.keys.pop("unstable", None)
        # pydantic gives every field its own name for a title, which says nothing of its type.
        if isinstance(shape.type, ObjectType) and _NAME.fullmatch(place["title"].text):
            shape.title = schema["title"]
        if "default" in schema:
            values["default"] = [place["default"]]
        if isinstance(schema.get("examples"), list) and schema["examples"] != facts.get("enum"):
            values["examples"] = list(place["examples"])
        elif "example" in schema:
            values["examples"] = [place["example"]]
    return values


def description(place: Place) -> str:
    """As its author wrote it, unless it was edited in our AsyncAPI since."""
    visible, source = place["description"].text, place[SOURCE].text
    if source and visible.startswith(written := markdown.prose(source)):
        source += visible.removeprefix(written)
    else:
        source = visible
    # A default that could not stand in backticks.
    return _DEFAULT_IN_HTML.sub(lambda found: f"Default: `{html.unescape(found[1])}`.", source)


def _take_default(shape: DraftShape, found: re.Match[str]) -> str:
    """Our AsyncAPI moves a default that its tools would act on into the description."""
    try:
        value = json.loads(found[1])
    except (ValueError, RecursionError):
        return found.string
    if not isinstance(value, dict | list):
        return found.string
    shape.keys["default"] = value
    return found.string[: found.start()]


def keep_fitting_values(shape: DraftShape, values: dict[str, list[Place]]) -> None:
    """Gives the shape its default and examples, but for those that a spec would refuse."""
    for key, places in values.items():
        fitting = []
        for place in places:
            reason = unwritable(place.value)
            if not reason and shape.accepts(place.value):
                fitting.append(place.value)
            else:
                what = f"the {key.removesuffix('s')} {shown(place.value)}"
                shape.draft.notices.mistake(
                    place, f"{what} {reason or 'does not fit its type'}, and is left out"
                )
        if fitting:
            shape.keys[key] = fitting[0] if key == "default" else fitting

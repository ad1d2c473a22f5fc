"""A schema's annotations, which restrict no value: doc, unit, deprecation, default and examples."""

import html
import json
import re
from collections.abc import Iterable
from typing import Any

from .... import markdown
from ....loader.read.text import CONTROL
from ....targets.extensions import KEY, SOURCE
from ...draft import Definition
from ...read.documents import Notices, Place
from .comparing import accepts, unwritable
from .unsupported import shown

_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
# The facts that are keys of the language as they stand, each with the kind of its value.
_KEYS = {
    "unit": str,
    "deprecated": str,
    "unstable": bool,
    "formerly": list,
    "reserved": list,
    "python_name": str,
}
# How our outputs repeat a fact at the end of a description.
_REPEATS = {"unit": "Unit: ", "unstable": "Unstable: it may change", "deprecated": "Deprecated: "}
_DEFAULT_IN_PROSE = re.compile(r"(?:\A|\n\n)Default: `(.+)`\.\Z")
_DEFAULT_IN_HTML = re.compile(r"^Default: <code>(.+)</code>\.\Z", re.MULTILINE)


def facts_of(place: Place) -> dict[str, Any]:
    """What our own outputs state beside a schema: under a key, or as the text of a comment."""
    if not isinstance(schema := place.value, dict):
        return {}
    facts = schema.get(KEY)
    if facts is None and isinstance(comment := schema.get("$comment"), str) and KEY in comment:
        facts = facts_in_comment(comment)
    if not isinstance(facts, dict):
        return {}
    return {key: each for key, each in facts.items() if isinstance(each, _KEYS.get(key, object))}


def facts_in_comment(comment: str) -> object:
    """None if the comment is not one of ours."""
    try:
        return json.loads(comment)[KEY]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def without_repeats(doc: str, keys: Iterable[str]) -> str:
    """Without the closing paragraphs in which our outputs repeat these facts."""
    for key in keys:
        doc = f"\n\n{doc}".partition(f"\n\n{_REPEATS[key]}")[0].strip()
    return doc


def describe(definition: Definition, layers: list[Place], own: bool) -> dict[str, list[Place]]:
    """Copies the layers' annotations to the definition, and returns the default and examples.

    Those go to `keep_fitting_values` once the definition is complete. With `own`, the layers are
    from one of our outputs.
    """
    values: dict[str, list[Place]] = {}
    for place in layers:
        if not isinstance(schema := place.value, dict):
            continue
        facts, doc = facts_of(place), tidy(description(place))
        if own and (found := _DEFAULT_IN_PROSE.search(doc)):
            doc = _take_default(definition, found)
        definition.doc = without_repeats(doc, _REPEATS.keys() & facts.keys()) or definition.doc
        if schema.get("deprecated") is True:
            definition.keys["deprecated"] = "Do not use it."
        definition.keys |= {key: facts[key] for key in _KEYS if facts.get(key)}
        if facts.get("in_place"):
            # These are the marks of the field that it was written in, which has them too.
            definition.keys.pop("deprecated", None)
            definition.keys.pop("unstable", None)
        # pydantic gives every field its own name for a title, which says nothing of its type.
        if definition.kind == "fields" and _NAME.fullmatch(place["title"].text):
            definition.title = schema["title"]
        if "default" in schema:
            values["default"] = [place["default"]]
        if isinstance(schema.get("examples"), list) and schema["examples"] != facts.get("enum"):
            values["examples"] = list(place["examples"])
        elif "example" in schema:
            values["examples"] = [place["example"]]
    return values


def tidy(text: str) -> str:
    return CONTROL.sub("", "\n".join(line.rstrip() for line in text.splitlines())).strip()


def description(place: Place) -> str:
    """As its author wrote it, unless it was edited in our AsyncAPI since."""
    visible, source = place["description"].text, place[SOURCE].text
    if source and visible.startswith(written := markdown.prose(source)):
        source += visible.removeprefix(written)
    else:
        source = visible
    # A default that could not stand in backticks.
    return _DEFAULT_IN_HTML.sub(lambda found: f"Default: `{html.unescape(found[1])}`.", source)


def _take_default(definition: Definition, found: re.Match[str]) -> str:
    """Our AsyncAPI moves a default that its tools would act on into the description."""
    try:
        value = json.loads(found[1])
    except (ValueError, RecursionError):
        return found.string
    if not isinstance(value, dict | list):
        return found.string
    definition.keys["default"] = value
    return found.string[: found.start()]


def keep_fitting_values(
    definition: Definition, values: dict[str, list[Place]], notices: Notices
) -> None:
    """Gives the definition its default and examples, but for those that a spec would refuse."""
    for key, places in values.items():
        fitting = []
        for place in places:
            reason = unwritable(place.value)
            if not reason and accepts(definition, place.value):
                fitting.append(place.value)
            else:
                what = f"the {key.removesuffix('s')} {shown(place.value)}"
                notices.mistake(
                    place, f"{what} {reason or 'does not fit its type'}, and is left out"
                )
        if fitting:
            definition.keys[key] = fitting[0] if key == "default" else fitting

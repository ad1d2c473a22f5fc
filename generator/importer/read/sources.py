"""What every format comes down to: messages, each with a direction and the schema of its frame."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from ...loader.read.text import CONTROL
from ...model.spec import Direction
from .documents import DocumentError, Notices, Place

Dialect = Literal["draft-04", "draft-06", "draft-07", "2019-09", "2020-12", "openapi-3.0"]

_STRUCTURAL_STEPS = ("", "properties", "payload", "schema", "items", "allOf", "anyOf", "oneOf")
# What may stand beside a union without saying anything about its members.
_ANNOTATIONS = frozenset(
    "$schema $id id $anchor $comment $defs definitions title description deprecated default "
    "example examples discriminator externalDocs components".split()
)


@dataclass(eq=False)
class SourceMessage:
    """A message as its document has it. Compared by identity."""

    direction: Direction
    name: str
    """The document's name for it, which need not be its tag, nor be unique."""
    schema: Place
    """Of the whole frame. It may be a `$ref`."""
    place: Place
    doc: str = ""
    deprecated: bool = False
    examples: list[Place] = field(default_factory=list)
    """Whole frames, unchecked. The members of a union all have the union's."""
    group: str = ""
    """Its first tag, or else its channel if there are several."""
    replies: list[SourceMessage] = field(default_factory=list)
    """The messages of the other direction that may answer it."""
    channels: list[str] = field(default_factory=list)
    """Each as `--channel` takes it."""
    union: Place | None = None
    """The `oneOf` or `anyOf` schema that it is a member of, if any."""
    topics: tuple[str, ...] = ()
    correlation: Place | None = None
    """AsyncAPI's `correlationId`."""


@dataclass
class SourceConnection:
    """A WebSocket's address, with the schemas of its parameters and handshake."""

    address: str
    place: Place
    parameters: dict[str, Place] = field(default_factory=dict)
    """Those that the address names."""
    query: Place | None = None
    headers: Place | None = None


@dataclass
class Source:
    name: str
    version: str
    doc: str
    dialect: Dialect
    """That of its schemas, where they state none."""
    messages: list[SourceMessage]
    place: Place
    connection: SourceConnection | None = None
    binary: list[SourceMessage] = field(default_factory=list)
    """The messages that are raw bytes: at most one in each direction."""


def dialect_of(uri: str) -> Dialect | None:
    """The dialect that a `$schema` names."""
    drafts: tuple[Dialect, ...] = ("draft-04", "draft-06", "draft-07", "2019-09", "2020-12")
    return next((each for each in drafts if each in uri), None)


def members(schema: Place, notices: Notices) -> list[tuple[Place, Place | None]]:
    """A union's members at any depth, each with its union, or else the schema alone.

    A union that also constrains its members stays whole, since they would lose that on their own.
    """
    found: list[tuple[Place, Place | None]] = []
    seen = set()
    pending: list[tuple[Place, Place | None]] = [(schema, None)]
    while pending:
        place, union = pending.pop()
        try:
            target = _behind_wrappers(place)
            target.followed()
        except DocumentError as error:
            notices.mistake(error.place, f"{error.text}; the message is left out")
            continue
        if target in seen:
            continue
        seen.add(target)
        keys = _keywords(target)
        key = "oneOf" if "oneOf" in keys else "anyOf"
        inner = list(target[key])
        if inner and (keys == {key} or (keys == {key, "type"} and _all_objects(target, inner))):
            pending += [(each, target) for each in reversed(inner)]
        elif not isinstance(target.value, dict) and target.value is not True:
            notices.mistake(place, "this is not the schema of a frame; the message is left out")
        else:
            found.append((place, union))
    return found


def is_definition(schema: Place) -> bool:
    """Whether it stands under a name, in one of the mappings that hold named schemas."""
    return schema.path[-2:-1] in (("definitions",), ("$defs",), ("schemas",))


def name_of(schema: Place) -> str:
    """What it is defined as, or its title. Nothing if it is written in place without one."""
    target = _behind_wrappers(schema)
    if is_definition(target):
        return target.key
    if target.key == "schema" and target.parent and is_definition(target.parent):
        return target.parent.key
    if title := target["title"].text:
        return title
    return "" if target.path else stem(target)


def source_name(place: Place) -> str:
    """Its key among the document's schemas, or else its title, or its file's name."""
    steps = ["", *map(str, place.path)]
    title = place.value.get("title") if isinstance(place.value, dict) else None
    keyed = is_definition(place)
    if keyed or not isinstance(title, str):
        names = [each for each in steps if each not in _STRUCTURAL_STEPS and not each.isdigit()]
        title = steps[-1] if keyed else names[-1] if names else PurePosixPath(place.file).stem
    return title or "Shape"


def tidy(text: str) -> str:
    return CONTROL.sub("", "\n".join(line.rstrip() for line in text.splitlines())).strip()


def unaccented(text: str) -> str:
    """Names in a spec are ASCII, and `Création` should give `Creation`, not `Cr_ation`."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def stem(place: Place) -> str:
    """The name of its file, without suffixes such as `.schema.json`."""
    return re.sub(r"(\.(schema|asyncapi|openapi))?\.\w+$", "", PurePosixPath(place.file).name)


def _keywords(schema: Place) -> set[str]:
    keys = schema.value if isinstance(schema.value, dict) else ()
    return {key for key in keys if key not in _ANNOTATIONS and not key.startswith("x-")}


def _behind_wrappers(schema: Place) -> Place:
    """Past each `$ref`, and each `allOf` of one member, that has only annotations beside it."""
    place, seen = schema, set()
    while place not in seen:
        seen.add(place)
        if _keywords(place) == {"$ref"}:
            place = place.referenced()
        elif _keywords(place) == {"allOf"} and len(inner := list(place["allOf"])) == 1:
            place = inner[0]
        else:
            return place
    raise DocumentError(schema, "this $ref leads in a circle, and to no value")


def _all_objects(union: Place, inner: list[Place]) -> bool:
    """Whether the union's `type` only repeats that its members describe objects."""
    try:
        targets = [_behind_wrappers(each) for each in inner]
    except DocumentError:
        return False
    return union["type"].value == "object" and all(
        each["type"].value == "object"
        or ("type" not in each and any(key in each for key in ("properties", "allOf")))
        for each in targets
    )

"""A spec in the making: what the importer builds from a document, and then prints.

Shapes are not listed anywhere: the printer writes those that are reached, and names those that
need a name, such as a message's `data` or `frame`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ..model.spec import Direction
from .read.documents import Place

Kind = Literal[
    "any", "null", "boolean", "string", "integer", "number", "object",
    "enum", "const", "fields", "list", "map", "union", "ref",
]  # fmt: skip


@dataclass(eq=False)
class Definition:
    """A field or a shape, in the words of the spec language. Compared by identity."""

    kind: Kind
    place: Place | None = None
    name: str | None = None  # set on a shape, which others then refer to
    item: Definition | None = None  # of a list or a map; of a `ref`, the shape
    members: list[Definition] = field(default_factory=list)  # of a union
    tag: str | None = None
    values: dict[Any, str] = field(default_factory=dict)  # of an enum or a const, each with its doc
    fields: dict[str, Definition] = field(default_factory=dict)  # its own, without the inherited
    extends: list[Definition] = field(default_factory=list)
    open: bool = False
    closed: bool = False  # the source explicitly refuses other keys
    title: str = ""  # the source's name for it, should it need one
    optional: bool = False
    doc: str = ""
    # Every other key as it is printed: limits, `default`, `deprecated`, `examples`...
    keys: dict[str, Any] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


@dataclass(eq=False)
class DraftMessage:
    """A message. It has `payload`, `frame` or neither.

    A payload without a name is printed as the message's `fields`, and one with a name as `data`.
    """

    direction: Direction
    type: str
    place: Place | None = None
    file: str = "messages"  # without its suffix
    doc: str = ""
    payload: Definition | None = None
    frame: Definition | None = None
    returns: Definition | None = None
    # Every other key as it is printed: `name`, `deprecated`, `lands_as`, `refusals`, `examples`...
    keys: dict[str, Any] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


@dataclass
class DraftSpec:
    """A whole spec."""

    protocol: dict[str, Any]  # as it is printed, but for `envelopes`
    envelopes: dict[str, dict[str, Definition]] = field(default_factory=dict)  # by direction
    messages: list[DraftMessage] = field(default_factory=list)
    place: Place | None = None
    comments: list[str] = field(default_factory=list)
    spare: list[Definition] = field(default_factory=list)  # shapes to keep though none reaches them


def resolved(definition: Definition) -> Definition:
    """The definition behind any references."""
    while definition.kind == "ref" and definition.item is not None:
        definition = definition.item
    return definition


def all_fields(definition: Definition) -> dict[str, Definition]:
    """An object's fields, the inherited ones first. Empty for anything else."""
    definition = resolved(definition)
    found: dict[str, Definition] = {}
    for base in definition.extends:
        found |= all_fields(base)
    return found | definition.fields


def is_open(definition: Definition) -> bool:
    """Whether it is open itself, or by inheritance."""
    definition = resolved(definition)
    return definition.open or (not definition.closed and any(map(is_open, definition.extends)))


def const_of(definition: Definition) -> str | int | bool | None:
    """The one value that it takes, or None."""
    definition = resolved(definition)
    return next(iter(definition.values)) if definition.kind == "const" else None


def alternatives(definition: Definition) -> list[Definition]:
    """What it may be, with references followed and unions opened."""
    found, seen, waiting = [], set(), [definition]
    while waiting:
        if (each := resolved(waiting.pop())) in seen:
            continue
        seen.add(each)
        if each.kind == "union":
            waiting += reversed(each.members)
        else:
            found.append(each)
    return found


def reached(roots: list[Definition]) -> Iterator[Definition]:
    """The roots and all that they are made of, each once."""
    seen, waiting = set(), deque(roots)
    while waiting:
        if (each := waiting.popleft()) not in seen:
            seen.add(each)
            yield each
            waiting += [*each.extends, *each.fields.values(), *each.members]
            waiting += [each.item] if each.item else []

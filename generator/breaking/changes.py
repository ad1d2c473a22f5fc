"""A difference between two specs, before it is known whom it breaks."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from ..errors import Position
from ..model.spec import Direction, Shape
from ..model.types import Field, ListType, ObjectType, Type
from .findings import Finding, Identity, Party
from .rules import Rule

Side: TypeAlias = Literal[0, 1]
"""An index into a pair: the old spec's part comes first."""
OLD: Side = 0
NEW: Side = 1


class Root(NamedTuple):
    """Where a walk starts: a part of a message that both specs have. An envelope has no type."""

    direction: Direction
    type: str | None
    part: Literal["envelope", "payload", "frame", "result"]


class IntoField(NamedTuple):
    holders: tuple[ObjectType, ObjectType]
    fields: tuple[Field, Field]


class IntoList(NamedTuple):
    lists: tuple[ListType, ListType]


class IntoMap(NamedTuple):
    pass


class IntoUnion(NamedTuple):
    """Into one member, where another may take a value that this one refuses."""

    unions: tuple[Type, Type]


Into: TypeAlias = IntoField | IntoList | IntoMap | IntoUnion


def shape_path(shape: Shape) -> str:
    return "{}s.{}".format(*shape.declared_by) if shape.declared_by else f"shapes.{shape.name}"


@dataclass(frozen=True)
class Place:
    """Somewhere in both specs: `steps` into a `node`, which is a pair of shapes, or a message."""

    node: Hashable
    paths: tuple[str, str]
    position: Position
    steps: tuple[Into, ...] = ()
    unstable: bool = False
    """The baseline marks the node, or a field between it and here, as unstable."""

    def inside(self, step: Into) -> Place:
        return replace(self, steps=(*self.steps, step))

    def at(self, old_name: str, new_name: str, position: Position) -> Place:
        paths = (f"{self.paths[OLD]}.{old_name}", f"{self.paths[NEW]}.{new_name}")
        return replace(self, paths=paths, position=position)

    def marked(self, unstable: bool) -> Place:
        return replace(self, unstable=self.unstable or unstable)

    def finding(self, rule: Rule, message: str, before: str = "", after: str = "") -> Finding:
        # The same change at two depths of one field is two changes.
        inner = "".join("[]" for step in self.steps if isinstance(step, IntoList | IntoMap))
        identity = Identity(rule.id, self.paths[OLD] + inner, before, after)
        return Finding(rule, identity, self.paths[NEW] + inner, self.position, message)

    def unchecked(self, before: str | None, after: str | None) -> list[Finding]:
        """Between two AsyncAPI documents, a change to a constraint that the import dropped."""
        if before is None or after is None or before == after:
            return []
        message = "changed in a way that the import cannot express, so it cannot be compared"
        return [self.finding(Rule.UNDECIDED, message, before, after)]


class Probe(NamedTuple):
    """Types cut down to one change, so that a witness cannot owe its refusal to another.

    Each pair is (old, new). The change breaks a party if `writes` of the writer's side holds a
    value that `reads` of the other side refuses.
    """

    writes: tuple[Type | None, Type | None]
    reads: tuple[Type, Type]


class Change(NamedTuple):
    finding: Finding
    place: Place
    probe: Probe | None = None
    alters_meaning: bool = False
    """It breaks everybody that it reaches, although no frame shows it."""
    always_breaks: tuple[Party, ...] = ()
    """The parties that it breaks in any case, although no frame shows it."""

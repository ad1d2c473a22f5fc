"""A difference between two specs, before it is known whom it breaks."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from ..errors import Position
from ..model.spec import Direction, Message, Shape, Spec, opposite
from ..model.types import Field, ListType, ObjectType, TupleType, Type
from .findings import PARTIES, Finding, Identity, Party
from .rules import Rule

Side: TypeAlias = Literal[0, 1]
"""An index into a pair: the old spec's part comes first."""
OLD: Side = 0
NEW: Side = 1


class Root(NamedTuple):
    """Where a walk starts: a part of a message or of the connection. Only a message's has a type.

    A result has the type of its request, and the direction in which the result itself goes.
    """

    direction: Direction
    type: str | None
    part: Literal["envelope", "payload", "frame", "result", "parameters", "headers"]

    @property
    def path(self) -> str:
        if self.part == "result":
            return f"{opposite(self.direction)}s.{self.type}.returns"
        if self in CONNECTION_ROOTS:
            return f"protocol.connection.{self.part}"
        return f"{self.direction}s.{self.type}" if self.type else f"envelopes.{self.direction}"

    def fields(self, spec: Spec) -> ObjectType:
        """For a root that has no type."""
        if self.part == "envelope":
            return ObjectType(spec.envelopes[self.direction])
        return ObjectType(getattr(spec.protocol.connection, self.part))


CONNECTION_ROOTS = Root("command", None, "parameters"), Root("command", None, "headers")


def is_document(spec: Spec) -> bool:
    """Whether it was imported on the spot. Only then does it mark what the import left out."""
    return spec.protocol.unchecked is not None


def shared_messages(
    specs: tuple[Spec, Spec], direction: Direction
) -> list[tuple[Message, Message]]:
    old, new = (spec.messages[direction] for spec in specs)
    return [(old[type_], message) for type_, message in new.items() if type_ in old]


def nested_alike(specs: tuple[Spec, Spec], direction: Direction) -> bool:
    """Whether envelopes and payloads can be compared apart."""
    old, new = (spec.framings[direction] for spec in specs)
    nulls_differ = old.payload_optional and old.null_is_absent != new.null_is_absent
    same = (old.keys, old.payload_optional) == (new.keys, new.payload_optional)
    one_envelope = not old.request_envelope and not new.request_envelope
    return same and one_envelope and old.payload is not None and not nulls_differ


class IntoField(NamedTuple):
    holders: tuple[ObjectType, ObjectType]
    fields: tuple[Field, Field]


class IntoList(NamedTuple):
    lists: tuple[ListType, ListType]


class IntoTuple(NamedTuple):
    tuples: tuple[TupleType, TupleType]
    at: int


class IntoMap(NamedTuple):
    pass


class IntoUnion(NamedTuple):
    """Into one member, where another may take a value that this one refuses."""

    unions: tuple[Type, Type]


Into: TypeAlias = IntoField | IntoList | IntoTuple | IntoMap | IntoUnion
"""One step from a type into a part of it."""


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
    member: str | None = None
    """See `Finding.member`."""

    @classmethod
    def named(
        cls, path: str, position: Position, node: Hashable = None, unstable: bool = False
    ) -> Place:
        """One that has the same path in both specs."""
        return cls(node, (path, path), position, unstable=unstable)

    def inside(self, step: Into) -> Place:
        return replace(self, steps=(*self.steps, step))

    def at(self, old_name: str, new_name: str, position: Position) -> Place:
        paths = (f"{self.paths[OLD]}.{old_name}", f"{self.paths[NEW]}.{new_name}")
        return replace(self, paths=paths, position=position)

    def marked(self, unstable: bool) -> Place:
        return replace(self, unstable=self.unstable or unstable)

    def finding(self, rule: Rule, message: str, before: str = "", after: str = "") -> Finding:
        # The same change at two depths of one field is two changes.
        inner = "".join(
            f"[{step.at}]" if isinstance(step, IntoTuple) else "[]"
            for step in self.steps
            if isinstance(step, IntoList | IntoTuple | IntoMap)
        )
        identity = Identity(rule.id, self.paths[OLD] + inner, before, after)
        path, member = self.paths[NEW] + inner, self.member and self.member + inner
        return Finding(rule, identity, path, self.position, message, member=member)

    def change(
        self,
        rule: Rule,
        message: str,
        before: str = "",
        after: str = "",
        probe: Probe | None = None,
        breaks: tuple[Party, ...] = (),
    ) -> Change:
        return Change(self.finding(rule, message, before, after), self, probe, breaks)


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
    breaks: tuple[Party, ...] = ()
    """Whom it breaks, if it reaches them, although no frame shows it."""
    lone: Message | None = None
    """A message that only one of the specs has."""
    otherwise: Change | None = None
    """What to judge in its place if it breaks nobody."""

    def unproved(self, reaches: Iterable[str]) -> Finding:
        """Its finding, where no route leads to it and so no witness is sought."""
        unstable = self.place.unstable and bool(self.breaks)
        return replace(self.finding, breaks=self.breaks, reaches=(*reaches,), unstable=unstable)

    def reservable(self, may_reserve: bool) -> Change:
        return self._replace(finding=replace(self.finding, may_reserve=may_reserve))

    def of_deprecated(self, deprecated: object) -> Change:
        return self._replace(finding=self.finding.of_deprecated(deprecated))

    @property
    def alters_meaning(self) -> bool:
        return self.breaks == PARTIES

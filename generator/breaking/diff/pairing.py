"""Which member of an old union became which member of the new one.

Members are matched in rounds, from the surest sign to the weakest: name and tags, a renamed alias,
tags alone, name alone, field names, and last the kind of type. A round pairs two members only if
each is the only one on its side with that sign. A poor pairing makes a finding less precise, but
cannot hide a refused frame, since whole messages are searched too.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from ...model.spec import Spec
from ...model.types import (
    ConstType,
    ListType,
    MapType,
    ObjectType,
    Ref,
    TupleType,
    Type,
    UnionType,
    members_of,
    parts,
)
from ..changes import NEW, OLD, Side
from ..findings import grouped

_CONTAINERS = ListType | MapType | TupleType


@dataclass
class Pairing:
    """Any two types, seen as unions. `left` holds each side's members that found no partner."""

    specs: tuple[Spec, Spec]
    left: tuple[list[Type], list[Type]]
    pairs: list[tuple[Type, Type]] = field(default_factory=list)

    @classmethod
    def of(cls, specs: tuple[Spec, Spec], old: Type, new: Type) -> "Pairing":
        pairing = cls(specs, ([*members_of(old)], [*members_of(new)]))
        # A change inside a named shape belongs to that shape, so names are matched before they
        # are opened.
        while True:
            pairing._match(pairing._name_and_tags)
            pairing._match(pairing._renamed_alias)
            if not pairing._open_aliases():
                break
        pairing._match(lambda _, each: each if isinstance(each, _CONTAINERS) else None)
        pairing._match(pairing._constant_items)
        for key in (pairing._tags, lambda _, each: each, pairing._field_names):
            pairing._match(partial(_of_contents, key))
        alone = not pairing.pairs and len(pairing.left[OLD]) == len(pairing.left[NEW]) == 1
        pairing._match(lambda side, each: pairing._kind(side, each, alone))
        return pairing

    def successors(self) -> Iterator[tuple[Ref, Ref]]:
        """Each unpaired old object, with the one unpaired new object that keeps its fields and
        tags. That is too weak a sign for a pair, but what changed inside is worth a finding."""
        olds, news = (
            {
                each: {f.name for f in holder.fields} | self._constants(side, each)
                for each in self.left[side]
                if isinstance(each, Ref) and (holder := self._object(side, each))
            }
            for side in (OLD, NEW)
        )
        for old, signs in olds.items():
            keepers = [new for new, kept in news.items() if signs <= kept]
            if signs and len(keepers) == 1:
                yield old, keepers[0]

    def _match(self, key: Callable[[Side, Type], Hashable]) -> None:
        """Pairs the members that alone on their side have some key."""
        by_key = [grouped(self.left[side], partial(key, side)) for side in (OLD, NEW)]
        for found, olds in by_key[OLD].items():
            news = by_key[NEW].get(found, [])
            if found is not None and len(olds) == len(news) == 1:
                self.pairs.append((olds[0], news[0]))
                self.left[OLD].remove(olds[0])
                self.left[NEW].remove(news[0])

    def _object(self, side: Side, member: Type) -> ObjectType | None:
        type_ = self.specs[side].shapes[member.name].type if isinstance(member, Ref) else None
        return type_ if isinstance(type_, ObjectType) else None

    def _name_and_tags(self, side: Side, member: Type) -> Hashable:
        """A name that has passed to another tag is matched only after the tags are."""
        return (member, self._tags(side, member)) if isinstance(member, Ref) else None

    def _renamed_alias(self, side: Side, member: Type) -> Hashable:
        if not isinstance(member, Ref) or self._object(side, member):
            return None
        gone = member.name not in self.specs[1 - side].shapes
        return type(self.specs[side].shapes[member.name].type).__name__ if gone else None

    def _open_aliases(self) -> bool:
        def opened(side: Side) -> Iterator[Type]:
            for member in self.left[side]:
                if isinstance(member, Ref) and not self._object(side, member):
                    yield from members_of(self.specs[side].shapes[member.name].type)
                else:
                    yield member

        before = self.left
        self.left = (list(dict.fromkeys(opened(OLD))), list(dict.fromkeys(opened(NEW))))
        return self.left != before

    def _tags(self, side: Side, member: Type) -> Hashable:
        return self._constants(side, member) or None

    def _constants(self, side: Side, member: Type) -> frozenset[Hashable]:
        fields = holder.fields if (holder := self._object(side, member)) else ()
        return frozenset((f.name, f.type) for f in fields if isinstance(f.type, ConstType))

    def _constant_items(self, side: Side, member: Type) -> Hashable:
        """A tuple's tags."""
        items = map(
            self.specs[side].constant, member.items if isinstance(member, TupleType) else ()
        )
        return tuple((index, each) for index, each in enumerate(items) if each is not None) or None

    def _field_names(self, side: Side, member: Type) -> Hashable:
        holder = self._object(side, member)
        untagged = holder and not self._tags(side, member)
        return frozenset(each.name for each in holder.fields) if holder and untagged else None

    def _kind(self, side: Side, member: Type, alone: bool) -> Hashable:
        if self._object(side, member):
            # Among other members, one with a different tag is a different thing.
            return "object" if alone or not self._tags(side, member) else None
        if not alone and self._constant_items(side, member):
            return None
        return type(member).__name__ if isinstance(member, _CONTAINERS) else None


def _of_contents(key: Callable[[Side, Type], Hashable], side: Side, member: Type) -> Hashable:
    """The key of a list or map: the keys of the shapes that it holds."""
    if isinstance(member, ListType | MapType | UnionType):
        inner = frozenset(_of_contents(key, side, each) for each in parts(member)) - {None}
        return (type(member).__name__, inner) if inner else None
    return key(side, member) if isinstance(member, Ref) else None

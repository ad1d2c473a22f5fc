"""Changes to scalars, enums and the members of a union that `pairing.py` left unpaired."""

from collections.abc import Callable, Iterator, Sequence

from ...model.constraints import Format
from ...model.types import (
    ConstType,
    EnumType,
    EnumValue,
    ObjectType,
    Type,
    UnionType,
    constraints_of,
    references,
    unconstrained,
)
from ..changes import NEW, OLD, Change, Place, Probe, Side
from ..rules import Rule
from ..spelling import spell, spell_union, spell_value
from .metadata import reservation_changes, restated

# By whether values are lost and whether values are gained: the rule for a type, and for a limit.
_RULES = {
    (True, False): (Rule.TYPE_NARROWED, Rule.LIMIT_TIGHTENED),
    (False, True): (Rule.TYPE_WIDENED, Rule.LIMIT_LOOSENED),
    (True, True): (Rule.TYPE_CHANGED, Rule.LIMIT_CHANGED),
}


def member_changes(
    place: Place,
    left: tuple[Sequence[Type], Sequence[Type]],
    whole: tuple[Type, Type],
    may_differ: Callable[[Side, Probe], bool],
) -> Iterator[Change]:
    """`may_differ` says whether one side may write something that the other does not."""
    olds, news = left
    yield from _metadata_changes(place, left)
    shared = [each for each in olds if each in news and _names_no_shape(each)]
    only = [[each for each in side if each not in shared] for side in left]
    match only:
        case [[EnumType() as old], [EnumType() as new]] if old.open == new.open and (
            not old.open or old.base == new.base
        ):
            yield from _lost_values(place, [old], [new], None if new.open else whole)
            if gained := _only_in([new], [old]):
                message, probe = f"gained {_listed(gained)}", Probe((None, gained), whole)
                yield place.change(Rule.ENUM_VALUE_ADDED, message, "", spell(gained), probe)
            return
    if any(isinstance(each, EnumType) and each.open for each in news):
        yield from _lost_values(place, olds, news, None)
    probe = Probe((_union(only[OLD]), _union(only[NEW])), whole)
    rules = _RULES.get((may_differ(OLD, probe), may_differ(NEW, probe)))
    if rules:
        just_limits = {*map(unconstrained, olds)} == {*map(unconstrained, news)}
        before, after = spell_union(only[OLD]), spell_union(only[NEW])
        if all(any(isinstance(each, ObjectType) for each in side) for side in only):
            message = f"was `{spell(whole[OLD])}`, and is now `{spell(whole[NEW])}`"
        elif not before:
            message = f"may now also be `{after}`"
        elif not after:
            message = f"may no longer be `{before}`"
        else:
            message = f"was `{before}`, and is now `{after}`"
        rule = rules[just_limits and any(constraints_of(each) for side in only for each in side)]
        yield place.change(rule, message, before, after, probe)


def _metadata_changes(
    place: Place, left: tuple[Sequence[Type], Sequence[Type]]
) -> Iterator[Change]:
    """Labels and reservations, which no reader checks."""
    formats = (
        [c for each in side for c in constraints_of(each) if isinstance(c, Format)] for side in left
    )
    before, after = (
        ", ".join(sorted({c.value for c in side if not c.checked})) for side in formats
    )
    yield from restated(place, Rule.FORMAT_CHANGED, "format", before, after)
    olds, news = ([each for each in side if isinstance(each, EnumType)] for side in left)
    yield from reservation_changes(
        place,
        [value for each in olds for value in each.reserved],
        [value for each in news for value in each.reserved],
        [value.value for each in news for value in each.values],
    )


def _only_in(ours: Sequence[Type], theirs: Sequence[Type]) -> EnumType | None:
    """The values that only our members list."""

    def values(members: Sequence[Type]) -> set[str | int]:
        enums = (each for each in members if isinstance(each, EnumType))
        consts = (each.value for each in members if isinstance(each, ConstType))
        listed = {value.value for each in enums for value in each.values}
        return listed.union(each for each in consts if isinstance(each, str))

    only = sorted(values(ours) - values(theirs), key=lambda each: (isinstance(each, str), each))
    return EnumType(tuple(map(EnumValue, only))) if only else None


def _listed(enum: EnumType) -> str:
    return ", ".join(f"`{spell_value(each.value)}`" for each in enum.values)


def _lost_values(
    place: Place, olds: Sequence[Type], news: Sequence[Type], reads: tuple[Type, Type] | None
) -> Iterator[Change]:
    """An open enum has no `reads`: it accepts a lost value, but the server no longer knows it."""
    if lost := _only_in(olds, news):
        change = place.change(Rule.ENUM_VALUE_REMOVED, f"lost {_listed(lost)}", spell(lost))
        reserved = {value for each in news if isinstance(each, EnumType) for value in each.reserved}
        change = change.reservable(any(each.value not in reserved for each in lost.values))
        if reads:
            yield change._replace(probe=Probe((lost, None), reads))
        else:
            yield change._replace(breaks=("senders",))


def _names_no_shape(type_: Type) -> bool:
    """Only a type that names no shape is sure to mean the same in both specs."""
    return not any(references(type_))


def _union(members: Sequence[Type]) -> Type | None:
    return UnionType(tuple(members)) if len(members) > 1 else next(iter(members), None)

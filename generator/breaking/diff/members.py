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
from .fields import describe_change, reservation_changes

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
            yield from _enum_changes(place, (old, new), whole)
            return
    if any(isinstance(each, EnumType) and each.open for each in news):
        yield from _lost_values(
            place, _listed_values(olds) - _listed_values(news), whole, still_taken=True
        )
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
        yield Change(place.finding(rule, message, before, after), place, probe)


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
    if before != after:
        message = describe_change("format", before, after)
        yield Change(place.finding(Rule.FORMAT_CHANGED, message, before, after), place)
    olds, news = ([each for each in side if isinstance(each, EnumType)] for side in left)
    yield from reservation_changes(
        place,
        [value for each in olds for value in each.reserved],
        [value for each in news for value in each.reserved],
        [value.value for each in news for value in each.values],
    )


def _enum_changes(
    place: Place, enums: tuple[EnumType, EnumType], whole: tuple[Type, Type]
) -> Iterator[Change]:
    old, new = ({each.value for each in enum.values} for enum in enums)
    yield from _lost_values(place, old - new, whole, still_taken=enums[NEW].open)
    if gained := sorted(new - old):
        listed = ", ".join(f"`{spell_value(each)}`" for each in gained)
        values = EnumType(tuple(map(EnumValue, gained)))
        finding = place.finding(Rule.ENUM_VALUE_ADDED, f"gained {listed}", after=spell(values))
        yield Change(finding, place, Probe((None, values), whole))


def _listed_values(members: Sequence[Type]) -> set[str | int]:
    enums = (each for each in members if isinstance(each, EnumType))
    consts = (each.value for each in members if isinstance(each, ConstType))
    listed = {value.value for each in enums for value in each.values}
    return listed.union(each for each in consts if isinstance(each, str))


def _lost_values(
    place: Place, lost: set[str | int], whole: tuple[Type, Type], still_taken: bool
) -> Iterator[Change]:
    """An open enum still accepts a value that it has lost, but the gateway no longer knows it."""
    if not lost:
        return
    in_order = sorted(lost, key=lambda each: (isinstance(each, str), each))
    listed = ", ".join(f"`{spell_value(each)}`" for each in in_order)
    values = EnumType(tuple(map(EnumValue, in_order)))
    finding = place.finding(Rule.ENUM_VALUE_REMOVED, f"lost {listed}", before=spell(values))
    if still_taken:
        yield Change(finding, place, always_breaks=("senders",))
    else:
        yield Change(finding, place, Probe((values, None), whole))


def _names_no_shape(type_: Type) -> bool:
    """Only a type that names no shape is sure to mean the same in both specs."""
    return not any(references(type_))


def _union(members: Sequence[Type]) -> Type | None:
    return UnionType(tuple(members)) if len(members) > 1 else next(iter(members), None)

"""Changes to which fields an object has, and to what they mean."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ...model.types import (
    AnyType,
    BooleanType,
    Field,
    ListType,
    MapType,
    NumberType,
    ObjectType,
    StringType,
    UnionType,
)
from ..changes import NEW, OLD, Change, Place, Probe, Side
from ..findings import PARTIES
from ..rules import Rule
from ..spelling import spell, spell_value
from .metadata import reservation_changes, restated, unchecked_changes

Holders = tuple[ObjectType, ObjectType]
Pair = tuple[Field | None, Field | None]
_NOT_NULL = UnionType(
    (NumberType(False), StringType(), BooleanType(), ListType(AnyType()), MapType(AnyType()))
)


def paired_fields(holders: Holders) -> list[Pair]:
    """By name, and then by former name in either direction, since a rename can be undone."""
    olds = {field.name: field for field in holders[OLD].fields}
    partners = {field.name: olds.pop(field.name, None) for field in holders[NEW].fields}
    formers = {name: field.name for field in olds.values() for name in field.formerly}
    for field in holders[NEW].fields:
        for name in (*field.formerly, formers.get(field.name)):
            if partners[field.name] is None and name in olds:
                partners[field.name] = olds.pop(name)
    kept = [(partners[field.name], field) for field in holders[NEW].fields]
    return [*kept, *((field, None) for field in olds.values())]


def presence_changes(
    place: Place,
    holders: Holders,
    pairs: list[Pair],
    locate: Callable[[Pair], Place],
    refine: Callable[[Change, Pair], Change],
) -> Iterator[Change]:
    """`locate` gives the place at which a field is reported. `refine` may give it a closer rule."""
    for old, new in pairs:
        if described := _presence_change(old, new):
            (old_writes, new_reads), (new_writes, old_reads) = (
                _field_question(side, holders, (old, new)) for side in (OLD, NEW)
            )
            probe = Probe((old_writes, new_writes), (old_reads, new_reads))
            at = locate((old, new))
            yield refine(at.change(*described, probe), (old, new))
            if old and new and old.name != new.name and any(each.open for each in holders):
                for name in (old.name, new.name):
                    yield at.change(*described, free_key_probe(holders, (old, new), name))

    chosen = [set(holder.exactly_one_of) for holder in holders]
    kept = [(old, new) for old, new in pairs if old and new]
    moved = any((old.name in chosen[OLD]) != (new.name in chosen[NEW]) for old, new in kept)
    if moved or bool(chosen[OLD]) != bool(chosen[NEW]):
        before, after = (", ".join(sorted(names)) for names in chosen)
        message = f"`exactly_one_of` was `[{before}]`, and is now `[{after}]`"
        reads = _choice_reader(*holders[::-1]), _choice_reader(*holders)
        yield place.change(Rule.CHOICE_CHANGED, message, before, after, Probe(holders, reads))

    if holders[OLD].open != holders[NEW].open:
        before, after = ("open" if each.open else "closed" for each in holders)
        rule = Rule.TYPE_WIDENED if holders[NEW].open else Rule.TYPE_NARROWED
        declared = {
            name: each for holder in holders for each in holder.fields for name in names(each)
        }
        known = tuple(
            replace(_unchecked(each), name=name, formerly=()) for name, each in declared.items()
        )
        was, now = (ObjectType(known, open=each.open, closed=each.closed) for each in holders)
        yield place.change(rule, f"is now {after}", before, after, Probe(holders, (was, now)))
    used = [name for each in holders[NEW].fields for name in names(each)]
    yield from reservation_changes(place, holders[OLD].reserved, holders[NEW].reserved, used)


def null_probe(holders: Holders, pair: tuple[Field, Field]) -> Probe:
    """Asks only whether null may stand for the field's absence."""
    old, new = (
        reader_checking_only(
            holders[1 - side], [replace(pair[side], type=_NOT_NULL, optional=True)]
        )
        for side in (OLD, NEW)
    )
    return Probe(holders, (old, new))


def free_key_probe(holders: Holders, pair: tuple[Field, Field], name: str) -> Probe:
    """An open object may hold anything under a key that the other side reads as this field."""

    def reader(side: Side) -> ObjectType:
        checked = replace(pair[side], name=name, formerly=(), optional=True)
        writer = holders[1 - side]
        is_free = writer.open and all(name not in names(each) for each in writer.fields)
        return reader_checking_only(
            writer, [checked] if is_free and name in names(pair[side]) else []
        )

    old, new = (
        replace(
            holder,
            fields=tuple(
                f
                for f in holder.fields
                if f is not field or not f.optional or f.name in holder.exactly_one_of
            ),
        )
        for holder, field in zip(holders, pair, strict=True)
    )
    return Probe((old, new), (reader(OLD), reader(NEW)))


def _presence_change(old: Field | None, new: Field | None) -> tuple[Rule, str, str, str] | None:
    def presence(field: Field) -> str:
        return "optional" if field.optional else "required"

    if old and new:
        if old.name != new.name:
            message = f"was named `{old.name}`"
            if old.optional != new.optional:
                message += f", and is now {presence(new)}"
            return Rule.FIELD_RENAMED, message, presence(old), f"{presence(new)} {new.name}"
        if old.optional != new.optional:
            rule = Rule.FIELD_MADE_OPTIONAL if new.optional else Rule.FIELD_MADE_REQUIRED
            return rule, f"is now {presence(new)}", presence(old), presence(new)
    elif new:
        message = f"is a new {presence(new)} field, `{spell(new.type)}`"
        return Rule.FIELD_ADDED, message, "", f"{presence(new)} {spell(new.type)}"
    elif old:
        return Rule.FIELD_REMOVED, f"is gone; it was {presence(old)}", presence(old), ""
    return None


def _field_question(side: Side, holders: Holders, pair: Pair) -> tuple[ObjectType, ObjectType]:
    """What the side writes, and a reader that checks only the presence of this field."""
    writer, reader = holders[side], holders[1 - side]
    ours, theirs = pair[side], pair[1 - side]
    # A change of type is a finding of its own.
    checked = [replace(theirs, type=AnyType())] if theirs else []
    if ours is None:
        assert theirs
        if writer.open and not any(each.name in names(theirs) for each in writer.fields):
            # The writer was free to put anything under this key.
            others = [
                _unchecked(f)
                for f in reader.fields
                if f is not theirs and f.name in reader.exactly_one_of
            ]
            if theirs.name in reader.exactly_one_of:
                return writer, reader_checking_only(
                    writer, [theirs, *others], reader.exactly_one_of
                )
            checked = [theirs]
        return writer, reader_checking_only(writer, checked)
    # Our key may be read as a different field, whose type it then has to fit.
    takers = [each for each in reader.fields if each is not theirs and ours.name in names(each)]
    checked += [replace(each, optional=True) for each in takers]
    choice = reader.exactly_one_of if ours.name in writer.exactly_one_of else ()
    if theirs and ours.name in names(theirs):
        choice = ()
    known = {each.name for each in checked}
    checked += [_unchecked(each) for each in reader.fields if each.name in {*choice} - known]
    # Where the reader can do without the field, only a frame that has it shows this change.
    sent = writer if theirs and not theirs.optional else holding(writer, ours)
    read = reader_checking_only(writer, checked, choice, unknown=ours.name)
    read = replace(read, closed=reader.closed)
    if reader.open or not writer.open:
        return sent, replace(read, open=reader.open)
    return replace(sent, open=False), replace(read, open=False)


def _choice_reader(writer: ObjectType, reader: ObjectType) -> ObjectType:
    checked = [_unchecked(each) for each in reader.fields if each.name in reader.exactly_one_of]
    # A chosen field that the reader lacks has a finding of its own.
    known = {name for each in reader.fields for name in names(each)}
    lost = tuple(name for name in writer.exactly_one_of if name not in known)
    return reader_checking_only(
        writer, checked, reader.exactly_one_of and reader.exactly_one_of + lost
    )


def names(field: Field) -> tuple[str, ...]:
    return field.name, *field.formerly


def holding(holder: ObjectType, field: Field) -> ObjectType:
    """The object, narrowed to values in which the field is present, with `field`'s type."""
    rivals = holder.exactly_one_of if field.name in holder.exactly_one_of else ()
    fields = [
        replace(field, optional=False, null_is_absent=False) if each.name == field.name else each
        for each in holder.fields
        if each.name == field.name or each.name not in rivals
    ]
    # The other fields of `exactly_one_of` are dropped, and an open object would allow their keys.
    return ObjectType(
        tuple(fields), () if rivals else holder.exactly_one_of, holder.open and not rivals
    )


def reader_checking_only(
    writer: ObjectType,
    checked: list[Field],
    choice: tuple[str, ...] = (),
    unknown: str | None = None,
) -> ObjectType:
    """A reader that checks these fields, and accepts the writer's others except `unknown`."""
    taken = {unknown, *(name for each in checked for name in names(each))}
    others = [replace(_unchecked(f), formerly=()) for f in writer.fields if f.name not in taken]
    return ObjectType((*checked, *others), choice, writer.open)


def _unchecked(field: Field) -> Field:
    return replace(field, type=AnyType(), optional=True)


def meaning_changes(at: Place, holders: Holders, old: Field, new: Field) -> Iterator[Change]:
    if old.optional and new.optional:
        before, after = (spell_value(f.default.value) if f.default else "" for f in (old, new))
        yield from restated(at, Rule.DEFAULT_CHANGED, "default", before, after, PARTIES)
    yield from restated(at, Rule.UNIT_CHANGED, "unit", old.unit, new.unit, PARTIES)
    yield from unchecked_changes(at, old.unchecked, new.unchecked)
    for name in old.formerly:
        # The baseline's writers do not send it, but events from before the rename are still stored.
        if name not in names(new):
            message = f"is no longer read under its former name `{name}`"
            probe = free_key_probe(holders, (old, new), name) if holders[NEW].open else None
            yield at.change(Rule.FORMER_NAME_DROPPED, message, name, probe=probe, breaks=("logs",))
    for name in new.formerly if holders[OLD].open else ():
        if name not in names(old):
            probe = free_key_probe(holders, (old, new), name)
            yield at.change(Rule.FIELD_RENAMED, f"is now also read as `{name}`", "", name, probe)
    if new.deprecated and not old.deprecated:
        yield at.change(Rule.DEPRECATED, "is now deprecated")

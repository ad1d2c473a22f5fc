"""Changes to which fields an object has, and to what they mean."""

from collections.abc import Iterator
from dataclasses import replace

from ..model.types import AnyType, Field, ObjectType
from .changes import NEW, OLD, Change, Place, Probe, Side
from .findings import Rule
from .spelling import spell, spell_value

Holders = tuple[ObjectType, ObjectType]
Pair = tuple[Field | None, Field | None]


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


def presence_changes(place: Place, holders: Holders, pairs: list[Pair]) -> Iterator[Change]:
    for old, new in pairs:
        either = new or old
        assert either
        at = place.at((old or either).name, either.name, new.position if new else place.position)
        if described := _describe(old, new):
            (old_writes, new_reads), (new_writes, old_reads) = (
                _field_question(side, holders, (old, new)) for side in (OLD, NEW)
            )
            probe = Probe((old_writes, new_writes), (old_reads, new_reads))
            yield Change(at.finding(*described), place, probe)

    chosen = [set(holder.exactly_one_of) for holder in holders]
    kept = [(old, new) for old, new in pairs if old and new]
    moved = any((old.name in chosen[OLD]) != (new.name in chosen[NEW]) for old, new in kept)
    if moved or bool(chosen[OLD]) != bool(chosen[NEW]):
        before, after = (", ".join(sorted(names)) for names in chosen)
        message = f"`exactly_one_of` was `[{before}]`, and is now `[{after}]`"
        finding = place.finding(Rule.CHOICE_CHANGED, message, before, after)
        reads = _choice_reader(*holders[::-1]), _choice_reader(*holders)
        yield Change(finding, place, Probe(holders, reads))


def _describe(old: Field | None, new: Field | None) -> tuple[Rule, str, str, str] | None:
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
    """What the side writes, and a reader that minds nothing but the presence of this field."""
    writer, reader = holders[side], holders[1 - side]
    ours, theirs = pair[side], pair[1 - side]
    # A change of type is a finding of its own.
    minded = [replace(theirs, type=AnyType())] if theirs else []
    if ours is None:
        return writer, reader_checking_only(writer, minded)
    # Our key may be read as a different field, whose type it then has to fit.
    heirs = [each for each in reader.fields if each is not theirs and ours.name in names(each)]
    minded += [replace(each, optional=True) for each in heirs]
    choice = reader.exactly_one_of if ours.name in writer.exactly_one_of else ()
    if theirs and ours.name in names(theirs):
        choice = ()
    known = {each.name for each in minded}
    minded += [_unminded(each) for each in reader.fields if each.name in {*choice} - known]
    # Where the reader can do without the field, only a frame that has it shows this change.
    sent = writer if theirs and not theirs.optional else holding(writer, ours)
    return sent, reader_checking_only(writer, minded, choice, unknown=ours.name)


def _choice_reader(writer: ObjectType, reader: ObjectType) -> ObjectType:
    minded = [_unminded(each) for each in reader.fields if each.name in reader.exactly_one_of]
    # A choice that the reader has no name for is a finding about that field.
    known = {name for each in reader.fields for name in names(each)}
    lost = tuple(name for name in writer.exactly_one_of if name not in known)
    return reader_checking_only(
        writer, minded, reader.exactly_one_of and reader.exactly_one_of + lost
    )


def names(field: Field) -> tuple[str, ...]:
    return field.name, *field.formerly


def holding(holder: ObjectType, field: Field) -> ObjectType:
    """Those values of the object that have the field, with the type that is given here."""
    rivals = holder.exactly_one_of if field.name in holder.exactly_one_of else ()
    fields = [
        replace(field, optional=False) if each.name == field.name else each
        for each in holder.fields
        if each.name == field.name or each.name not in rivals
    ]
    return ObjectType(tuple(fields), () if rivals else holder.exactly_one_of)


def reader_checking_only(
    writer: ObjectType,
    minded: list[Field],
    choice: tuple[str, ...] = (),
    unknown: str | None = None,
) -> ObjectType:
    """A reader of these fields, which lets all the writer's others pass, except `unknown`."""
    taken = {unknown, *(name for each in minded for name in names(each))}
    others = [replace(_unminded(f), formerly=()) for f in writer.fields if f.name not in taken]
    return ObjectType((*minded, *others), choice)


def _unminded(field: Field) -> Field:
    return replace(field, type=AnyType(), optional=True)


def meaning_changes(at: Place, old: Field, new: Field) -> Iterator[Change]:
    """Stating what was unstated changes nothing that anybody could rely on."""
    before, after = (spell_value(f.default.value) if f.default else "" for f in (old, new))
    if before != after and old.optional and new.optional:
        message = describe("default", before, after)
        finding = at.finding(Rule.DEFAULT_CHANGED, message, before, after)
        yield Change(finding, at, alters_meaning=bool(before))
    if old.unit != new.unit:
        message = describe("unit", old.unit, new.unit)
        finding = at.finding(Rule.UNIT_CHANGED, message, old.unit, new.unit)
        yield Change(finding, at, alters_meaning=bool(old.unit and new.unit))
    for name in old.formerly:
        # Writers are exact, so those of the baseline do not send it.
        if name not in names(new):
            message = f"is no longer read under its former name `{name}`"
            yield Change(at.finding(Rule.FORMER_NAME_DROPPED, message, before=name), at)
    if new.deprecated and not old.deprecated:
        yield Change(at.finding(Rule.DEPRECATED, "is now deprecated"), at)


def describe(what: str, before: str, after: str) -> str:
    if before and after:
        return f"its {what} was `{before}`, and is now `{after}`"
    return f"now has the {what} `{after}`" if after else f"no longer has the {what} `{before}`"

"""Changes to which fields an object has, and to what they mean."""

from collections.abc import Iterator
from dataclasses import replace

from ..kinds import AnyType, Field, ObjectType
from .changes import NEW, OLD, Change, Place, Probe, Side
from .findings import Rule
from .spelling import spell, spell_value

Holders = tuple[ObjectType, ObjectType]


def paired_fields(holders: Holders) -> list[tuple[Field | None, Field | None]]:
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
    place: Place, holders: Holders, pairs: list[tuple[Field | None, Field | None]]
) -> Iterator[Change]:
    for old, new in pairs:
        either = new or old
        assert either
        at = place.at((old or either).name, either.name, new.position if new else place.position)
        if described := _describe(old, new):
            yield Change(at.finding(*described), place, _probe(holders, pairs, (old, new)))

    chosen = [set(holder.exactly_one_of) for holder in holders]
    kept = [(old, new) for old, new in pairs if old and new]
    if any((old.name in chosen[OLD]) != (new.name in chosen[NEW]) for old, new in kept):
        before, after = (", ".join(sorted(names)) for names in chosen)
        message = f"`exactly_one_of` was `[{before}]`, and is now `[{after}]`"
        finding = place.finding(Rule.CHOICE_CHANGED, message, before, after)
        yield Change(finding, place, _probe(holders, pairs, None))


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
        return Rule.FIELD_ADDED, message, "", presence(new)
    elif old:
        return Rule.FIELD_REMOVED, f"is gone; it was {presence(old)}", presence(old), ""
    return None


def _probe(
    holders: Holders,
    pairs: list[tuple[Field | None, Field | None]],
    changed: tuple[Field | None, Field | None] | None,
) -> Probe:
    """Both objects cut down to the changed field, or to the choice that it is part of."""

    def in_choice(pair: tuple[Field | None, Field | None]) -> bool:
        return any(f and f.name in h.exactly_one_of for f, h in zip(pair, holders, strict=True))

    with_choice = changed is None or in_choice(changed)
    involved = [pair for pair in pairs if in_choice(pair)] if with_choice else [changed]
    names = {field.name for pair in involved for field in pair or () if field}

    def cut(side: Side, reading: bool) -> ObjectType:
        holder = holders[side]
        kept = [f for f in holder.fields if not names.isdisjoint((f.name, *f.formerly))]
        # A change of type is a finding of its own, unless it comes with the reuse of a name.
        fields = [
            replace(f, type=AnyType())
            if reading and f.name in names and not (lone and f.formerly)
            else f
            for f in kept
        ]
        return ObjectType(tuple(fields), holder.exactly_one_of if with_choice else ())

    lone = changed is not None and None in changed
    writes, reads = (cut(OLD, False), cut(NEW, False)), (cut(OLD, True), cut(NEW, True))
    return Probe(writes, reads, holders)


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
    if new.deprecated and not old.deprecated:
        yield Change(at.finding(Rule.DEPRECATED, "is now deprecated"), at)


def describe(what: str, before: str, after: str) -> str:
    if before and after:
        return f"its {what} was `{before}`, and is now `{after}`"
    return f"now has the {what} `{after}`" if after else f"no longer has the {what} `{before}`"

"""Lowers a spec's types to sets of values. No other part of the search knows what a type means."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import assert_never

from ...model import types as t
from ...model.reading import EXACT, Reading
from ...model.spec import Spec
from ...values.checker import Checker
from ...values.readers import type_schema
from ...values.samples import Samples
from .scalars import Constants, Range
from .sets import (
    ANY,
    BOOLEANS,
    FORBIDDEN,
    FREE,
    NOTHING,
    NULL,
    Lists,
    Piece,
    Question,
    Record,
    Slot,
    Union,
    Values,
)

CLOSE = Reading(former_names=True)
"""Takes former names, but no unknown keys."""


def unchanged_shapes(old: Spec, new: Spec) -> set[str]:
    """The shapes that are the same in both specs, and use only such shapes."""

    def compared(spec: Spec, name: str) -> object:
        shape = spec.shapes[name]
        held = shape.type.fields if isinstance(shape.type, t.ObjectType) else ()
        # Python holds that True == 1, so defaults are compared as text too.
        notes = [
            (repr(f.default), f.inherited_from and spec.shapes[f.inherited_from].unstable)
            for f in held
        ]
        return shape.type, notes, shape.deprecated, shape.unstable, shape.unchecked

    same = {n for n in new.shapes if n in old.shapes and compared(old, n) == compared(new, n)}
    changed = [name for name in new.shapes if name not in same]
    for name in changed:
        users = same.intersection(new.used_by[name])
        same -= users
        changed += users
    return same


class Sets:
    """One spec's types as sets. Each is lowered once for each reading."""

    def __init__(self, spec: Spec, unchanged: set[str]) -> None:
        self.spec, self.unchanged, self.samples = spec, unchanged, Samples(spec)
        self._lowered: dict[tuple[t.Type, Reading], Lowered] = {}

    def of(self, type_: t.Type, reading: Reading = EXACT) -> "Lowered":
        """What a reader of the type takes. By default, that is just what a writer may send."""
        key = type_, reading
        return self._lowered.get(key) or self._lowered.setdefault(key, Lowered(self, *key))

    def attempts(self, types: Sequence[t.Type], reading: Reading) -> tuple[Reading, ...]:
        """The readings under which these rivals are tried, without one that adds nothing."""
        held = (self.spec.shapes[name].type for name in self.spec.reached_from(*types))
        if any(isinstance(each, t.ObjectType) and each.renamed for each in (*types, *held)):
            return reading.attempts
        return (EXACT, reading) if reading.tolerant else (EXACT,)

    def choosing(
        self, chosen: t.Type, rivals: Sequence[t.Type], reading: Reading, question: Question
    ) -> Iterator[Question]:
        """Narrows the question to values that go to the chosen rival, once for each attempt."""
        for attempt in self.attempts(rivals, reading) if rivals[1:] else [reading]:
            sooner = (self.of(each, attempt) for each in rivals[: rivals.index(chosen)])
            yield question.within(self.of(chosen, attempt)).outside(*sooner)
            # The next attempt sees only what no rival took at this one.
            question = question.outside(*(self.of(each, attempt) for each in rivals))

    def origin(self, type_: t.Type) -> t.Type | None:
        return type_ if self.unchanged.issuperset(t.references(type_)) else None


class Lowered(Values):
    def __init__(self, sets: Sets, type_: t.Type, reading: Reading) -> None:
        self._sets, self._type, self._reading = sets, type_, reading
        self.origin = sets.origin(type_)
        self.constant = type_ if isinstance(type_, t.ConstType) else None

    def sample(self) -> t.Given:
        return t.Given(self._sets.samples.smallest(self._type))

    @cached_property
    def checker(self) -> Checker:
        """Judges by the type's schema, not by the pieces, so it can confirm what a search found."""
        return Checker(type_schema(self._sets.spec, self._type, self._reading))

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        alternatives = self._sets.spec.alternatives(self._type)
        if any(isinstance(each, t.AnyType) for each in alternatives):
            return ANY.pieces
        return tuple(piece for each in alternatives for piece in self._pieces_of(each))

    def _inner(self, type_: t.Type) -> Values:
        return self._sets.of(type_, self._reading)

    def _pieces_of(self, type_: t.Type) -> Iterator[Piece]:
        match type_:
            case t.NullType():
                yield NULL
            case t.BooleanType():
                yield BOOLEANS
            case t.ConstType():
                yield Constants([type_.value])
            case t.EnumType():
                yield (
                    Range((type_.base,)) if type_.open else Constants(v.value for v in type_.values)
                )
            case t.OtherTag():
                yield Range((type_.base,), but=type_.known)
            case t.NumberType() | t.StringType():
                yield Range((type_,))
            case t.ListType():
                yield Lists(self._inner(type_.item), *type_.limits)
            case t.TupleType(items=items, rest=rest):
                further, most = (self._inner(rest), None) if rest else (NOTHING, len(items))
                yield Lists(further, len(items), most, tuple(map(self._inner, items)))
            case t.MapType():
                yield Record({}, Slot(self._inner(type_.value), may_be_absent=True))
            case t.ObjectType():
                yield from self._records(type_)
            case t.AnyType() | t.UnionType() | t.Ref():
                raise AssertionError("these are opened first")
            case _:
                assert_never(type_)

    def _records(self, type_: t.ObjectType) -> Iterator[Record]:
        """One for each way to meet `exactly_one_of`."""
        formerly = {field.name: field.formerly for field in type_.fields if field.formerly}
        other_keys = FREE if self._reading.takes_other_keys(type_) else FORBIDDEN
        required = tuple(f.name for f in type_.fields if not f.optional and not f.formerly)
        barred = {}
        if not self._reading.former_names:
            # Even an open object never holds a former name of its fields.
            barred = {old: FORBIDDEN for names in formerly.values() for old in names if type_.open}
            formerly = {}
        for chosen in type_.exactly_one_of or [None]:
            slots = {field.name: self._slot(type_, field, chosen) for field in type_.fields}
            yield Record(slots | barred, other_keys, formerly, required, self._sets.origin(type_))

    def _slot(self, holder: t.ObjectType, field: t.Field, chosen: str | None) -> Slot:
        if field.name == chosen:
            values = self._inner(field.type)
            if field.null_is_absent and field.type == t.AnyType():
                values = Union(each for each in values.pieces if each is not NULL)
            return Slot(values)
        if field.name in holder.exactly_one_of:
            return Slot(self._inner(t.NullType()), True) if field.null_is_absent else FORBIDDEN
        return Slot(self._inner(field.wire_type), field.optional)

"""The rule for an object with named fields."""

from __future__ import annotations

import copy
import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st

from ._containers import Anything, MapOf
from ._rules import ABSENT, Budget, Edit, Flaw, Rule, choose, index_below, wrong_types
from ._scalars import Tag

_OTHER_KEYS = MapOf(Anything())


@dataclass(frozen=True)
class Field:
    name: str
    rule: Rule
    optional: bool = False
    python_name: str = ""
    null_is_absent: bool = False

    def is_in(self, record: dict[str, Any]) -> bool:
        if self.null_is_absent:
            return record.get(self.name) is not None
        return self.name in record


class Record(Rule):
    """An object. `exactly_one_of` starts with the field that has the smallest simplest value.

    An `open` record may hold other keys too, though none that is `barred`. A `crowded` one
    has more fields, its own or further down, than a test case has room to draw: a run of them is
    drawn, from any start, and the rest are as simple as can be.
    """

    nests = True

    def __init__(
        self,
        *fields: Field,
        exactly_one_of: tuple[str, ...] = (),
        open: bool = False,
        barred: tuple[str, ...] = (),
        crowded: bool = False,
    ) -> None:
        self.fields = {field.name: field for field in fields}
        self._group, self._open, self._barred = exactly_one_of, open, barred
        self._crowded = crowded

    @property
    def pins(self) -> dict[str, Field]:
        """The fields that can be pinned, by their Python names."""
        fields = (f for f in self.fields.values() if not isinstance(f.rule, Tag))
        return {field.python_name or field.name: field for field in fields}

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        fields = list(self.fields.items())
        if self._crowded:
            start = choose(draw, range(len(fields)))
            fields = fields[start:] + fields[:start]
        else:
            budget.values -= len(fields)
        chosen = None
        if self._group:
            group = [
                name for name in self._group if not self.fields[name].rule.too_large
            ]
            chosen = choose(draw, group) if budget.remains else group[0]
            budget.depth -= 1
        record = {}
        for name, field in fields:
            if self._crowded:
                if not budget.remains and not isinstance(field.rule, _Pinned):
                    if not field.optional or name == chosen:
                        record[name] = field.rule.simplest()
                    continue
                budget.values -= 3
            if not field.optional or name == chosen:
                value = field.rule.value(draw, budget)
            elif name in self._group:
                value = ABSENT
            else:
                value = field.rule.optional_value(draw, budget)
            if value is not ABSENT:
                record[name] = value
            elif field.null_is_absent and draw(index_below(3)) == 2:
                record[name] = None
        if self._crowded:
            record = {name: record[name] for name in self.fields if name in record}
        # Only with open objects.
        if self._open:
            for key, value in _OTHER_KEYS.value(draw, budget).items():
                if key not in self.fields and key not in self._barred:
                    record[key] = value
        budget.depth += bool(self._group)
        return record

    def simplest(self) -> Any:
        return {
            name: field.rule.simplest()
            for name, field in self.fields.items()
            if not field.optional or name in self._group[:1]
        }

    def may_admit(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        others = value.keys() - self.fields.keys()
        if others and not (self._open and others.isdisjoint(self._barred)):
            return False
        if self._group and sum(self.fields[n].is_in(value) for n in self._group) != 1:
            return False
        return all(
            field.rule.may_admit(value[name]) if field.is_in(value) else field.optional
            for name, field in self.fields.items()
        )

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(dict)
        if not self._open:
            unknown = "not in the spec"
            while unknown in self.fields:
                unknown += "!"
            yield Edit(Flaw.UNKNOWN_KEY, None, (unknown,))
        for name, field in self.fields.items():
            if isinstance(field.rule, _Pinned):
                continue
            if name in self._group and not field.rule.too_large:
                other = ABSENT if field.is_in(valid) else field.rule.simplest()
                yield Edit(Flaw.NOT_EXACTLY_ONE, other, (name,))
            if not field.optional:
                yield Edit(Flaw.MISSING, ABSENT, (name,))
            for edit in field.rule.edits(valid[name]) if field.is_in(valid) else ():
                # Decoders read null in an optional field as absent.
                if not (field.optional and edit.value is None and not edit.path):
                    yield edit.under(name)

    def pinned(self, owner: str, pins: Mapping[str, object]) -> Record:
        """This record with some fields, by their Python names, set to a value or strategy."""
        by_name = self.pins
        fields, group = dict(self.fields), self._group
        for name, pin in pins.items():
            if name not in by_name:
                raise TypeError(f"{owner} has no field {name!r}{hint(name, by_name)}")
            field = by_name[name]
            if pin is ABSENT and not field.optional:
                raise ValueError(f"{owner} requires {name!r}, so it cannot be ABSENT")
            fields[field.name] = Field(field.name, _Pinned(pin))
            if pin is ABSENT or (pin is None and field.null_is_absent):
                group = tuple(each for each in group if each != field.name)
        given = [name for name in group if not fields[name].optional]
        if self._group and (len(given) > 1 or not group):
            raise ValueError(f"{owner} needs exactly one of {', '.join(self._group)}")
        if group and not given and all(fields[name].rule.too_large for name in group):
            raise ValueError(f"{owner} is too large to draw with {' or '.join(group)}")
        if given:
            fields = {n: f for n, f in fields.items() if n in given or n not in group}
        return Record(
            *fields.values(),
            exactly_one_of=() if given else group,
            open=self._open,
            barred=(*self._barred, *self.fields),
            crowded=self._crowded,
        )


class _Pinned(Rule):
    """The test's own value, which is neither checked nor edited."""

    def __init__(self, pin: object) -> None:
        self._pin = pin

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return (
            draw(self._pin)
            if isinstance(self._pin, st.SearchStrategy)
            else self.simplest()
        )

    def simplest(self) -> Any:
        # A test that edits one example must not change the next.
        return copy.deepcopy(self._pin)

    def may_admit(self, value: Any) -> bool:
        return True

    def edits(self, valid: Any) -> Iterator[Edit]:
        return iter(())


def hint(name: object, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(str(name), known, n=1):
        return f"; did you mean {close[0]!r}?"
    return f"; choose from {', '.join(known)}" if known else ""

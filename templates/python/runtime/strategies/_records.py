"""The rule for an object with named fields."""

from __future__ import annotations

import copy
import difflib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st

from ._rules import ABSENT, Fault, Flaw, Fuel, Rule, choose, wrong_types


@dataclass(frozen=True)
class Field:
    name: str
    rule: Rule
    optional: bool = False
    python_name: str = ""


class Record(Rule):
    """`exactly_one_of` starts with the field that ends soonest."""

    nests = True

    def __init__(self, *fields: Field, exactly_one_of: tuple[str, ...] = ()) -> None:
        self.fields = {field.name: field for field in fields}
        self._group = exactly_one_of

    def value(self, draw: st.DrawFn, fuel: Fuel) -> Any:
        fuel.values -= len(self.fields)
        chosen = None
        if self._group:
            chosen = choose(draw, self._group) if fuel.lasts else self._group[0]
            fuel.depth -= 1
        record = {}
        for name, field in self.fields.items():
            if not field.optional or name == chosen:
                value = field.rule.value(draw, fuel)
            elif name in self._group:
                continue
            else:
                value = field.rule.optional_value(draw, fuel)
            if value is not ABSENT:
                record[name] = value
        fuel.depth += bool(self._group)
        return record

    def least(self) -> Any:
        return {
            name: field.rule.least()
            for name, field in self.fields.items()
            if not field.optional or name in self._group[:1]
        }

    def may_admit(self, value: Any) -> bool:
        if not isinstance(value, dict) or not value.keys() <= self.fields.keys():
            return False
        if self._group and sum(name in value for name in self._group) != 1:
            return False
        return all(
            field.rule.may_admit(value[name]) if name in value else field.optional
            for name, field in self.fields.items()
        )

    def faults(self, valid: Any) -> Iterator[Fault]:
        yield from wrong_types(dict)
        unknown = "not in the spec"
        while unknown in self.fields:
            unknown += "!"
        yield Fault(Flaw.UNKNOWN_KEY, None, (unknown,))
        for name, field in self.fields.items():
            if isinstance(field.rule, _Pinned):
                continue
            if name in self._group:
                edit = ABSENT if name in valid else field.rule.least()
                yield Fault(Flaw.NOT_EXACTLY_ONE, edit, (name,))
            if not field.optional:
                yield Fault(Flaw.MISSING, ABSENT, (name,))
            for fault in field.rule.faults(valid[name]) if name in valid else ():
                # Decoders read null in an optional field as absent.
                if not (field.optional and fault.value is None and not fault.path):
                    yield fault.under(name)

    def pinned(self, owner: str, pins: Mapping[str, object]) -> Record:
        """This record with some fields, by their Python names, set to a value or strategy."""
        by_name = {f.python_name or f.name: f for f in self.fields.values()}
        fields, group = dict(self.fields), self._group
        for name, pin in pins.items():
            if name not in by_name:
                raise TypeError(f"{owner} has no field {name!r}{hint(name, by_name)}")
            field = by_name[name]
            if pin is ABSENT and not field.optional:
                raise ValueError(f"{owner} requires {name!r}, so it cannot be ABSENT")
            fields[field.name] = replace(field, rule=_Pinned(pin), optional=False)
            if field.name in self._group and pin is ABSENT:
                group = tuple(each for each in group if each != field.name)
        given = [name for name in group if not fields[name].optional]
        if self._group and (len(given) > 1 or not group):
            raise ValueError(f"{owner} needs exactly one of {', '.join(self._group)}")
        if given:
            fields = {n: f for n, f in fields.items() if n in given or n not in group}
        return Record(*fields.values(), exactly_one_of=() if given else group)


class _Pinned(Rule):
    """The test's own value, which is neither checked nor spoiled."""

    def __init__(self, pin: object) -> None:
        self._pin = pin

    def value(self, draw: st.DrawFn, fuel: Fuel) -> Any:
        return (
            draw(self._pin)
            if isinstance(self._pin, st.SearchStrategy)
            else self.least()
        )

    def least(self) -> Any:
        # A test that edits one example must not change the next.
        return copy.deepcopy(self._pin)

    def may_admit(self, value: Any) -> bool:
        return True

    def faults(self, valid: Any) -> Iterator[Fault]:
        return iter(())


def hint(name: object, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(str(name), known, n=1):
        return f"; did you mean {close[0]!r}?"
    return f"; choose from {', '.join(known)}" if known else ""

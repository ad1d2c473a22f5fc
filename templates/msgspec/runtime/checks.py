"""The kinds of rule. Each reads parsed JSON exactly, and gives its value or raises `WireError`."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from msgspec import StructMeta, structs

from .base import Unrecognized
from .faults import EXACT_IN_A_FLOAT, WireError
from .leniency import (
    EXACT,
    FORMER_NAMES,
    UNKNOWN_VALUES,
    Leniency,
    as_written_today,
    attempts,
)
from .spelling import from_text

Rule: TypeAlias = Any
"""Whatever has `read(value, leniency, verdicts)`."""
Verdicts: TypeAlias = dict[tuple[int, int, object], Any]
"""What each union made of each value. Members overlap, so without it time is exponential."""

RULES: dict[str, Rule] = {}
"""By the name of a class or an alias. `rules.py` fills it."""

LIMITS: dict[str, tuple[Callable[[Any, Any], object], str]] = {
    "minimum": (operator.ge, "must be at least {}"),
    "maximum": (operator.le, "must be at most {}"),
    "exclusive_minimum": (operator.gt, "must be above {}"),
    "exclusive_maximum": (operator.lt, "must be below {}"),
    "min_length": (lambda text, n: len(text) >= n, "must have at least {} characters"),
    "max_length": (lambda text, n: len(text) <= n, "must have at most {} characters"),
    "min_items": (lambda items, n: len(items) >= n, "must have at least {} items"),
    "max_items": (lambda items, n: len(items) <= n, "must have at most {} items"),
    "pattern": (lambda text, pattern: re.search(pattern, text), "must match {}"),
}


@dataclass
class Ref:
    name: str

    @cached_property
    def read(self) -> Any:
        return RULES[self.name].read


@dataclass
class Plain:
    kind: type
    expected: str

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if isinstance(value, self.kind):
            return value
        raise WireError(f"must be {self.expected}")


@dataclass
class Numeric:
    integer: bool

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            # A larger integer has no float, and a larger float may have been rounded.
            small = abs(value) < EXACT_IN_A_FLOAT
            if not self.integer:
                return float(value) if small else value
            if isinstance(value, int) or (small and value.is_integer()):
                return int(value)
        raise WireError("must be an integer" if self.integer else "must be a number")


ANY, NULL = Plain(object, "JSON"), Plain(type(None), "null")
STRING, BOOLEAN = Plain(str, "a string"), Plain(bool, "true or false")
INTEGER, NUMBER = Numeric(integer=True), Numeric(integer=False)
_AS_THEY_ARE = {id(STRING): str, id(BOOLEAN): bool, id(INTEGER): int}


@dataclass
class Limited:
    rule: Rule
    limits: Mapping[str, Any]

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        value = self.rule.read(value, leniency, verdicts)
        for key, limit in self.limits.items():
            if not LIMITS[key][0](value, limit):
                raise WireError(LIMITS[key][1].format(limit))
        return value


@dataclass
class Formatted:
    rule: Rule
    kind: type
    expected: str
    pattern: str

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if re.fullmatch(self.pattern, self.rule.read(value, leniency, verdicts)):
            return from_text(self.kind, value)
        raise WireError(f"must be {self.expected}")


@dataclass
class OneOf:
    """An enum, to which a newer writer may add values, or a constant."""

    rule: Rule
    values: Collection[object]
    constant: bool = False

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        value = self.rule.read(value, leniency, verdicts)
        if value in self.values or (leniency is UNKNOWN_VALUES and not self.constant):
            return value
        raise WireError(f"must be {' or '.join(map(repr, self.values))}")


@dataclass
class Array:
    """A tuple if it has `items`, and otherwise a list of `rest`."""

    rest: Rule | None
    items: list[Rule] | None = None

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        items, values = self.items or (), []
        if not isinstance(value, list):
            raise WireError("must be an array")
        if len(value) < len(items) or (len(value) > len(items) and not self.rest):
            raise WireError(
                f"must have {'at least ' * bool(self.rest)}{len(items)} items"
            )
        try:
            for index, item in enumerate(value):
                rule: Rule = items[index] if index < len(items) else self.rest
                values.append(rule.read(item, leniency, verdicts))
        except WireError as error:
            raise WireError(error.reason, (index, *error.path)) from None
        return values if self.items is None else tuple(values)


@dataclass
class Map:
    rule: Rule

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if not isinstance(value, dict):
            raise WireError("must be an object")
        values = {}
        try:
            for key, item in value.items():
                values[key] = self.rule.read(item, leniency, verdicts)
        except WireError as error:
            raise WireError(error.reason, (key, *error.path)) from None
        return values


@dataclass
class Object:
    model: Any
    fields: Mapping[str, Rule]
    """By wire name, like the keys below."""
    forgives_null: Collection[str] = ()
    """In these, a decoder reads null as absence."""
    null_is_absent: Collection[str] = ()
    """In these, the schema does too."""
    formerly: Mapping[str, str] = field(default_factory=dict)
    open: bool = False
    closed: bool = False

    @cached_property
    def _readers(self) -> dict[str, tuple[str, type | None, Any]]:
        """Each key's attribute, a class that needs no reading, and what reads the rest."""
        names = {each.encode_name: each.name for each in structs.fields(self.model)}
        return {
            key: (names.get(key, ""), _AS_THEY_ARE.get(id(rule)), rule.read)
            for key, rule in self.fields.items()
        }

    @cached_property
    def _required(self) -> set[str]:
        optional = (e.encode_name for e in structs.fields(self.model) if not e.required)
        return self.fields.keys() - optional

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if not isinstance(value, dict):
            raise WireError("must be an object")
        exact = leniency is EXACT
        if self.formerly or None in value.values():
            nulls = self.null_is_absent if exact else self.forgives_null
            value = as_written_today(value, {} if exact else self.formerly, nulls)
        tolerant = not (exact or leniency is FORMER_NAMES or self.closed)
        readers = self._readers
        values: dict[str, Any] = {}
        try:
            for key, item in value.items():
                if key in readers:
                    name, plain, read = readers[key]
                    fits = type(item) is plain
                    values[name] = item if fits else read(item, leniency, verdicts)
                elif not (tolerant or self.open) or (exact and key in self.formerly):
                    raise WireError("unknown key")
                elif self.open:
                    values.setdefault("model_extra", {})[key] = item
        except WireError as error:
            raise WireError(error.reason, (key, *error.path)) from None
        if missing := self._required.difference(value):
            raise WireError("is required", [next(k for k in readers if k in missing)])
        # A tag has no attribute of its own, since it belongs to the class.
        values.pop("", None)
        return StructMeta.__call__(self.model, **values)


@dataclass
class Rooted:
    model: Any
    rule: Rule

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        return self.model(root=self.rule.read(value, leniency, verdicts))


@dataclass
class Tagged:
    key: str
    tag: Rule
    members: Mapping[Any, Rule]
    formerly: Collection[str] = ()
    open: bool = False

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if not isinstance(value, dict):
            raise WireError("must be an object")
        for key in [self.key] if self.key in value else self.formerly:
            try:
                tag = self.tag.read(value.get(key), leniency, verdicts)
            except WireError:
                continue
            if tag in self.members:
                return self.members[tag].read(value, leniency, verdicts)
            if key == self.key and (self.open or leniency is UNKNOWN_VALUES):
                return Unrecognized(value)
        expected = " or ".join(map(repr, self.members))
        raise WireError(f"must be an object whose {self.key!r} is {expected}")


@dataclass
class FirstFit:
    """A union with no tag. The member that needs the least leniency wins."""

    members: list[Rule]
    nullable: bool = False

    def read(self, value: Any, leniency: Leniency, verdicts: Verdicts) -> Any:
        if value is None and self.nullable:
            return None
        if len(self.members) == 1:
            return self.members[0].read(value, leniency, verdicts)
        for attempt in (
            attempts(leniency) if isinstance(value, dict | list) else [leniency]
        ):
            faults = []
            for member in self.members:
                key = id(member), id(value), attempt
                if key not in verdicts:
                    try:
                        verdicts[key] = member.read(value, attempt, verdicts), value
                    except WireError as error:
                        verdicts[key] = error.with_traceback(None), value
                if not isinstance(verdict := verdicts[key][0], WireError):
                    return verdict
                faults.append(verdict)
        furthest = max(faults, key=lambda each: len(each.path))
        reasons = dict.fromkeys(each.reason for each in faults)
        raise furthest if furthest.path else WireError(", or ".join(reasons))

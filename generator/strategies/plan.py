"""The one walk from a spec's types to the rules that draw their values, as plain data."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias, assert_never

from .. import patterns
from ..model.constraints import Format
from ..model.spec import Spec
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
    Field,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    OtherTag,
    Ref,
    StringType,
    TupleType,
    Type,
    UnionType,
    constraints_of,
)
from ..values.sizes import Sizes

MAX_VALUES = 100_000
MAX_LEVELS = 200
# Hypothesis caps the data of a test case, and this many fields stay well below the cap.
MAX_DRAWN_FIELDS = 150
# A final newline and a foreign digit are what a careless regex engine lets through.
_NEAR_MISS_CHARACTERS = "\n\u0663 !aA0"
_MAX_MISS_LENGTH = 1000
_COST_OF_A_DRAW = 1000

Pins: TypeAlias = Callable[[tuple[Field, ...]], Mapping[str, str]]
"""For an object's fields, the keyword that pins each, where that is not its own name."""


class Call:
    """A call of one of the classes in `rules/`. An argument may be another call."""

    def __init__(self, name: str, /, *arguments: object, **keywords: object) -> None:
        self.name, self.arguments, self.keywords = name, arguments, keywords


class Named(NamedTuple):
    """An argument that many calls share, so that source should write it once."""

    name: str
    value: object


class _Costs(Sizes):
    """Sizes in which each draw weighs heavily, since Hypothesis shrinks towards fewer draws."""

    def of(self, type_: Type) -> float:
        draws = 0 if isinstance(type_, NullType | ConstType | Ref) else 1
        if isinstance(type_, ObjectType):
            draws = sum(field.optional for field in type_.fields)
        return super().of(type_) + _COST_OF_A_DRAW * draws


class Planner:
    def __init__(self, spec: Spec, pins: Pins = lambda _: {}) -> None:
        costs = _Costs(spec)
        self.cost, self._bulk, self._pins = costs.of, costs.bulk, pins

    def rule(self, type_: Type) -> Call:
        rule = self._rule(type_)
        return rule if isinstance(type_, ObjectType | Ref) else self._bounded(type_, rule)

    def _bounded(self, type_: Type, rule: Call) -> Call:
        bulk = self._bulk(type_)
        if bulk.values > MAX_VALUES:
            return Call("TooLarge", rule, f"holds more than {MAX_VALUES:,} values")
        if bulk.levels > MAX_LEVELS:
            return Call("TooLarge", rule, f"nests more than {MAX_LEVELS} levels")
        return rule

    def _rule(self, type_: Type) -> Call:
        match type_:
            case StringType():
                return _string(type_)
            case NumberType(integer=integer):
                return Call("Integer" if integer else "Number", **_keywords(type_))
            case BooleanType():
                return Call("Listed", False, True)
            case AnyType():
                return Call("Anything")
            case ConstType() | NullType():
                return Call("Listed", type_.value if isinstance(type_, ConstType) else None)
            case EnumType(values=values, open=is_open):
                listed = Call("Listed", *(each.value for each in values))
                return Call("Either", listed, self.rule(type_.base)) if is_open else listed
            case OtherTag(known=known, base=base):
                return Call("Unlisted", self.rule(base), *known)
            case ListType(item=item):
                keywords, (_, most) = _keywords(type_), type_.limits
                if most and most * self._bulk(item).values > MAX_VALUES:
                    keywords["fill"] = False
                return Call("ListOf", self.rule(item), **keywords)
            case TupleType(items=items, rest=rest):
                further = Call("ListOf", self.rule(rest)) if rest else None
                return Call("TupleOf", further, *map(self.rule, items))
            case MapType(value=inner):
                return Call("MapOf", self.rule(inner))
            case UnionType(members=members):
                return Call("Either", *map(self.rule, sorted(members, key=self.cost)))
            case Ref(name=name):
                return Call("Ref", name)
            case ObjectType():
                pins = self._pins(type_.fields)
                return self.record(type_, *(self.field(each, pins) for each in type_.fields))
            case _:
                assert_never(type_)

    def record(self, type_: ObjectType, *fields: object) -> Call:
        """`fields` are the calls for the type's fields."""
        types = {field.name: field.type for field in type_.fields}
        keywords = if_set(
            exactly_one_of=tuple(sorted(type_.exactly_one_of, key=lambda n: self.cost(types[n]))),
            open=type_.open,
            barred=type_.open and tuple(name for each in type_.fields for name in each.formerly),
            crowded=self._bulk(type_).fields > MAX_DRAWN_FIELDS,
        )
        return self._bounded(type_, Call("Record", *fields, **keywords))

    def field(self, field: Field, pins: Mapping[str, str]) -> Call:
        pin = pins.get(field.name, field.name)
        keywords = if_set(
            optional=field.optional,
            null_is_absent=field.null_is_absent,
            python_name=pin != field.name and pin,
        )
        return Call("Field", field.name, self.rule(field.type), **keywords)


def _string(type_: StringType) -> Call:
    lengths = {name: value for name, value in _keywords(type_).items() if name != "pattern"}
    pattern, least, most = type_.limits
    if pattern is None:
        return Call("Text", **lengths)
    strings: object = patterns.whole_string(pattern)
    for each in type_.constraints:
        if isinstance(each, Format) and each.checked:
            strings = Named(f"_{each.value.upper().replace('-', '_')}", strings)
    reach, misses = patterns.reach(pattern), _misses(pattern, least, most)
    return Call("Matching", strings, reach=reach, misses=misses, **lengths)


def if_set(**keywords: object) -> dict[str, object]:
    return {key: each for key, each in keywords.items() if each}


def _keywords(type_: Type) -> dict[str, object]:
    return {each.key: each.value for each in constraints_of(type_) if each.key != Format.key}


def _misses(pattern: str, min_length: int, max_length: int | None) -> tuple[str, ...]:
    """A few strings of a valid length that do not match, the nearest to a match first."""
    if min_length > _MAX_MISS_LENGTH:
        return ()
    match = (patterns.shortest_match(pattern, min_length, max_length) or "")[:_MAX_MISS_LENGTH]
    candidates = [match + "\n", match[:-1] + "\u0663", match[:-1], f"!{match}", match + match[-1:]]
    candidates += (each + match[1:] for each in _NEAR_MISS_CHARACTERS)
    candidates += (each * max(min_length, 1) for each in _NEAR_MISS_CHARACTERS)
    fitting = (
        text
        for text in dict.fromkeys(candidates)
        if min_length <= len(text) and (max_length is None or len(text) <= max_length)
    )
    return tuple(text for text in fitting if not patterns.matches(pattern, text))[:5]

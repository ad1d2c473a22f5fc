"""A spec's types as source for the rules that the strategies' runtime draws from."""

import hashlib
from collections.abc import Mapping
from typing import assert_never

from ... import patterns
from ...model.constraints import Format
from ...model.spec import Spec
from ...model.types import (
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
    Type,
    UnionType,
    constraints_of,
)
from ...values.sizes import Sizes
from .names import attributes
from .strategies_bulk import MAX_DRAWN_FIELDS, MAX_VALUES, Bulks

# A final newline and a foreign digit are what a careless regex engine lets through.
_NEAR_MISS_CHARACTERS = "\n\u0663 !aA0"
_MAX_MISS_LENGTH = 1000
# Python and black both refuse brackets that nest far.
_MAX_NESTING = 8
_COST_OF_A_DRAW = 1000


class _Costs(Sizes):
    """Sizes in which each draw weighs heavily, since Hypothesis shrinks towards fewer draws."""

    def of(self, type_: Type) -> float:
        draws = 0 if isinstance(type_, NullType | ConstType | Ref) else 1
        if isinstance(type_, ObjectType):
            draws = sum(field.optional for field in type_.fields)
        return super().of(type_) + _COST_OF_A_DRAW * draws


class RuleWriter:
    def __init__(self, spec: Spec) -> None:
        self.used: set[str] = set()
        """The runtime's classes that the source so far calls."""
        self._definitions: dict[str, str] = {}
        self._written: set[str] = set()
        self.cost = _Costs(spec).of
        self._bulk = Bulks(spec, self.cost).of

    def call(self, name: str, *arguments: str, **keywords: object) -> str:
        """The source of a call. `arguments` are source, and `keywords` are values to quote."""
        self.used.add(name.partition(".")[0])
        named = (f"{key}={value!a}" for key, value in keywords.items())
        if name == "Record" and len(arguments) > 3:
            return f"{name}(\n" + "".join(f"    {each},\n" for each in (*arguments, *named)) + ")"
        return f"{name}({', '.join([*arguments, *named])})"

    def take_definitions(self) -> list[str]:
        """Statements that must come before the rules written since the last call."""
        new = {k: v for k, v in self._definitions.items() if k not in self._written}
        self._written.update(new)
        self._definitions = {}
        return [f"{name} = {source}" for name, source in new.items()]

    def define(self, name: str, source: str) -> str:
        self._definitions.setdefault(name, source)
        return name

    def rule(self, type_: Type) -> str:
        rule = self._rule(type_)
        return rule if isinstance(type_, ObjectType | Ref) else self._bounded(type_, rule)

    def _bounded(self, type_: Type, rule: str) -> str:
        excess = self._bulk(type_).excess
        return self.call("TooLarge", rule, repr(excess)) if excess else rule

    def _rule(self, type_: Type) -> str:
        match type_:
            case StringType():
                return self._string(type_)
            case NumberType(integer=integer):
                return self.call("Integer" if integer else "Number", **_keywords(type_))
            case BooleanType():
                return self.call("Listed", "False", "True")
            case NullType():
                return self.call("Listed", "None")
            case AnyType():
                return self.call("Anything")
            case ConstType(value=value):
                return self.call("Listed", ascii(value))
            case EnumType(values=values, open=is_open):
                listed = self.call("Listed", *(ascii(each.value) for each in values))
                return self.call("Either", listed, self.rule(type_.base)) if is_open else listed
            case OtherTag(known=known, base=base):
                return self.call("Unlisted", self.rule(base), *map(ascii, known))
            case ListType(item=item):
                keywords, (_, most) = _keywords(type_), type_.limits
                if most and most * self._bulk(item).values > MAX_VALUES:
                    keywords["fill"] = False
                return self.call("ListOf", self.rule(item), **keywords)
            case MapType(value=inner):
                return self.call("MapOf", self.rule(inner))
            case UnionType(members=members):
                return self.call("Either", *map(self.rule, sorted(members, key=self.cost)))
            case Ref(name=name):
                return self.call("Ref", ascii(name))
            case ObjectType():
                return self.record(type_, self.fields(type_.fields, attributes(type_.fields)))
            case _:
                assert_never(type_)

    def record(self, type_: ObjectType, fields: list[str]) -> str:
        """`fields` is the source of the type's fields."""
        types = {field.name: field.type for field in type_.fields}
        former = tuple(name for field in type_.fields for name in field.formerly)
        extra = {
            "exactly_one_of": tuple(
                sorted(type_.exactly_one_of, key=lambda name: self.cost(types[name]))
            ),
            "open": type_.open,
            "barred": type_.open and former,
            "crowded": self._bulk(type_).fields > MAX_DRAWN_FIELDS,
        }
        keywords = {key: each for key, each in extra.items() if each}
        return self._bounded(type_, self.call("Record", *fields, **keywords))

    def fields(self, fields: tuple[Field, ...], names: Mapping[str, str]) -> list[str]:
        return [self._field(field, names[field.name]) for field in fields]

    def _field(self, field: Field, attribute: str) -> str:
        extra: dict[str, object] = {"optional": True} if field.optional else {}
        if field.null_is_absent:
            extra["null_is_absent"] = True
        if attribute != field.name:
            extra["python_name"] = attribute
        return self.call("Field", ascii(field.name), self.rule(field.type), **extra)

    def _string(self, type_: StringType) -> str:
        lengths = {name: value for name, value in _keywords(type_).items() if name != "pattern"}
        pattern, least, most = type_.limits
        if pattern is None:
            return self.call("Text", **lengths)
        strings = self._strings(patterns.whole_string(pattern), 1)
        for each in type_.constraints:
            if isinstance(each, Format) and each.checked:
                strings = self.define(f"_{each.value.upper().replace('-', '_')}", strings)
        return self.call(
            "Matching",
            strings,
            reach=patterns.reach(pattern),
            misses=_misses(pattern, least, most),
            **lengths,
        )

    def _strings(self, node: patterns.Node, depth: int) -> str:
        if depth > _MAX_NESTING:
            source = self._strings(node, 1)
            name = f"_PART_{hashlib.sha256(source.encode()).hexdigest()[:12].upper()}"
            return self.define(name, source)
        match node:
            case patterns.Chars(ranges):
                spans = ("-".join(map(chr, sorted(set(ends)))) for ends in ranges)
                return self.call("Chars.of", *map(ascii, spans))
            case patterns.Sequence(inner) | patterns.Choice(inner):
                listed = ", ".join(self._strings(each, depth + 1) for each in inner)
                return self.call(type(node).__name__, f"({listed}{',' * (len(inner) == 1)})")
            case patterns.Repeat(item, low, high):
                return self.call("Repeat", self._strings(item, depth + 1), repr(low), repr(high))
            case _:
                assert_never(node)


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

"""Says in plain words what is wrong with a value, by walking its type under a reading.

Every type is taken as a union of its alternatives. Those of another kind than the value are set
aside, and of objects that a tag tells apart, those with another tag. If none is left, the fault is
what was expected. Otherwise each is tried, and the one that the value comes nearest to explains it.

It finds a fault exactly where the reader's schema refuses, which a property test holds it to.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, assert_never

from ..model.reading import EXACT, Reading
from ..model.spec import Spec
from ..model.types import (
    AnyType,
    BooleanType,
    ConstType,
    EnumType,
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
from .faults import Fault, shown
from .wording import listed, nearest, violation

# Each costs a search, and one object may hold a million unknown keys.
_MAX_SUGGESTIONS = 100


class _Choice(NamedTuple):
    """A type, opened."""

    type: Type
    """Held, so that its id is not reused."""
    alternatives: list[Type]
    tag: str | None
    """The key that tells apart the alternatives that are objects."""
    tagged: list[tuple[Type, ObjectType]]
    """Those objects, each after the type of its tag."""


class Explainer:
    """Finds at most `limit` faults in each value, for any types of one spec."""

    def __init__(self, spec: Spec, reading: Reading = EXACT, limit: int = 1000) -> None:
        self._spec, self._reading, self._limit = spec, reading, limit
        # Types are keyed by id, because to hash one is to walk it.
        self._choices: dict[int, _Choice] = {}
        # Unions that overlap and recur would otherwise double the work at each level of a value.
        self._tried: dict[tuple[int, int], list[Fault]] = {}

    def faults(self, type_: Type, value: object) -> list[Fault]:
        """For a value that `outside_json` passes."""
        try:
            return self._faults(type_, value)
        finally:
            self._tried.clear()

    # A level of the value costs two calls, so that `MAX_DEPTH` is well within Python's stack.
    def _faults(self, type_: Type, value: Any) -> list[Fault]:
        choice = self._choices.get(id(type_)) or self._open(type_)
        fitting: Sequence[Type]
        if (tag := choice.tag) is not None and isinstance(value, dict):
            tags = [each for each, _ in choice.tagged]
            if tag in value:
                fitting = [each for its, each in choice.tagged if _is_a(its, value[tag])]
                if not fitting:
                    return [_unexpected(tags, value[tag]).under(tag)]
            elif not (fitting := [e for _, e in choice.tagged if self._given(e, tag, value)]):
                known = listed(map(shown, _constants(tags)))
                return [Fault((), f"missing required key {shown(tag)} ({known})")]
        elif not (fitting := [each for each in choice.alternatives if _is_a(each, value)]):
            return [_unexpected(choice.alternatives, value)]

        attempts = []
        for each in fitting:
            if not isinstance(each, ObjectType | ListType | MapType):
                faults = _violations(each, value)
            elif (key := (id(each), id(value))) in self._tried:
                faults = self._tried[key]
            elif isinstance(each, ObjectType):
                faults = self._tried[key] = self._in_object(each, value)
            else:
                faults = self._tried[key] = self._in_items(each, value)
            if not faults:
                return faults
            attempts.append(faults)
        return min(attempts, key=distance) if attempts[1:] else attempts[0]

    def _in_items(self, type_: ListType | MapType, value: Any) -> list[Fault]:
        faults = _violations(type_, value)
        inner = type_.item if isinstance(type_, ListType) else type_.value
        if isinstance(inner, AnyType):
            return faults
        for step, item in enumerate(value) if isinstance(value, list) else value.items():
            if found := self._faults(inner, item):
                faults += (each.under(step) for each in found)
                if len(faults) >= self._limit:
                    break
        return faults[: self._limit]

    def _in_object(self, type_: ObjectType, value: dict[str, Any]) -> list[Fault]:
        faults: list[Fault] = []
        keys: dict[str, str] = {}  # For each field that is there, the key that holds it.
        for field in type_.fields:
            for key in self._reading.names(field):
                if key in value:
                    keys[field.name] = key
                    if value[key] is None and field.null_is_absent:
                        break
                    # Null is named among what was expected only where the type itself has it.
                    if found := self._faults(field.type, value[key]):
                        faults += (each.under(key) for each in found)
                    break
        strays, meant = self._strays(type_, value, keys) if len(value) > len(keys) else ([], set())
        faults += (
            Fault((), f"missing required key {shown(field.name)}")
            for field in type_.fields
            if not (field.optional or field.name in keys or field.name in meant)
        )
        if type_.exactly_one_of:
            faults += _exactly_one_of(type_, value, keys)
        return (faults + strays)[: self._limit]

    def _strays(
        self, type_: ObjectType, value: dict[str, Any], keys: dict[str, str]
    ) -> tuple[list[Fault], set[str]]:
        """The keys that may not be there, and the absent fields that they seem to stand for."""
        now_named = {name: field.name for field in type_.fields for name in field.formerly}
        read = set(keys.values())
        others: Iterable[str] = ()
        if not self._reading.takes_other_keys(type_):
            others = (key for key in value if key not in read)
        elif type_.open and not self._reading.former_names:
            others = (key for key in now_named if key in value)
        absent = {
            name: field.name
            for field in type_.fields
            if field.name not in keys
            for name in self._reading.names(field)
        }
        faults, meant = [], set()
        for index, key in enumerate(islice(others, self._limit)):
            message = f"unknown key {shown(key)}"
            if key in now_named and self._reading.former_names:
                message = f"a former name of {shown(now_named[key])}, which is given more than once"
            elif key in now_named:
                message += f"; it is now named {shown(now_named[key])}"
                meant.add(now_named[key])
            elif index < _MAX_SUGGESTIONS and (close := nearest(key, absent)):
                message += f"; did you mean {shown(absent[close])}?"
                meant.add(absent[close])
            faults.append(Fault((key,), message, "key"))
        return faults, meant

    def _given(self, type_: ObjectType, name: str, value: dict[str, Any]) -> bool:
        field = next(each for each in type_.fields if each.name == name)
        return any(key in value for key in self._reading.names(field))

    def _open(self, type_: Type) -> _Choice:
        alternatives = list({id(each): each for each in self._spec.alternatives(type_)}.values())
        choice = _Choice(type_, alternatives, None, [])
        objects = [each for each in alternatives if isinstance(each, ObjectType)]
        if objects[1:] and not any(isinstance(each, MapType | AnyType) for each in alternatives):
            tags = [self._possible_tags(each) for each in objects]
            for key in tags[0]:
                types = [each[key] for each in tags if key in each]
                if len(set(types)) == len(objects):
                    choice = choice._replace(tag=key, tagged=list(zip(types, objects, strict=True)))
                    break
        self._choices[id(type_)] = choice
        return choice

    def _possible_tags(self, type_: ObjectType) -> dict[str, Type]:
        required = {f.name: self._spec.resolve(f.type) for f in type_.fields if not f.optional}
        return {k: each for k, each in required.items() if isinstance(each, ConstType | OtherTag)}


def distance(faults: list[Fault]) -> tuple[int, int]:
    """How far a value is from a type. If its own keys and constants fit, that type was meant,
    however much is wrong below them."""
    at_the_top = sum(len(each.path) <= (each.kind in ("key", "constant")) for each in faults)
    return at_the_top, len(faults)


def _is_a(alternative: Type, value: object) -> bool:
    """Whether the value is of this kind, whatever is wrong inside it or with its constraints."""
    match alternative:
        case StringType():
            return isinstance(value, str)
        case ObjectType() | MapType():
            return isinstance(value, dict)
        case NumberType(integer=integer):
            if isinstance(value, float):
                return not integer or value.is_integer()
            return isinstance(value, int) and not isinstance(value, bool)
        case ConstType(value=constant):
            return value == constant and isinstance(value, bool) == isinstance(constant, bool)
        case NullType():
            return value is None
        case BooleanType():
            return isinstance(value, bool)
        case ListType():
            return isinstance(value, list)
        case EnumType(values=values, open=is_open):
            is_listed = is_open or any(each.value == value for each in values)
            return is_listed and _is_a(alternative.base, value)
        case OtherTag(known=known):
            return _is_a(alternative.base, value) and value not in known
        case AnyType():
            return True
        case UnionType() | Ref():
            raise ValueError(f"not an alternative: {alternative}")
        case _:
            assert_never(alternative)


def _in_words(alternative: Type) -> list[str]:
    match alternative:
        case StringType():
            return ["a string"]
        case ObjectType() | MapType():
            return ["an object"]
        case NumberType(integer=integer):
            return ["an integer" if integer else "a number"]
        case NullType():
            return ["null"]
        case BooleanType():
            return ["true or false"]
        case ListType():
            return ["a list"]
        case EnumType(open=True) | OtherTag():
            return _in_words(alternative.base)
        case EnumType() | ConstType():
            return [shown(each) for each in _constants([alternative])]
        case AnyType() | UnionType() | Ref():
            raise ValueError(f"not an alternative that refuses a value: {alternative}")
        case _:
            assert_never(alternative)


def _constants(alternatives: Iterable[Type]) -> list[str | int]:
    found: list[str | int] = []
    for each in alternatives:
        if isinstance(each, ConstType):
            found.append(each.value)
        elif isinstance(each, EnumType):
            found += (listed.value for listed in each.values)
    return found


def _unexpected(alternatives: list[Type], value: object) -> Fault:
    if (meant := nearest(value, _constants(alternatives))) is not None:
        message = f"unknown value {shown(value)}; did you mean {shown(meant)}?"
    else:
        words = listed(word for each in alternatives for word in _in_words(each))
        message = f"expected {words}, got {shown(value)}"
    is_constant = all(isinstance(each, ConstType) for each in alternatives)
    return Fault((), message, "constant" if is_constant else "type")


def _violations(alternative: Type, value: object) -> list[Fault]:
    constraints = constraints_of(alternative)
    return [Fault((), broken) for each in constraints if (broken := violation(each, value))]


def _exactly_one_of(type_: ObjectType, value: dict[str, Any], keys: dict[str, str]) -> list[Fault]:
    nullable = {field.name for field in type_.fields if field.null_is_absent}
    present = [
        shown(name) if keys[name] == name else f"{shown(name)} (as {shown(keys[name])})"
        for name in type_.exactly_one_of
        if name in keys and not (name in nullable and value[keys[name]] is None)
    ]
    if len(present) == 1:
        return []
    wanted = listed(map(shown, type_.exactly_one_of))
    found = listed(present, "and") if present else "none"
    return [Fault((), f"needs exactly one of {wanted}, has {found}")]

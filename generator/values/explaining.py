"""Says in plain words what is wrong with a value, by walking it beside its type.

Every type is treated as a union of its alternatives, even if it has only one. The walk first sets
aside the alternatives that the value cannot be meant as: those of another JSON type, and objects
with another tag. If none is left, the fault says what was expected. Otherwise it tries each one,
and reports the faults of the one that the value comes nearest to.

A property test checks that this finds a fault exactly when the reader's schema refuses the value.
"""

from collections.abc import Sequence
from typing import Any

from ..model.reading import EXACT, Reading
from ..model.types import (
    ListType,
    MapType,
    NamedTypes,
    ObjectType,
    TupleType,
    Type,
    constraints_of,
)
from .choices import Choice
from .faults import Fault, Path, shown
from .scalars import is_a
from .wording import constants, listed, nearest

# Each suggestion costs a search, and one object may hold a million unknown keys.
_MAX_SUGGESTIONS = 100


class Explainer:
    """Finds at most `limit` faults in each value, for any types of one spec."""

    def __init__(self, spec: NamedTypes, reading: Reading = EXACT, limit: int = 1000) -> None:
        self._spec, self._reading, self._limit = spec, reading, limit
        # By id, because hashing a type would walk all of it. Each entry of `_choices` keeps
        # its type and its objects alive, so that no id is reused.
        self._choices: dict[int, tuple[Choice, Type]] = {}
        self._fields: dict[int, dict[str, Choice]] = {}
        # Without this, recursive unions that overlap would double the work at each level.
        self._tried: dict[tuple[int, Path], list[Fault]] = {}

    def faults(self, type_: Type, value: object) -> list[Fault]:
        """The value must be one in which `outside_json` finds nothing."""
        self._tried.clear()
        choice = self._choice(type_)
        if choice.only_object and isinstance(value, dict):
            return self._in_object(choice.only_object, value, ())
        return self._in_choice(choice, value, ())

    def _choice(self, type_: Type) -> Choice:
        if not (entry := self._choices.get(id(type_))):
            choice = Choice(self._spec, self._spec.alternatives(type_))
            entry = self._choices[id(type_)] = choice, type_
        return entry[0]

    # A level of the value costs at most two calls, so `MAX_DEPTH` is well within Python's stack.
    def _in_choice(self, choice: Choice, value: Any, path: Path) -> list[Fault]:
        candidates: Sequence[Type]
        if choice.tag and isinstance(value, dict):
            key, tags = choice.tag
            if key in value:
                pairs = zip(tags.alternatives, choice.objects, strict=True)
                if not (candidates := [each for tag, each in pairs if is_a(tag, value[key])]):
                    return [_unexpected(tags, value[key], (*path, key))]
            elif not (candidates := [e for e in choice.objects if self._has(e, key, value)]):
                known = listed(map(shown, constants(tags.alternatives)))
                return [Fault(path, f"missing required key {shown(key)} ({known})")]
        elif not (candidates := [each for each in choice.alternatives if is_a(each, value)]):
            return [_unexpected(choice, value, path)]

        is_ambiguous = len(candidates) > 1
        if is_ambiguous and (id(choice), path) in self._tried:
            return self._tried[id(choice), path]
        attempts = []
        for each in candidates:
            if isinstance(each, ObjectType):
                faults = self._in_object(each, value, path)
            elif isinstance(each, (ListType, MapType)):
                faults = self._in_items(each, value, path)
            elif isinstance(each, TupleType):
                faults = self._in_tuple(each, value, path)
            else:
                faults = _violations(each, value, path)
            attempts.append(faults)
            if not faults:
                break
        if is_ambiguous:
            faults = min(attempts, key=lambda each: distance(each, len(path)))
            self._tried[id(choice), path] = faults
        return faults

    def _in_items(self, type_: ListType | MapType, value: Any, path: Path) -> list[Fault]:
        faults = _violations(type_, value, path)
        choice = self._choice(type_.item if isinstance(type_, ListType) else type_.value)
        for step, item in enumerate(value) if isinstance(value, list) else value.items():
            if type(item) not in choice.classes:
                faults += self._in_choice(choice, item, (*path, step))
                if len(faults) >= self._limit:
                    return faults[: self._limit]
        return faults

    def _in_tuple(self, type_: TupleType, value: list[Any], path: Path) -> list[Fault]:
        faults, least = [], len(type_.items)
        if len(value) < least or (len(value) > least and not type_.rest):
            wanted = f"{'at least ' if type_.rest else ''}{least} item{'' if least == 1 else 's'}"
            faults.append(Fault(path, f"expected {wanted}, got {len(value)}"))
        for index, item in enumerate(value):
            if len(faults) >= self._limit or not (item_type := type_.item_at(index)):
                break
            faults += self._in_choice(self._choice(item_type), item, (*path, index))
        return faults[: self._limit]

    def _in_object(self, type_: ObjectType, value: dict[str, Any], path: Path) -> list[Fault]:
        if (choices := self._fields.get(id(type_))) is None:
            choices = {field.name: self._choice(field.type) for field in type_.fields}
            self._fields[id(type_)] = choices
        former_keys = self._find_former_keys(type_, value) if type_.renamed else None
        if former_keys:
            choices = choices | {key: choices[name] for name, key in former_keys.items()}
        faults: list[Fault] = []
        unknown = []
        for key, item in value.items():
            try:
                choice = choices[key]
            except KeyError:
                unknown.append(key)
                continue
            if (cls := type(item)) in choice.classes:
                continue
            if (cls is str and item in choice.strings) or (cls is int and item in choice.integers):
                continue
            if cls is dict and choice.only_object:
                faults += self._in_object(choice.only_object, item, (*path, key))
            # Null is allowed here and not in the choice, so that no message offers it.
            elif item is not None or not type_.by_name[type_.renamed.get(key, key)].null_is_absent:
                faults += self._in_choice(choice, item, (*path, key))
        lacks_a_key = len(value) < len(choices) and not value.keys() >= type_.required
        if unknown or lacks_a_key or type_.exactly_one_of:
            faults += self._in_keys(type_, value, path, unknown, former_keys or {})
        return faults if len(faults) <= self._limit else faults[: self._limit]

    def _find_former_keys(self, type_: ObjectType, value: dict[str, Any]) -> dict[str, str]:
        """For each field that is read from one of its former names, that name."""
        former_keys: dict[str, str] = {}
        if self._reading.former_names:
            for former, name in type_.renamed.items():
                if former in value and name not in value:
                    former_keys.setdefault(name, former)
        return former_keys

    def _in_keys(
        self,
        type_: ObjectType,
        value: dict[str, Any],
        path: Path,
        unknown: list[str],
        former_keys: dict[str, str],
    ) -> list[Fault]:
        """Keys that are missing or should not be there. A misspelt key is one fault, not two."""
        renamed, former_names = type_.renamed, self._reading.former_names
        if self._reading.takes_other_keys(type_):
            # Even an open object may not use a former name where the reader does not know them.
            is_reserved = type_.open and not former_names
            unknown = [key for key in unknown if key in renamed] if is_reserved else []
        absent = [name for name in type_.by_name if name not in value and name not in former_keys]
        faults, meant = [], []
        for index, key in enumerate(unknown[: self._limit]):
            message = f"unknown key {shown(key)}"
            if key in renamed and former_names:
                message = f"a former name of {shown(renamed[key])}, which is given more than once"
            elif key in renamed:
                message += f"; it is now named {shown(renamed[key])}"
                meant.append(renamed[key])
            elif absent and index < _MAX_SUGGESTIONS:
                formers = [e for e in renamed if renamed[e] in absent] if former_names else ()
                if close := nearest(key, (*absent, *formers)):
                    meant.append(renamed.get(close, close))
                    message += f"; did you mean {shown(meant[-1])}?"
            faults.append(Fault((*path, key), message, "key"))
        missing = []
        for name in absent:
            if name in type_.required and name not in meant:
                missing.append(Fault(path, f"missing required key {shown(name)}"))
        if type_.exactly_one_of:
            missing += _exactly_one_of(type_, value, path, former_keys)
        return missing + faults

    def _has(self, type_: ObjectType, name: str, value: dict[str, Any]) -> bool:
        """Whether the value holds this field, under any name that the reader takes."""
        return any(key in value for key in self._reading.names(type_.by_name[name]))


def distance(faults: list[Fault], depth: int = 0) -> tuple[bool, int, int]:
    """How far the value at this depth is from a type; less is nearer.

    Faults in its own keys and constants count first: if those fit, this type was meant, however
    much is wrong further down. A tuple's first item usually names it, so that outweighs the rest.
    """
    own = sum(len(each.path) <= depth + (each.kind in ("key", "constant")) for each in faults)
    misnamed = any(each.kind == "constant" and each.path[depth:] == (0,) for each in faults)
    return misnamed, own, len(faults)


def _unexpected(choice: Choice, value: object, path: Path) -> Fault:
    meant = nearest(value, choice.strings) if choice.strings else None
    if meant is not None:
        message = f"unknown value {shown(value)}; did you mean {shown(meant)}?"
    else:
        message = f"expected {choice.in_words}, got {shown(value)}"
    return Fault(path, message, "constant" if choice.is_constant else "type")


def _violations(alternative: Type, value: object, path: Path) -> list[Fault]:
    broken = (each for each in constraints_of(alternative) if not each.allows(value))
    return [Fault(path, each.complaint(value, shown(value))) for each in broken]


def _exactly_one_of(
    type_: ObjectType, value: dict[str, Any], path: Path, former_keys: dict[str, str]
) -> list[Fault]:
    nullable = {field.name for field in type_.fields if field.null_is_absent}
    keys = {name: former_keys.get(name, name) for name in type_.exactly_one_of}
    present = [
        shown(name) if key == name else f"{shown(name)} (as {shown(key)})"
        for name, key in keys.items()
        if key in value and not (name in nullable and value[key] is None)
    ]
    if len(present) == 1:
        return []
    wanted = listed(map(shown, type_.exactly_one_of))
    found = listed(present, "and") if present else "none"
    return [Fault(path, f"needs exactly one of {wanted}, has {found}")]

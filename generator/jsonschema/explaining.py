"""Says in plain words why a schema refuses a value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator, ValidationError, validators

from ..patterns import matches
from .faults import Fault, shown
from .lowering import Schema
from .readers import NOW_NAMED
from .wording import allowed_values, expectations, expected, listed, nearest, not_among, sentence

# Each costs a search, and one object may hold a million unknown keys.
_MAX_SUGGESTIONS = 100
_BOOLEAN_SCHEMAS: dict[bool, Schema] = {True: {}, False: {"not": {}}}


class Explainer:
    """Finds the faults of values that `schema` refuses. Its references point into `document`.

    `passes(part, value)` is a quick verdict on a part of the schema. What it accepts is not walked.
    """

    def __init__(
        self,
        document: Schema,
        schema: Schema,
        passes: Callable[[Any, Any], bool] = lambda part, value: False,
    ) -> None:
        self._own = own = _Keywords(_without_dialect(document), passes)
        keywords = {
            "$ref": own.ref,
            "anyOf": own.any_of,
            "oneOf": own.one_of,
            "properties": own.properties,
            "pattern": _pattern,
            "required": _required,
            "additionalProperties": _additional_properties,
        }
        extended = validators.extend(Draft202012Validator, keywords)  # type: ignore[no-untyped-call]
        self._validator = extended(_without_dialect(schema))

    def faults(self, value: Any, limit: int | None = None) -> list[Fault]:
        self._own.tried.clear()
        try:
            errors = list(islice(self._validator.iter_errors(value), limit))
        except RecursionError:
            return [Fault((), "does not match its type, and is nested too deeply to say where")]
        # A value of the wrong type fails its other keywords only for that reason.
        mistyped = {tuple(error.path) for error in errors if error.validator == "type"}
        faults = dict.fromkeys(
            Fault(tuple(error.path), sentence(error))
            for error in errors
            if error.validator == "type" or tuple(error.path) not in mistyped
        )
        return list(faults) or [Fault((), f"{shown(value)} does not match its type")]


def _without_dialect(schema: Schema) -> Schema:
    """jsonschema returns to its stock keywords wherever it meets `$schema`."""
    return {keyword: value for keyword, value in schema.items() if keyword != "$schema"}


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{shown(value)} does not match the pattern {pattern}")


def _other_keys(value: dict[str, Any], schema: Schema) -> list[str]:
    named, patterns = schema.get("properties", {}), schema.get("patternProperties", ())
    return [k for k in value if k not in named and not any(matches(p, k) for p in patterns)]


def _unknown_keys(value: dict[str, Any], schema: Schema) -> dict[str, str | None]:
    """Each key that the schema refuses, with the absent key that it may be a misspelling of."""
    if schema.get("additionalProperties") is not False or not (keys := _other_keys(value, schema)):
        return {}
    current = {
        name: part.get(NOW_NAMED, name) if isinstance(part, dict) else name
        for name, part in schema.get("properties", {}).items()
    }
    given = {current.get(key) for key in value}
    absent = [name for name in current if current[name] not in given]
    close = {key: nearest(key, absent) for key in keys[:_MAX_SUGGESTIONS]}
    return dict.fromkeys(keys) | {key: current[name] for key, name in close.items() if name}


def _required(validator: Any, names: Any, value: Any, schema: Schema) -> Iterator[ValidationError]:
    if isinstance(value, dict) and (missing := [name for name in names if name not in value]):
        misspelt = set(_unknown_keys(value, schema).values())
        for name in missing:
            if name not in misspelt:
                yield ValidationError(f"missing required key {shown(name)}")


def _additional_properties(
    validator: Any, inner: Any, value: Any, schema: Schema
) -> Iterator[ValidationError]:
    if not isinstance(value, dict):
        return
    for key, meant in _unknown_keys(value, schema).items():
        hint = "" if meant is None else f"; did you mean {shown(meant)}?"
        yield ValidationError(f"unknown key {shown(key)}{hint}", path=[key])
    if inner is not False:
        for key in _other_keys(value, schema):
            yield from validator.descend(value[key], inner, path=key)


@dataclass(frozen=True)
class _Keywords:
    """The keywords that follow references. A union is explained by the member that was meant."""

    document: Schema
    passes: Callable[[Any, Any], bool]
    # Unions that overlap and recur would otherwise double the work at each level of the value.
    tried: dict[tuple[int, int], list[ValidationError]] = field(default_factory=dict)

    def ref(self, validator: Any, ref: str, value: Any, _: Schema) -> Iterator[ValidationError]:
        yield from validator.descend(value, self._target(ref))

    def properties(
        self, validator: Any, parts: Schema, value: Any, _: Schema
    ) -> Iterator[ValidationError]:
        if isinstance(value, dict):
            for key, part in parts.items():
                if key in value and not self.passes(part, value[key]):
                    yield from validator.descend(value[key], part, path=key)

    def one_of(
        self, validator: Any, members: list[Any], value: Any, schema: Schema
    ) -> Iterator[ValidationError]:
        if all(choices := [_names_asked_for(each) for each in members]):
            yield from _exactly_one_of(choices, value)
        elif not _tag(self._opened(members)) and (
            sum(validator.evolve(schema=each).is_valid(value) for each in members) > 1
        ):
            yield ValidationError(f"{shown(value)} matches more than one alternative")
        else:
            yield from self.any_of(validator, members, value, schema)

    def any_of(
        self, validator: Any, members: list[Any], value: Any, _: Schema
    ) -> Iterator[ValidationError]:
        options = self._opened(members)
        fitting = [each for each in options if _could_be(validator, each, value)]
        if isinstance(value, dict) and (tag := _tag(fitting)) is not None:
            by_tag = {each["properties"][tag]["const"]: each for each in fitting}
            if tag not in value:
                known = listed(map(shown, by_tag))
                yield ValidationError(f"missing required key {shown(tag)} ({known})")
            elif isinstance(value[tag], str) and value[tag] in by_tag:
                yield from validator.descend(value, by_tag[value[tag]])
            else:
                yield ValidationError(not_among(list(by_tag), value[tag]), path=[tag])
        elif fitting:
            attempts = []
            for each in fitting:
                if (key := (id(each), id(value))) not in self.tried:
                    self.tried[key] = list(validator.descend(value, each))
                if not self.tried[key]:
                    return
                attempts.append(self.tried[key])
            # Copies, because jsonschema extends an error's path in place.
            yield from map(ValidationError.create_from, min(attempts, key=_distance))
        else:
            allowed = [each for option in options for each in allowed_values(option)]
            words = [word for option in options for word in expectations(option)]
            close = nearest(value, allowed) is not None
            yield ValidationError(not_among(allowed, value) if close else expected(words, value))

    def _target(self, ref: str) -> Any:
        target = self.document
        for step in ref.split("/")[1:]:
            step = unquote(step).replace("~1", "/").replace("~0", "~")
            target = target[int(step)] if isinstance(target, list) else target[step]
        return target

    def _opened(self, members: list[Any]) -> list[Schema]:
        """The alternatives behind references and nested unions, each once."""
        options, seen, waiting = [], set(), members[::-1]
        while waiting:
            member = waiting.pop()
            member = _BOOLEAN_SCHEMAS[member] if isinstance(member, bool) else member
            keywords = member.keys() & Draft202012Validator.VALIDATORS.keys()
            if keywords == {"$ref"}:
                if member["$ref"] not in seen:
                    seen.add(member["$ref"])
                    waiting.append(self._target(member["$ref"]))
            elif keywords == {"anyOf"}:
                waiting += member["anyOf"][::-1]
            elif keywords == {"oneOf"} and _tag(self._opened(member["oneOf"])):
                waiting += member["oneOf"][::-1]
            else:
                options.append(member)
        return options


def _names_asked_for(schema: Any) -> list[str]:
    """If all that the schema asks is that one field be present: its name, then its former ones."""
    match schema:
        case {"required": [name], **others} if not others:
            return [name]
        case {"anyOf": members, **others} if not others:
            names = [_names_asked_for(each) for each in members]
            return [name for each in names for name in each] if all(names) else []
    return []


def _exactly_one_of(choices: list[list[str]], value: Any) -> Iterator[ValidationError]:
    if not isinstance(value, dict):
        return
    words = [shown(names[0]) for names in choices]
    present = [
        word if given[0] == names[0] else f"{word} (as {shown(given[0])})"
        for word, names in zip(words, choices, strict=True)
        if (given := [name for name in names if name in value])
    ]
    if len(present) != 1:
        found = listed(present, "and") if present else "none"
        yield ValidationError(f"needs exactly one of {listed(words)}, has {found}")


def _could_be(validator: Any, option: Schema, value: Any) -> bool:
    """Whether the value is of this alternative's kind, whatever is wrong inside it."""
    outline = {key: option[key] for key in ("type", "const", "enum") if key in option}
    return bool(validator.evolve(schema=outline).is_valid(value))


def _tag(options: list[Schema]) -> str | None:
    """The required key whose constant text tells these objects apart, if there is one."""
    if len(options) < 2 or any(each.get("type") != "object" for each in options):
        return None
    for key in options[0].get("required", ()):
        fields = [e.get("properties", {}).get(key) for e in options if key in e.get("required", ())]
        constants = [each.get("const") for each in fields if isinstance(each, dict)]
        if len({each for each in constants if isinstance(each, str)}) == len(options):
            return str(key)
    return None


def _distance(errors: list[ValidationError]) -> tuple[int, int]:
    """An alternative whose own keys all fit was meant, however much is wrong below them."""
    at_the_top = sum(
        len(error.path) <= (error.validator in ("additionalProperties", "const"))
        for error in errors
    )
    return at_the_top, len(errors)

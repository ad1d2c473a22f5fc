"""Checks a document against spec.schema.json, and drops what fails so that the rest is read."""

import dataclasses
import functools
import json
import operator
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from jsonschema_rs import Draft202012Validator, ValidationError

from ...errors import quoted
from ..report import Report
from .nodes import Node

_Path: TypeAlias = list[str | int]

_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}
# JSON Schema's keys that the spec language lacks. Suggesting the nearest spelling would mislead.
_JSON_SCHEMA_HINTS = {
    "required": "a field is required unless it has 'optional: true'",
    "nullable": "to allow null, write 'type: T | null'",
    "items": "a list is 'type: T[]'",
    "additionalProperties": "a map is 'type: map<T>', and 'open: true' allows other keys",
    "$ref": "name a shape under 'type'",
    "allOf": "to add to another shape's fields, name it under 'extends'",
}


@functools.cache
def _schema() -> Any:
    return json.loads((Path(__file__).parents[2] / "spec.schema.json").read_bytes())


@functools.cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(_schema())


def check_syntax(document: Node, report: Report) -> Node:
    errors = _validator().iter_errors(document.plain())
    faulty = [path for error in errors for path in _explain(error, document, report)]
    return _without(document, faulty, report) or Node(document.source, damaged=True)


def _explain(error: ValidationError, document: Node, report: Report) -> Iterator[_Path]:
    """Reports one error, and gives the paths to drop for it."""
    path = error.instance_path
    node = document.at(path)
    *schema_path, keyword = error.schema_path
    schema = functools.reduce(operator.getitem, schema_path, _schema())
    rule = schema[keyword]
    if keyword == "additionalProperties":
        known = schema["properties"]
        for key, position, _ in node.pairs():
            if not _is_known(key, known):
                hint = _hint_for_key(key, known, report)
                report.add(position, f"unknown key {quoted(key)}{hint}")
                yield [*path, key]
        return
    subject = _subject(path)
    if keyword == "required":
        misspelt = any(not _is_known(key, schema["properties"]) for key, _, _ in node.pairs())
        if not misspelt and not node.damaged:
            missing = " and ".join(f"'{key}'" for key in rule if key not in node)
            report.add(node.position, f"{subject} needs {missing}")
        return
    match keyword:
        case "type":
            message = _wrong_kind(node, [rule] if isinstance(rule, str) else rule, path, schema)
        case "enum":
            message = f"must be {' or '.join(rule)}{report.suggestion(node.text, rule)}"
        case "minimum":
            message = f"must be at least {rule}"
        case "maximum" | "maxItems" | "maxProperties":
            message = f"is over the limit of {rule:,}"
        case "maxLength":
            message = f"is over the limit of {rule:,} characters"
        case "minItems" | "minProperties":
            message = f"must list at least {rule}"
        case _:
            message = "cannot be empty"
    report.add_final(node.position, f"{subject} {message}")
    yield path


def _is_known(key: str, known: Collection[str]) -> bool:
    return key in known or key.startswith("x-")


def _hint_for_key(key: str, known: Collection[str], report: Report) -> str:
    if key in _JSON_SCHEMA_HINTS and ("type" in known or "fields" in known):
        return f"; {_JSON_SCHEMA_HINTS[key]}"
    return report.suggestion(key, known) or f"; the keys here are {', '.join(known)}"


def _subject(path: _Path) -> str:
    if not path:
        return "a spec file"
    return quoted(path[-1]) if isinstance(path[-1], str) else f"an item of {_subject(path[:-1])}"


def _wrong_kind(node: Node, kinds: list[str], path: _Path, schema: Any) -> str:
    takes_a_type = "const" in schema.get("properties", ())
    wanted = "must be " + " or ".join(_KINDS[kind] for kind in kinds if kind != "null")
    if not node.is_scalar:
        found = "a list" if node.entries is None else "a mapping"
        if node.items is not None and (path[-1:] == ["type"] or takes_a_type):
            members = " | ".join(each.text for each in node if each.text) or "A | B"
            advice = f'write a union as {members}, and a list as "T[]"; quote a tuple: "[A, B]"'
            return f"must be text, not a list; {advice}"
        if "string" in kinds and "object" not in kinds:
            return f"must be text, not {found}; quote text that starts with a bracket or holds ': '"
        return f"{wanted}, not {found}"
    if node.scalar is None and not node.text:
        return f"{wanted}, but is empty"
    hint = ""
    if takes_a_type:
        hint = f"; for this value alone, write {{const: {node.text}}}"
    elif node.scalar is None and path[-2:-1] == ["enum"]:
        hint = (
            "; to allow null, move the enum to a shape and write 'type: ItsName | null'; "
            f'for the word, quote it: "{node.text}"'
        )
    elif "string" in kinds:
        is_flag = path[-1] == "deprecated"
        hint = "; say what to use instead" if is_flag else f'; quote it: "{node.text}"'
        if node.scalar is None:
            hint += ", or allow null with 'type: T | null'"
    elif "array" in kinds:
        hint = "; put it in [ ]"
    shown = quoted(node.text) if isinstance(node.scalar, str) else node.text
    return f"{wanted}, not {shown}{hint}"


def _without(node: Node, paths: list[_Path], report: Report) -> Node | None:
    """A copy of the node that lacks what lies at these paths."""
    if not paths:
        return node
    if not all(paths):
        for each in node.walk():
            report.mark_dropped(" ".join((each.text, *(each.entries or ()))))
        return None
    below: dict[str | int, list[_Path]] = defaultdict(list)
    for path in paths:
        below[path[0]].append(path[1:])
    if node.items is not None:
        items = [_without(item, below[index], report) for index, item in enumerate(node.items)]
        damaged = None in items
        return dataclasses.replace(node, items=list(filter(None, items)), damaged=damaged)
    entries, damaged = {}, node.damaged
    for key, _, value in node.pairs():
        if kept := _without(value, below[key], report):
            entries[key] = kept
        else:
            report.mark_dropped(key)
            damaged = True
    return dataclasses.replace(node, entries=entries, damaged=damaged)

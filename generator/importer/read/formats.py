"""Tells the formats apart, and hands a document to the reader for its format."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...errors import Problem, SpecError, WiresmithError, printable, quoted
from .asyncapi import AsyncApiReader
from .documents import SUFFIXES, DocumentError, Notices, Place, Read, open_document
from .pointers import read_schemas
from .sources import Source, tidy

_FORMATS = "AsyncAPI 2 or 3, OpenAPI 3, or JSON Schema from draft-04 on"
_SCHEMA_KEYS = ("$schema", "$defs", "definitions", "$ref", "oneOf", "anyOf", "allOf", "properties")
_FROM_TYPESCRIPT = "TypeScript; get JSON Schema from it with `npx ts-json-schema-generator --path`"
_FROM_FRAMES = (
    "a capture of frames; infer JSON Schema from it with a tool such as genson, "
    "or check it against a spec with `wiresmith validate`"
)
_NO_DOCUMENTS = {
    ".py": "Python; get JSON Schema from pydantic models with `model_json_schema()`, "
    "or AsyncAPI from a FastStream app with `faststream docs gen`",
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), _FROM_TYPESCRIPT),
    **dict.fromkeys((".jsonl", ".ndjson"), _FROM_FRAMES),
}


def read_source(
    file: str,
    read: Read,
    notices: Notices,
    *,
    events: Sequence[str] = (),
    commands: Sequence[str] = (),
    channel: str | None = None,
    swap: bool = False,
    allow_refs: Sequence[Path] = (),
) -> Source:
    """A source with at least one message, or a located `WiresmithError`."""
    if what := _NO_DOCUMENTS.get(Path(file).suffix.lower()):
        raise WiresmithError(f"'{printable(file)}' is {what}")
    try:
        root = open_document(file, read, notices, allow_refs)
    except SpecError as error:
        if file.lower().endswith(SUFFIXES):
            raise
        # The file is more likely of another kind than a document with a slip in it.
        hint = f"expected JSON or YAML that holds {_FORMATS}"
        problems = (Problem(each.position, f"{each.message}; {hint}") for each in error.problems)
        raise SpecError("", problems) from error
    _check_version(root)
    if "asyncapi" in root:
        if events or commands:
            text = "AsyncAPI says which messages there are; leave out --events and --commands"
            raise DocumentError(root["asyncapi"], text)
        source = AsyncApiReader(root, notices, swap).read(channel)
    elif _holds_schemas(root, [*events, *commands]):
        if channel is not None:
            raise DocumentError(root, "only AsyncAPI has channels; leave out --channel")
        source = read_schemas(root, notices, *((commands, events) if swap else (events, commands)))
    elif "protocol" in root:
        raise DocumentError(root, "this is one file of a spec; name its folder with --spec")
    else:
        what = "the file is empty" if root.value is None else "this is not a document to import"
        raise DocumentError(root, f"{what}; expected {_FORMATS}")
    if not source.messages:
        nothing = Problem(root.position, "the document has no JSON message to import")
        raise SpecError("", [nothing, *(each.problem for each in notices)])
    source.doc, source.version = tidy(source.doc), tidy(source.version)
    for each in source.messages:
        each.doc = tidy(each.doc)
    return source


def _check_version(root: Place) -> None:
    versions = {"asyncapi": r"[23](\.|$)", "openapi": r"3(\.|$)", "swagger": "(?!)"}
    for key, known in versions.items():
        if key in root:
            if re.match(known, version := str(root[key].value)):
                return
            raise DocumentError(
                root[key], f"{key} {quoted(version)} is not read; expected {_FORMATS}"
            )
    if re.search("draft-0[0-3]", root["$schema"].text):
        raise DocumentError(root["$schema"], f"this draft is not read; expected {_FORMATS}")


def _holds_schemas(root: Place, pointers: list[str]) -> bool:
    """A plain mapping of names to schemas counts too, once the user points at a schema in it."""
    pointed = filter(None, (root.at(each.lstrip("#")) for each in pointers if "/" in each))
    return "openapi" in root or any(
        each["type"].value == "object" or any(key in each for key in _SCHEMA_KEYS)
        for each in (root, *pointed)
    )

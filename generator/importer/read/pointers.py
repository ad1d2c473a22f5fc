"""JSON Schema and OpenAPI: they know no directions, so the user points at the messages."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ...errors import quoted
from ...model.spec import Direction, opposite
from .documents import DocumentError, Notices, Place
from .sources import Dialect, Source, SourceMessage, dialect_of, members, name_of, stem

_HOMES = ("/$defs", "/definitions", "/components/schemas")
_OF_A_FRAME = ("$ref", "if", "oneOf", "anyOf", "allOf", "properties", "type", "enum", "const")
_LISTED = 8
_REVERSE_TITLE = re.compile(r"reverse requests?", re.I)
_FROM_THE_SERVER = re.compile(
    r"request is sent from the [\w ]*(adapter|server) to the client", re.I
)
_BY_PROSE = "only the document's prose says which side sends these; check that it is right"


def read_schemas(
    root: Place, notices: Notices, events: Sequence[str], commands: Sequence[str]
) -> Source:
    if not events and not commands:
        raise DocumentError(root, _how_to_point(root))
    messages: dict[tuple[Direction, Place], SourceMessage] = {}
    wanted: dict[Direction, Sequence[str]] = {"event": events, "command": commands}
    for direction, pointers in wanted.items():
        for pointer in pointers:
            target = _find(root, pointer, f"--{direction}s")
            heirs = [(each, None) for each in _heirs(target, notices)]
            reverse = _reverse_requests([each for each, _ in heirs], direction, notices)
            for schema, union in heirs or members(target, notices):
                followed = schema.followed()
                way = opposite(direction) if schema in reverse else direction
                message = SourceMessage(
                    way,
                    reverse.get(schema) or name_of(schema),
                    schema,
                    followed,
                    doc=schema["description"].text or followed["description"].text,
                    deprecated=any(each["deprecated"].value is True for each in (schema, followed)),
                    union=union,
                )
                # What stands beside a `$ref` may make another message of the same target.
                is_bare = schema is followed or len(schema.value) == 1
                messages.setdefault((way, followed if is_bare else schema), message)
    about = root["info"] if "openapi" in root else root
    return Source(
        about["title"].text or stem(root),
        about["version"].text,
        about["description"].text,
        _dialect(root),
        list(messages.values()),
        root,
    )


def _dialect(root: Place) -> Dialect:
    if "openapi" in root:
        if str(root["openapi"].value).startswith("3.0"):
            return "openapi-3.0"
        return dialect_of(root["jsonSchemaDialect"].text) or "2020-12"
    # pydantic states no dialect: its first version wrote `definitions`, and its second `$defs`.
    return dialect_of(root["$schema"].text) or ("draft-07" if "definitions" in root else "2020-12")


def _named(root: Place) -> dict[str, Place]:
    homes = filter(None, map(root.at, _HOMES))
    return {name: schema for home in homes for name, schema in home.items()}


def _heirs(base: Place, notices: Notices) -> list[Place]:
    """The schemas beside `base` that extend it and give one of its open fields a single value."""

    def properties(schema: Place) -> Iterator[tuple[str, Place]]:
        return (
            each for layer in (schema, *schema["allOf"]) for each in layer["properties"].items()
        )

    def is_fixed(field: Place) -> bool:
        return "const" in field or len(list(field["enum"])) == 1

    free = {key for key, field in properties(base) if not is_fixed(field)}
    heirs = [
        schema
        for _, schema in (base.parent.items() if base.parent and free else ())
        if any(each["$ref"].text == f"#{base.pointer}" for each in schema["allOf"])
        and any(key in free and is_fixed(field) for key, field in properties(schema))
    ]
    if heirs:
        text = f"{quoted(base.key)} stands for the schemas that extend it, and is no message itself"
        notices.mistake(base, text)
    return heirs


def _reverse_requests(
    heirs: Sequence[Place], direction: Direction, notices: Notices
) -> dict[Place, str]:
    """Those that go the other way than their base, each with its `command` if it has one."""

    def says(schema: Place, key: str, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(layer[key].text) for layer in (schema, *schema["allOf"]))

    titled = [each for each in heirs if says(each, "title", _REVERSE_TITLE)]
    # Among events, a request from the server is no exception, unless the sides were swapped.
    if direction == "event" and not titled:
        return {}
    found = {}
    for each in heirs:
        if each in titled or says(each, "description", _FROM_THE_SERVER):
            way = opposite(direction)
            text = f"{quoted(each.key)} is a reverse request, so it is among the {way}s"
            notices.mistake(each, text, _BY_PROSE)
            tags = (layer["properties"]["command"] for layer in (each, *each["allOf"]))
            names = (value.text for tag in tags for value in (tag["const"], *tag["enum"]))
            found[each] = next(filter(None, names), "")
    return found


def _find(root: Place, pointer: str, flag: str) -> Place:
    """Takes `#/$defs/Name`, `/$defs/Name`, `other.json#/Name`, or the bare name."""
    named = _named(root)
    if pointer in named:
        return named[pointer]
    try:
        found = root.resolve(f"#{pointer}" if pointer.startswith("/") else pointer)
    except DocumentError as error:
        if pointer.partition("#")[0].lower().endswith((".json", ".yaml", ".yml")):
            raise DocumentError(root, f"{flag}: {error.text}") from error
        text = f"{flag} {quoted(pointer)} points at nothing"
        if close := get_close_matches(pointer.rpartition("/")[2], named, 1):
            text += f"; did you mean {quoted('#' + named[close[0]].pointer)}?"
        if "#//" in pointer:
            text += " A shell drops $defs unless the pointer is in single quotes"
        raise DocumentError(root, text) from error
    is_library = named and not any(key in root for key in _OF_A_FRAME)
    if found.pointer in _HOMES or (found == root and ("openapi" in root or is_library)):
        text = f"{flag} {quoted(pointer)} points at many schemas; point at a union, or at each one"
        raise DocumentError(found, text)
    return found


def _how_to_point(root: Place) -> str:
    text = "say which schemas are messages, with --events POINTER or --commands POINTER"
    named = list(_named(root).values())
    unions = [each for each in (root, *named) if "oneOf" in each or "anyOf" in each]
    if not (shown := unions or named):
        return text if "openapi" in root else f"{text}; '#' is the whole document"
    listed = ", ".join(quoted("#" + each.pointer) for each in shown[:_LISTED])
    more = f" and {len(shown) - _LISTED} more" if len(shown) > _LISTED else ""
    return f"{text}; its {'unions' if unions else 'schemas'} are {listed}{more}"

"""Random documents to import."""

import copy

from support.source_edits import keywords_for

_SCALARS = ("string", "string", "integer", "number", "boolean")


def random_document(random):
    """AsyncAPI 3 or JSON Schema 2020-12, with the options that import it."""
    is_asyncapi = random.random() < 0.5
    shared = {"$ref": "#/components/schemas/Shared" if is_asyncapi else "#/$defs/Shared"}
    shapes = {"Shared": _schema(random, 1, {"type": "string"})}
    frames = {tag: _frame(random, tag, shared) for tag in ("ask", "stop", "told", "ended")}
    if not is_asyncapi:
        pointers = [f"#/$defs/{tag}" for tag in frames]
        draft = "https://json-schema.org/draft/2020-12/schema"
        document = {"$schema": draft, "$defs": shapes | frames}
        return document, {"commands": pointers[:2], "events": pointers[2:]}
    operations = {
        tag: {
            "action": "receive" if n < 2 else "send",
            "channel": {"$ref": "#/channels/line"},
            "messages": [{"$ref": f"#/channels/line/messages/{tag}"}],
        }
        for n, tag in enumerate(frames)
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Line", "version": "1.0.0"},
        "channels": {"line": {"messages": {tag: {"payload": x} for tag, x in frames.items()}}},
        "operations": operations,
        "components": {"schemas": shapes},
    }, {}


def _frame(random, tag, shared):
    frame = _object(random, 0, shared)
    frame["properties"]["type"] = {"const": tag}
    frame["required"].append("type")
    return frame


def _object(random, depth, shared):
    keys = random.sample(["id", "name", "size", "tags"], random.randint(1, 2))
    return {
        "type": "object",
        "properties": {key: _schema(random, depth + 1, shared) for key in keys},
        "required": [key for key in keys if random.random() < 0.5],
        **random.choice([{}, {}, {"additionalProperties": False}]),
    }


def _schema(random, depth, shared):
    def inner():
        return _schema(random, depth + 1, shared)

    match random.choice(["scalar", "$ref", "object", "array", "map", "anyOf", "oneOf", "allOf"]):
        case "$ref":
            return dict(shared)
        case "object" if depth < 3:
            schema = _object(random, depth, shared)
        case "array" if depth < 3:
            schema = {"type": "array", "items": inner()}
        case "map" if depth < 3:
            schema = {"type": "object", "additionalProperties": inner()}
        case "anyOf" | "oneOf" as key if depth < 2:
            return {key: [inner(), inner()]}
        case "allOf" if depth < 2:
            return {"allOf": [_object(random, 2, shared), {"properties": {"more": inner()}}]}
        case _:
            schema = {"type": random.choice(_SCALARS)}
    if random.random() < 0.4:
        # Only what is special to the type: a clash with `type` would leave no value to try.
        general = keywords_for({"type": "null"}, random)
        offered = keywords_for(schema, random)
        key = random.choice([key for key in offered if key not in general] or ["not"])
        value = random.choice(offered[key])
        in_every_draft = not isinstance(value, bool | list) or not key.startswith(("excl", "items"))
        if in_every_draft:
            schema.setdefault(key, copy.deepcopy(value))
    return schema

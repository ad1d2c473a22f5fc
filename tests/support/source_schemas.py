"""What an imported document itself says of a frame. It shares no code with the importer."""

import copy
import functools
import json
import re
from urllib.parse import unquote

import jsonschema_rs
from jsonschema import (
    Draft4Validator,
    Draft7Validator,
    Draft202012Validator,
    FormatChecker,
    validators,
)
from ruamel.yaml import YAML

from support.oracle import EcmaValidator

OTHER = {"event": "command", "command": "event"}

# The formats that the spec language checks. An author who states one means it.
_FORMATS = FormatChecker(())
for _name in ("date-time", "date", "uuid"):
    _FORMATS.checks(_name)(
        jsonschema_rs.validator_for({"format": _name}, validate_formats=True).is_valid
    )


def read_document(file):
    text = file.read_text("utf-8")
    if file.suffix != ".json":
        text = json.dumps(YAML(typ="safe").load(text), default=str)
    return json.loads(text)


class SourceSchemas:
    """One document, whose references all stay inside it."""

    def __init__(self, document):
        self.document = copy.deepcopy(document)
        self._is_openapi_30 = self.document.get("openapi", "").startswith("3.0")
        if "asyncapi" in self.document:
            self._draft = Draft7Validator
        elif self._is_openapi_30:
            self._draft = Draft4Validator
        else:
            self._draft = validators.validator_for(self.document)
        # With `$schema` present, jsonschema goes back to its stock class at a reference.
        self.document.pop("$schema", None)
        self._exact = self.judge()

    def at(self, pointer):
        value = self.document
        for key in unquote(pointer).removeprefix("#").split("/")[1:]:
            key = key.replace("~1", "/").replace("~0", "~")
            value = value[int(key) if isinstance(value, list) else key]
        return value

    def followed(self, value):
        return self.followed(self.at(value["$ref"])) if "$ref" in value else value

    def judge(self, waived=frozenset()):
        """A validator in the document's draft, but for each `(id(schema), keyword)` waived."""
        checks = {**self._draft.VALIDATORS, "pattern": EcmaValidator.VALIDATORS["pattern"]}
        # Older drafts lack these. An author who writes one means it, and the import takes it so.
        latest = Draft202012Validator.VALIDATORS
        checks |= {key: latest[key] for key in ("const", "prefixItems")}

        def check(keyword, validator, value, instance, schema):
            if (id(schema), keyword) in waived:
                return (
                    checks["anyOf"](validator, value, instance, schema)
                    if keyword == "oneOf"
                    else ()
                )
            if keyword == "items" and "prefixItems" in schema and not isinstance(value, list):
                return latest["items"](validator, value, instance, schema)
            if keyword == "type" and self._is_openapi_30 and schema.get("nullable"):
                value = [*value, "null"] if isinstance(value, list) else [value, "null"]
            return checks[keyword](validator, value, instance, schema)

        draft = validators.extend(
            self._draft, {key: functools.partial(check, key) for key in checks}
        )
        return draft(self.document, format_checker=_FORMATS)

    def is_schema(self, schema):
        return self._draft(self._draft.META_SCHEMA).is_valid(schema)

    def accepts(self, schema, value):
        return self._exact.evolve(schema=schema).is_valid(value)

    def payloads(self, channel=None):
        """Each message of an AsyncAPI document, as `(direction, schema)`."""
        channels = self.document["channels"]
        if self.document["asyncapi"].startswith("2"):
            for each in [channels[channel]] if channel else channels.values():
                for verb, direction in (("publish", "command"), ("subscribe", "event")):
                    if verb in each:
                        message = self.followed(each[verb]["message"])
                        yield from self._payloads(direction, message.get("oneOf", [message]))
            return
        for operation in self.document["operations"].values():
            if channel and self.followed(operation["channel"]) is not channels[channel]:
                continue
            direction = "command" if operation["action"] == "receive" else "event"
            for part, way in ((operation, direction), (operation.get("reply"), OTHER[direction])):
                if part:
                    messages = (
                        part.get("messages") or self.followed(part["channel"])["messages"].values()
                    )
                    yield from self._payloads(way, messages)

    def _payloads(self, direction, messages):
        return [(direction, self.followed(message)["payload"]) for message in messages]

    def conjuncts(self, schema, choose):
        """Each list of schemas that hold together, for the union members that `choose` gives."""
        if isinstance(schema, bool):
            return [[]]
        if "$ref" in schema and self._draft in (Draft4Validator, Draft7Validator):
            return self.conjuncts(self.at(schema["$ref"]), choose)
        choices = [[each] for each in schema.get("allOf", ())]
        choices += [[self.at(schema["$ref"])]] if "$ref" in schema else []
        choices += [choose(schema[key]) for key in ("anyOf", "oneOf") if key in schema]
        found = [[schema]]
        for members in choices:
            ways = [way for member in members for way in self.conjuncts(member, choose)]
            found = [[*before, *way] for before in found for way in ways]
        return found

    def declares(self, schema, value):
        """Whether the schema, which accepts the value, also declares each key in it."""
        if not isinstance(value, dict | list):
            return True
        ways = self.conjuncts(
            schema, lambda members: [m for m in members if self.accepts(m, value)]
        )
        return any(self._declare(way, value) for way in ways)

    def _declare(self, schemas, value):
        if isinstance(value, list):
            return all(self.declares(item_schema(schemas, n), x) for n, x in enumerate(value))
        if not any("properties" in each for each in schemas):
            schemas = [*schemas, {"additionalProperties": True}]
        else:
            # Beside fields, `true` declares no more keys than its absence does.
            alike = [("additionalProperties", True), ("additionalProperties", {})]
            schemas = [dict(item for item in each.items() if item not in alike) for each in schemas]
        inner = {key: key_schema(schemas, key) for key in value}
        return all(each["allOf"] and self.declares(each, value[key]) for key, each in inner.items())


def key_schema(schemas, key):
    """All that these schemas state for a key."""
    found = []
    for schema in schemas:
        stated = [s for p, s in schema.get("patternProperties", {}).items() if re.search(p, key)]
        if key in schema.get("properties", {}):
            stated.append(schema["properties"][key])
        if not stated and "additionalProperties" in schema:
            stated.append(schema["additionalProperties"])
        found += stated
    return {"allOf": found}


def item_schema(schemas, index):
    """All that these schemas state for an item."""
    found = []
    for schema in schemas:
        first, rest = schema.get("prefixItems", []), schema.get("items", True)
        if isinstance(rest, list):
            first, rest = rest, schema.get("additionalItems", True)
        found.append(first[index] if index < len(first) else rest)
    return {"allOf": found}

"""One-keyword edits of a document to import. It shares no code with the importer."""

import copy

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
_ONE = """items additionalItems additionalProperties not if then else contains propertyNames
    unevaluatedProperties unevaluatedItems""".split()
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems", "items")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "dependencies")
NOTES = {
    "description": "Said another way.",
    "title": "Retitled",
    "$comment": "Ask before changing this.",
    "x-owner": {"team": "lifts"},
    "externalDocs": {"url": "https://example.com/manual"},
}


def schemas_in(source, roots):
    """Each schema that the roots reach, once."""
    found, waiting = {}, list(roots)
    for schema in waiting:
        if not isinstance(schema, dict) or id(schema) in found:
            continue
        found[id(schema)] = schema
        waiting += [source.at(schema["$ref"])] if "$ref" in schema else []
        waiting += [schema.get(key) for key in _ONE]
        waiting += [x for key in _LISTS if isinstance(schema.get(key), list) for x in schema[key]]
        waiting += [x for key in _MAPS for x in schema.get(key, {}).values()]
    return list(found.values())


def keywords_for(schema, random):
    """Keywords that bear on a schema of this type, each with values to choose from."""
    types = schema.get("type", ["object", "array", "string", "number"])
    key, other = (random.choice([*schema.get("properties", ()), "other"]) for _ in range(2))
    some = [TEXT, WHOLE, {"minLength": 2}, {"minimum": 1}, {"const": "a"}, {"required": [key]}]
    found = {
        "type": ["string", "integer", "number", "object", "array", ["string", "null"]],
        "enum": [["a", "Ab1"], [0, 1], ["a", None]],
        "const": ["a", 1],
        "nullable": [True, False],
        "readOnly": [True],
        "writeOnly": [True],
        "madeUp": [1, TEXT],
        **dict.fromkeys(("not", "if", "then", "else"), some),
        **{each: [random.sample(some, 2), some[:1]] for each in ("allOf", "anyOf", "oneOf")},
    }
    if "string" in types:
        found |= {"minLength": [1, 3], "maxLength": [1, 3], "format": ["date", "uuid", "email"]}
        found["pattern"] = ["^a", "^[0-9]+$", "^(?!a)", "^(?!1)"]
    if "number" in types or "integer" in types:
        found |= dict.fromkeys(("minimum", "maximum", "multipleOf"), (1, 2, 10))
        found |= dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), (1, 10, True, False))
    if "array" in types:
        found |= dict.fromkeys(("minItems", "maxItems", "minContains", "maxContains"), (1, 2))
        found |= dict.fromkeys(("additionalItems", "unevaluatedItems"), (False, TEXT))
        found |= {"uniqueItems": [True, False], "contains": some, "prefixItems": [[TEXT], [WHOLE]]}
        found["items"] = [TEXT, WHOLE, [TEXT, WHOLE], False]
    if "object" in types:
        found |= dict.fromkeys(("minProperties", "maxProperties"), (1, 2, 3))
        found |= dict.fromkeys(("dependencies", "dependentRequired"), ({key: [other]},))
        found |= {
            "additionalProperties": [False, False, True, TEXT, WHOLE],
            "unevaluatedProperties": [False, TEXT],
            "required": [[key], [*dict.fromkeys([*schema.get("required", ()), key])]],
            "properties": [{**schema.get("properties", {}), key: each} for each in some[:2]],
            "patternProperties": [{f"^{key[:1]}": each} for each in (TEXT, WHOLE, False)],
            "propertyNames": [{"maxLength": 4}, {"pattern": "^[a-n]"}],
            "dependentSchemas": [{key: {"required": [other]}}],
        }
    return found


def change_keyword(schema, random):
    """Adds, removes or alters one keyword, and names it."""
    offered = keywords_for(schema, random)
    present = [key for key in schema if key in offered or key == "$ref"]
    key = random.choice(present if present and random.random() < 0.5 else list(offered))
    if key in schema and (key == "$ref" or random.random() < 0.3):
        del schema[key]
    elif isinstance(schema.get(key), list | dict) and schema[key] and random.random() < 0.5:
        members = schema[key]
        del members[random.choice(list(members) if isinstance(members, dict) else [0, -1])]
    elif key == "enum" and key in schema:
        schema[key].append("one more")
    else:
        schema[key] = copy.deepcopy(random.choice(offered[key]))
    return key


def change_note(holder, random):
    key = random.choice(list(NOTES))
    holder[key] = copy.deepcopy(NOTES[key])
    return key


def respell(schema, random):
    """Says the same in another way, and names the way."""
    ways = {"order of keywords": dict(reversed(schema.items()))}
    for key in ("required", "enum", "type"):
        if isinstance(schema.get(key), list):
            ways[f"order of {key}"] = {**schema, key: schema[key][::-1]}
    if "properties" in schema:
        ways["order of fields"] = {
            **schema,
            "properties": dict(reversed(schema["properties"].items())),
        }
    if "const" in schema and "enum" not in schema:
        rest = {key: value for key, value in schema.items() if key != "const"}
        ways["const as enum"] = {**rest, "enum": [schema["const"]]}
    if isinstance(schema.get("type"), str):
        ways["type as list"] = {**schema, "type": [schema["type"]]}
    idle = {
        "object": {"additionalProperties": True, "minProperties": 0},
        "array": {"minItems": 0, "uniqueItems": False},
        "string": {"minLength": 0},
    }
    for key, value in idle.get(str(schema.get("type")), {}).items():
        ways[f"idle {key}"] = {key: value, **schema}
    way = random.choice(list(ways))
    schema.clear()
    schema.update(ways[way])
    return way

"""`wiresmith import` beside datamodel-codegen on the same file, as whole processes."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Row, side_by_side
from ruamel.yaml import YAML

TOOLS = Path(sys.executable).parent
PROSE = (
    "What the depot last reported of this part of the shipment, as the carrier's scanner read it."
)


def schemas(count, prefix):
    """`count` messages. Each has a shape of its own, and shares one with nine others."""

    def record(**fields):
        described = {key: {**each, "description": PROSE} for key, each in fields.items()}
        return {"type": "object", "required": list(fields)[:2], "properties": described}

    found = {}
    for n in range(count):
        found[f"Site{n // 10}"] = record(code={"type": "string"}, bay={"type": "integer"})
        found[f"Load{n}"] = record(
            state={"type": "string", "enum": ["booked", "loaded", f"held_{n}"]},
            grams={"type": "integer", "minimum": 0},
            route={"type": "array", "items": {"$ref": f"{prefix}Site{n // 10}"}},
            note={"anyOf": [{"type": "string", "maxLength": 200}, {"type": "null"}]},
        )
        found[f"Moved{n}"] = record(
            type={"const": f"lane{n // 10}.moved{n}"},
            load={"$ref": f"{prefix}Load{n}"},
            at={"type": "string", "format": "date-time"},
        )
    return found


def union(count, prefix):
    return {"oneOf": [{"$ref": f"{prefix}Moved{n}"} for n in range(count)]}


def asyncapi(file, count=78):
    prefix = "#/components/schemas/"
    messages = {f"Moved{n}": {"payload": {"$ref": f"{prefix}Moved{n}"}} for n in range(count)}
    document = {
        "asyncapi": "2.6.0",
        "info": {"title": "Freight", "version": "1.0.0"},
        "channels": {"/": {"subscribe": {"message": union(count, "#/components/messages/")}}},
        "components": {"messages": messages, "schemas": schemas(count, prefix)},
    }
    YAML().dump(document, file)
    return [], "asyncapi"


def json_schema(file, count=85):
    document = {**union(count, "#/$defs/"), "$defs": schemas(count, "#/$defs/")}
    file.write_text(json.dumps(document, indent=2), "utf-8")
    return ["--events", "#"], "jsonschema"


def openapi(file, count=1410, reached=40):
    prefix = "#/components/schemas/"
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Freight", "version": "1.0.0"},
        "paths": {},
        "components": {"schemas": {"Event": union(reached, prefix), **schemas(count, prefix)}},
    }
    if file.suffix == ".json":
        file.write_text(json.dumps(document, indent=2), "utf-8")
    else:
        YAML().dump(document, file)
    return ["--events", f"{prefix}Event"], "openapi"


def compare(file, write, label, rounds):
    options, kind = write(file)

    def run(tool, *arguments):
        subprocess.run([TOOLS / tool, *arguments], cwd=file.parent, check=True, capture_output=True)

    def ours():
        shutil.rmtree(file.parent / "spec", ignore_errors=True)
        run("wiresmith", "import", file, *options)

    def peer():
        models = "--output-model-type pydantic_v2.BaseModel --formatters builtin --output peer.py"
        run("datamodel-codegen", "--input", file, "--input-file-type", kind, *models.split())

    name = f"`import`, {label} of {file.stat().st_size / 1000:,.0f} KB"
    return Row(name, *side_by_side(ours, peer, rounds), "run", 1)


def measure():
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        rows = [
            compare(top / "asyncapi.yaml", asyncapi, "AsyncAPI in YAML", 3),
            compare(top / "schema.json", json_schema, "JSON Schema", 3),
            compare(top / "openapi.json", openapi, "OpenAPI in JSON", 2),
            compare(top / "openapi.yaml", lambda file: openapi(file, 1850), "OpenAPI in YAML", 1),
        ]
    return rows, []

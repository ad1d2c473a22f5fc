"""The only calls to datamodel-code-generator and black. Each is imported when it is first used.

Run as a program, this module is the second process that `worker.py` starts. It reads a line of
JSON that holds a list of jobs, prints a line for each job, and ends when its input does.
"""

import ast
import gc
import json
import re
import sys
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any, TypedDict

TEMPLATES = Path(str(files("wiresmith.templates"))) / "python" / "datamodel"
# In code, black may respell quotes, escapes and exponents.
_RESPELLED = re.compile(r"'|\\|\de\+")
# Anywhere, it may change wide characters' lines, long lines, blank lines and docstrings' ends.
_ODD_LAYOUT = re.compile(r'[^\n -~]|.{89}|\n\n\n|""""|""" ')


class Job(TypedDict):
    """One module of models. It is plain JSON, so that another process can write it."""

    schema: dict[str, Any]
    options: dict[str, Any]


def write_models(job: Job) -> str:
    """The module's source, not yet formatted."""
    from datamodel_code_generator import generate

    with warnings.catch_warnings():
        # It warns of changes in its later releases, and we pin this one.
        warnings.simplefilter("ignore", FutureWarning)
        # By default it would respell the names of classes.
        options = {**job["options"], "custom_class_name_generator": str}
        return str(generate(job["schema"], custom_template_dir=TEMPLATES, **options))


def format_python(source: str) -> str:
    from black import format_str
    from black.mode import Mode, TargetVersion

    return format_str(source, mode=Mode({TargetVersion.PY311}))


def format_models(source: str) -> str:
    """The same as `format_python`, in a fraction of the time.

    Our template writes most classes in black's layout already, so black gets only the rest.
    """
    lines = source.split("\n")
    parts, done = [], 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and _is_formatted(node, lines):
            if (before := "\n".join(lines[done : node.lineno - 1])).strip():
                parts.append(format_python(before))
            parts.append("\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n")
            done = node.end_lineno or 0
    if (rest := "\n".join(lines[done:])).strip():
        parts.append(format_python(rest))
    return "\n\n".join(parts)


def _is_formatted(node: ast.ClassDef, lines: list[str]) -> bool:
    text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    code = (lines[each.lineno - 1] for each in node.body if not isinstance(each, ast.Expr))
    return not (
        node.decorator_list or _ODD_LAYOUT.search(text) or any(map(_RESPELLED.search, code))
    )


def _serve() -> None:
    gc.set_threshold(200_000, 50, 50)
    # The library imports most of itself on its first job, so give it one while the spec loads.
    options = {"input_file_type": "jsonschema", "output_model_type": "pydantic_v2.BaseModel"}
    write_models(Job(schema={"type": "object"}, options={**options, "formatters": []}))
    for line in sys.stdin:
        jobs, formatted = json.loads(line)
        for job in jobs:
            source = write_models(job)
            print(json.dumps(format_models(source) if formatted else source), flush=True)


if __name__ == "__main__":
    _serve()

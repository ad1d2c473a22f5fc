"""The only calls to datamodel-code-generator and black. Each is imported when it is first used.

Run as a program, this module is the second process that `worker.py` starts. It reads a line of
JSON that holds a list of jobs, prints a line for each job, and ends when its input does.
"""

import gc
import json
import sys
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any, TypedDict

TEMPLATES = Path(str(files("wiresmith.templates"))) / "python" / "datamodel"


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


def _serve() -> None:
    gc.set_threshold(200_000, 50, 50)
    # The library imports most of itself on its first job, so give it one while the spec loads.
    options = {"input_file_type": "jsonschema", "output_model_type": "pydantic_v2.BaseModel"}
    write_models(Job(schema={"type": "object"}, options={**options, "formatters": []}))
    for line in sys.stdin:
        jobs, formatted = json.loads(line)
        for job in jobs:
            source = write_models(job)
            print(json.dumps(format_python(source) if formatted else source), flush=True)


if __name__ == "__main__":
    _serve()

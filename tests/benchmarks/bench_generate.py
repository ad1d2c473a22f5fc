"""`wiresmith generate` beside datamodel-codegen and Modelina, as whole processes."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Row
from large_spec import write_spec

ROOT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
THREE = ["--only", "schema,python,docs"]
# It takes 200 MB and no test needs it, so it is not among the packages of tests/node.
MODELINA = "@asyncapi/modelina@5.10.1"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "WIRESMITH_CACHE_DIR": str(folder / "cache")}
        self.edits = itertools.count()
        files = sorted((folder / "spec").rglob("*.yaml"), key=lambda file: file.stat().st_size)
        self.edited = files[len(files) // 2]
        self.original = self.edited.read_text()

    def seconds(self, tool, *arguments):
        start = time.perf_counter()
        command = [TOOLS / tool, *arguments]
        subprocess.run(command, cwd=self.folder, env=self.env, check=True, capture_output=True)
        return time.perf_counter() - start

    def cold(self, *arguments):
        for name in ("cache", "generated"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.seconds("wiresmith", "generate", *arguments)

    def edit(self):
        """Gives one field of a middling file a limit that it has not had before."""
        limited = f"\n        type: string\n        max_length: {1000 + next(self.edits)}\n"
        text = self.original.replace(
            "\n        type: string\n        doc", f"{limited}        doc", 1
        )
        assert text != self.original
        self.edited.write_text(text)

    def after_an_edit(self):
        self.edit()
        return self.seconds("wiresmith", "generate", *THREE)

    def peer(self, *formatters):
        options = "--input-file-type jsonschema --output-model-type pydantic_v2.BaseModel"
        arguments = ["--input", "all.json", "--output", "peer.py", *options.split()]
        return self.seconds("datamodel-codegen", *arguments, "--formatters", *formatters)

    def write_one_schema(self):
        """The peer's fastest input: each payload and shape once, and no frames."""
        definitions = {}
        for name in ("event.json", "command.json"):
            schema = json.loads((self.folder / "generated" / "schema" / name).read_bytes())
            definitions |= schema["$defs"]
        (self.folder / "all.json").write_text(json.dumps({"$defs": definitions}))

    def save_under_watch(self):
        """From the save until every target is written."""
        command = [TOOLS / "wiresmith", "generate", "--watch"]
        options = {"cwd": self.folder, "env": self.env, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as watcher:
            runs = (line for line in watcher.stdout if line.startswith("Watching"))
            next(runs)
            times = []
            for _ in range(5):
                time.sleep(0.2)
                start = time.perf_counter()
                self.edit()
                next(runs)
                times.append(time.perf_counter() - start)
            watcher.terminate()
        # The median, since the best would hide the wait for the next look at the files.
        return sorted(times)[2]


def compare(project, label, rounds):
    project.cold("--only", "schema")
    project.write_one_schema()
    jobs = [
        lambda: project.peer("builtin"),
        lambda: project.peer("black", "isort"),
        lambda: project.cold("--only", "docs"),
        lambda: project.cold(*THREE),
        project.after_an_edit,
    ]
    runs = [[job() for job in jobs] for _ in range(rounds)]
    peer, with_black, docs, cold, edited = map(min, zip(*runs, strict=True))
    return cold, [
        Row(f"`generate`, nothing cached{label}", cold, peer, "run", 1),
        Row(f"the same, against `--formatters black isort`{label}", cold, with_black, "run"),
        Row(f"`generate` after editing a field{label}", edited, peer, "run", 2),
        Row(f"`generate --only docs`{label}", docs, peer, "run"),
        Row(f"a save under `--watch`{label}", project.save_under_watch(), peer, "save"),
    ]


def against_modelina(project, label, rounds):
    """Python and TypeScript from the same AsyncAPI document, with nothing cached."""
    installed = Path(sys.prefix) / "modelina"
    install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", installed, MODELINA]
    subprocess.run(install, check=True)
    project.env["NODE_PATH"] = str(installed / "node_modules")
    project.cold("--only", "asyncapi")
    shutil.copy(project.folder / "generated/asyncapi/asyncapi.json", project.folder)
    script = Path(__file__).with_name("modelina.cjs")
    runs = [
        (
            project.cold("--spec", "asyncapi.json", "--only", "python,typescript"),
            project.seconds(shutil.which("node"), script, "asyncapi.json", "models"),
        )
        for _ in range(rounds)
    ]
    name = f"`generate` from AsyncAPI, against Modelina{label}"
    return Row(name, *map(min, zip(*runs, strict=True)), "run", 2)


def measure():
    with tempfile.TemporaryDirectory() as name:
        pinecall, small, large = (Path(name) / each for each in ("pinecall", "small", "large"))
        shutil.copytree(ROOT / "spec", pinecall / "spec")
        write_spec(small / "spec", 1)
        write_spec(large / "spec", 10)
        _, rows = compare(Project(pinecall), "", rounds=3)
        rows.append(against_modelina(Project(pinecall), "", rounds=2))
        tenfold, large_rows = compare(Project(large), ", large spec", rounds=1)
        once = min(Project(small).cold(*THREE) for _ in range(2))
    growth = f"Generating ten times the spec takes {tenfold / once:.1f} times as long (target 12)."
    return rows + large_rows, [growth]

"""The TypeScript codec beside the manual's Ajv recipe: time to a first frame, and bundle size."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import Row
from large_spec import write_spec

from wiresmith.loader import load_spec
from wiresmith.targets.typescript import emit
from wiresmith.values.lowering import frames_schema
from wiresmith.values.samples import Samples

ROOT = Path(__file__).parents[2]
MODULES = ROOT / "tests" / "node" / "node_modules"
ESBUILD = [MODULES / ".bin" / "esbuild", "--format=esm", "--target=es2022", "--log-level=error"]
OURS = 'export { decodeEvent } from "./codec.js";'
AJV = """
import { Ajv2020 } from "ajv/dist/2020.js";
import schema from "./event.json" with { type: "json" };
const isEvent = new Ajv2020({ ownProperties: true, validateFormats: false }).compile(schema);
export function decodeEvent(text) {
  const frame = JSON.parse(text);
  if (!isEvent(frame)) throw new Error("refused");
  return frame;
}
"""
TIMED = """
const start = performance.now();
(await import(process.argv[2])).decodeEvent(process.argv[3]);
console.log((performance.now() - start) / 1000);
"""


def compare(spec, label, folder):
    """The rows for time, and a note on size."""

    def run(*command):
        return subprocess.check_output(command, cwd=folder)

    folder.mkdir()
    package = emit(spec)
    schema = json.dumps(frames_schema(spec, "event"))
    programs = {"ours.js": OURS, "ajv.js": AJV, "timed.js": TIMED, "event.json": schema}
    for path, text in (package | programs).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    (folder / "node_modules").symlink_to(MODULES)
    sizes = []
    for side in ("ours", "ajv"):
        run(*ESBUILD, "--bundle", "--minify", f"--outfile={side}.min.js", f"{side}.js")
        sizes.append((folder / f"{side}.min.js").stat().st_size)

    frame = json.dumps(Samples(spec).frames(next(iter(spec.messages["event"].values())))[0])
    rows = []
    for suffix, how in ((".js", ""), (".min.js", ", bundled")):
        times = [
            [
                float(run("node", "--no-warnings", "timed.js", f"./{side}{suffix}", frame))
                for side in ("ours", "ajv")
            ]
            for _ in range(3 if label else 7)
        ]
        name = f"TypeScript: import and first decode{how}{label}"
        rows.append(Row(name, *map(min, zip(*times, strict=True)), "process", 5))
    ours, ajv = sizes
    return rows, (
        f"A minified bundle of `decodeEvent`{label}: {ours / 1000:.0f} KB, and {ajv / 1000:.0f} KB"
        f" with Ajv: {ours / ajv:.0%} (target 50%{', missed' * (2 * ours > ajv)})."
    )


def measure():
    if not (MODULES / "esbuild").is_dir():
        return [], ["TypeScript was not measured: it needs `npm install` in tests/node."]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        large = load_spec(write_spec(folder / "spec", 10))
        results = [
            compare(load_spec(ROOT / "spec"), "", folder / "pinecall"),
            compare(large, ", large spec", folder / "large"),
        ]
    return [row for rows, _ in results for row in rows], [note for _, note in results]

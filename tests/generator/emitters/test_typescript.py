"""The TypeScript module, judged by the compiler."""

import json
import re
import subprocess
import sys

from support.node import MODULES, all_specs, ask, example_frames, hostile_spec, needs, node
from support.specs import ROOT, pinecall_spec
from wiresmith.emitters.typescript import emit
from wiresmith.model.spec import DIRECTIONS
from wiresmith.model.types import ObjectType

TSC = [
    MODULES / "typescript" / "bin" / "tsc",
    *"--strict --module nodenext --target es2022 --lib es2022 --skipLibCheck".split(),
]
STRICTEST = """
    --exactOptionalPropertyTypes --noUnusedLocals --verbatimModuleSyntax --erasableSyntaxOnly
    --declaration --isolatedDeclarations
""".split()
# Loading the DOM's or Node's declarations for this alone would take seconds.
CONSOLE = "declare const console: { log(text: string): void };"


def compile_files(folder, files, *flags):
    for path, text in {"package.json": '{"type": "module"}', **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    node(*TSC, *flags, *(path for path in files if path.endswith(".ts")), cwd=folder)


def wrong_frames(spec, direction, frame):
    yield {**frame, "type": "no such type"}
    yield {**frame, "unknown": 1}
    yield {key: value for key, value in frame.items() if key != "data"}
    payload = spec.shapes[spec.messages[direction][frame["type"]].payload].type
    if isinstance(payload, ObjectType):
        yield {**frame, "data": {**frame["data"], "unknown": 1}}
        yield {**frame, "data": 5}
        for name in [field.name for field in payload.fields if not field.optional]:
            yield {**frame, "data": {k: v for k, v in frame["data"].items() if k != name}}


@needs("typescript")
def test_examples_compile_and_wrong_frames_do_not(tmp_path):
    files = {}
    for name, spec in all_specs().items():
        lines = ['import type * as wire from "./index.js";']
        for direction in DIRECTIONS:
            for frame in example_frames(spec, direction):
                check = f"satisfies wire.Any{direction.title()};"
                lines.append(f"({json.dumps(frame)}) {check}")
                for wrong in wrong_frames(spec, direction, frame):
                    lines += ["// @ts-expect-error", f"({json.dumps(wrong)}) {check}"]
        files[f"{name}/index.ts"] = emit(spec)["index.ts"]
        files[f"{name}/use.ts"] = "\n".join(lines)
    compile_files(tmp_path, files, "--noEmit")


USE = """
import { COMMANDS, EVENTS } from "./index.js";
import type * as wire from "./index.js";

export function narrows(event: wire.AnyEvent, choice: wire.Choice): number | null | string {
  if (event.type === "__proto__") return event.data.__proto__;
  // @ts-expect-error
  if (event.type === "same") return event.data.$ref;
  return choice.again ? choice.again.note : null;
}
({ mood: "unheard of" }) satisfies wire.EventsByType["same"]["data"];
({ of: [{ error: "a" }, -1, null] }) satisfies wire.Array;
({ a: [{ b: {} }] }) satisfies wire.Tree;
({ left: { right: { left: null } } }) satisfies wire.Loop;
COMMANDS.same.lands_as satisfies readonly ["same", "__proto__"];
// @ts-expect-error
({ mood: 1 }) satisfies wire.SameEvent;
// @ts-expect-error
({ wait: null }) satisfies wire.SameEvent;
// @ts-expect-error
({ error: "b" }) satisfies wire.Object;
// @ts-expect-error
({ a: [1] }) satisfies wire.Tree;
// @ts-expect-error
({ note: "none" }) satisfies wire.Choice;
// @ts-expect-error
({ note: "two", leaf: null, valueOf: 1 }) satisfies wire.Choice;
// @ts-expect-error
({ note: "two", leaf: "a", again: { note: "", leaf: "b" } }) satisfies wire.Choice;
// @ts-expect-error
[1] satisfies wire.Empty;
console.log(JSON.stringify([EVENTS, COMMANDS]));
"""


@needs("typescript")
def test_hostile_types_narrow_and_the_registries_hold_the_spec(tmp_path):
    spec = hostile_spec()
    files = {
        **emit(spec),
        "use.ts": USE + CONSOLE,
        "pinecall.ts": emit(pinecall_spec())["index.ts"],
    }
    compile_files(tmp_path, files, *STRICTEST)
    events, commands = json.loads(node(tmp_path / "use.js"))
    assert events == {type_: {"ephemeral": type_ == "a:b@c+d"} for type_ in spec.messages["event"]}
    refusals = {"__proto__": spec.messages["command"]["same"].refusals["__proto__"]}
    assert commands == {
        "same": {
            "scope": "*/\u2028",
            "lands_as": ["same", "__proto__"],
            "refusals": {**refusals, "$ref": "missing.json"},
        }
    }


@needs("typescript")
def test_an_editor_completes_open_enums_and_sees_only_our_tags(tmp_path):
    before = emit(hostile_spec())["index.ts"] + 'const event: SameEvent = { mood: "'
    (tmp_path / "index.ts").write_text(before + '" };', encoding="utf-8")
    shown = ask("editor.js", [str(tmp_path / "index.ts"), len(before)])
    assert sorted(shown["completions"]) == ["calm", "cross"]
    assert {name for name, tag in shown["tags"] if tag != "defaultValue"} == {
        "SameEventFrame",
        "SameEvent",
        "wait",
    }


def test_comments_say_what_types_cannot():
    assert (
        "  /**\n   * Limits: integer, ≥ 1.\n   * Unit: ms.\n   *\n"
        "   * @defaultValue `5`\n   * @deprecated No.\n   */\n  wait?: number;\n"
    ) in emit(hostile_spec())["index.ts"]


@needs("typescript")
@needs("ajv")
def test_the_manuals_examples_print_what_it_shows(tmp_path):
    page = (ROOT / "docs" / "other-languages.md").read_text("utf-8")
    code, printed = (
        "".join(re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S))
        for language in ("ts", "text")
    )
    (tmp_path / "node_modules").symlink_to(MODULES)
    files = {
        f"generated/{path}": (ROOT / "generated" / path).read_text("utf-8")
        for path in ("typescript/index.ts", "schema/event.json")
    }
    flags = ["--resolveJsonModule", "--outDir", "out"]
    compile_files(tmp_path, {**files, "app.ts": code + CONSOLE}, *flags)
    # Some versions of Node call JSON modules experimental.
    assert node("--no-warnings", tmp_path / "out" / "app.js") == printed != ""


def test_neither_emitter_loads_the_python_targets_libraries():
    script = (
        "import sys, wiresmith.emitters.typescript, wiresmith.emitters.asyncapi;"
        "assert not {'black', 'datamodel_code_generator'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

"""The TypeScript module, judged by the compiler."""

import json
import subprocess
import sys

import pytest

from support.node import MODULES, TSC, all_specs, ask, examples, hostile_spec, needs, node
from support.specs import pinecall_spec
from wiresmith.model.types import ConstType, ObjectType
from wiresmith.targets.typescript import emit

STRICTEST = """
    --exactOptionalPropertyTypes --noUnusedLocals --verbatimModuleSyntax --erasableSyntaxOnly
    --declaration --isolatedDeclarations
""".split()


def compile_files(folder, files, *flags):
    for path, text in {"package.json": '{"type": "module"}', **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    node(*TSC, *flags, *(path for path in files if path.endswith(".ts")), cwd=folder)


def wrong_values(spec, type_, value):
    """Edits of an object, and of the objects that it must hold, that the compiler can see."""
    type_ = spec.resolve(type_)
    if isinstance(type_, ObjectType):
        if not type_.open:
            yield {**value, "unknown": 1}
        for field in [field for field in type_.fields if not field.optional]:
            yield {key: each for key, each in value.items() if key != field.name}
            if isinstance(field.type, ConstType):
                yield {**value, field.name: "no such value"}
            if isinstance(spec.resolve(field.type), ObjectType):
                yield {**value, field.name: 5}
                for inner in wrong_values(spec, field.type, value[field.name]):
                    yield {**value, field.name: inner}


@needs("typescript")
@pytest.mark.slow
def test_examples_compile_and_wrong_frames_do_not(tmp_path):
    files = {}
    for name, spec in all_specs().items():
        lines = ['import type * as wire from "./index.js";']
        for message, frame in examples(spec):
            noun = message.direction.title()
            lines.append(f"({json.dumps(frame)}) satisfies wire.Any{noun};")
            # A whole-frame message may take what another refuses.
            own = f"{noun}sByType[{json.dumps(message.type)}]"
            target = own if spec.untagged(message.direction) else f"Any{noun}"
            for wrong in wrong_values(spec, spec.frame_type(message), frame):
                lines += ["// @ts-expect-error", f"({json.dumps(wrong)}) satisfies wire.{target};"]
        # An example may hold a tag that an open union does not know, which a writer would cast.
        module = emit(spec)["index.d.ts"].replace('"(other)"; [key', "string; [key")
        files[f"{name}/index.d.ts"] = module.replace("0.5; [key", "number; [key")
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
@pytest.mark.slow
def test_hostile_types_narrow_and_the_registries_hold_the_spec(tmp_path):
    spec = hostile_spec()
    files = {
        **emit(spec),
        "use.ts": USE,
        "pinecall.d.ts": emit(pinecall_spec())["index.d.ts"],
    }
    (tmp_path / "node_modules").symlink_to(MODULES)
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


USE_LAYOUTS = """
import { COMMANDS, REPLIES } from "./rpc.js";
import type * as rpc from "./rpc.js";
import type * as flat from "./flat.js";

export function narrows(event: flat.AnyEvent, part: rpc.Part, op: rpc.Op): string | number {
  if (event.event === "delta") return event.from ?? event.text;
  if (event.event === "either") return event.a ?? event.b;
  if (event.event === undefined) return event.text;
  if (op.op === 0) return op.every;
  switch (part.kind) {
    case "words": return part.text;
    case "picture": return part.width;
  }
  // @ts-expect-error
  part satisfies never;
  return part.kind;
}
const head = { jsonrpc: "2.0", id: 1 } as const;
({ ...head, method: "tools/list" }) satisfies rpc.AnyCommand;
({ ...head, method: "tools/list", params: null }) satisfies rpc.AnyCommand;
({ ...head, method: "$/pick", params: { day: null, level: 5 } }) satisfies rpc.AnyCommand;
({ size: 1, text: "", link: null, more: 1 }) satisfies rpc.ResultsByCommand["tools/call"];
({ kind: "video" as "(other)", url: "" }) satisfies rpc.Part;
7 satisfies rpc.EventsByType["progress"]["params"]["code"];
[1] satisfies rpc.AnyEvent;
-32001 satisfies keyof (typeof COMMANDS)["tools/call"]["refusals"];
// @ts-expect-error
({ ...head, method: "tools/call" }) satisfies rpc.AnyCommand;
// @ts-expect-error
({ ...head, method: "$/pick", params: { day: null } }) satisfies rpc.AnyCommand;
// @ts-expect-error
({ kind: "words" }) satisfies rpc.Part;
// @ts-expect-error
[1] satisfies rpc.ResultsByCommand["tools/list"];
// @ts-expect-error
2 satisfies rpc.Level;
console.log(JSON.stringify([COMMANDS["tools/call"], REPLIES]));
"""


@needs("typescript")
@pytest.mark.slow
def test_every_layout_narrows_and_the_registries_hold_replies(tmp_path):
    files = {
        f"{name}.{suffix}": emit(all_specs()[name])[f"index.{suffix}"]
        for name in ("rpc", "flat")
        for suffix in ("js", "d.ts")
    }
    compile_files(tmp_path, {**files, "use.ts": USE_LAYOUTS}, *STRICTEST)
    call, replies = json.loads(node(tmp_path / "use.js"))
    assert (call["returns"], call["refusals"]) == ("Output", {"-32001": "No such tool."})
    assert replies == {
        "id": "id",
        "result": {"event": "result", "id": ["id"], "value": ["result"]},
        "refusal": {
            "event": "failure",
            "id": ["id"],
            "code": ["error", "code"],
            "malformed": -32602,
        },
    }
    assert "/** @experimental */\nexport interface ToolsListCommandFrame" in files["rpc.d.ts"]
    assert "format `uuid`.\n   *\n   * @experimental\n   */\n  trace?" in files["rpc.d.ts"]


@needs("typescript")
@pytest.mark.slow
def test_an_editor_completes_open_enums_and_sees_only_our_tags(tmp_path):
    before = emit(hostile_spec())["index.d.ts"] + 'const event: SameEvent = { mood: "'
    (tmp_path / "index.d.ts").write_text(before + '" };', encoding="utf-8")
    shown = ask("editor.js", [str(tmp_path / "index.d.ts"), len(before)])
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
    ) in emit(hostile_spec())["index.d.ts"]


def test_neither_emitter_loads_the_python_targets_libraries():
    script = (
        "import sys, wiresmith.targets.typescript, wiresmith.targets.asyncapi;"
        "assert not {'black', 'datamodel_code_generator'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

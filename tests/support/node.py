"""Runs the tools that tests/node installs, and holds the specs that they are tried on."""

import functools
import json
import os
import shutil
import subprocess

import pytest
from hypothesis import Phase, given, settings

from support.layouts import FLAT, RPC
from support.random_specs import load_data, specs
from support.specs import ROOT, load_text, pinecall_spec, write_files
from wiresmith.targets.typescript import emit
from wiresmith.values.samples import Samples

FOLDER = ROOT / "tests" / "node"
MODULES = FOLDER / "node_modules"
ESBUILD = MODULES / ".bin" / "esbuild"
# With no --skipLibCheck, which would skip our declarations too. Zod's need the DOM's `URL`.
TSC = [
    MODULES / "typescript" / "bin" / "tsc",
    *"--strict --module nodenext --target es2022 --lib es2022,dom".split(),
    *"--typeRoots none --skipDefaultLibCheck".split(),
]


def needs(package):
    present = shutil.which("node") and (MODULES / package).is_dir()
    return pytest.mark.skipif(
        not present and not os.environ.get("WIRESMITH_REQUIRE_NODE"),
        reason=f"the checks with {package} need Node.js, and `npm install` in tests/node",
    )


def node(*arguments, **options):
    """What Node prints, provided that it succeeds and warns of nothing."""
    done = subprocess.run(
        ["node", *arguments], capture_output=True, encoding="utf-8", timeout=180, **options
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout[:6000] + done.stderr[:6000]
    return done.stdout


def ask(script, question):
    return json.loads(
        node(FOLDER / script, input=json.dumps(question).replace("Infinity", "1e999"))
    )


def write(spec, folder):
    write_files(emit(spec), folder)
    return folder


def compiled(specs, root):
    """Each spec's package, where Node can import it."""
    (root / "node_modules").symlink_to(MODULES)
    return [write(spec, root / f"spec{number}") for number, spec in enumerate(specs)]


def install(files, project):
    """A package's files, where a program in `project` imports it by name, beside what it needs."""
    modules = project / "node_modules"
    package = modules / json.loads(files["package.json"])["name"]
    write_files(files, package)
    for name in ("ws", "zod"):
        (modules / name).symlink_to(MODULES / name)


def survives_javascript(value):
    """Whether it is JSON that `JSON.parse` reads without rounding an integer."""
    integers = []
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return False
    json.loads(text, parse_int=lambda digits: integers.append(int(digits)))
    return all(abs(each) < 2**53 for each in integers)


def examples(spec):
    """Each message with each of its example frames."""
    samples = Samples(spec)
    messages = [message for page in spec.pages for message in page.messages]
    return [(message, frame) for message in messages for frame in samples.frames(message)]


def example_frames(spec, direction):
    return [frame for message, frame in examples(spec) if message.direction == direction]


HOSTILE = r"""
title: "@ts-nocheck */\u2028oops("
protocol:
  name: a+b
  version: "1 */\u2028oops("
  doc: &doc "*/ oops( /* \u2028oops( \u2029 \u202e {{ x }} <script> \\\n@deprecated @see a"
  envelopes:
    event:
      constructor: {type: string, optional: true}
events:
  __proto__:
    doc: *doc
    fields:
      __proto__: {type: integer, doc: *doc}
      toString: {type: string, optional: true}
      valueOf: {type: string}
      new: {type: string, pattern: "^a*/$", optional: true, default: "a/"}
      "a\u2028\"b": {enum: {"*/": *doc, "\u2028": Line.}, optional: true}
    examples: [{__proto__: 1, valueOf: a}]
  a:b@c+d:
    ephemeral: true
    fields:
      $ref: {type: string}
      $id: {type: string, optional: true}
      properties: {type: object, optional: true, default: {a: [{$ref: missing.json}]}}
      default: {type: any, optional: true, default: {$id: same}}
      examples: {type: Tree, optional: true, doc: A tree., default: {}}
      schemaFormat: {type: string, optional: true}
      traits: {type: "Array[]", optional: true}
    examples: [{$ref: missing.json}, {$ref: "#/nowhere", $id: same}]
  same:
    name: SameEvent
    deprecated: "Gone */ oops("
    fields:
      mood: {enum: [calm, cross], open: true, optional: true}
      wait: {type: integer, minimum: 1, unit: ms, optional: true, default: 5, deprecated: No.}
  empty: {fields: {}}
commands:
  same:
    data: Choice
    scope: "*/\u2028"
    lands_as: [same, __proto__]
    refusals: {__proto__: *doc, $ref: missing.json}
    examples: [{note: a, leaf: null}, {note: a, again: {note: b, valueOf: 1}}]
shapes:
  Choice:
    exactly_one_of: [again, leaf, valueOf]
    fields:
      note: {type: string}
      again: {type: Choice, optional: true}
      leaf: {type: string | null, optional: true}
      valueOf: {type: integer, optional: true}
  Loop:
    exactly_one_of: [left, right]
    fields:
      left: {type: Loop | null, optional: true}
      right: {type: Either, optional: true}
  Either: {type: Loop | Choice}
  Tree: {type: "map<Tree | Tree[]>", examples: [{$ref: {}}, {a: {}}]}
  Array: {fields: {of: {type: "(Object | Record | null)[]"}}}
  Object: {fields: {error: {type: Error}}}
  Error: {enum: [a]}
  Record: {type: Promise, doc: An alias.}
  Promise: {const: -1}
  Key: {type: string}
  Function: {type: string}
  AnyEvent: {type: string}
  EventsByType: {type: string}
  CommandsByType: {type: string}
  ExactlyOneOf: {type: string}
  WhenAbsent: {type: string}
  EVENTS: {type: string}
"""


CONNECTIONS = {
    "both_ways": """
protocol: {name: both, version: 1.0.0, preset: json-rpc}
commands:
  add: {fields: {terms: "[number, ...number]"}, returns: number}
  note: {fields: {text: string}}
events:
  ask: {fields: {text: string}, returns: boolean, refusals: {-1: Declined.}}
  tick: {}
""",
    "opcodes": """
protocol:
  name: opcodes
  version: 1.0.0
  frames: {tag: op, payload: d}
  readers: {event: tolerant, command: tolerant}
  null_is_absent: {event: true, command: false}
  envelopes:
    command: {n: {type: integer, minimum: 1}}
    event: {n: {type: integer, optional: true}}
    request: {trace: {type: string, optional: true}}
  replies:
    id: n
    result: {event: reply, id: n, value: d.value}
    refusal: {event: reply, id: n, message: d.why}
commands:
  ping: {tag: 1, answered_by: pong}
  get: {tag: 2, fields: {key: {type: string, optional: true}}, returns: integer}
  req: {frame: Req}
  stop: {frame: Stop}
  audio: {binary: true}
events:
  hello:
    tag: 0
    fields:
      at: "[integer, string | null]"
      never_null: {type: string, optional: true, null_is_absent: false}
      sealed: {type: Sealed, optional: true}
  pong: {tag: 1}
  reply:
    tag: 3
    fields: {value: {type: any, optional: true}, why: {type: string, optional: true}}
shapes:
  Req: {type: "[Verb, string, ...Filter]", examples: [[REQ, a, {limit: 1}, {}]]}
  Verb: {const: REQ}
  Stop: {type: "[StopVerb, string]"}
  StopVerb: {const: STOP}
  Filter: {closed: true, fields: {limit: {type: integer, optional: true}}}
  Sealed: {closed: true, fields: {a: integer}}
""",
    "broker": """
protocol: {name: broker, version: 1.0.0}
events:
  anywhere: {frame: Count}
  placed: {frame: Order, topic: ["orders.{region}.placed", "old.v1/{id}"]}
  paid: {frame: Order, topic: "orders.{region}.paid"}
  counted: {frame: Count, topic: counts}
  joined: {tag: user joined, topic: users, fields: {name: string}}
  left: {fields: {name: string}}
commands:
  place: {frame: Order, topic: orders}
shapes:
  Order: {fields: {id: string}}
  Count: {fields: {count: integer}}
""",
}


@functools.cache
def hostile_spec():
    return load_text(HOSTILE)


@functools.cache
def random_files():
    drawn = []

    @settings(phases=[Phase.generate])
    @given(specs())
    def collect(files):
        drawn.append(files)

    collect()
    return sorted(drawn, key=lambda files: -len(str(files)))[: len(drawn) // 4]


@functools.cache
def all_specs():
    """By name: Pinecall's, the hostile one, those that lack a direction, and random ones."""
    return {
        "pinecall": pinecall_spec(),
        "hostile": hostile_spec(),
        "rpc": load_text(RPC),
        "flat": load_text(FLAT),
        "no_commands": load_text("events: {ping: {fields: {}}}"),
        "no_events": load_text("commands: {ping: {fields: {}}}"),
        "no_messages": load_text(""),
        **{f"random_{number}": load_data(files) for number, files in enumerate(random_files())},
    }

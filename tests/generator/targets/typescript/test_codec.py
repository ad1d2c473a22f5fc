"""The TypeScript codec, judged by the generated Python package and by the compiler."""

import json
import random
import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support.mutations import mutated
from support.node import (
    CONNECTIONS,
    ESBUILD,
    FOLDER,
    MODULES,
    TSC,
    all_specs,
    compiled,
    example_frames,
    needs,
    node,
    survives_javascript,
    write,
)
from support.specs import import_package, load_text
from wiresmith.model.reading import declared
from wiresmith.model.spec import DIRECTIONS
from wiresmith.model.types import ObjectType
from wiresmith.targets.typescript.names import class_name
from wiresmith.values.dispatch import Dispatcher

pytestmark = needs("zod")
NO_EVAL = "--disallow-code-generation-from-strings"

CORNERS = r"""
protocol: {name: corners, version: spring, null_is_absent: NULL_IS_ABSENT}
events:
  a: &a {data: Everything}
  loose: {frame: Loose}
  tight: {frame: Tight}
  row: {frame: Row}
commands:
  a: *a
  loose: {frame: Loose}
  tight: {frame: Tight}
shapes:
  Everything:
    fields:
      short: {type: string, min_length: 2, max_length: 2, optional: true}
      one: {type: string, pattern: "^.$", optional: true}
      digit: {type: string, pattern: '^\d\s?\w*$', optional: true}
      at: {type: string, format: date-time, optional: true}
      now: {type: integer, formerly: [then, toString], optional: true}
      any: {type: any, optional: true}
      counts: {type: "map<integer>", optional: true}
      mood: {enum: [calm], optional: true}
      pet: {type: Pet, optional: true}
      wild: {type: Wild, optional: true}
      loose: {type: Loose, optional: true}
      choice: {type: Choice, optional: true}
      tree: {type: Tree, optional: true}
      held: {type: Held, optional: true}
      lists: {type: "integer[][]", optional: true}
      either: {type: "integer[][] | string[][]", optional: true}
  Pet: {one_of: [Cat, Dog], tag: kind}
  Wild: {one_of: [Cat, Dog], tag: kind, open: true}
  Cat: {fields: {kind: {const: 1, formerly: [sort]}, lives: {type: integer, optional: true}}}
  Dog: {fields: {kind: {const: 2}}}
  Loose: {open: true, fields: {id: {type: integer, formerly: [key]}}}
  Tight: {fields: {key: integer}}
  Row: {type: "(integer | string)[]", max_items: 2}
  Held: {fields: {value: any | string}}
  Choice:
    exactly_one_of: [a, b]
    fields:
      a: {type: integer, optional: true, formerly: [c]}
      b: {type: string | null, optional: true}
  Tree: {type: Left | Right}
  Left: {fields: {next: {type: Tree, optional: true}, left: {const: true}}}
  Right: {fields: {next: {type: Tree, optional: true}, right: {const: true}}}
"""
PETS = [{"kind": 1}, {"kind": 2.0}, {"kind": 3, "x": 1}, {"kind": "1"}, {"kind": True}, {"sort": 1}]
CORNER_VALUES = {
    "short": ["😀", "😀😀", "a😀😀", "ab"],
    "one": ["😀", "\n", "\u2028", "a\n"],
    "digit": ["1", "١", "1\ufeff", "1\x85", "1é", "1\n\n"],
    "at": ["2016-12-31T23:59:60Z", "2023-02-29T00:00:00Z", "2026-01-15t09:30:00.123456789z"],
    "now": [2.0, 2.5, True, None],
    "then": [1, None],
    "toString": [1, None],
    "__proto__": [{"short": 1}, None],
    "any": [None, {"__proto__": {"a": 1}}, "\ud800", {"\udc00": 1}, "😀한", "\\ud83d\ude00"],
    "counts": [{"__proto__": 1}, {"__proto__": "a"}, {"constructor": 1}, []],
    "mood": ["calm", "new", 1],
    "pet": [*PETS, {"sort": 2}, {"sort": 3}, {"kind": 1, "sort": 1}, {"kind": 1, "lives": None}],
    "wild": [*PETS, {"sort": 3}, {}],
    "loose": [{"id": 1, "__proto__": 2}, {"key": 1}, {"id": 1, "key": "a"}, {"id": 1, "key": None}],
    "choice": [{}, {"a": 1, "b": None}, {"a": None, "b": None}, {"c": 1}, {"c": 1, "b": "a"}],
    "\ud800__proto__": [1],
    "held": [{}, {"value": None}],
}


def nested(depth, opening, middle, closing):
    return opening * depth + middle + closing * depth


def corner_texts():
    payloads = [{key: value} for key, values in CORNER_VALUES.items() for value in values]
    payloads += [{"now": now, "then": 1, "toString": 2} for now in (None, 0)]
    frames = [{"type": "a", "data": each} for each in payloads]
    frames += [{"key": 1}, {"id": 1}, {"key": 1, "x": 1}, {"type": "b", "id": 1}, [1, "a"], [1] * 3]
    frames += [{"type": tag, "data": 1} for tag in ("b", "toString", "__proto__", 1)]
    texts = [json.dumps(frame) for frame in frames]
    inner = [f'"any":{nested(n, "[", core, "]")}' for n in range(196, 202) for core in ("", "1")]
    inner += ['"any":1e999', '"any":NaN', '"now":"a","now":1']
    inner.append('"any":' + nested(10**5, "[", "", "]"))
    inner.append('"tree":' + nested(197, '{"next":', '{"left":true}', ',"left":true}'))
    # Each level fits the last member alone, so a reader that remembers nothing would never end.
    for leaf in ('{"right":true}', '{"right":true,"x":1}', '{"right":1}'):
        inner.append('"tree":' + nested(60, '{"next":', leaf, ',"right":true}'))
    texts += [f'{{"type":"a","data":{{{each}}}}}' for each in inner]
    return [*texts, "", "null", "5", "{", '\ufeff{"id":1}']


def in_python(package, direction, strict, text, topic=None):
    try:
        frame = getattr(package, f"decode_{direction}")(text, strict=strict, topic=topic)
    except package.WireError:
        return None
    known = not type(frame).__name__.startswith("Unrecognized")
    return package.message_type(frame) if known else None, json.loads(package.encode(frame))


def compare(corpus, folder):
    """`corpus` pairs specs with their (direction, text, topic if any). Returns Python's answers."""
    questions, expected = [], []
    folders = compiled([spec for spec, _ in corpus], folder)
    for home, (spec, texts) in zip(folders, corpus, strict=True):
        package = import_package(spec, home / "python")
        cases = [(way, strict, *rest) for way, *rest in texts for strict in (True, False)]
        questions.append([str(home), cases])
        expected += [(home.name, case, in_python(package, *case)) for case in cases]
    answers = json.loads(node(NO_EVAL, FOLDER / "codec.js", input=json.dumps(questions)))
    differences = [
        (*case, ours)
        for case, ours in zip(expected, answers, strict=True)
        if case[-1] != (None if "fault" in ours else (ours["type"], json.loads(ours["text"])))
    ]
    assert not differences, "\n".join(f"{each!r:.900}" for each in differences[:12])
    return [answer for *_, answer in expected]


def mutated_texts(spec, tries):
    chance, keys = random.Random(0), ["x", "__proto__", "toString", "constructor"]
    for shape in spec.shapes.values():
        if isinstance(shape.type, ObjectType):
            keys += [name for field in shape.type.fields for name in (field.name, *field.formerly)]
    for direction in DIRECTIONS:
        valid = example_frames(spec, direction)
        once = [mutated(frame, chance, keys) for frame in valid for _ in range(tries)]
        twice = [mutated(frame, chance, keys) for frame in once[::3]]
        for frame in filter(survives_javascript, valid + once + twice):
            yield direction, json.dumps(frame)


@pytest.mark.parametrize(
    ("chosen", "tries"),
    [
        pytest.param(slice(1, 4), 25, id="layouts"),
        pytest.param(slice(None), 60, id="all", marks=pytest.mark.slow),
    ],
)
def test_mutated_frames_are_read_as_in_python(tmp_path, chosen, tries):
    specs = list(all_specs().values())[chosen]
    answers = compare([(spec, list(mutated_texts(spec, tries))) for spec in specs], tmp_path)
    exact, forgiving = answers[::2], answers[1::2]
    assert len(exact) - 100 > exact.count(None) > forgiving.count(None) + 20 > 100


def test_corners_are_read_as_in_python(tmp_path):
    specs = [load_text(CORNERS.replace("NULL_IS_ABSENT", each)) for each in ("true", "false")]
    texts = [(direction, text) for direction in DIRECTIONS for text in corner_texts()]
    answers = compare([(spec, texts) for spec in specs], tmp_path)
    assert 100 < answers.count(None) < len(answers) - 100


def test_tuples_wire_tags_and_topics_are_read_as_in_python(tmp_path):
    specs = {name: load_text(text) for name, text in CONNECTIONS.items()}
    texts = {name: list(mutated_texts(spec, 40)) for name, spec in specs.items()}
    topics = ["orders.eu.paid", "orders.e.u.paid", "old.v1/a.b", "counts", "users", "users\n", ""]
    texts["broker"] += [(*each, topic) for each in texts["broker"] for topic in topics]
    answers = compare([(specs[name], texts[name]) for name in specs], tmp_path)
    read = {answer[0] for answer in answers if answer}
    assert read > {type_ for s in specs.values() for way in DIRECTIONS for type_ in s.messages[way]}
    assert answers.count(None) > 1000


def test_mutated_topics_are_read_as_in_python(tmp_path):
    spec, texts = load_text(CONNECTIONS["broker"]), []
    topics = ["orders.eu.paid", "orders.eu.placed", "old.v1/7", "counts", "users"]
    pieces = ["", *".//*#+$\\{}\n\r\0\u2028é😀", "{region}", "a" * 20_000, "a." * 10_000]
    frames = [json.dumps(each) for each in example_frames(spec, "event")]

    @settings(max_examples=500, phases=[Phase.generate])
    @given(*map(st.sampled_from, (frames, topics, range(17), range(3), pieces)))
    def collect(frame, topic, at, cut, piece):
        texts.append(("event", frame, topic[:at] + piece + topic[at + cut :]))

    collect()
    answers = compare([(spec, texts)], tmp_path)
    assert {"paid", "placed", None} < {answer[0] for answer in answers if answer}
    assert answers.count(None) > 100


def run(spec, folder, script):
    """What a script prints that has the codec as `codec`, and `fault(f)` for what `f` throws."""
    (home,) = compiled([spec], folder)
    prelude = """
        import * as codec from "./codec.js";
        function fault(f) {
          try { f(); } catch (error) { if (error instanceof codec.WireError) return error; }
        }
    """
    (home / "script.js").write_text(prelude + script, encoding="utf-8")
    return node(NO_EVAL, home / "script.js").splitlines()


def corners():
    return load_text(CORNERS.replace("NULL_IS_ABSENT", "false"))


def test_a_fault_says_where_and_why(tmp_path):
    script = r"""
        const payloads = [
          { short: "a" }, { pet: { kind: 3 } }, { counts: JSON.parse('{"__proto__": 0.5}') },
          { "a\nb": 1 }, { tree: { right: true, next: { left: 1 } } }, { choice: {} },
          { any: [NaN] }, { any: new Date() }, { any: [undefined] }, { any: Symbol() },
        ];
        for (const data of payloads) {
          console.log(fault(() => codec.decodeCommand({ type: "a", data })).message);
        }
        const { type, path, raw } = fault(() => codec.decodeEvent('{"type":"a"}'));
        console.log(JSON.stringify([type, path, raw]));
        const cycle = [];
        cycle.push(cycle);
        console.log(fault(() => codec.encode(cycle)).message);
        console.log(fault(() => codec.decodeEvent(Uint8Array.of(34, 255, 34))).reason.slice(0, 8));
        console.log(codec.encode(codec.decodeEvent(new TextEncoder().encode('[1, "é"]'))));
        const many = { type: "a", data: { lists: [Array(500_000).fill("a")] } };
        console.log(fault(() => codec.decodeEvent(many)).message);
        const either = [Array(200_000).fill("a")];
        console.log(codec.decodeEvent({ type: "a", data: { either } }).data.either[0].length);
    """
    assert run(corners(), tmp_path, script) == [
        "data.short: must have at least 2 characters",
        "data.pet.kind: must be one of 1, 2",
        "data.counts.__proto__: must be an integer",
        r"data.a\u{a}b: unknown key",
        "data.tree.next.left: must be true",
        "data.choice: needs exactly one of a, b",
        "data.any[0]: must be a finite number",
        "data.any: is not JSON: it is of type Date",
        "data.any[0]: is not JSON: it is of type undefined",
        "data.any: is not JSON: it is of type symbol",
        r'["a",["data"],"{\"type\":\"a\"}"]',
        "is nested too deeply (a frame may nest 200 deep)",
        "not JSON",
        '[1,"é"]',
        "data.lists[0][0]: must be a number",
        "200000",
    ]


def test_schemas_work_inside_a_programs_own_and_nothing_tries_eval(tmp_path):
    # A Content Security Policy reports even an attempt that is caught.
    script = """
        globalThis.Function = new Proxy(Function, { construct: () => console.log("eval") });
        codec.decodeEvent({ type: "a", data: { tree: { left: true }, pet: { kind: 1 } } });
        const z = await import("zod/mini");
        const { schemas } = await import("./zod.js");
        const pets = z.array(schemas.Pet);
        for (const pet of [{ kind: 1 }, { kind: 3 }, { sort: 1 }, { kind: 2, x: 1 }]) {
          console.log(pets.safeParse([pet]).success);
        }
        const { Cat, Held } = schemas;
        const both = z.object({ cat: z.optional(Cat), held: Held });
        for (const value of [{ held: { value: 1 } }, {}, { cat: { kind: 1, lives: 9n } }]) {
          const [issue] = both.safeParse(value).error?.issues ?? [];
          console.log(issue ? `${issue.path.join(".")} ${issue.message}` : "fits");
        }
    """
    assert run(corners(), tmp_path, script) == [
        *["true", "false", "false", "false"],
        *["fits", "held is required", "cat.lives must be a number"],
    ]


def test_a_schema_parses_alone_and_as_a_standard_schema(tmp_path):
    script = """
        const { Cat, Tree } = codec.schemas;
        const [good, bad, cycle] = [{ kind: 1 }, { kind: 1, lives: "9" }, { left: true }];
        const { validate } = Cat["~standard"];
        for (const each of [Cat.parse(good), Cat.safeParse(good), validate(good), validate(bad)]) {
          console.log(JSON.stringify(each));
        }
        const { success, error } = Cat.safeParse(bad);
        console.log(success, error.issues[0].path.join(), fault(() => Cat.parse(bad)).message);
        console.log(Tree.safeParse(Object.assign(cycle, { next: cycle })).error.message);
    """
    assert run(corners(), tmp_path, script) == [
        '{"kind":1}',
        '{"success":true,"data":{"kind":1}}',
        '{"value":{"kind":1}}',
        '{"issues":[{"message":"must be a number","path":["lives"]}]}',
        "false lives lives: must be a number",
        "is nested too deeply",
    ]


def test_a_value_that_reads_differently_is_left_as_it_was(tmp_path):
    spec = load_text("""
        protocol: {name: any, version: 1.0.0, preset: json-rpc}
        commands: {get: {fields: {}, returns: "map<Row[]>"}}
        shapes:
          Row: {fields: {n: {type: number, formerly: [m]}, note: {type: string, optional: true}}}
    """)
    script = """
        const rows = [{ n: 1 }, { m: 2 }, { n: 3n }, { n: 4, note: null }].map(Object.freeze);
        const value = Object.freeze({ a: Object.freeze(rows), b: undefined });
        console.log(JSON.stringify(Object.entries(codec.decodeResult("get", value))));
    """
    assert run(spec, tmp_path, script) == ['[["a",[{"n":1},{"n":2},{"n":3},{"n":4}]]]']


def test_an_integer_that_javascript_would_round_is_refused(tmp_path):
    spec = load_text(f"""
        events:
          a:
            fields:
              n: {{type: integer, optional: true}}
              listed: {{type: integer, enum: [1, {2**53}], optional: true}}
              real: {{type: number, optional: true}}
    """)
    script = f"""
        const read = (pair, strict) =>
          codec.decodeEvent(`{{"type":"a","data":{{${{pair}}}}}}`, {{ strict }});
        for (const pair of ['"n":{2**53 + 1}', '"n":-{2**53}', '"listed":{2**53 + 1}']) {{
          for (const strict of [true, false]) console.log(fault(() => read(pair, strict)).reason);
        }}
        console.log(read('"n":{2**53 - 1}').data.n, read('"real":1e300').data.real);
        console.log(fault(() => read('"n":-{10**309}')).reason);
    """
    assert run(spec, tmp_path, script) == [
        *["is past 2^53 - 1 in size, where JavaScript rounds integers"] * 6,
        f"{2**53 - 1} 1e+300",
        "must be a finite number",
    ]


def test_a_large_integer_keeps_its_digits_where_no_type_is_given(tmp_path):
    spec = load_text("""
        events: {a: {fields: {free: any, real: number, n: integer}}}
        commands: {b: {fields: {}}}
    """)
    big = 1234567890123456789
    free = [big, -(2**53), 2**53 - 1, 0.30000000000000004, 1e300, f'\\"{big}\\', {"__proto__": big}]
    data = {"free": free, "real": 0.5, "n": 1, str(big + 1): 10**300}
    frames = [{"type": "a", "data": data}, {"type": "new", "data": big}]
    script = f"""
        for (const text of {json.dumps([json.dumps(each) for each in frames])}) {{
          const frame = codec.decodeEvent(text);
          console.log(codec.encode(frame));
          console.log(codec.encode(codec.decodeEvent(frame)));
        }}
        const read = (rest) => codec.decodeEvent(`{{"type":"a","data":{{"free":{big}${{rest}}}}}}`);
        const {{ free, real }} = read(',"real":{big},"n":1').data;
        console.log(typeof free, typeof real);
        console.log(fault(() => read(',"real":1')).message);
        console.log(fault(() => read(',"real":1,"n":"1"')).message);
    """
    *written, types, missing, wrong = run(spec, tmp_path, script)
    assert [json.loads(each) for each in written] == [frames[0]] * 2 + [frames[1]] * 2
    assert types == "bigint number"
    assert (missing, wrong) == ("data.n: is required", "data.n: must be a number")


def test_a_long_run_of_digits_in_a_string_is_only_text(tmp_path):
    script = """
        const frame = { type: "a", data: { any: "9".repeat(1e7) } };
        console.log(codec.decodeEvent(JSON.stringify(frame)).data.any === frame.data.any);
    """
    assert run(corners(), tmp_path, script) == ["true"]


def test_a_refusal_may_hold_a_large_integer(tmp_path):
    script = """
        const { Client } = await import("./client.js");
        const error = '{"code":-32603,"message":"No.","data":1234567890123456789}';
        const socket = Object.assign(new EventTarget(), { readyState: 1, close() {} });
        socket.send = (text) => {
          const id = JSON.stringify(JSON.parse(text).id);
          const data = `{"jsonrpc":"2.0","id":${id},"error":${error}}`;
          setTimeout(() => socket.dispatchEvent(new MessageEvent("message", { data })));
        };
        const client = new Client(socket);
        await client.add({ terms: [1] }).catch((e) => console.log(e.name, e.frame.error.data));
        await client.close();
    """
    spec = load_text(CONNECTIONS["both_ways"])
    assert run(spec, tmp_path, script) == ["Refused 1234567890123456789n"]


def test_a_result_that_json_would_change_is_neither_sent_nor_taken(tmp_path):
    spec = load_text("""
        protocol: {name: any, version: 1.0.0, preset: json-rpc}
        commands: {get: {fields: {}, returns: "any[]"}}
    """)
    script = r"""
        const [{ Client }, { Server }] = [await import("./client.js"), await import("./server.js")];
        let receive;
        const transport = (send) => ({ send, listen: (f) => (receive = f), close() {} });
        const quiet = { onError() {} };
        const nest = (depth) => JSON.parse("[".repeat(depth) + "1" + "]".repeat(depth));
        const good = ["a", 2n ** 60n, { a: undefined }, nest(198)];
        const bad = ["\ud800", { "\ud800": 1 }, NaN, new Date(), [undefined], nest(199)];
        for (const item of [...good, ...bad]) {
          const text = await new Promise((send) => {
            new (class extends Server { onGet() { return [item]; } })(transport(send), {}, quiet);
            receive('{"jsonrpc":"2.0","id":1,"method":"get"}');
          });
          console.log(/"result":(.*\])/.exec(text)?.[1] ?? JSON.parse(text).error.code);
        }
        for (const item of ["1152921504606846977", '"\\ud800"', "1e999"]) {
          const id = (text) => JSON.stringify(JSON.parse(text).id);
          const reply = (text) => receive(`{"jsonrpc":"2.0","id":${id(text)},"result":[${item}]}`);
          const client = new Client(transport(reply), {}, quiet);
          console.log(await client.get().then(String, (error) => error.reason));
        }
    """
    sent = ['["a"]', f"[{2**60}]", "[{}]", nested(199, "[", "1", "]"), *["-32603"] * 6]
    taken = [str(2**60 + 1), "holds a lone surrogate", "must be a finite number"]
    assert run(spec, tmp_path, script) == sent + taken


CHOICES = """
protocol: {name: choices, version: 1.0.0, readers: tolerant}
events:
  a:
    fields:
      pick: {type: Renamed | Plain, optional: true}
      n: {type: integer, optional: true}
      flag: {type: boolean, optional: true, null_is_absent: false, formerly: [old]}
      usual: {type: boolean, optional: true, default: true, null_is_absent: false}
  t: {topic: known, fields: {}}
  empty: {frame: Empty}
  renamed: {frame: Renamed}
shapes:
  Empty: {fields: {}}
  Renamed: {fields: {x: {type: integer, formerly: [y, z]}}}
  Plain: {fields: {y: integer}}
"""


def test_both_decoders_and_validate_read_the_doubtful_cases_alike(tmp_path):
    cases = {
        '{"pick": {"y": 1}}': {"pick": {"y": 1}},
        '{"pick": {"z": 1}}': {"pick": {"x": 1}},
        '{"n": null}': {},
        '{"n": 9007199254740991.0}': {"n": 2**53 - 1},
        '{"n": 9007199254740993.0}': None,
        '{"n": -1e23}': None,
        '{"flag": null}': None,
        '{"old": null}': None,
        '{"usual": null}': None,
    }
    spec = load_text(CHOICES)
    texts = [("event", f'{{"type": "a", "data": {each}}}') for each in cases]
    texts += [("event", '{"y": 1}'), ("event", "[1]", "new")]
    *answers, former, foreign = compare([(spec, texts)], tmp_path)[1::2]
    assert [each and each[1]["data"] for each in answers] == list(cases.values())
    assert (former, foreign) == (("renamed", {"x": 1}), (None, [1]))
    dispatcher = Dispatcher(spec, "event", declared(spec.protocol, "event"))
    assert dispatcher.type_of({"y": 1}) == "renamed"
    assert dispatcher.accepts([1], "new")


CLAIMS = """
protocol:
  name: claims
  version: 1.0.0
  frames: {tag: event, flat: true}
  readers: {event: tolerant, command: tolerant}
events:
  beat: {fields: {}}
  status: {frame: Status}
  here: {frame: Here, topic: near}
  there: {topic: far, fields: {}}
shapes:
  Status: Up | Down
  Up: {fields: {event: {const: status}, id: integer}}
  Down: {fields: {event: {const: status}, why: string}}
  Here: {fields: {event: {enum: [in, out]}, id: integer}}
"""


def test_a_bad_frame_with_a_tag_that_a_whole_frame_lists_is_no_unknown_type(tmp_path):
    bad = [("status", None), ("status", "far"), ("status", "new"), ("in", None), ("out", "near")]
    unknown = [("new", None), ("in", "far"), ("in", "new")]
    cases = [({"event": tag, "id": "1"}, topic) for tag, topic in bad + unknown]
    spec = load_text(CLAIMS)
    texts = [("event", json.dumps(frame), *filter(None, [topic])) for frame, topic in cases]
    taken = [False] * len(bad) + [True] * len(unknown)
    assert [bool(each) for each in compare([(spec, texts)], tmp_path)[1::2]] == taken
    dispatcher = Dispatcher(spec, "event", declared(spec.protocol, "event"))
    assert [dispatcher.accepts(*each) for each in cases] == taken
    assert [not dispatcher.judge(*each).faults for each in cases] == taken
    assert {dispatcher.malformation(*each) for each in cases[: len(bad)]} == {"payload"}


def test_a_fault_names_the_whole_frame_that_lists_the_tag(tmp_path):
    spec, frame = load_text(CLAIMS), {"event": "in", "id": "1"}
    script = f"""
        const {{ type, path }} = fault(() => codec.decodeEvent({json.dumps(frame)}));
        console.log(type, ...path, fault(() => codec.encode({json.dumps(frame)})).type);
    """
    assert run(spec, tmp_path, script) == ["here id here"]
    package = import_package(spec, tmp_path / "python")
    with pytest.raises(package.WireError) as caught:
        package.decode_event(frame)
    assert (caught.value.type, *caught.value.path) == ("here", "id")


def test_encode_checks_the_frame(tmp_path):
    spec = load_text("""
        events: {done: {fields: {n: {type: integer, maximum: 9}}}}
        commands: {go: {fields: {n: {type: integer, maximum: 5}}}}
    """)
    script = """
        for (const [type, n] of [["go", 5], ["go", 6], ["done", 9], ["done", 10], ["done", 0.5]]) {
          console.log(fault(() => codec.encode({ type, data: { n } }))?.message);
        }
        console.log(codec.encode(codec.decodeEvent('{"type":"go","data":{"n":6}}')));
    """
    assert run(spec, tmp_path, script) == [
        "undefined",
        "data.n: must be at most 5",
        "undefined",
        "data.n: must be at most 9",
        "data.n: must be an integer",
        '{"type":"go","data":{"n":6}}',
    ]


def test_a_key_that_holds_undefined_is_absent(tmp_path):
    script = """
        const data = { short: undefined, stray: undefined, choice: { a: 1, b: undefined } };
        console.log(codec.encodeCommand({ type: "a", data }));
        const held = { value: undefined };
        console.log(fault(() => codec.encodeCommand({ type: "a", data: { held } })).message);
    """
    assert run(corners(), tmp_path, script) == [
        '{"type":"a","data":{"choice":{"a":1}}}',
        "data.held.value: is required",
    ]


def test_a_bundle_holds_only_the_direction_that_it_reads(tmp_path):
    spec = load_text("events: {a: {fields: {heard: any}}}\ncommands: {b: {fields: {said: any}}}")
    (home,) = compiled([spec], tmp_path)
    (home / "app.js").write_text('export { decodeEvent } from "./codec.js";')
    bundle = subprocess.check_output([ESBUILD, "app.js", "--bundle"], cwd=home, text=True)
    assert '"heard"' in bundle and '"said"' not in bundle


def test_a_result_is_read_as_its_commands_returns(tmp_path):
    spec = load_text("""
        protocol:
          name: rpc
          version: 1.0.0
          envelopes: {command: {id: integer}}
          replies: {id: id, result: {event: result, id: id, value: value}}
        events: {result: {frame: Result}}
        commands: {a: {fields: {}, returns: Output}, b: {fields: {}}}
        shapes:
          Result: {fields: {id: integer, value: any}}
          Output: {fields: {text: {type: string, formerly: [words]}}}
    """)
    script = """
        const value = { words: "a", x: 1 };
        console.log(codec.decodeResult("a", value).text, codec.decodeResult("b", value).words);
        console.log(fault(() => codec.decodeResult("a", value, { strict: true })).message);
    """
    assert run(spec, tmp_path, script) == ["a a", "text: is required"]


TYPES = """
import type * as z from "zod/mini";
import type * as wire from "./index.js";
import { decodeCommand, decodeEvent, encode, schemas as plain } from "./codec.js";
import { schemas } from "./zod.js";
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
true satisfies Same<ReturnType<typeof decodeEvent>, wire.AnyEvent>;
true satisfies Same<ReturnType<typeof decodeCommand>, wire.AnyCommand>;
encode(decodeEvent(""));
schemas satisfies object;
type Standard = { "~standard": z.core.$ZodStandardSchema<z.ZodMiniUnknown> };
plain satisfies Record<keyof typeof plain, Standard>;
"""


@pytest.mark.slow
def test_the_types_are_those_of_the_index(tmp_path):
    (tmp_path / "node_modules").symlink_to(MODULES)
    for name, spec in all_specs().items():
        same = [
            f"true satisfies Same<z.infer<typeof schemas.{each}>, wire.{each}>;\n"
            for each in map(class_name, spec.shapes)
        ]
        (write(spec, tmp_path / name) / "check.ts").write_text(TYPES + "".join(same), "utf-8")
    strictest = ["--exactOptionalPropertyTypes", "--verbatimModuleSyntax", "--erasableSyntaxOnly"]
    node(*TSC, *strictest, "--noEmit", *tmp_path.glob("*/check.ts"))

import gzip
import json
import os
import pty
import select
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.jobs import JOBS
from support.layouts import RPC
from support.oracle import ReaderOracle
from support.specs import load_text, pinecall_spec
from wiresmith.commands.cli import main
from wiresmith.model.reading import declared
from wiresmith.traffic import captures
from wiresmith.traffic.frames import Reader
from wiresmith.values.faults import outside_json
from wiresmith.values.samples import Samples

SPEC = """
protocol:
  name: demo
  version: "1"
  readers: READERS
  envelopes: {event: {seq: {type: integer, optional: true, formerly: [n]}}}
events:
  said: {fields: {text: {type: string, formerly: [words]}}}
  paid:
    fields:
      card: {type: string, optional: true, formerly: [pan]}
      cash: {type: integer, optional: true, maximum: 9223372036854775809}
    exactly_one_of: [card, cash]
  noted: {fields: {free: {type: any}}}
  listed: {fields: {items: {type: "string[]"}}}
commands:
  say: {fields: {text: {type: string}}}
"""
GOOD = '{"type":"said","data":{"text":"olé"}}'
BAD = '{"type":"said","data":{"text":1}}'
REASON = "said: data.text: expected a string, got 1"
LOG = f"{GOOD}\n{BAD}\n{GOOD}\n"
COMMAND = [sys.executable, "-m", "wiresmith", "validate"]


def frame(type_, data):
    return f'{{"type":"{type_}","data":{data}}}'


def nested(depth):
    return frame("noted", '{"free":' + "[" * (depth - 2) + "]" * (depth - 2) + "}")


@pytest.fixture
def validate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("spec").mkdir()

    def run(content, *options, readers="strict", name="log", spec=SPEC):
        Path("spec/wire.yaml").write_text(spec.replace("READERS", readers))
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["validate", *options, name])
        out, err = capsys.readouterr()
        return status, out.splitlines(), err.splitlines()

    return run


@pytest.mark.parametrize(
    "text",
    [
        frame("said", '{"words":"hi"}'),
        frame("paid", '{"pan":"4"}'),
        frame("paid", '{"cash":2.0}'),
        frame("paid", '{"cash":9223372036854775809}'),
        frame("said", r'{"text":"\ud83d\ude00"}'),
        frame("said", '{"text":"a\u2028b\x85"}'),
        nested(200),
        json.dumps(json.loads(GOOD), indent=2),
        '{"type": "said",\n "data": {"text": ""}}',
    ],
    ids=lambda text: ascii(text[:50]),
)
def test_good_frames(validate, text):
    assert validate(text) == (0, ["1 event checked, 0 bad."], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (BAD, REASON),
        (frame("said", '{"words":1}'), "said: data.words: expected a string, got 1"),
        (frame("said", "{}"), "said: data: missing required key 'text'"),
        (frame("said", '{"text":"","words":""}'), "data.words: a former name of 'text', which"),
        (frame("paid", "{}"), "paid: data: needs exactly one of 'card' or 'cash', has none"),
        (frame("paid", '{"pan":"","cash":1}'), "has 'card' (as 'pan') and 'cash'"),
        (frame("paid", '{"cash":9223372036854775810}'), "data.cash: must be at most"),
        (frame("siad", "{}"), "type: unknown event type 'siad'; did you mean 'said'?"),
        ('{"data":{}}', "missing required key 'type'"),
        ('{"type":[],"data":{}}', "type: expected a string, got a list"),
        ("null", "expected an object, got null"),
        (frame("noted", '{"free":NaN}'), "noted: data.free: NaN is not a JSON number"),
        (frame("noted", '{"free":[1e999]}'), "data.free[0]: 1e999 is too large for a 64-bit float"),
        (frame("noted", '{"free":-Infinity}'), "data.free: -Infinity is not a JSON number"),
        (frame("paid", '{"cash":1,"pann":""}'), "unknown key 'pann'; did you mean 'card'?"),
        (frame("noted", r'{"free":"\ud800"}'), r"data.free: '\ud800' holds a lone surrogate"),
        (frame("noted", '{"free":' + "1" * 4301 + "}"), "at most 4300 digits"),
        (nested(201), "nested more than 200 levels deep"),
    ],
    ids=lambda text: ascii(text[:50]),
)
@pytest.mark.parametrize("form", ["{0}\n{1}\n{0}\n", "[{0},\n{1},\n{0}]"], ids=["lines", "array"])
def test_a_bad_frame_gets_one_reason(validate, form, text, reason):
    status, (finding, summary), err = validate(form.format(GOOD, text))
    assert (status, summary, err) == (1, "3 events checked, 1 bad.", [])
    assert finding.startswith("log:2: ") and reason in finding


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"[INFO] ready", "not JSON: expecting value at column 2"),
        (b'{"type":"said",', "not JSON: it is cut short"),
        (b"{", "not JSON: it is cut short"),
        (GOOD.encode("latin-1"), "not UTF-8: byte 0xe9"),
        (nested(50_000).encode(), "nested more than 200 levels deep"),
        (nested(801).encode(), "nested more than 200 levels deep"),
        (nested(800).encode(), "noted: data: nested more than 200 levels deep"),
        (b"x" * (2**24 + 5), "a frame may have at most 16,777,216 characters"),
    ],
    ids=lambda each: ascii(each[:20]),
)
def test_the_run_goes_on_after_a_line_that_is_not_json(validate, line, reason):
    findings = [f"log:1: {reason}", f"log:3: {REASON}", "4 events checked, 2 bad."]
    assert validate(line + b"\n" + LOG.encode()) == (1, findings, [])


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("log", LOG.encode("utf-8-sig"), 2),
        ("log", LOG.replace("\n", "\r\n").encode("utf-16"), 2),
        ("log", LOG.replace("\n", "\r\n").rstrip(), 2),
        ("log", "\n" + LOG.replace("\n", "\n \n"), 4),
        ("log.gz", gzip.compress(LOG.encode()), 2),
        ("log", f"[{GOOD},{BAD},{GOOD}]", 1),
        ("log", "\n" + json.dumps([*map(json.loads, LOG.split())], indent=2), 9),
        ("log", "\n".join(json.dumps(json.loads(each), indent=2) for each in LOG.split()), 7),
    ],
    ids="bom utf-16 crlf blanks gzip array pretty-array pretty-frames".split(),
)
def test_files_as_people_save_them(validate, name, content, line):
    findings = [f"{name}:{line}: {REASON}", "3 events checked, 1 bad."]
    assert validate(content, name=name) == (1, findings, [])


@pytest.mark.parametrize("text", ["", "\n\n", "[]", "[\n]\n"])
def test_no_frames_is_a_failure(validate, text):
    summary = "0 events checked, 0 bad. Nothing was checked: there are no frames."
    assert validate(text) == (1, [summary], [])


@pytest.mark.parametrize("options", [(), ("--order",)])
def test_only_unknown_types_is_a_failure(validate, options):
    spec = JOBS.replace("name: jobs", "name: jobs\n  readers: tolerant")
    status, (summary,), _ = validate('{"type":"stratde"}\n' * 3, *options, spec=spec)
    assert status == 1 and summary.endswith("no frame has a type of this spec.")


@pytest.mark.parametrize("readers", ["strict", "tolerant"])
@pytest.mark.parametrize(
    ("content", "form", "fix"),
    [
        (f"id: 1\nevent: said\ndata: {GOOD}\n\n" * 9, "server-sent", "sed -n 's/^data://p'"),
        (f": hello\r\n\r\ndata:{GOOD}\r\n\r\n", "server-sent", "sed -n 's/^data://p'"),
        (f'{{"tags":[1],"entries":[{GOOD},{BAD}]}}', "under 'entries'", "jq -c '.entries[]'"),
        (json.dumps({"a b": [json.loads(GOOD)]}, indent=2), "list of frames", "'.\"a b\"[]'"),
        (f"< {GOOD}\n< {GOOD}\n", "marked with", "add --order"),
        (f"Serving at ws://127.0.0.1:1\n1 < {GOOD}\n", "mock's traffic", "s/^1 //p'"),
    ],
    ids="stream comment-first page pretty-page marked mock".split(),
)
def test_another_form_of_capture_gets_one_message_with_the_fix(
    validate, content, form, fix, readers
):
    status, (_,), (message,) = validate(content, readers=readers)
    assert status == 2 and form in message and message.endswith(fix)


@pytest.mark.parametrize("union", ["{type: A | B}", "{one_of: [A, B], tag: kind}"])
def test_a_fault_deep_under_a_recursive_union_is_found_once(validate, union):
    spec = f"""
protocol: {{name: demo, version: "1"}}
events: {{tree: {{fields: {{root: Node}}}}}}
shapes:
  Node: {union}
  A: {{fields: {{below: "Node[]", kind: {{const: a}}, text: string}}}}
  B: {{fields: {{below: "Node[]", kind: {{const: b}}, text: string}}}}
"""
    node = {"below": [], "kind": "b", "text": 1}
    for _ in range(50):
        node = {"below": [node], "kind": "b", "text": "x" * 800}
    _, (finding, _), _ = validate(frame("tree", json.dumps({"root": node})), spec=spec)
    assert finding == f"log:1: tree: data.root{'.below[0]' * 50}.text: expected a string, got 1"


def test_order_names_the_line_the_life_the_state_and_its_cause(validate):
    types = ["started", "finished", *["progress"] * 300, "finished"]
    log = "\n\n".join(json.dumps({"type": each, "job": "a"}) for each in types)
    assert validate(log, spec=JOBS)[0] == 0
    finding = "progress: may come only during running, but job 'a' is done since finished at line 3"
    assert validate(log, "--order", spec=JOBS) == (
        1,
        [f"log:5: {finding}", "303 events checked, 1 bad."],
        [],
    )


def test_order_tells_the_directions_apart(validate):
    log = """{"type": "count", "id": 1}
    {"type": "ok", "id": 1, "value": "many"}
    {"type": "count", "id": 2, "x": 1}
    {"type": "failed", "id": 2, "code": "bad"}
    {"type": "cuont", "id": 3}
    {"type": "failed", "id": 3, "code": "unknown"}
    {"type": "ok", "id": 3, "value": 1}
    {"type": "count", "id": 4}
    oops"""
    assert validate(log, "--order", spec=JOBS)[1] == [
        "log:2: the result of count at line 1: expected an integer, got 'many'",
        "log:3: count: x: unknown key 'x'",
        "log:5: type: unknown command type 'cuont'; did you mean 'count'?",
        "log:7: ok: no command with the id 3 is waiting for a reply",
        "log:9: not JSON: expecting value at column 5",
        "5 events and 4 commands checked, 5 bad, 1 not answered by the end.",
    ]


def test_order_with_replies_that_are_whole_frames(validate):
    frames = [
        {"id": 1, "method": "tools/list"},
        {"id": 2, "method": "tools/call", "params": {"name": "a"}},
        {"id": 2, "error": {"code": -1, "message": ""}},
        {"id": 1, "result": ["a"]},
    ]
    log = "\n".join(json.dumps({"jsonrpc": "2.0", **each}) for each in frames)
    assert validate(log, "--order", spec=RPC)[1] == [
        "log:3: tools/call at line 2 was refused with -1, but the spec gives it -32001",
        "2 events and 2 commands checked, 1 bad.",
    ]


def test_from_start_knows_the_first_state_and_every_command(validate):
    log = """{"type": "count", "id": 2}
    {"type": "ok", "id": 1, "value": 1}
    {"type": "progress", "job": "a"}"""
    assert validate(log, "--order", spec=JOBS)[0] == 0
    assert validate(log, "--order", "--from-start", spec=JOBS)[1][:2] == [
        "log:2: ok: no command with the id 1 is waiting for a reply",
        "log:3: progress: may come only during running, but job 'a' is new since its start",
    ]
    assert validate(log, "--from-start", spec=JOBS)[0] == 2


def test_order_refuses_what_it_cannot_check(validate):
    status, _, (message,) = validate(GOOD, "--order")
    assert status == 2 and "neither `lifecycle` nor `replies`" in message
    status, _, (message,) = validate(GOOD, "--order", "--commands", spec=JOBS)
    assert status == 2 and "leave out --commands" in message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("log.gz", gzip.compress(LOG.encode())[:-12], "log.gz: Compressed file ended"),
        ("log", f"[\n{GOOD},\n", "log:3: not JSON: it is cut short"),
        ("log", f"[\n{GOOD}\n{GOOD}]", "log:3: not JSON: expecting ',' or ']' at column 1"),
        ("log", f"[\n{nested(50_000)}]", "log:2: not JSON: nested more than 200"),
        ("log", f"[\n{nested(801)}]", "log:2: not JSON: nested more than 200"),
    ],
    ids="cut-gzip cut-array no-comma deep just-too-deep".split(),
)
def test_an_unreadable_file_gets_one_message(validate, name, content, cause):
    status, (summary,), (message,) = validate(content, name=name)
    assert status == 2 and message.startswith(cause)
    assert summary.endswith("1 file could not be read to the end.")


def test_bytes_that_are_not_text_are_named(validate):
    status, out, _ = validate(gzip.compress(LOG.encode(), mtime=0))
    assert (status, out[0]) == (1, "log:1: not UTF-8: byte 0x8b")


def test_a_field_given_under_its_former_name_is_not_suggested(validate):
    _, out, _ = validate(frame("said", '{"words":"","txt":""}'))
    assert out[0] == "log:1: said: data.txt: unknown key 'txt'"


def test_only_arrays_have_a_limit_of_size(validate, monkeypatch):
    monkeypatch.setattr(captures, "MAX_DOCUMENT", 100)
    status, _, (message,) = validate("[" + ",\n".join([GOOD] * 9) + "]")
    assert status == 2 and "at most 100 characters" in message
    assert validate(f"{GOOD}\n" * 9)[0] == 0


def test_a_missing_file_hides_no_other(validate):
    status, out, err = validate(LOG, "absent")
    assert (status, out[0], err) == (2, f"log:2: {REASON}", ["absent: No such file or directory"])


def test_another_format_is_not_listed_line_by_line(validate):
    _, out, _ = validate("a,b\n" * 500 + LOG + "oops")
    assert len(out) == 14 and "still no JSON object" in out[10]
    assert out[11] == f"log:502: {REASON}" and out[12].startswith("log:504: not JSON")
    assert out[13] == "504 events checked, 502 bad."


def test_the_faults_of_one_frame_are_capped(validate):
    _, out, _ = validate(frame("listed", json.dumps({"items": [0] * 5000})))
    assert out[20:] == ["log:1: listed: and more faults", "1 event checked, 1 bad."]


def test_tolerance_is_for_events_only(validate):
    log = frame("said", '{"text":"","new":1}') + "\n" + frame("new", "{}")
    assert validate(log)[1][-1] == "2 events checked, 2 bad."
    summary = "2 events checked, 0 bad, 1 of unknown type passed over."
    assert validate(log, readers="tolerant") == (0, [summary], [])
    assert validate('{"type":"new","seq":"1","data":{}}', readers="tolerant")[0] == 1
    command = frame("say", '{"text":"","new":1}')
    _, out, _ = validate(command, "--commands", readers="tolerant")
    assert out == ["log:1: say: data.new: unknown key 'new'", "1 command checked, 1 bad."]


def test_strict_takes_only_what_writers_may_send(validate):
    log = [frame("said", '{"words":""}'), frame("said", '{"text":"","x":1}'), frame("new", "{}")]
    assert validate("\n".join(log), readers="tolerant")[0] == 0
    assert validate("\n".join([*log, GOOD]), "--strict", readers="tolerant")[1] == [
        "log:1: said: data.words: unknown key 'words'; it is now named 'text'",
        "log:2: said: data.x: unknown key 'x'",
        "log:3: type: unknown event type 'new'",
        "4 events checked, 3 bad.",
    ]


ARRAYS = """
protocol: {name: demo, version: "1", frames: {tag: event, flat: true}}
events:
  beat: {fields: {}}
  trade: {frame: Trade}
shapes:
  Trade: {type: "any[]", min_items: 3}
"""


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("first", [[0, [], "trade"], [{}, {}, {}], {"event": "beat"}], ids=str)
def test_an_array_is_one_frame_where_a_frame_may_be_an_array(validate, first, indent):
    texts = [json.dumps(each, indent=indent) + "\n" for each in (first, [], [0, [], "trade"])]
    line = texts[0].count("\n") + 1
    assert validate("".join(texts), spec=ARRAYS)[1] == [
        f"log:{line}: fits no message, nearest is trade: must have at least 3 items, has 0",
        "3 events checked, 1 bad.",
    ]


def test_a_list_of_frames_that_was_read_as_one_is_pointed_out(validate):
    _, (note, summary), _ = validate(json.dumps([{"event": "beat"}] * 3), spec=ARRAYS)
    assert note.startswith("log: read as one frame") and summary == "1 event checked, 0 bad."


@pytest.mark.parametrize("readers", ["strict", "tolerant"])
def test_the_other_direction_is_pointed_out(validate, readers):
    _, out, _ = validate(frame("say", '{"text":""}'), readers=readers)
    assert out[-2] == "1 frame would pass as commands: run with --commands."
    _, out, _ = validate(GOOD, "--commands", readers=readers)
    assert out[-2] == "1 frame would pass as events: run without --commands."


def test_frames_cannot_steer_the_terminal(validate):
    text = json.dumps("\x1b[2J\x9b\u202e\r\n" + "k" * 5000)
    log = [
        frame(text[1:-1], "{}"),
        frame("said", f'{{"text":"",{text}:1}}'),
        frame("paid", f'{{"cash":{text}}}'),
        "\x1b[2J",
    ]
    _, out, _ = validate("\n".join(log), name="a\x1b[2J")
    assert len(out) == 5 and all(line.isprintable() and len(line) < 300 for line in out)


def test_findings_from_a_pipe_come_at_once_and_only_a_terminal_gets_progress(validate):
    validate("")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes) as process:
        os.write(process.stdin.fileno(), f"{BAD}\n".encode())
        assert select.select([process.stdout], [], [], 30)[0]
        assert process.stdout.readline().decode() == f"<stdin>:1: {REASON}\n"
        assert process.communicate() == (b"1 event checked, 1 bad.\n", b"")

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(COMMAND, **{**pipes, "stderr": terminal}) as process:
        for _ in range(300):
            os.write(process.stdin.fileno(), f"{GOOD}\n".encode())
            if drawn := select.select([screen], [], [], 0.1)[0]:
                break
        assert drawn and b" frames" in os.read(screen, 1000)
        process.communicate()
    waiting = subprocess.run(COMMAND, stdin=terminal, capture_output=True, timeout=30)
    assert waiting.returncode == 2 and b"name a file" in waiting.stderr
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("direction", ["event", "command"])
def test_pinecall_samples_pass(direction):
    spec = pinecall_spec()
    samples, reader = Samples(spec), Reader(spec, direction)
    frames = [each for type_ in spec.messages[direction].values() for each in samples.frames(type_)]
    assert not list(reader.bad_frames(enumerate(map(json.dumps, frames))))
    assert reader.frames >= len(spec.messages[direction])


VALUES = st.sampled_from(["", 1, 2.0, 0.5, None, []])
FRAMES = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["said", "paid", "say", "new", 1]),
        "data": st.dictionaries(
            st.sampled_from("text words card pan cash x".split()), VALUES, max_size=2
        ),
    },
    optional={"seq": VALUES, "n": VALUES},
)


@pytest.mark.parametrize("readers", ["strict", "tolerant"])
def test_verdicts_are_those_of_the_readers_schema(readers):
    spec = load_text(SPEC.replace("READERS", readers))
    whole = ReaderOracle(spec, "event", declared(spec.protocol, "event"))
    reader = Reader(spec, "event")

    @given(FRAMES)
    def agree(value):
        found = list(reader.bad_frames([(1, json.dumps(value))]))
        assert (not any(outside_json(value)) and bool(whole.read_as(value))) == (not found)
        assert "does not match its type" not in str(found)

    agree()

"""Verdicts on connections, topics, exchanges, tags and tuples.

A verdict is a letter for each broken party: (S)enders, (R)eaders, (L)ogs. A capital means that the
finding holds a witness. `-` is a safe change.
"""

import re

import pytest

from support.specs import load_text
from wiresmith.breaking import Rule, compare

TOLERANT = "readers: {event: tolerant, command: tolerant}"
RPC = "preset: json-rpc"


def spec(text):
    text, settings = text if isinstance(text, tuple) else (text, "")
    return load_text(f"protocol: {{name: demo, version: 1.0.0, {settings}}}\n{text}")


def verdicts(old, new):
    def letters(found):
        return "".join(p[0].upper() if p in found.witnesses else p[0] for p in found.breaks) or "-"

    findings = compare(spec(old), spec(new))
    only_code = Rule.CODE_NAME_GONE, Rule.SHAPE_RENAMED
    return ", ".join(
        sorted(f"{f.rule.id} {letters(f)}" for f in findings if f.rule not in only_code)
    )


def reached(keys):
    return "commands: {ping: {}}", f"connection: {{{keys}}}"


def query(field):
    return reached(f"address: 'wss://a.test', parameters: {{{field}}}")


def model(name, values="a, b"):
    return reached(
        f"address: 'wss://a.test/{{{name}}}', parameters: {{{name}: {{enum: [{values}]}}}}"
    )


def one(section, keys, settings=""):
    return f"{section}: {{m: {{{keys}}}}}", settings


def typed(section, expression, shapes=""):
    return f'{section}: {{m: {{fields: {{x: "{expression}"}}}}}}\nshapes: {{{shapes}}}'


def on_topics(first="a", second="b", order=1, kind="string", name="two"):
    messages = [
        f"one: {{frame: One, topic: '{first}'}}",
        f"{name}: {{frame: Two, topic: '{second}'}}",
    ]
    shapes = f"One: {{fields: {{x: string}}}}, Two: {{fields: {{x: {kind}}}}}"
    return f"events: {{{', '.join(messages[::order])}}}\nshapes: {{{shapes}}}"


def asking(keys, others="done: {fields: {id: string, ref: string}}"):
    return (
        f"events: {{ask: {{fields: {{id: string, ref: string}}, {keys}}}}}\ncommands: {{{others}}}"
    )


def watching(keys):
    text = f"commands: {{watch: {{{keys}}}, stop: {{}}}}\nevents: {{item: {{}}, end: {{}}}}"
    return text, "envelopes: {event: {id: integer}, command: {id: integer}}"


def refusing(refusal, own=""):
    text = f"commands: {{m: {{{own}}}}}\nevents: {{error: {{fields: {{code: string}}}}}}"
    return text, f"replies: {{refusal: {{event: error, code: data.code, {refusal}}}}}"


def answered(replies, own):
    text = f"commands: {{m: {{{own}}}}}\nevents: {{done: {{}}}}"
    return text, f"envelopes: {{event: {{id: integer}}, command: {{id: integer}}}}, {replies}"


OPTIONAL = "fields: {x: {type: string, optional: true}}"
VERBS = "A: {const: a}, B: {const: b}"
SECONDS = "T: {fields: {t: {type: integer, unit: s}}}"
BY_ID = "answered_by: {message: done, id: data.id}"

# fmt: off
CASES = {
    "a first connection": ("commands: {ping: {}}", model("m"), "connection-stated -"),
    "another transport": (
        reached("transport: lines"), reached("transport: content-length"), "connection-changed s"),
    "a subprotocol": (
        reached("transport: websocket"), reached("subprotocol: v1"), "connection-changed s"),
    "a renamed part of the address": (model("m"), model("model"), ""),
    "a renamed part that narrows": (model("m"), model("model", "a"), "enum-value-removed S"),
    "a required parameter": (query(""), query("rate: integer"), "field-added S"),
    "an optional one": (query(""), query("rate: {type: integer, optional: true}"), "field-added -"),
    "a parameter goes": (query("rate: integer"), query(""), "field-removed S"),
    "a number may be any text": (query("rate: integer"), query("rate: string"), "type-widened -"),
    "text must be a number": (query("rate: string"), query("rate: integer"), "type-changed S"),
    "a header in another case": (
        reached("headers: {X-Key: string}"), reached("headers: {x-key: string}"), ""),
    "a header becomes required": (
        reached("headers: {K: {type: string, optional: true}}"), reached("headers: {K: string}"),
        "field-made-required S"),

    "a renamed placeholder": (on_topics("a.{x}"), on_topics("a.{y}"), ""),
    "a renamed topic": (on_topics(), on_topics("c"), "topic-added R, topic-removed rL"),
    "a command's topic widens": (
        one("commands", "topic: a.eu"), one("commands", "topic: 'a.{x}'"), "topic-added -"),
    "a command's topic narrows": (
        one("commands", "topic: 'a.{x}'"), one("commands", "topic: a.eu"), "topic-removed S"),
    "an event leaves its topic": (one("events", "topic: a"), one("events", ""), "topic-added r"),
    "equal frames on two topics trade places": (on_topics(), on_topics(order=-1), ""),
    "they do so where the topics overlap": (
        on_topics("a.{x}", "{y}.b"), on_topics("a.{x}", "{y}.b", -1), "message-shadowed RL"),
    "a payload behind an equal one": (on_topics(), on_topics(kind="integer"), "type-changed RL"),
    "a payload and its topic": (
        on_topics(), on_topics(second="c", kind="integer"),
        "topic-added R, topic-removed rL, type-changed RL"),
    "a new topic for tolerant readers": (
        ("events: {one: {frame: One, topic: a}}\nshapes: {One: {fields: {x: string}}}", TOLERANT),
        (on_topics(), TOLERANT), "message-added -"),
    "equal commands lose the topics that told them apart": (
        on_topics().replace("events", "commands"),
        re.sub(", topic: '.'", "", on_topics()).replace("events", "commands"),
        "message-shadowed S, topic-added -, topic-added -"),
    "a rename on one topic": (on_topics(), on_topics(name="other"), "message-renamed -"),

    "a rename hides no change": (
        "events: {a: {tag: 1, fields: {x: string}}}", "events: {b: {tag: 1, fields: {x: boolean}}}",
        "message-renamed -, type-changed RL"),
    "a renamed answer": (
        "commands: {ping: {answered_by: a}}\nevents: {a: {}}",
        "commands: {ping: {answered_by: b}}\nevents: {b: {tag: a}}", "message-renamed -"),
    "a tag in flat frames": (
        one("events", "tag: 1", f"frames: {{flat: true}}, {TOLERANT}"),
        one("events", "tag: 2", f"frames: {{flat: true}}, {TOLERANT}"), "tag-changed RL"),
    "a tag passes to another message": (
        "commands: {a: {tag: 1}, b: {tag: 2}}", "commands: {b: {tag: 1}}",
        "message-removed -, misread S, tag-changed S"),

    "a binary command goes": (
        "commands: {a: {binary: true}, b: {}}", "commands: {b: {}}", "message-removed s"),
    "a binary event is renamed": (
        "events: {a: {binary: true}, m: {}}", "events: {b: {binary: true}, m: {}}",
        "message-renamed -"),

    "an item narrows": (
        typed("commands", "[string, number]"), typed("commands", "[string, integer]"),
        "type-narrowed S"),
    "a tuple grows": (
        typed("events", "[string]"), typed("events", "[string, string]"), "type-changed RL"),
    "a tuple gains a rest": (
        typed("events", "[string]"), typed("events", "[string, ...integer]"), "type-widened R"),
    "a tuple becomes a list": (
        typed("commands", "[string, string]"), typed("commands", "string[]"), "type-widened -"),
    "one of two tuples changes": (
        typed("events", "[A, string] | [B, integer]", VERBS),
        typed("events", "[B, number] | [A, string]", VERBS), "type-widened R"),
    "a unit in a tuple": (
        typed("commands", "[string, T]", SECONDS),
        typed("commands", "[string, T]", SECONDS.replace("unit: s", "unit: ms")), "unit-changed S"),

    "a closed object gains a field": (
        one("events", "fields: {}, closed: true", TOLERANT),
        one("events", f"{OPTIONAL}, closed: true", TOLERANT), "field-added R"),
    "a tolerant server loses a field": (
        one("commands", OPTIONAL, TOLERANT), one("commands", "", TOLERANT), "field-removed S"),
    "a server turns tolerant": (
        one("commands", "", "readers: tolerant"), one("commands", "", TOLERANT),
        "protocol-changed -"),
    "commands stop taking null": (
        one("commands", OPTIONAL, "null_is_absent: true"),
        one("commands", OPTIONAL, "null_is_absent: {event: true, command: false}"),
        "type-narrowed S"),
    "one field stops taking null": (
        one("commands", OPTIONAL, "null_is_absent: true"),
        one("commands", OPTIONAL.replace("true", "true, null_is_absent: false"),
            "null_is_absent: true"),
        "type-narrowed S"),

    "an answer that apps had is stated": (asking(""), asking(BY_ID), "exchange-stated -"),
    "it is matched by another id": (
        asking(BY_ID), asking(BY_ID.replace("data.id", "data.ref")), "exchange-changed s"),
    "a notification becomes a request": (
        one("events", "", RPC), one("events", "returns: string", RPC),
        "answer-required r, field-added RL, returns-stated -"),
    "a command must now have an id": (
        one("commands", "", RPC), one("commands", "returns: string", RPC),
        "field-added S, returns-stated -"),
    "an app's result narrows": (
        one("events", "returns: number", RPC), one("events", "returns: integer", RPC),
        "type-narrowed S"),
    "an app's result widens": (
        one("events", "returns: integer", RPC), one("events", "returns: number", RPC),
        "type-widened -"),
    "an app's code goes": (
        one("events", "returns: string, refusals: {-1: No.}", RPC),
        one("events", "returns: string", RPC), "refusal-removed s"),
    "a stream no longer ends": (
        watching("stream: {item: item, end: end}"),
        watching("stream: {item: item}"), "exchange-changed s"),
    "a stream loses its cancel": (
        watching("stream: {item: item, cancel: {message: stop, id: id, request_id: id}}"),
        watching("stream: {item: item}"), "exchange-changed s"),
    "one code is spelled as four": (
        refusing("malformed: bad"),
        refusing("malformed: {json: bad, frame: bad, type: bad, payload: bad}"), ""),
    "one of the four changes": (
        refusing("malformed: bad"),
        refusing("malformed: {json: bad, frame: bad, type: what, payload: bad}"),
        "replies-changed s"),
    "a code moves to `always`": (
        refusing("", "refusals: {busy: Later.}"), refusing("always: {busy: Later.}"), ""),
    "a code leaves `always`": (
        refusing("always: {busy: Later.}"), refusing(""), "refusal-removed s"),
    "the shared result moves to its one command": (
        answered("replies: {id: id, result: {event: done, id: id}}", ""),
        answered("", "answered_by: {message: done, id: id}"), ""),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_on(name):
    old, new, expected = CASES[name]
    assert verdicts(old, new) == expected


BY_HAND = """
commands:
  call: {fields: {name: string}, returns: string}
events:
  reply: {frame: Reply}
  refusal: {frame: Refusal}
shapes:
  Reply: {fields: {jsonrpc: {const: "2.0"}, id: string | integer, result: any}}
  Refusal:
    fields:
      jsonrpc: {const: "2.0"}
      id: string | integer | null
      error: {fields: {code: integer, message: string, data: {type: any, optional: true}}}
"""
LAYOUT = """
  frames: {tag: method, payload: params, payload_optional: true},
  envelopes: {
    event: {jsonrpc: {const: "2.0"}}, command: {jsonrpc: {const: "2.0"}, id: string | integer}},
  replies: {
    id: id,
    result: {event: reply, id: id, value: result},
    refusal: {event: refusal, id: id, code: error.code, malformed: -32602}}
"""


def test_a_layout_that_moves_to_the_preset_breaks_only_where_the_wire_differs():
    preset = "commands: {call: {fields: {name: string}, returns: string}}", RPC
    findings = compare(spec((BY_HAND, LAYOUT)), spec(preset))
    assert [(each.path, each.identity.after) for each in findings if each.breaks] == [
        ("protocol.replies.refusal.malformed.frame", "-32600"),
        ("protocol.replies.refusal.malformed.json", "-32700"),
        ("protocol.replies.refusal.malformed.type", "-32601"),
    ]


def only_finding(name):
    [finding] = [each for each in compare(*map(spec, CASES[name][:2])) if each.breaks]
    return finding


@pytest.mark.parametrize(
    ("name", "path", "broken", "witness"),
    [
        (
            "a renamed part that narrows",
            "protocol.connection.parameters.m",
            "connection",
            {"parameters": {"m": "b"}},
        ),
        (
            "a command's topic narrows",
            "commands.m",
            "command m",
            {"topic": "a.other", "payload": {"type": "m", "data": {}}},
        ),
        (
            "an app's result narrows",
            "events.m.returns",
            "answer m",
            {"jsonrpc": "2.0", "id": "text", "result": 0.5},
        ),
        (
            "an item narrows",
            "commands.m.x[1]",
            "command m",
            {"type": "m", "data": {"x": ["text", 0.5]}},
        ),
    ],
)
def test_the_place_and_witness_of(name, path, broken, witness):
    finding = only_finding(name)
    assert (finding.path, finding.broken_messages) == (path, [broken])
    assert finding.witnesses == {"senders": witness}


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("wss://a.test/v1", "wss://A.test:443/v1", True),
        ("ws://a.test:80", "ws://a.test/", True),
        ("/v1", "wss://a.test/v1", True),
        ("/v1", "wss://a.test/v2", False),
        ("wss://a.test/v1", "/v1", False),
        ("wss://a.test/v1", "wss://a.test/V1", False),
        ("wss://a.test/v1", "wss://a.test:80/v1", False),
    ],
)
def test_an_address_may_be_respelled_or_gain_its_host(before, after, is_same):
    found = verdicts(reached(f"address: '{before}'"), reached(f"address: '{after}'"))
    assert found == ("" if is_same else "connection-changed s")

"""Each misuse of exchanges, connections, tags, topics and tuples gives one problem, at the »."""

import pytest

from support.specs import HEADER, load_text
from wiresmith.errors import SpecError


def protocol(keys, rest=""):
    return f"protocol: {{name: p, version: 1, {keys}}}\n{rest}"


def asking(keys, replies=None):
    return protocol(
        "frames: {flat: true}" + (f", replies: {{{replies}}}" if replies else ""),
        f"commands:\n  go: {{fields: {{id: integer, on: boolean}}, {keys}}}\n"
        "  stop: {fields: {of: integer}}\n"
        "events:\n  done: {fields: {id: integer, word: string}}\n  bare:\n  sound: {binary: true}",
    )


def connection(keys, rest=""):
    return protocol(f"connection: {{{keys}}}", rest)


def rpc(keys="", rest=""):
    return protocol(f"preset: json-rpc, {keys}", rest)


def field(body):
    return f"shapes:\n  A:\n    fields:\n      x: {body}"


RESULT = "id: id, result: {event: done, id: id}"
CASES = [
    (asking("answered_by: »dome"), "did you mean 'done'"),
    (asking("answered_by: »stop"), "comes from the other side; name an event"),
    (asking("answered_by: »sound"), "is binary"),
    (asking("answered_by: »[done]"), "must be text or a mapping"),
    (asking("answered_by: »{id: id}"), "needs 'message'"),
    (asking("answered_by: {message: bare, id: »id}"), "the frame of 'bare' has no field 'id'"),
    (asking("answered_by: {message: done, id: »word}"), "the frame of 'go' has no field 'word'"),
    (asking("answered_by: {message: done, id: »word, request_id: id}"), "which is a number"),
    (asking("answered_by: {message: done, id: »id, request_id: on}"), "text or a number"),
    (asking("answered_by: {message: done, »request_id: id}"), "with 'id: PATH'"),
    (asking("returns: any, »answered_by: done", RESULT), "keep only one"),
    (asking("stream: »{end: done}"), "needs 'item'"),
    (asking("stream: {item: done, end: »done}"), "cannot also be the end"),
    (asking("stream: {item: done, end: »bare}", "id: id"), "lacks the id"),
    (asking("stream: {item: done, cancel: »bare}"), "same way as its request; name a command"),
    (asking("stream: {item: done, cancel: »go}"), "cannot cancel itself"),
    (asking("stream: {item: done, cancel: {message: stop, »id: of}}"), "'request_id: PATH'"),
    (asking("", RESULT + ", cancel: {message: »done}"), "same way as its request"),
    (asking("", RESULT + ", cancel: {message: stop, id: »off}"), "did you mean 'of'"),
    (asking("", RESULT + ", cancel: {message: stop, id: »type}"), "cannot hold the request's id"),
    (asking("", RESULT + ", cancel: »stop"), "say where 'stop' has the id"),
    (asking("", RESULT + ", »refusal: {event: done}"), "add 'code' or 'message'"),
    (asking("", "refusal: {event: done, message: »id}"), "holds no text"),
    (asking("", "refusal: {event: done, »malformed: bad}"), "'code: PATH'"),
    (asking("»refusals: {a: b}", "refusal: {event: done}"), "'code: PATH'"),
    (asking("", "refusal: {event: done, code: id, always: {»busy: b}}"), "invalid refusal code"),
    (asking("", "refusal: {event: done, code: id, malformed: {»jsn: 1}}"), "did you mean 'json'"),
    (asking("", "event: {result: {»event: done}}"), "write 'command: TYPE'"),
    (asking("", "event: {result: »{}}"), "needs 'command'"),
    (asking("", "»id: id, command: {result: {event: done}}"), "under each"),
    ("events: {e: {»returns: string}}", "replies: {event: {id: FIELD, result: {command:"),
    ("events: {e: {»refusals: {a: b}}}", "a command that carries refusals"),
    (protocol("preset: »jsonrpc", "commands: {a: {returns: any}}"), "did you mean 'json-rpc'"),
    (protocol("preset: »rpc, replies: {cancel: {message: c, id: params.id}}"), "must be json-rpc"),
    (protocol("»presets: json-rpc, replies: {cancel: {message: c}}"), "did you mean 'preset'"),
    (rpc("", "commands: {»result: {fields: {}}}"), "'tag: result'"),
    (rpc("", "events: {»failure: {fields: {}}}"), "the preset's event 'failure'"),
    (rpc("", "shapes: {»JsonRpcError: string}"), "the preset's shape"),
    (rpc("", "events: {»json.rpc.id: }"), "with 'name:'"),
    (rpc("envelopes: {command: {»id: string}}"), "'envelopes.request'"),
    (rpc("frames: {»flat: true}"), "remove 'flat'"),
    (rpc("replies: {refusal: {code: »error.kode}}"), "did you mean 'code'"),
    (protocol("preset: »json-rpc, reserved: [result]"), "the preset does not fit"),
    (connection("transport: »tcp"), "websocket or lines or content-length"),
    (connection("transport: lines, »address: /a"), "only 'transport: websocket'"),
    (connection("transport: lines", "events: {»a: {binary: true}}"), "carries only JSON"),
    (connection("address: »'https://example.com'"), "ws:// or wss://"),
    (connection("address: »'/a?b=1'"), "under 'parameters'"),
    (connection("address: »'wss://me:pw@example.com'"), "use 'headers'"),
    (connection('address: »"/a\\n"'), "percent-encode"),
    (connection("address: »'/{a'"), "stray brace"),
    (connection("address: »'/{a}'"), "add parameters: {a: string}"),
    (connection("address: '/{a}', parameters: {»a: {type: string, optional: true}}"), "'default'"),
    (connection(f"address: »/{'a' * 2000}"), "2,000 characters"),
    (connection("parameters: {»a: 'string[]'}"), "travels as text"),
    (connection("parameters: {a: »Strin}"), "did you mean 'string'"),
    (connection("headers: {»A: {fields: {b: string}}}"), "travels as text"),
    (connection("headers: {»A: B}", "shapes: {B: string | null}"), "'optional: true'"),
    (connection("headers: {A: {type: string, »formerly: [B]}}"), "remove it"),
    (connection("headers: {»X Key: string}"), "cannot name a header"),
    (connection("headers: {Key: string, »KEY: string}"), "one header"),
    (connection("headers: {»Sec-WebSocket-Protocol: string}"), "'subprotocol: NAME'"),
    (connection("subprotocol: »'a, b'"), "cannot name a subprotocol"),
    ("events: {a: {binary: true}, b: {»binary: true}}", "keep one binary event"),
    ("events: {a: {binary: true, »fields: {}}}", "only bytes"),
    ("events: {a: {binary: true}}\ncommands: {b: {lands_as: [»a]}}", "is binary"),
    ("events: {a: {tag: 1}, »b: }", "all text or all integers"),
    ("events: {a: , b: , »c: {tag: 1}}", "quote this one's 'tag'"),
    ("events: {a: {tag: 1}, »b: {tag: 1}}", "has the tag 1 too"),
    ("events: {a: , »b: {tag: a}}", "has the tag 'a' too"),
    ("events: {a: {tag: »2.0}}", "whole number"),
    ("events: {a: {tag: »9007199254740992}}", "over the limit"),
    ("events: {a: {frame: A, »tag: 1}}\nshapes: {A: string}", "'tag' cannot be set"),
    ("events: {a: {tag: 1}, »b: {frame: B}}\nshapes: {B: {fields: {type: {const: 1}}}}", "never"),
    ("events: {»user joined: }", "can be its 'tag'"),
    (protocol("reserved: [old]", "events: {a: {tag: »old}}"), "'reserved'"),
    ("events: {a: {topic: »a/+/b}}", "write {name}"),
    ("events: {a: {topic: »'a.{b}{c}'}}", "only one parameter"),
    ("events: {a: {topic: »'{b}.{b}'}}", "its own name"),
    ("events: {a: {topic: »'{b c}'}}", "cannot name a parameter"),
    ("events: {a: {topic: [t, »t]}}", "listed twice"),
    (
        "events: {a: {topic: '{x}', frame: A}, »b: {topic: '{y}', frame: A}}\nshapes: {A: any}",
        "its own 'topic'",
    ),
    (field("»[string, integer]"), "quote a tuple"),
    (field("»'[]'"), "a list is T[]"),
    (field("»'[...string]'"), "needs a first item"),
    (field("»'[string, ...any, string]'"), "only the last item"),
    (field("»'[string, ...any[]]'"), "...(T[])"),
    (field(f"»'[{'any, ' * 64}any]'"), "64 items"),
    (field(f"»'{'[' * 5000}'"), "limit of 16"),
    ("shapes: {»A: '[string, A]'}", "requires itself"),
    ("shapes: {A: {fields: {}, open: true, »closed: true}}", "both 'open' and 'closed'"),
    (field("{type: string, »closed: true}"), "only goes with 'fields'"),
    (field("{type: string, example: »[]}"), "invalid example"),
    (field("{type: string, »null_is_absent: false}"), "'optional: true'"),
    (field("{type: any, optional: true, null_is_absent: »false}"), "a type without null"),
    (protocol("readers: {command: »lax}"), "strict or tolerant"),
    (
        protocol(
            "null_is_absent: {event: true}",
            "events: {a: {data: A}}\ncommands: {a: {data: A}}\n"
            "shapes: {A: {fields: {»x: {type: string, optional: true}}}}",
        ),
        "travels in both directions",
    ),
]


@pytest.mark.parametrize(("text", "advice"), CASES, ids=[advice for _, advice in CASES])
def test_one_located_problem_says_what_to_write(text, advice):
    text = text if "protocol:" in text[:9] else HEADER + text
    before = text[: text.index("»")]
    with pytest.raises(SpecError) as raised:
        load_text(text.replace("»", ""))
    place = f"spec/wire.yaml:{before.count(chr(10)) + 1}:{len(before) - before.rfind(chr(10))}: "
    assert len(raised.value.problems) == 1, str(raised.value)
    assert str(raised.value).startswith(place) and advice in str(raised.value), str(raised.value)

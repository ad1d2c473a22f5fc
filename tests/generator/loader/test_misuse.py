"""Each misuse of layouts, replies and composed types gives one problem, at the place marked »."""

import pytest

from support.specs import HEADER, load_text
from wiresmith.errors import SpecError
from wiresmith.targets.table import render


def protocol(keys, rest=""):
    return f"protocol: {{name: p, version: 1, {keys}}}\n{rest}"


def replies(keys, command=""):
    return protocol(
        f"envelopes: {{command: {{id: integer}}}}, replies: {{{keys}}}",
        "events: {done: {fields: {id: integer, error: {fields: {code: integer}}, blob: object}}}\n"
        f"commands: {{go: {{{command}}}}}",
    )


def field(body):
    return f"shapes:\n  A:\n    fields:\n      x: {body}"


FLAT = "frames: {flat: true}"
REFUSAL = "refusal: {event: done, code: data.error.code}"
CASES = [
    (protocol("frames: {flat: true, »payload: p}"), "remove 'payload'"),
    (protocol("frames: »{tag: data}"), "cannot both stand under 'data'"),
    (protocol("frames: {»tag: t, event: {flat: true}}"), "under each"),
    (protocol("frames: {tag: op}, envelopes: {event: {»op: string}}"), "protocol.frames"),
    (protocol(FLAT, "events: {e: {fields: {»type: string}}}"), "clashes with the tag"),
    (protocol(FLAT, "events: {e: {fields: {»a: {type: any, formerly: [type]}}}}"), "the tag"),
    (
        protocol(FLAT + ", envelopes: {event: {at: number}}", "events: {e: {fields: {»at: any}}}"),
        "the envelope's at wire.yaml:1",
    ),
    (protocol(FLAT, "events: {»e: {data: A}}\nshapes: {A: string}"), "under 'frame'"),
    ("events: {e: {frame: A, »fields: {}}}\nshapes: {A: string}", "names the whole frame"),
    ("events: {e: {frame: »Ak}}\nshapes: {Ack: string}", "did you mean 'Ack'"),
    ("events: {e: {frame: A}, »f: {frame: A}}\nshapes: {A: string}", "read as 'e'"),
    ("events: {e: , »f: {frame: A}}\nshapes: {A: {fields: {type: {const: e}}}}", "never this one"),
    (replies("refusal: {event: done, code: »data.eror.code}"), "did you mean 'error'"),
    (replies("refusal: {event: done, code: »code}"), "its fields are type, data"),
    (replies("refusal: {event: done, code: »data.blob.code}"), "give it 'fields'"),
    (replies("result: {event: »dome}"), "did you mean 'done'"),
    (replies("id: »ticket, result: {event: done}"), "envelopes.command"),
    (replies("result: {event: done, »id: data.id}"), "directly under 'replies'"),
    (protocol("replies: »{}"), "needs 'result', 'refusal' or both"),
    (replies(REFUSAL, "refusals: {»busy: Later.}"), "expected an integer"),
    (replies(REFUSAL, "»returns: string"), "needs an event that carries results"),
    (replies("result: {event: done}", "returns: »Strng"), "did you mean 'string'"),
    ("shapes: {A: {extends: B}, B: {extends: [»A]}}", "A -> B -> A"),
    ("shapes: {A: {extends: »A, fields: {}}}", "extends itself"),
    ("shapes: {A: {extends: »B}, B: string}", "no 'fields' to extend"),
    ("shapes: {A: {extends: »Bse}, Base: {fields: {}}}", "did you mean 'Base'"),
    ("shapes: {A: {fields: {»x: {extends: A}}}}", "requires itself"),
    ("shapes: {AX: string, A: {fields: {»x: {fields: {}}}}}", "give the object a 'name:'"),
    (field("{type: string, »name: X}"), "only goes with 'fields'"),
    ("shapes: {A: {one_of: [string, integer], »open: true}}", "needs a 'tag'"),
    (field("{enum: [1, »a]}"), "quote the other values"),
    (field("{enum: [a, »1]}"), 'quote it: "1"'),
    (field("{type: integer, enum: {»a: Text.}}"), "no integer"),
    (field("{type: »number, enum: [1]}"), "string or integer"),
    (field("{type: integer, format: »date}"), "format of strings"),
    (field("{type: string, pattern: a, format: »uuid}"), "keep either"),
    (
        field("{type: string, format: date, optional: true, default: »2023-02-29}"),
        "invalid default",
    ),
    (field("{type: string, max_length: 9, »format: uuid}"), "no string"),
    (field("{enum: [a, »b], reserved: [b]}"), "is 'reserved'"),
    ("shapes: {A: {reserved: [x], fields: {}}, B: {extends: A, fields: {»x: any}}}", "'reserved'"),
    (protocol("reserved: [old]", "commands: {»old: }"), "is 'reserved'"),
    ("events: {'a:b': {name: A}, »a/b: {name: B}}", "file name 'events/a~b.json'"),
]


@pytest.mark.parametrize(("text", "words"), CASES, ids=[words for _, words in CASES])
def test_one_misuse_gives_one_located_problem(text, words):
    text = text if "protocol:" in text else HEADER + text
    before = text.partition("»")[0]
    with pytest.raises(SpecError) as caught:
        render(load_text(text.replace("»", "")), ["schema"])
    [problem] = caught.value.problems
    assert words in problem.message
    assert problem.position.line == before.count("\n") + 1
    assert problem.position.column == len(before) - before.rfind("\n")


@pytest.mark.parametrize(
    ("wrong", "hint", "followed"),
    [
        ('{type: [string, "null"]}', "as string | null", "{type: string | null}"),
        ("[string, integer]", "as string | integer", "string | integer"),
        ("{enum: [a, null]}", "'type: ItsName | null'", "{type: ItsName | null}"),
        ("{enum: [a, null]}", 'quote it: "null"', '{enum: [a, "null"]}'),
    ],
)
def test_a_hint_works_when_followed(wrong, hint, followed):
    with pytest.raises(SpecError) as caught:
        load_text(field(wrong))
    assert hint in str(caught.value)
    assert load_text(field(followed) + "\n  ItsName: {enum: [a]}").shapes["A"].type.fields


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_extends_is_bounded(order):
    links = [f"  S{n + 1}: {{extends: S{n}}}\n" for n in range(2000)][::order]
    with pytest.raises(SpecError, match="limit of 32"):
        load_text("shapes:\n  S0: {fields: {}}\n" + "".join(links))


@pytest.mark.parametrize(
    ("type_", "advised"),
    [
        ("type: string", True),
        ("enum: ['1.10', b]", True),
        ("enum: [a, b]", False),
        ("type: boolean", False),
    ],
)
def test_quotes_are_advised_only_where_they_would_mend_a_value(type_, advised):
    with pytest.raises(SpecError) as caught:
        load_text(f"events: {{e: {{fields: {{f: {{{type_}, optional: true, default: 1.10}}}}}}}}")
    (problem,) = caught.value.problems
    assert problem.message.startswith("invalid default")
    assert problem.message.endswith("quote it") == advised

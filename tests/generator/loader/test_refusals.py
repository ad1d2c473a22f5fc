"""Each faulty spec gives exactly one problem, at the place marked with »."""

import pytest

from support.specs import HEADER, load_text
from wiresmith.errors import SpecError
from wiresmith.targets.table import render


def field(body):
    return f"shapes:\n  A:\n    fields:\n      x: {body}"


def tagged(second):
    return "shapes:\n  U: {one_of: [A, »B], tag: k}\n  A: {fields: {k: {const: a}}}\n  B: " + second


def example(body, value):
    return f"events:\n  e:\n    fields:\n      x: {body}\n    examples:\n      - {value}"


YAML = [
    ("doc: »call #1 failed", "quote the whole text"),
    ("doc: »the call\n  #1 failed", "quote the whole text"),
    ("shapes:\n  A:\xa0a\n  B»: b", "U+00A0"),
    ("»```\n", "Markdown fence"),
    ("doc:» #1 cause", "quote the whole text"),
    ("commands:\n  c:\n    refusals:\n      no: »press # twice", "quote the whole text"),
    (example("{type: string, min_length: 9}", "x: »call #1 failed"), "quote the whole text"),
    ("shapes:\n  A:\n    enum:\n      - »line #1", "quote the whole text"),
    (field("{type: string, doc: one, »two}"), "unknown key 'two'"),
    ("shapes:\n  A:\n    enum: {a: one, »two}", "quote text"),
    (field("{type: string»[]}"), 'quote a list type: "T[]"'),
    ("doc: a»: b", "quote text that holds ': '"),
    ("shapes:\n»\tA: {}", "not tabs"),
    ("doc: a\n»doc: b", "also on line 2"),
    (field("{<<: {type: string}, doc: a,\n        »doc: b}"), "also on line 5"),
    (field("{<<: {type: string}, »<<: {doc: a}}"), "duplicate key '<<'"),
    (field("{»<<: text}"), "takes a mapping"),
    ("doc: »*bold", "no anchor 'bold'"),
    ("shapes: &a {A: »*a}", "no anchor 'a'"),
    ("doc: »!include other.md", "tags"),
    ("»[a]: b", "a key must be text"),
    ("»---\ndoc: b", "one YAML document"),
    ("doc: a»\x07", "U+0007"),
    ('doc: »"a\\0"', "U+0000"),
    ('doc: »"\\ud800"', "unpaired surrogate escape"),
    *((field(f"{{type: number, maximum: »{n}}}"), "finite") for n in (".nan", "-.inf", "1e999")),
    (example("{type: any}", "x: »" + "9" * 5000), "finite"),
    (field("{type: number, maximum: »NaN}"), "must be a number"),
    ("doc: " + "[" * 64 + "»" + "[" * 5000, "limit of 64"),
]
FORM = [
    (field("{»tpye: string}"), "unknown key 'tpye'; did you mean 'type'?"),
    (field("{type: string, »description: a}"), "did you mean 'doc'?"),
    ("»shapse: {A: {type: string}}\nevents: {e: {data: A}}", "did you mean 'shapes'?"),
    ("»protocl: {name: a, version: 1}  # protocol:", "did you mean 'protocol'?"),
    ("events: {e: {»scope: call}}", "unknown key 'scope'"),
    (field("»5"), "write {const: 5}"),
    (field("{enum: [a, »1]}"), 'quote it: "1"'),
    (field("{enum: [a, »true]}"), 'quote it: "true"'),
    (field("{enum: »[]}"), "at least 1"),
    (field("{const: »1.10}"), 'quote it: "1.10"'),
    (field("{const: »1.0}"), 'quote it: "1.0"'),
    (field("{type: string, optional: »yes}"), "true or false"),
    (field("{type: string, deprecated: »true}"), "what to use instead"),
    (field("{type: string, pattern: »[abc]}"), "quote text"),
    ("commands: {c: {lands_as: »e}}", "put it in [ ]"),
    ("protocol: »{name: a}", "needs 'version'"),
    ("protocol: {name: a, »verison: 1}", "did you mean 'version'?"),
    ("protocol: {name: a, version: 1, readers: »tolerent}", "did you mean 'tolerant'?"),
    ("»doc: no protocol:x", "no file has 'protocol'"),
]
TYPES = [
    (field("{type: »strng, max_length: 3}"), "unknown type 'strng'; did you mean 'string'?"),
    (field("{type: »int}"), "did you mean 'integer'?"),
    (field("{type: »'string?'}"), "optional: true"),
    (field("{type: »'list<string>'}"), "a list is T[]"),
    (field("{type: »'map<string, any>'}"), "write map<T>"),
    (field("{type: »'string |'}"), "expected a type but found the end"),
    (field(f"{{type: »'any{'[]' * 17}'}}"), "limit of 16"),
    (field(f"{{type: »'{'(' * 5000}'}}"), "limit of 16"),
    ("shapes: {»A: {doc: a}}", "needs exactly one of"),
    ("shapes: {»A: {type: string, const: a}}", "but has type and const"),
    (field("{type: string, »open: true}"), "only goes with 'enum'"),
    (field("{enum: [a, b, »a]}"), "listed twice"),
    ("shapes: {»A: {type: A}}", "A -> A"),
    ("shapes: {C: {type: A, examples: [1]}, »A: {type: B | null}, B: {type: A}}", "A -> B -> A"),
    ("shapes: {C: {fields: {a: {type: A}}}, »A: {fields: {a: {type: A}}}}", "no way out"),
    ("shapes: {»A: {type: 'A[]', min_items: 1}}", "no way out"),
    (
        "shapes: {»A: {exactly_one_of: [a, b], fields: {a: &a {type: A, optional: true}, b: *a}}}",
        "no way out",
    ),
    (
        "shapes: {A: {exactly_one_of: [a, »bb], "
        "fields: {a: &a {const: 1, optional: true}, bbb: *a}}}",
        "'bbb'?",
    ),
    (
        "shapes: {A: {exactly_one_of: [a, »b], "
        "fields: {a: {const: 1, optional: true}, b: {const: 1}}}}",
        "optional",
    ),
    (tagged("{fields: {k: {const: a}}}"), "both have the tag 'a'"),
    (tagged("{fields: {}}"), "no field 'k'"),
    (tagged("{fields: {k: {const: 1}}}"), "all strings or all integers"),
    (tagged("{fields: {k: {const: true}}}"), "'const' string or integer"),
    (tagged("{fields: {k: {const: b, optional: true}}}"), "cannot be optional"),
    (tagged("{enum: [b]}"), "must have 'fields'"),
    (tagged("{fields: {k: {»cnst: b}}}").replace("»", "", 1), "unknown key"),
    ("shapes: {U: {one_of: [»string], tag: k}}", "a shape's name"),
]
LIMITS = [
    *(
        (field(f"{{{kind}, »max_length: 1}}"), "applies only")
        for kind in ("type: integer", "type: any", "type: 'string[]'", "type: object", "enum: [a]")
    ),
    ("shapes: {S: {type: string}, T: {type: S | null, »pattern: a}}", "applies only"),
    (field("{type: number, minimum: 2, »maximum: 1}"), "no number meets minimum 2 and maximum 1"),
    (field("{type: number, minimum: 1, »exclusive_maximum: 1}"), "no number"),
    (field("{type: integer, minimum: 0.2, »maximum: 0.8}"), "no integer"),
    (field("{type: integer, exclusive_minimum: 1, »exclusive_maximum: 2}"), "no integer"),
    (field("{type: string, min_length: 2, »max_length: 1}"), "above max_length"),
    (field("{type: 'any[]', min_items: 2, »max_items: 1}"), "above max_items"),
    (field("{type: string, pattern: '^a{4}$', »max_length: 3}"), "no string"),
    (field("{type: string, pattern: »'(?=a)'}"), "look"),
    (field("{type: string, min_length: »1001}"), "limit of 1,000"),
    (field("{type: string, max_length: »-1}"), "at least 0"),
    (field(f"{{type: number, maximum: »{2**53 + 1}}}"), "no exact"),
    (field(f"{{type: integer, maximum: »{2**65}}}"), "2^64"),
    (field("{type: integer, maximum: »1e30}"), "2^53"),
]
VALUES = [
    (field("{type: integer, »default: 1}"), "needs 'optional: true'"),
    (field("{type: integer, optional: true, default: »007}"), "invalid default"),
    (field("{type: string, optional: true, default: »1.10}"), "quote it"),
    (field("{type: string, optional: true, default: »null}"), "invalid default"),
    (example("{type: 'integer[]'}", "x: [1, »true]"), "x[1]"),
    (example("{type: string}", "{x: a, »y: 1}"), "unknown key 'y'"),
    (example("{type: string}", "»{}"), "missing"),
    (example("{type: string, pattern: '^[0-9]{2}$'}", 'x: »"12\\n"'), "pattern"),
    (example(r"{type: string, pattern: '^\d$'}", "x: »٣"), "pattern"),
    (field("{type: »datetime}"), "'datetime'; write {type: string, format: date-time}"),
    (field("{type: »array}"), "unknown type 'array'; write a list as"),
    (example("{type: »Nope}", "x: 1"), "unknown type"),
    (example("{type: string, »optinal: true}", "{}"), "unknown key"),
    ("shapes: {A: {enum: [phone], examples: [»phon]}}", "did you mean 'phone'?"),
    (
        "protocol: {name: a, version: 1, envelopes: {event: {n: {const: 1, example: »2}}}}",
        "example",
    ),
    ("events: {e: {example_envelope: {»n: 1}}}", "unknown event envelope field 'n'"),
    (
        "protocol: {name: a, version: 1, envelopes: {event: {n: {const: 1}}}}\n"
        "events: {e: {example_envelope: {n: »2}}}",
        "invalid example",
    ),
]
NAMES = [
    ("shapes: {»my_shape: {type: any}}", "did you mean 'MyShape'?"),
    ("events: {e: {name: »x-y}}", "must start with a capital"),
    *(
        (f"events: {{»'{name}': }}", "file name")
        for name in ("../x", "a/../b", "a\\b", ".a", "a..b", "")
    ),
    (f"events: {{»{'a' * 129}: }}", "limit of 128"),
    ("protocol: {name: »../up, version: 1}", "file name"),
    *(
        (f"protocol: {{name: a, version: 1, package: »{name}}}", "package")
        for name in ("a-b", "class", "json")
    ),
    ("events: {a.b: {name: X}, »A.b: {name: Y}}", "more than case"),
    ("events: {a.b: , »a_b: }", "event 'a.b' at wire.yaml:2:10"),
    ("events: {ping: }\ncommands: {»ping: }", "'name:', or a shape as its 'data:'"),
    ("events: {a: }\nshapes: {»A: {type: any}}", "event 'a' at wire.yaml:2:10"),
    ("events: {a: }\nshapes: {»AEventFrame: {type: any}}", "class name 'AEventFrame'"),
    ("shapes: {Any: {type: any}, »Any_: {type: any}}", "class name 'Any_'"),
    ("shapes: {LLMUse: {type: any}, »LlmUse: {type: any}}", "'llm_use'"),
    ("shapes: {A: {fields: {a-b: &s {type: any}, »a_b: *s}}}", "'a-b' at wire.yaml:2:23"),
    ("shapes: {A: {fields: {a: {type: any}, »b: {type: any, formerly: [a]}}}}", "former name"),
    ("shapes: {A: {fields: {a: &s {type: any, formerly: [c]}, »b: *s}}}", "former name"),
    *(
        (
            f"protocol: {{name: a, version: 1, envelopes: {{event: {{»{name}: {{type: any}}}}}}}}",
            "frame",
        )
        for name in ("type", "data")
    ),
    ("shapes: {A: {fields: {_id: &s {type: any}, »id: *s}}}", "give one a 'python_name'"),
    ("shapes: {A: {fields: {»_a: {type: any}, a: {type: any, python_name: b}}}}", "wire name"),
    (field("{type: any, python_name: »class}"), "try 'class_'"),
    (field("{type: any, python_name: »a b}"), "try 'a_b'"),
    (field("{type: any, »required: true}"), "required unless it has 'optional: true'"),
    (field("{type: any, »nullable: true}"), "'type: T | null'"),
    (field("{type: any, »items: {type: string}}"), "'type: T[]'"),
    (field("{»allOf: []}"), "under 'extends'"),
    ("shapes: {A: {enum: [a, »True]}}", 'quote it: "True"'),
    ('doc: »"\\ud83d"', "write the character itself"),
    ("events: {done: }\ncommands: {c: {lands_as: [»don]}}", "did you mean 'done'?"),
    ("events: {done: }\ncommands: {c: {lands_as: [done, »done]}}", "listed twice"),
    ("events: {e: {data: »Nope, examples: [1]}}", "unknown shape 'Nope'"),
    ("events: {e: {data: A, »fields: {}}}\nshapes: {A: {fields: {}}}", "whole payload"),
]
CASES = YAML + FORM + TYPES + LIMITS + VALUES + NAMES


@pytest.mark.parametrize(("text", "words"), CASES, ids=[words for _, words in CASES])
def test_one_fault_gives_one_located_problem(text, words):
    text = text if "protocol:" in text else HEADER + text
    before = text.partition("»")[0]
    with pytest.raises(SpecError) as caught:
        render(load_text(text.replace("»", "")), ["python"])
    [problem] = caught.value.problems
    assert words in problem.message
    assert problem.position.line == before.count("\n") + 1
    assert problem.position.column == len(before) - before.rfind("\n")


def lines(text, **files):
    with pytest.raises(SpecError) as caught:
        load_text(text, **files)
    return str(caught.value).splitlines()


def test_one_run_shows_the_problems_of_every_stage():
    found = lines(
        """\
        events:
          e:
            fields:
              a: {type: Chanel}
              b: {type: integer, minimun: 1}
              c: {type: InBrokenFile}
              d: {type: boolean}
            examples: [{a: 1, b: 1, c: 1, d: 1}]
        shapes:
          Channel: {enum: [web]}
          Loop: {type: Loop}
        """,
        broken="shapes:\n  InBrokenFile: {type: [}\n",
    )
    assert [line.split(":")[:2] for line in found] == [
        ["spec/broken.yaml", "2"],
        *(["spec/wire.yaml", line] for line in ("5", "6", "9", "12")),
    ]
    assert found[1] == "spec/wire.yaml:5:17: unknown type 'Chanel'; did you mean 'Channel'?"


@pytest.mark.parametrize("text", ["events: {e: }", "shapes: {A: {type: any}}", HEADER])
def test_a_definition_in_two_files_shows_both(text):
    [line] = lines(text, first=text)
    assert line.startswith("spec/wire.yaml:")
    assert "defined twice; it is also at first.yaml:1:" in line


def test_an_alias_bomb_is_refused():
    levels = (f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    [line] = lines("doc:\n  - &a0 x\n" + "".join(levels))
    assert "aliases repeat more than the limit" in line


def test_aliases_cannot_nest_past_the_limit():
    levels = (f"  - &a{n + 1} [*a{n}]\n" for n in range(100))
    [line] = lines("doc:\n  - &a0 x\n" + "".join(levels))
    assert "limit of 64" in line


@pytest.mark.parametrize(
    ("link", "words"), [("S{0}", "limit of 32"), ("S{0} | T{0}", "limit of 1000 members")]
)
def test_chains_of_aliases_are_bounded(link, words):
    links = (f"  {s}{n + 1}: {{type: {link.format(n)}}}\n" for n in range(1200) for s in "ST")
    found = lines("shapes:\n  S0: {type: string}\n  T0: {type: integer}\n" + "".join(links))
    assert [words in line for line in found] == [True, True]


def test_a_long_cycle_is_one_short_problem():
    links = (f"  S{n}: {{fields: {{x: {{type: S{(n + 1) % 1500}}}}}}}\n" for n in range(1500))
    [line] = lines("shapes:\n" + "".join(links))
    assert "S7 -> ... -> S0" in line

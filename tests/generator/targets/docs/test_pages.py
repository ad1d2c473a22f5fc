import functools
import html
import json
import posixpath
import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from support.layouts import FLAT, RPC
from support.oracle import schema_validator
from support.specs import HEADER, load_text, pinecall_spec
from wiresmith.errors import SpecError
from wiresmith.loader import load_sources
from wiresmith.model.types import Ref
from wiresmith.targets.docs import emit
from wiresmith.values.lowering import Schemas

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
DOC = 'a | b <script>x</script> {{ x }} [e](javascript:f) """ */ \\'
NAMES = ["a|b", "<b>", "`", "__x__", "{{ x }}", "a\\", "[a](b)"]


def hostile_spec():
    fields = {name: {"enum": dict.fromkeys(NAMES, DOC), "doc": DOC} for name in NAMES[:4]}
    texts = {"doc": f"{DOC}\n\n{DOC}", "deprecated": DOC}
    message = {
        **texts,
        "fields": {"s": {"type": "string", "unit": DOC, **texts}},
        "examples": [{"s": "\n```\n# x"}],
    }
    files = {
        "README.yaml": {"title": DOC, "doc": DOC, "events": {"a.b": message}},
        "index.yaml": {"events": {"ab": {"data": "Odd"}}},
        "a.yaml": {
            "commands": {
                "a.b": {"data": "Odd", "scope": "x", "lands_as": ["a.b"], "refusals": {"no": DOC}}
            }
        },
        "a.yml": {"shapes": {"Odd": {"fields": fields, **texts}}},
        "deep/er/my (1) #.yaml": {"shapes": {"OdD": {"type": "map<Odd | AB>[] | OdD[]"}}},
        "deep/index.yml": {"shapes": {"Values": {"enum": dict.fromkeys(NAMES, DOC)}}},
    }
    sources = {path: json.dumps(body).encode() for path, body in files.items()}
    return load_sources({"wire.yaml": HEADER.encode(), **sources}, "spec")


@functools.cache
def built(make_spec):
    spec = make_spec()
    pages = emit(spec)
    return spec, pages, {path: PARSER.render(text) for path, text in pages.items()}


both_specs = pytest.mark.parametrize("make_spec", [pinecall_spec, hostile_spec])


def shown(rendered):
    return html.unescape(re.sub("<[^>]*>", "", rendered.replace("<br>", "\n")))


def rows(text):
    found = re.findall("<tr>(.*?)</tr>", PARSER.render(text), re.DOTALL)
    return [[shown(each) for each in re.findall("<td>(.*)</td>", r)] for r in found if "<td>" in r]


@both_specs
def test_every_link_resolves_and_every_page_is_linked(make_spec):
    spec, _, rendered = built(make_spec)
    anchors = {path: re.findall('<a id="(.*?)"', text) for path, text in rendered.items()}
    reached = set()
    for path, text in rendered.items():
        assert len({each.lower() for each in anchors[path]}) == len(anchors[path])
        for href in re.findall('href="(.*?)"', text):
            file, _, anchor = map(unquote, href.partition("#"))
            target = posixpath.normpath(posixpath.join(path, "..", file)) if file else path
            headings = re.findall("<h2>(.*)</h2>", rendered[target].lower())
            assert not anchor or anchor in anchors[target] + headings
            reached.add(target)
    assert reached == set(rendered)
    shown_pages = [page for page in spec.pages if page.doc or page.messages or page.shapes]
    assert len({path.lower() for path in rendered}) == len(shown_pages) + 2
    assert [path for path in rendered if re.search(r"(?i)(readme|index)\.md", path)] == [
        "README.md"
    ]


@both_specs
def test_every_row_is_in_a_table_with_all_its_cells(make_spec):
    _, pages, rendered = built(make_spec)
    for path, text in pages.items():
        tables = [each.splitlines() for each in re.findall(r"(?m)(?:^\|.*\n)+", text)]
        assert all(len({row.count("|") for row in table}) == 1 for table in tables)
        assert rendered[path].count("<tr>") == sum(len(table) - 1 for table in tables)


@both_specs
def test_every_message_shows_frames_that_pass_the_schema(make_spec):
    spec, _, rendered = built(make_spec)
    schemas = Schemas(spec)
    sections = [each for text in rendered.values() for each in text.split("<p><a ")]
    for direction, messages in spec.messages.items():
        for type_, message in messages.items():
            [section] = [each for each in sections if f'id="{direction}.{type_}"' in each]
            own = section.split("<p>Example <a ")[0]
            frames = re.findall('"language-json">(.*?)</code>', own, re.DOTALL)
            assert frames
            envelope = (field.type for field in spec.envelopes[direction])
            schema = schemas.standalone(schemas.of_frame(message), Ref(message.payload), *envelope)
            for frame in frames:
                schema_validator(schema).validate(json.loads(html.unescape(frame)))


def test_hostile_text_stays_text():
    _, pages, rendered = built(hostile_spec)
    tags = set(re.findall(r"<(\w+)", "".join(rendered.values())))
    ours = "a br code em h1 h2 h3 li p pre strong table tbody td th thead tr ul"
    assert tags == set(ours.split())
    assert "{{" not in re.sub("(?s)```json.*?\n```", "", "".join(pages.values()))
    page = rendered["README-page.md"]
    assert [shown(each) for each in re.findall("<h1>(.*)</h1>", page)] == [DOC]
    assert rows(pages["README-page.md"]) == [
        ["s\nrequired", f"string\nDeprecated. {DOC}\n{DOC}\n\n{DOC}\nUnit: {DOC}."]
    ]
    assert rows(pages["deep/index-page.md"]) == [[json.dumps(name), DOC] for name in NAMES]
    carrier, home, other = [text for text in pages.values() if "`__x__`<br>" in text]
    assert [row[0] for row in rows(home)] == [f"{name}\nrequired" for name in NAMES[:4]]
    assert rows(carrier)[:4] == rows(home) == rows(other)


SHOP = """
    protocol:
      name: shop
      version: "2.0"
      envelopes: {event: {till: {type: Till}}}
    commands:
      pay:
        doc: Pays the bill. Twice is refused.
        scope: order
        lands_as: [paid]
        refusals: {empty: Nothing to pay.}
        exactly_one_of: [card, cash]
        fields:
          card: {type: string, optional: true, pattern: "^(a|b)$", formerly: [pan]}
          cash: {type: number, optional: true, exclusive_minimum: 0, unit: euros}
          tills: {type: "(Till | null)[] | null", min_items: 1}
          tip: {enum: {low: Five percent., high: Ten.}, open: true, optional: true, default: low}
      open: {scope: day, fields: {}}
      void: {scope: order, deprecated: Use refunds., data: Pay}
    events:
      paid: {ephemeral: true, fields: {}}
    shapes:
      Till: {type: integer, maximum: 9}
    """


def test_the_index_lists_messages_by_page_in_the_authors_order():
    spec = load_text(
        "protocol: {name: demo, version: 1.0.0, pages: [z.yaml, wire.yaml]}",
        a="events: {first: {frame: Row}}\nshapes: {Row: {fields: {}}, Row2: {type: string}}",
        z="events: {last: {frame: Row2}}\ncommands: {go: {doc: Goes. Far.}}",
    )
    index = emit(spec)["README.md"]
    assert re.findall(r"### \[(.*?)\]", index) == ["Z", "A"]
    assert rows(index) == [
        *(["Z"], ["A"]),
        *(["go command", "Goes."], ["last event", ""], ["first event"]),
    ]
    assert [each.type for each in spec.untagged("event")] == ["first", "last"]


def test_a_page_that_no_file_gives_is_refused():
    with pytest.raises(SpecError, match=r"wir\.yaml.*wire\.yaml"):
        load_text("protocol: {name: demo, version: 1.0.0, pages: [wir.yaml]}")


def test_a_page_states_every_fact_of_a_field():
    assert "\nThe pattern of `card`: `^(a|b)$`\n" in emit(load_text(SHOP))["wire.md"]
    assert rows(emit(load_text(SHOP))["wire.md"])[:5] == [
        ["card\none of", "string\nLimits: matches its pattern, below the table.\nFormerly: pan."],
        ["cash\none of", "number\nLimits: greater than 0.\nUnit: euros."],
        ["tills\nrequired", "(list of (Till or null)) or null\nLimits: at least 1 item."],
        [
            "tip\noptional",
            '"low", "high" or any other string\n"low": Five percent.\n"high": Ten.\n'
            'Default: "low".',
        ],
        ["empty", "Nothing to pay."],
    ]


def test_only_a_small_enum_has_its_values_in_place():
    spec = load_text("""
        events: {e: {fields: {few: Few | null, many: Many}}}
        shapes: {Few: {enum: [a, b]}, Many: {enum: [1, 2, 3, 4, 5, 6, 7, 8, 9]}}
        """)
    assert [row[1] for row in rows(emit(spec)["wire.md"])[:2]] == [
        'Few ("a" or "b") or null',
        "Many",
    ]


DESK = """
    protocol:
      name: desk
      version: 1.0.0
      envelopes: {command: {id: string}}
      replies:
        id: id
        result: {event: done, id: data.id, value: data.value}
        refusal: {event: error, id: data.id, code: data.code, malformed: bad}
    commands:
      ask:
        doc: "`ask`, `error`, `Slip`, `busy`, `other`."
        lands_as: [ask]
        refusals: {busy: Later.}
      tell: {doc: "`ask`, `error`.", fields: {error: string}, refusals: {busy: Later.}}
      wait: {refusals: {busy: Full.}, returns: Slip}
    events:
      ask: {name: Asked, fields: {n: integer}, examples: [{n: 77}]}
      done: {fields: {id: string, value: any}}
      error: {fields: {id: string, code: {enum: {busy: Try again., bad: "", gone: Closed.}}}}
    shapes:
      Slip: {fields: {n: integer}, examples: [{n: 88}]}
    """


def test_each_refusal_code_says_when_and_by_which_commands():
    files = emit(load_text(DESK, refusals="{title: Mine, doc: Ours.}"))
    assert files["refusals.md"].startswith("# Mine")
    page = files["refusals-codes.md"]
    assert re.findall("## `(.*)`\n\n(.*)", page) == [
        ("bad", "It answers any frame that is not valid."),
        ("busy", "Try again."),
        ("gone", "Closed."),
    ]
    assert rows(page) == [["Later.", "ask, tell"], ["Full.", "wait"]]


@pytest.mark.parametrize(
    "text",
    [
        '<a id="command.ask"></a>\n\n### `ask` command',
        '<a id="event.ask"></a>\n\n### `ask` event',
        '| <a id="event.ask:n"></a>`n`<br>',
        "[`ask`](#event.ask), [`error`](#event.error), [`Slip`](#shape.slip), "
        "[`busy`](refusals.md#refusal.busy), `other`.",
        "[`ask`](#command.ask), `error`.",
        "**If refused:** [`error`](#event.error), with a [refusal code](refusals.md)",
        "**Envelope:** [command envelope](README.md#envelope.command)",
        'Example [`ask`](#event.ask) event:\n\n```json\n{\n  "type": "ask",',
        'Example result:\n\n```json\n{\n  "n": 88\n}',
    ],
)
def test_a_command_leads_to_all_that_concerns_it(text):
    assert text in emit(load_text(DESK))["wire.md"]


def test_only_the_site_gets_what_github_cannot_show():
    plain, site = ("".join(emit(load_text(DESK), each).values()) for each in (False, True))
    for text in ("### `ask` event { #event.ask }", '=== "Python"', "<div", "asyncapi.json"):
        assert text in site and text not in plain


def test_a_fence_keeps_its_blank_lines():
    fence = "```py\nimport a\n\n\nb = 1\n```"
    assert fence in emit(load_text(f"doc: {json.dumps(fence)}"))["wire.md"]


@pytest.mark.parametrize("for_site", [False, True])
def test_the_docs_grow_no_faster_than_the_spec(for_site):
    def size(count):
        command = {"lands_as": ["done"], "fields": {"kind": "Kind"}}
        spec = {
            "commands": {f"c{n}": {**command, "refusals": {"no": "x"}} for n in range(count)},
            "events": {"done": {"data": "Wide"}},
            "shapes": {
                "Wide": {"fields": {f"f{n}": "string" for n in range(count)}},
                "Kind": {"enum": [f"v{n}" for n in range(count)]},
            },
        }
        text = "\n".join(f"{key}: {json.dumps(value)}" for key, value in spec.items())
        return sum(map(len, emit(load_text(text), for_site).values()))

    assert size(400) < 4.2 * size(100)


@pytest.mark.parametrize(
    "line",
    [
        "Exactly one of these must be present: `card`, `cash`.",
        "- **Lands as:** [`paid`](#event.paid)",
        "- **Written by:** [`pay`](#command.pay)",
        "- **Ephemeral:** yes",
        "- **Payload:** [`Pay`](#command.pay)",
        "- **Payload:** `Pay`, also used by [`void`](#command.void)",
        "Used by [`pay`](#command.pay), [event envelope](README.md#envelope.event).",
        "**Deprecated.** Use refunds.",
        "Limits: at most 9.",
    ],
)
def test_a_page_links_both_ways(line):
    assert line in emit(load_text(SHOP))["wire.md"].splitlines()


def test_a_frame_too_large_to_show_does_not_stop_the_docs():
    spec = load_text("""
        events: {big: {fields: {x: {type: "Row[]", min_items: 1000}}}}
        shapes: {Row: {type: "integer[]", min_items: 1000}}
        """)
    assert "too large to show" in emit(spec)["wire.md"]


def life_labels(state, events=("go",)):
    """The state's label, then those of the events that enter it."""
    protocol = {"name": "a", "version": "1", "lifecycle": {"states": {"new": "x", state: "x"}}}
    entering = {name: {"during": ["new"], "enters": state} for name in events}
    spec = load_text(f"protocol: {json.dumps(protocol)}\nevents: {json.dumps(entering)}")
    found = re.search(r'state2\(\["(.*)"\]\)\n.*\|"(.*)"\|', emit(spec)["README.md"])
    return [found[1], *found[2].split("<br>")]


@pytest.mark.parametrize("name", [*NAMES, '"]-->x', "%%{a}%%", "#35;", "$$x$$", "fa:fa-x", "a\\nb"])
def test_a_name_stays_text_in_a_diagram(name):
    label, _ = life_labels(name)
    assert re.fullmatch(r"(?:[a-z0-9]|(?<=[a-z])-|#\d+;)+", label)
    read = re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label)
    assert not re.search(r"\$\$|:fa-|\\n", read)
    assert read.replace("\u200b", "") == name


def test_a_diagram_stays_small():
    assert life_labels("a", [f"r{n}" for n in range(600)])[-2:] == ["r10", "and 589 more"]
    assert life_labels("r" * 500)[0] == "r" * 80 + "#8230;"


def test_a_shape_that_one_message_carries_is_described_there_alone():
    spec = load_text("""
        events:
          tick: {data: Beat, examples: [{n: 1}]}
          all: {fields: {beats: {type: "Beat[]"}}}
        shapes: {Beat: {doc: One beat., fields: {n: {type: integer}}, examples: [{n: 1}, {n: 77}]}}
        """)
    page = emit(spec)["wire.md"]
    assert rows(page) == [["n\nrequired", "integer"], ["beats\nrequired", "list of Beat"]]
    assert "[`Beat`](#event.tick)" in page and "## Shapes" not in page
    assert (page.count("One beat."), page.count('"n": 77')) == (1, 1)


@pytest.mark.parametrize(("carriers", "tables"), [(2, 3), (10, 11), (11, 1)])
def test_a_shared_payload_is_repeated_under_a_few_messages(carriers, tables):
    events = json.dumps({f"e{n}": {"data": "Beat"} for n in range(carriers)})
    spec = load_text(f"events: {events}\nshapes: {{Beat: {{fields: {{n: {{type: integer}}}}}}}}")
    assert rows(emit(spec)["wire.md"]) == [["n\nrequired", "integer"]] * tables


def text_of(source):
    """All the pages on one line, with links reduced to their labels."""
    text = " ".join(" ".join(emit(load_text(source)).values()).split())
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)


def test_the_layout_of_each_direction_is_described():
    text = text_of(FLAT)
    assert "Its `event` names the event, and the payload's fields stand beside it." in text
    assert "Its `command` names the command, and its `arguments` holds the payload." in text
    assert "names no event is the first of these that it fits, with no envelope: `note`." in text
    assert "`data`" not in text


def test_replies_and_what_a_shape_leaves_open_are_described():
    text = text_of(RPC)
    expected = [
        "That key may be left out",
        "it means that the field is absent",
        "Reserved message types: `tools/old`.",
        "whose `id` repeats the request's `id`.",
        "Its `result` is what the command returns.",
        "Its `error.code` is the code",
        "is refused with `-32602`.",
        "| `-32001` | No such tool. |",
        "**Returns:** list of `string`",
        "**Whole frame:** `Row`",
        "**Unstable.** It may change without notice. Extends `Base`.",
        "It may hold other keys too. Reserved: `blob`. Used by `tools/call`.",
        "Objects with other tags may arrive too.",
        "One of these integers:",
        "Reserved: `3`.",
        "`1`, `2` or any other `integer`",
        "`trace`<br>*optional* | `string` or `null`<br>**Unstable.**<br>Limits: format `uuid`. |",
    ]
    assert [each for each in expected if each not in text] == []


def test_the_order_is_drawn_and_each_message_says_when_it_may_come():
    files = emit(
        load_text("""
            protocol:
              name: demo
              version: 1.0.0
              lifecycle: {states: {new: New., 'on "air"': Live., end: Over.}}
            events:
              began: {during: [new], enters: 'on "air"'}
              left: {during: [new, 'on "air"'], enters: end}
              failed: {during: [new], enters: end}
            commands: {say: {during: ['on "air"']}}
        """)
    )
    index = next(text for text in files.values() if "## Order" in text)
    assert re.findall(r'(\w+) -->\|"(.*)"\| (\w+)', index) == [
        ("state1", "began", "state2"),
        ("state1", "left<br>failed", "state3"),
        ("state2", "left", "state3"),
    ]
    assert 'state2(["on#32;#34;air#34;"])' in index
    during = re.findall(r"\*\*During:\*\* (.*)", files["wire.md"])
    assert during == ['`on "air"`', "`new`", '`new`, `on "air"`', "`new`"]

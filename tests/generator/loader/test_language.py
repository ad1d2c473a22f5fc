import re

import pytest

from support.specs import ROOT, load_text, pinecall_spec
from wiresmith.model.constraints import Maximum, MaxLength, Minimum, MinItems, Pattern
from wiresmith.model.types import (
    AnyType,
    ConstType,
    EnumType,
    EnumValue,
    Given,
    ListType,
    MapType,
    NullType,
    NumberType,
    ObjectType,
    Ref,
    StringType,
    UnionType,
)
from wiresmith.targets.classes import frame_class
from wiresmith.targets.python.names import attributes, class_name, package_name

STRING, NULL = StringType(), NullType()


def field(body):
    return load_text(f"shapes:\n  A:\n    fields:\n      x: {body}").shapes["A"].type.fields[0]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{type: object}", MapType(AnyType())),
        ("{type: null}", NULL),
        ("{type: 'string | A[]'}", UnionType((STRING, ListType(Ref("A"))))),
        ("{type: '(string|null) []'}", ListType(UnionType((STRING, NULL)))),
        ("{type: 'map<map<A>[]>'}", MapType(ListType(MapType(Ref("A"))))),
        ("{type: (string | A) | (null | A)}", UnionType((STRING, Ref("A"), NULL))),
        ("{type: string | null, pattern: a}", UnionType((StringType((Pattern("a"),)), NULL))),
        (
            "{type: 'string | string[]', max_length: 2.0, min_items: 1}",
            UnionType((StringType((MaxLength(2),)), ListType(STRING, (MinItems(1),)))),
        ),
        (
            "{type: integer, minimum: 0.5, maximum: 1.5}",
            NumberType(True, (Minimum(0.5), Maximum(1.5))),
        ),
        (f"{{type: integer, maximum: {2**64 - 1}}}", NumberType(True, (Maximum(2**64 - 1),))),
        ("{const: true}", ConstType(True)),
        ("{const: True}", ConstType(True)),
        ("{const: FALSE}", ConstType(False)),
        ("{const: 1}", ConstType(1)),
        (
            "{enum: {1: One., b: }, open: true}",
            EnumType((EnumValue("1", "One."), EnumValue("b")), True),
        ),
    ],
)
def test_types(body, expected):
    assert field(body).type == expected


@pytest.mark.parametrize(
    "text", ["yes", "no", "on", "007", "+34600123456", "2024-01-15", "0x1F", "1_000", "NaN"]
)
def test_what_only_yaml_would_type_stays_text(text):
    loaded = field(f"{{enum: [{text}, add, Add], optional: true, default: {text}}}")
    assert [each.value for each in loaded.type.values] == [text, "add", "Add"]
    assert loaded.default == Given(text)


def test_values_keep_their_json_meaning():
    loaded = field(
        f"{{type: any, optional: true, default: [~, 1e3, {2**70 + 1}, !!str 5, {{1: a}}]}}"
    )
    assert repr(loaded.default.value) == repr([None, 1000.0, 2**70 + 1, "5", {"1": "a"}])
    assert field("{type: any, optional: true, default: null}").default == Given(None)


@pytest.mark.parametrize(("name", "package"), [("my-app", "my_app_wire"), ("3d", "_3d_wire")])
def test_protocol(name, package):
    protocol = load_text(f"protocol: {{name: {name}, version: 1.10}}").protocol
    assert (protocol.version, package_name(protocol)) == ("1.10", package)
    assert (protocol.tolerant, protocol.stored_events) == (set(), True)


def test_comments_anchors_and_merges():
    spec = load_text("""
        shapes: # all of them
          A:
            doc: 📞 Calls#1  # a real comment
            fields:
              a: &text
                type: string # note
                doc: "call #1" # note
                optional: true # note
              b: {doc: Mine., <<: [*text, {optional: false, unit: words}]}
              c: *text
              d:
                enum:
                  - web # the usual one
    """)
    a, b, c, _ = spec.shapes["A"].type.fields
    assert spec.shapes["A"].doc == "📞 Calls#1"
    assert (a.doc, b.doc, c.doc) == ("call #1", "Mine.", "call #1")
    assert (b.type, b.optional, b.unit, c.position.line) == (STRING, True, "words", 12)


def test_messages_and_their_names():
    spec = load_text("""
        commands:
          ping: {name: Knock, scope: call, lands_as: [ping], refusals: {busy: Later.}}
        events:
          ping:
          a.b: {doc: Hello., deprecated: Gone., ephemeral: true, examples: [{}]}
          a_b: {name: Other, fields: {from: {type: AB}, AB: {type: any}}}
          field:
          pong: {data: Ping}
    """)
    [page] = spec.pages
    assert [(each.payload, frame_class(spec, each)) for each in page.messages] == [
        ("Knock", "PingCommandFrame"),
        ("Ping", "PingEventFrame"),
        ("AB", "ABEventFrame"),
        ("Other", "OtherEventFrame"),
        ("Field", "FieldEventFrame"),
        ("Ping", "PongEventFrame"),
    ]
    knock, _, dotted, *_ = page.messages
    assert (knock.scope, knock.lands_as, knock.refusals) == ("call", ("ping",), {"busy": "Later."})
    assert (dotted.ephemeral, dotted.examples) == (True, ({},))
    payload = spec.shapes["AB"]
    assert (payload.doc, payload.deprecated) == ("Hello.", "Gone.")
    assert (payload.type, payload.declared_by) == (ObjectType(()), ("event", "a.b"))
    assert class_name("Field") == "Field_"
    assert [*attributes(spec.shapes["Other"].type.fields).values()] == ["from_", "ab"]
    assert spec.envelopes == {"event": (), "command": ()}


def test_recursion_with_a_way_out_across_files():
    spec = load_text(
        """
        shapes:
          Json: {type: "string | Json[] | map<Json>", examples: [{a: [b]}]}
          A: {fields: {b: {type: B}}}
          Either:
            exactly_one_of: [more, end]
            fields: {more: {type: Either, optional: true}, end: {const: 0, optional: true}}
        """,
        other_shapes="shapes: {B: {fields: {a: {type: A | null}}}}",
    )
    assert spec.reached_from(Ref("A")) == ["A", "B"]
    assert [page.title for page in spec.pages] == ["Other shapes", "Wire"]


def test_a_long_chain_of_shapes_loads():
    links = (f"  S{n + 1}: {{fields: {{x: {{type: S{n} | null}}}}}}\n" for n in range(1500))
    last = "events: {e: {data: S1500, examples: [{x: null}]}}"
    assert len(load_text("shapes:\n  S0: {type: any}\n" + "".join(links) + last).shapes) == 1501


def test_the_manual_s_spec_loads():
    manual = (ROOT / "docs/spec-language.md").read_text(encoding="utf-8")
    spec = load_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert spec.shapes["Delivery"].type == UnionType((Ref("Desk"), Ref("Post")), "by")
    assert spec.envelopes["event"][0].example == Given(12)


def test_pinecall_loads():
    assert pinecall_spec().messages["command"]["call.claim"].lands_as == ("call.claimed",)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("datetime", ["date-time"]), ("UUID", ["uuid"]), ("date-time", []), ("email", [])],
)
def test_a_format_that_is_nearly_a_checked_one_gets_a_notice(written, meant):
    notices = load_text(f"shapes: {{A: {{type: string, format: {written}}}}}").notices
    assert [each.message.split("'")[-2] for each in notices] == meant


def test_digits_as_an_enums_keys_stay_text_and_get_a_notice():
    [notice] = load_text("shapes: {A: {enum: {4001: Bad key.}}}").notices
    assert "type: integer" in notice.message
    for quiet in ("{enum: {'4001': A.}}", "{type: integer, enum: {4001: A.}}"):
        assert load_text(f"shapes: {{A: {quiet}}}").notices == ()


@pytest.mark.parametrize(("code_type", "code"), [("integer", -32001), ("string", "-32001")])
def test_a_refusal_code_has_the_type_that_its_frame_gives_it(code_type, code):
    spec = load_text(
        f"""
        protocol: {{name: p, version: 1, replies: {{refusal: {{event: no, code: data.code}}}}}}
        events: {{no: {{fields: {{code: {code_type}}}}}}}
        commands: {{go: {{refusals: {{-32001: Never.}}}}}}
        """
    )
    assert spec.messages["command"]["go"].refusals == {code: "Never."}


def test_objects_in_place_are_named_after_their_owners():
    spec = load_text(
        """
        protocol:
          name: p
          version: 1
          envelopes: {event: {trace_id: {fields: {}}}}
          replies: {result: {event: RUN_ENDED}}
        events:
          RUN_ENDED: {fields: {cost: {fields: {byModel: {fields: {}}}}, b: {name: B, fields: {}}}}
        commands: {tools/call: {returns: {fields: {cost: RunEndedCost}}}}
        """
    )
    assert list(spec.shapes) == [
        *("EventEnvelopeTraceId", "RunEnded", "RunEndedCost", "RunEndedCostByModel", "B"),
        *("ToolsCall", "ToolsCallResult"),
    ]


def test_a_readable_name_gives_way_to_a_spec_that_has_it_or_spells_it_in_capitals():
    spec = load_text(
        """
        events: {RUN_STARTED: , RUN_ENDED: , again: {data: RUNENDED}}
        shapes: {RunStarted: string, Both: RUNSTARTED | RUNENDED}
        """
    )
    payloads = [each.payload for each in spec.messages["event"].values()]
    assert payloads == ["RUNSTARTED", "RunEnded", "RunEnded"]
    assert spec.shapes["Both"].type == UnionType((Ref("RUNSTARTED"), Ref("RunEnded")))

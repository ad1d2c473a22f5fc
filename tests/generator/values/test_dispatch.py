import json
import re
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.mutations import mutated
from support.oracle import PASSED_OVER, ReaderOracle, schema_validator
from support.random_specs import TOPICS, load_data, specs
from support.specs import load_text
from wiresmith.model.connection import topic_pattern
from wiresmith.model.reading import EXACT, Reading
from wiresmith.model.spec import DIRECTIONS
from wiresmith.model.types import ObjectType
from wiresmith.values.dispatch import Dispatcher
from wiresmith.values.explaining import Explainer
from wiresmith.values.faults import outside_json
from wiresmith.values.readers import type_schema
from wiresmith.values.samples import Samples
from wiresmith.values.topics import Topics

FORMER, TOLERANT = Reading(former_names=True), Reading(former_names=True, tolerant=True)
SPEC = load_text("""
    protocol:
      name: demo
      version: "1"
      frames: {tag: op, flat: true}
      null_is_absent: true
    events:
      tick:
        fields:
          at: {type: string, format: date-time, optional: true}
          level: {enum: [1, 2], optional: true}
          part: {type: Part, optional: true}
          meta: {type: Meta, optional: true}
      paid:
        fields:
          card: {type: string, optional: true, formerly: [pan]}
          cash: {type: integer, optional: true}
        exactly_one_of: [card, cash]
      ack: {frame: Ack}
      failure: {frame: Failure}
      hello: {frame: Hello}
      trade: {frame: Trade}
      pong: {frame: Pong}
    shapes:
      Ack: {fields: {id: integer}}
      Failure: {fields: {id: integer, error: {fields: {code: integer, text: string}}}}
      Hello: {fields: {op: {const: hi}, beat: integer}}
      Trade: {type: "number[]", min_items: 2}
      Pong: {const: pong}
      Meta: {fields: {name: {type: string, optional: true, formerly: [label]}}, open: true}
      Part: {one_of: [Text, Image], tag: kind, open: true}
      Text: {fields: {kind: {const: 1, formerly: [a]}, text: string}}
      Image: {fields: {kind: {const: 2, formerly: [b]}}}
    """)


def judged(frame, reading=FORMER):
    message, faults, nearest = Dispatcher(SPEC, "event", reading).judge(frame)
    name = message.type if message else f"near {nearest.type}" if nearest else "none"
    return ": ".join([name, *map(str, faults)])


@pytest.mark.parametrize(
    ("frame", "verdict"),
    [
        ({"op": "tick", "at": None, "level": 2.0, "part": {"kind": 3}, "meta": {"x": 1}}, "tick"),
        (
            {"op": "tick", "at": "2026-02-30T00:00:00Z"},
            "tick: at: '2026-02-30T00:00:00Z' is not a date-time (RFC 3339), "
            "such as '2026-01-15T09:30:00Z'",
        ),
        ({"op": "tick", "level": True}, "tick: level: expected 1 or 2, got true"),
        ({"op": "tick", "part": {"kind": 1}}, "tick: part: missing required key 'text'"),
        ({"op": "tick", "part": {}}, "tick: part: missing required key 'kind' (1 or 2)"),
        ({"op": "paid", "card": None, "cash": 1}, "paid"),
        ({"op": "paid", "card": None}, "paid: needs exactly one of 'card' or 'cash', has none"),
        ({"op": "tick", "id": 1}, "tick: id: unknown key 'id'"),
        ({"id": 1}, "ack"),
        ({"op": "hi", "beat": 1}, "hello"),
        ([1, 2.5], "trade"),
        ("pong", "pong"),
        ({"id": 1, "error": {"text": ""}}, "near failure: error: missing required key 'code'"),
        ({"op": "hi", "beat": ""}, "near hello: beat: expected an integer, got ''"),
        ([1], "near trade: must have at least 2 items, has 1"),
        ({"op": "tock"}, "none: op: unknown event type 'tock'; did you mean 'tick'?"),
        ({"level": 1}, "none: missing required key 'op'"),
        (5, "none: expected an object, a list or 'pong', got 5"),
    ],
    ids=json.dumps,
)
def test_which_message_a_frame_is_and_what_is_wrong(frame, verdict):
    assert judged(frame) == verdict


def test_an_exact_fit_comes_before_an_earlier_tolerated_one():
    assert judged({"id": 1, "error": {"code": 1, "text": ""}}, TOLERANT) == "failure"
    assert judged({"id": 1, "new": 1}, TOLERANT) == "ack"
    assert judged({"op": "new"}, TOLERANT) == "none"


def test_an_open_object_takes_no_former_name_from_a_writer():
    frame = {"op": "tick", "meta": {"label": ""}}
    assert judged(frame) == "tick"
    assert judged(frame, EXACT) == "tick: meta.label: unknown key 'label'; it is now named 'name'"


def test_a_null_under_the_current_name_hides_a_former_one():
    assert judged({"op": "paid", "card": None, "pan": "4", "cash": 1}, TOLERANT) == "paid"


def test_a_tag_may_come_under_former_names():
    assert judged({"op": "tick", "part": {"b": 2}}) == "tick"
    assert judged({"op": "tick", "part": {"a": 1, "b": 2, "text": ""}}, TOLERANT) == "tick"


BROKER = """
    protocol: {name: demo, version: "1", frames: {tag: op, flat: true}}
    events:
      placed: {frame: Order, topic: "orders.{region}.placed"}
      shipped: {frame: Order, topic: [shipped, "depot/{town}"]}
      row: {frame: Row}
      hello: {tag: 1, topic: control}
      beat: {tag: 2}
      pulse: {tag: 3, topic: pulse}
    shapes:
      Order: {fields: {id: integer}, closed: true}
      Verb: {const: ROW}
      Row: {type: "[Verb, string, ...integer]"}
    """


@pytest.mark.parametrize(
    ("frame", "topic", "said"),
    [
        ({"id": 1}, "orders.eu.placed", "placed"),
        ({"id": 1}, "depot/St. Ives", "shipped"),
        ({"id": 1}, "orders.e.u.placed", "no event has the topic 'orders.e.u.placed'"),
        (
            {"id": 1},
            None,
            "fits placed (on 'orders.{region}.placed') and shipped (on 'shipped'); "
            "give its topic to say which it is",
        ),
        ({}, "shipped", "shipped: missing required key 'id'"),
        ({"op": 1.0}, "control", "hello"),
        ({"op": 2}, "elsewhere", "beat"),
        ({"op": 1}, "pulse", "op: unknown event type 1 on this topic; it travels on 'control'"),
        ({"op": True}, "control", "op: expected an integer, got true"),
        (["ROW", "a", 1, 2], "shipped", "row"),
        (["ROW"], None, "fits no message, nearest is row: expected at least 2 items, got 1"),
        (
            ["ROW", "a", 1, "b"],
            None,
            "fits no message, nearest is row: [3]: expected an integer, got 'b'",
        ),
    ],
)
def test_topics_tags_and_tuples(frame, topic, said):
    verdict = Dispatcher(load_text(BROKER), "event", EXACT).judge(frame, topic)
    assert (verdict.described() or [verdict.message.type]) == [said]


def test_a_tolerant_reader_passes_over_a_topic_but_no_key_of_a_closed_object():
    dispatcher = Dispatcher(load_text(BROKER), "event", TOLERANT)
    assert dispatcher.judge({"id": 1}, "elsewhere") == (None, [], None)
    assert not dispatcher.accepts({"id": 1, "new": 1}, "shipped")


def test_a_bad_frame_on_a_whole_frames_topic_is_not_passed_over_for_a_key_like_the_tag():
    dispatcher = Dispatcher(load_text(BROKER), "event", TOLERANT)
    assert dispatcher.judge({"op": 9}, "control") == (None, [], None)
    assert dispatcher.judge({"op": 9}, "shipped").message.type == "shipped"


@pytest.mark.parametrize(
    ("frame", "malformation"),
    [
        ({"jsonrpc": "2.0", "id": 1, "method": "add", "params": {"to": 1}}, None),
        ({"jsonrpc": "2.0", "id": 1, "method": "add", "params": {"to": "1"}}, "payload"),
        ({"jsonrpc": "2.0", "id": 1, "method": "add"}, "payload"),
        ({"jsonrpc": "2.0", "id": 1, "method": "subtract"}, "type"),
        ({"jsonrpc": "1.0", "id": 1, "method": "add", "params": {"to": 1}}, "frame"),
        ({"jsonrpc": "2.0", "method": "add", "params": {"to": 1}}, "frame"),
        ({"jsonrpc": "2.0", "method": 1}, "frame"),
        ([], "frame"),
    ],
    ids=json.dumps,
)
def test_how_a_frame_is_malformed(frame, malformation):
    spec = load_text("""
        protocol: {name: demo, version: "1", preset: json-rpc}
        commands: {add: {fields: {to: integer}, returns: integer}}
        """)
    assert Dispatcher(spec, "command", FORMER).malformation(frame) == malformation


def agree_with_the_oracle(spec, random, edits):
    objects = [each.type for each in spec.shapes.values() if isinstance(each.type, ObjectType)]
    fields = [*(f for each in objects for f in each.fields), *sum(spec.envelopes.values(), ())]
    former = [name for field in fields for name in field.formerly]
    keys = ["x", *(field.name for field in fields), *former * 3]
    samples = Samples(spec)
    for reading in (EXACT, FORMER, TOLERANT):
        explainer = Explainer(spec, reading)
        for direction in DIRECTIONS:
            dispatcher = Dispatcher(spec, direction, reading)
            any_frame = ReaderOracle(spec, direction, reading)
            for message in spec.messages[direction].values():
                oracle = schema_validator(type_schema(spec, spec.frame_type(message), reading))
                seeds = [*samples.frames(message)]
                for _ in range(edits):
                    frame = mutated(random.choice(seeds), random, keys)
                    if any(outside_json(frame)):
                        continue
                    valid = oracle.is_valid(frame)
                    assert valid != bool(explainer.faults(spec.frame_type(message), frame)), frame
                    topic = random.choice([None, "elsewhere", *TOPICS.values()])
                    found, faults, _ = dispatcher.judge(frame, topic)
                    read_as = None if faults else found.type if found else PASSED_OVER
                    assert read_as == any_frame.read_as(frame, topic), (frame, topic)
                    is_message = bool(found and not faults)
                    assert dispatcher.is_message(frame, topic) == is_message, frame
                    assert (dispatcher.malformation(frame, topic) is None) == is_message, frame
                    assert "does not match its type" not in str(faults), frame
                    if valid:
                        seeds.append(frame)


@settings(max_examples=3)
@given(st.randoms(use_true_random=True))
def test_faults_are_found_exactly_where_the_readers_schema_refuses(random):
    agree_with_the_oracle(SPEC, random, 30)


@settings(
    max_examples=settings().max_examples // 5,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
@given(specs(), st.randoms(use_true_random=True))
def test_the_same_holds_in_random_specs(files, random):
    agree_with_the_oracle(load_data(files), random, 12)


LEVELS = st.lists(st.sampled_from(["a", "b", "v1", "v", "", "a.b", "a/b"]), max_size=4)


@given(LEVELS, st.sampled_from("./"))
def test_the_index_of_topics_finds_what_their_patterns_match(levels, separator):
    messages, topic = overlapping_topics(), separator.join(levels)
    expected = {e.type for e in messages if re.fullmatch(topic_pattern(e.topics[0]), topic)}
    assert Topics(messages).types_on(topic) == expected


@cache
def overlapping_topics():
    topics = ["a", "{x}", "a.b", "a.{x}", "{x}.b", "a.v{x}", "a/{x}", "{x}/{y}", "a.b/{x}/b"]
    events = ", ".join(f'm{n}: {{topic: "{each}"}}' for n, each in enumerate(topics))
    return list(load_text(f"events: {{{events}}}").messages["event"].values())

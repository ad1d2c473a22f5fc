"""Captures from a broker. The lines are as kcat 1.7.1 and mosquitto_sub 2.0.11 printed them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.specs import load_text
from wiresmith.traffic.frames import Reader

SPEC = """
    events:
      placed: {frame: Order, topic: "orders.{region}.placed"}
      shipped: {frame: Order, topic: "orders.{region}.shipped"}
      switched: {frame: Switch, topic: "home/{room}/x"}
      relayed: {frame: Relayed, topic: relay}
    shapes:
      Order: {fields: {id: integer, room: string}}
      Switch: {enum: ["on", "12"]}
      Relayed: {fields: {topic: string, payload: integer, hops: integer}}
    """
KCAT = (
    '{"topic":"orders.eu.placed","partition":1,"offset":0,"tstype":"create","ts":1798907865054,'
    '"broker":1,"headers":["a","b"],"key":"k","payload":%s}'
)
MOSQUITTO = (
    '{"tst":"2027-01-02T16:37:43.481785Z+0000","topic":"home/hall/x","qos":0,"retain":0,'
    '"payloadlen":%d,"payload":%s}'
)


def findings(line, spec=SPEC):
    bad = Reader(load_text(spec), "event").bad_frames([(1, line + "\n")])
    return [text for each in bad for text in each.verdict.described()]


@pytest.mark.parametrize(
    "line",
    [
        KCAT % r'"{\"id\": 7, \"room\": \"baño\"}"',
        MOSQUITTO % (4, r'"\"on\""'),
        MOSQUITTO % (4, '"on"'),
        MOSQUITTO % (4, '"12"'),
        '{"topic": "orders.eu.shipped", "payload": {"id": 7, "room": "a"}}',
        '{"topic": "a frame with these keys is no record", "payload": 1, "hops": 1}',
    ],
)
def test_a_good_record(line):
    assert findings(line) == []


@pytest.mark.parametrize(
    ("line", "finding"),
    [
        (KCAT % r'"{\"id\": 7}"', "placed: missing required key 'room'"),
        (KCAT % "null", "expected an object, got null"),
        (MOSQUITTO % (2, '"on"'), "not JSON"),
        (MOSQUITTO % (2, '"12"'), "got 12"),
        ('{"topic": "other", "payload": {}}', "no event has the topic 'other'"),
        ('{"id": 7, "room": "a"}', "give its topic"),
    ],
)
def test_a_bad_record(line, finding):
    (found,) = findings(line)
    assert finding in found


TOPICS = ["orders.eu.placed", "orders.eu.shipped", "home/hall/x"]
NOISE = st.text(max_size=2) | st.sampled_from([*"./+#*\n", "{region}", "." * 10**5, "a" * 10**5])


@pytest.fixture(scope="module")
def reader():
    return Reader(load_text(SPEC), "event")


@given(st.sampled_from(TOPICS), st.integers(0, 17), st.integers(0, 3), NOISE)
def test_a_damaged_topic_is_known_only_if_each_level_still_fits(reader, topic, at, cut, noise):
    topic = topic[:at] + noise + topic[at + cut :]
    match topic.split("."), topic.split("/"):
        case ["orders", region, "placed" | "shipped" as name], _ if region:
            expected = f"{name}: expected an object"
        case _, ["home", room, "x"] if room:
            expected = "switched: expected 'on' or '12'"
        case _:
            expected = "no event has the topic"
    (bad,) = reader.bad_frames([(1, json.dumps({"topic": topic, "payload": 1}))])
    (found,) = bad.verdict.described()
    assert found.startswith(expected) and found.isprintable() and len(found) < 1000


def test_a_spec_without_topics_has_no_records():
    line = '{"topic": "a", "payload": {"type": "ping", "data": {}}}'
    assert "missing required key 'type'" in findings(line, "events: {ping: {}}")

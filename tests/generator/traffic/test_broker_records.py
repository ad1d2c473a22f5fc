"""Captures from a broker. The lines are as kcat 1.7.1 and mosquitto_sub 2.0.11 printed them."""

import pytest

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
        (KCAT % r'"{\"id\": 7}"', "nearest is placed: missing required key 'room'"),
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


def test_a_spec_without_topics_has_no_records():
    line = '{"topic": "a", "payload": {"type": "ping", "data": {}}}'
    assert "missing required key 'type'" in findings(line, "events: {ping: {}}")

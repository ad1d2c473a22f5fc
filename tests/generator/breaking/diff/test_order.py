"""Verdicts on order, against playing every short sequence to both specs."""

import copy
from collections import Counter
from random import Random

import pytest

from support.random_specs import load_data
from wiresmith.breaking import compare
from wiresmith.errors import WiresmithError

STATES = ["a", "b", "c"]
EVENTS = ["x", "y", "z"]
LONGEST = 6


def written(states, events, commands, **protocol):
    lifecycle = {"lifecycle": {"states": dict.fromkeys(states, "A state.")}} if states else {}
    header = {"name": "demo", "version": "1.0.0", **lifecycle, **protocol}
    return {"protocol": header, "events": events, "commands": commands}


def load(document):
    return load_data({"wire.yaml": document})


def random_message(random, is_event):
    keys = {"during": random.sample(STATES, random.randint(1, 2))} if random.random() < 0.7 else {}
    return keys | ({"enters": random.choice(STATES)} if is_event and random.random() < 0.8 else {})


def random_pairs(count):
    random = Random(0)
    while count:
        events = {each: random_message(random, True) for each in EVENTS}
        old = written(STATES, events, {"do": random_message(random, False)})
        new = copy.deepcopy(old)
        for edit in random.sample([*EVENTS, "do", "do", "start"], random.randint(1, 2)):
            if edit == "start":
                new = written(random.sample(STATES, 3), new["events"], new["commands"])
            else:
                section = "commands" if edit == "do" else "events"
                new[section][edit] = random_message(random, edit != "do")
        try:
            yield old, new, compare(load(old), load(new))
        except WiresmithError:
            continue
        count -= 1


def takes(document, sequence):
    state = next(iter(document["protocol"]["lifecycle"]["states"]))
    for type_ in sequence:
        message = (document["events"] | document["commands"])[type_]
        if state not in message.get("during", [state]):
            return False
        state = message.get("enters", state)
    return True


def legal_sequences(document, sequence=()):
    if takes(document, sequence):
        yield sequence
        for event in EVENTS if len(sequence) < LONGEST else ():
            yield from legal_sequences(document, (*sequence, event))


def test_verdicts_agree_with_every_short_sequence():
    seen = Counter()
    for old, new, findings in random_pairs(100):
        sent = list(legal_sequences(new))
        broken = {
            "readers": any(not takes(old, each) for each in sent),
            "logs": any(not takes(new, each) for each in legal_sequences(old)),
            "senders": any(takes(old, (*s, "do")) and not takes(new, (*s, "do")) for s in sent),
        }
        reported = {party for finding in findings for party in finding.breaks}
        for party, is_broken in broken.items():
            # A sender may also break behind an event that it did not expect.
            if party != "senders" or is_broken or not broken["readers"]:
                assert (party in reported) == is_broken, (party, old, new)
                seen[party, is_broken] += 1
        for finding in findings:
            for party, witness in finding.witnesses.items():
                writer, reader = (old, new) if party == "logs" else (new, old)
                if party == "senders":
                    assert takes(new, witness[:-1]) and not takes(new, witness)
                    assert takes(old, witness) or broken["readers"]
                else:
                    assert takes(writer, witness) and not takes(reader, witness)
    assert len(seen) == 6 and min(seen.values()) >= 10


def call(new="new", live="live", say=None, said=None, more=(), **protocol):
    events = {"began": {"during": [new], "enters": live}, "said": said or {"during": [live]}}
    states = [new, live, *(each["enters"] for _, each in more)]
    return written(states, events | dict(more), {"say": say or {"during": [live]}}, **protocol)


def verdicts(old, new):
    return {(f.rule.id, f.path): dict(f.witnesses) for f in compare(load(old), load(new))}


ANY_TIME = {"doc": "At any time."}
UNORDERED = written([], {"began": {}, "said": {}}, {"say": {}})
WHOLE = "protocol.lifecycle"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (call(), call("idle", "busy"), {("states-changed", WHOLE): {}}),
        (call(), call("live", "new"), {("states-changed", WHOLE): {}}),
        (call(say=ANY_TIME), call(say={"during": ["live", "new"]}), {}),
        (call(say=ANY_TIME), call(), {("order-tightened", "commands.say"): {"senders": ["say"]}}),
        (call(), call(say=ANY_TIME), {("order-loosened", "commands.say"): {}}),
        (call(said=ANY_TIME), call(), {("order-tightened", "events.said"): {"logs": ["said"]}}),
        (
            call(said=ANY_TIME, stored_events=False),
            call(stored_events=False),
            {("order-tightened", "events.said"): {}},
        ),
        (UNORDERED, call(), {("lifecycle-added", WHOLE): {}}),
        (call(), UNORDERED, {("lifecycle-removed", WHOLE): {"readers": ["said"]}}),
        (
            call(readers="tolerant"),
            call(more=[("held", {"during": ["live"], "enters": "waiting"})], readers="tolerant"),
            {
                ("message-added", "events.held"): {},
                ("states-changed", WHOLE): {"senders": ["began", "held", "say"]},
            },
        ),
    ],
)
def test_a_change_has_one_finding_and_the_shortest_witness(old, new, expected):
    assert verdicts(old, new) == expected

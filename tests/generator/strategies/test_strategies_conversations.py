"""`conversations()`, judged by the checker that `validate --order` uses."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st

from pinecall_wire import strategies as pinecall
from support.random_specs import load_data, specs
from support.specs import load_text, pinecall_spec
from support.strategies import import_strategies
from wiresmith.conversation.checker import Conversation

ROOMS = """
    protocol:
      name: demo
      version: 1.0.0
      envelopes: {event: {room: "integer | null"}}
      lifecycle: {per: room, states: {new: New., open: Open., shut: Shut.}}
    events:
      opened: {during: [new], enters: open}
      said: {during: [open], fields: {text: string}}
      closed: {during: [open], enters: shut}
      tick: {}
"""
SEARCH = settings(max_examples=500, database=None, derandomize=True, phases=list(Phase)[2:5])


def played(spec, events):
    """The states that its lives went through."""
    conversation, seen = Conversation(spec, strict=True, from_start=True), set()
    lifecycle = spec.protocol.lifecycle
    for event in events:
        # Neither the commands that replies answer nor the frames' topics are drawn.
        found = [v for v in conversation.event(event).violations if v.kind != "stray reply"]
        assert [v for v in found if not v.text.endswith("give its topic to say which it is")] == []
        if lifecycle and isinstance(event, dict):
            seen |= conversation.order.states(lifecycle.life_of(event))
    return seen


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    return import_strategies(load_text(ROOMS), tmp_path_factory.mktemp("rooms"))


def test_pinecalls_are_legal_and_reach_every_state():
    spec, seen = pinecall_spec(), Counter()

    @settings(max_examples=60)
    @given(pinecall.conversations())
    def check(events):
        seen.update(played(spec, events))

    check()
    assert seen.keys() == spec.protocol.lifecycle.states.keys()


@pytest.mark.slow
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(specs(), st.data())
def test_those_of_a_random_spec_are_legal(tmp_path_factory, files, data):
    spec = load_data(files)
    strategies = import_strategies(spec, tmp_path_factory.mktemp("random"))
    played(spec, data.draw(strategies.conversations(max_events=15)))


@pytest.mark.slow
def test_a_failure_shrinks_to_the_events_that_it_needs(rooms):
    def talks_after_another_closed(events):
        types = [each["type"] for each in events]
        return "closed" in types and "said" in types[types.index("closed") :]

    events = find(rooms.conversations(), talks_after_another_closed, settings=SEARCH)
    assert sorted(each["type"] for each in events) == ["closed", "opened", "opened", "said"]
    assert {each["room"] for each in events} == {0, 1}


def test_the_end_of_a_long_chain_is_reached(tmp_path):
    states = ", ".join(f"s{n}: A state." for n in range(30))
    steps = ", ".join(f"to{n}: {{during: [s{n - 1}], enters: s{n}}}" for n in range(1, 30))
    spec = load_text(
        f"protocol: {{name: demo, version: 1.0.0, lifecycle: {{states: {{{states}}}}}}}\n"
        f"events: {{tick: {{}}, {steps}}}"
    )
    drawn = import_strategies(spec, tmp_path).conversations()
    unshrunk = settings(SEARCH, phases=[Phase.generate])
    assert find(drawn, lambda events: "s29" in played(spec, events), settings=unshrunk)


@settings(max_examples=30)
@given(st.data())
def test_types_pins_and_limits_hold(rooms, data):
    events = data.draw(rooms.conversations("opened", "said", room=7, max_events=4))
    assert [each["type"] for each in events] == ["opened", "said", "said", "said"][: len(events)]
    assert all(each["room"] == 7 for each in events)

"""Pinecall's published SDK reads what we write, and we read what it writes."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from pinecall.wire import commands, events
from pinecall.wire.frames import Command, Entry

from pinecall_wire import decode_command, decode_event, encode, strategies
from support.specs import pinecall_spec
from wiresmith.values.samples import Samples

SIDES = {
    "event": (Entry, events.event_of, decode_event, strategies.events),
    "command": (Command, commands.command_of, decode_command, strategies.commands),
}
NEWER_THAN_THE_SDK = {"monitor.fired"}
MESSAGES = [
    message
    for page in pinecall_spec().pages
    for message in page.messages
    if message.type not in NEWER_THAN_THE_SDK
]

# Where the wire has more than this release of the SDK, as (the object's key, the field).
UNKNOWN_TO_THE_SDK = {
    *((owner, key) for owner in ("data", "started") for key in ("accepts_when", "declines_when")),
    ("tools", "quiet"),
    ("cost", "rate"),
}
NEVER_NULL_IN_THE_SDK = {("config", "record"), ("config", "uses_knowledge")}


def common_part(value, owner=None):
    if isinstance(value, dict):
        return {
            key: common_part(each, key)
            for key, each in value.items()
            if (owner, key) not in UNKNOWN_TO_THE_SDK
            and not (each is None and (owner, key) in NEVER_NULL_IN_THE_SDK)
        }
    if isinstance(value, list):
        return [common_part(each, owner) for each in value]
    # The SDK holds a `number` in a float, which rounds larger integers.
    return max(-(2**53), min(value, 2**53)) if type(value) is int else value


def test_both_know_the_same_messages():
    ours = pinecall_spec().messages
    assert set(ours["event"]) == set(events.EVENTS) | NEWER_THAN_THE_SDK
    assert set(ours["command"]) == set(commands.COMMANDS)


def exchange(direction, frame):
    envelope, payload_of, decode, _ = SIDES[direction]
    frame = common_part(json.loads(encode(decode(frame))))
    read = envelope.read_json(encode(decode(frame)), direction)
    written = envelope.read({**read.written(), "data": payload_of(read).written()}, direction)
    assert json.loads(encode(decode(written.written_json()))) == frame


@pytest.mark.parametrize("message", MESSAGES, ids=lambda each: f"{each.direction}-{each.type}")
def test_a_frame_survives_the_trip_through_the_sdk(message):
    for frame in Samples(pinecall_spec()).frames(message):
        exchange(message.direction, frame)

    @settings(max_examples=settings().max_examples // 10, suppress_health_check=list(HealthCheck))
    @given(SIDES[message.direction][-1](message.type))
    def drawn(frame):
        exchange(message.direction, frame)

    drawn()

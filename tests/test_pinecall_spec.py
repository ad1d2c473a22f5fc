import json
import re
from pathlib import Path

from pinecall_wire import decode_event
from support.specs import pinecall_spec
from wiresmith.model.types import ObjectType
from wiresmith.values.samples import Samples


def messages():
    return [message for page in pinecall_spec().pages for message in page.messages]


def test_the_whole_wire_is_there():
    spec = pinecall_spec()
    assert (len(spec.messages["event"]), len(spec.messages["command"])) == (80, 32)
    assert sum(event.ephemeral for event in spec.messages["event"].values()) == 16


def test_everything_has_a_doc():
    spec = pinecall_spec()
    shapes = list(spec.shapes.values())
    objects = [shape.type.fields for shape in shapes if isinstance(shape.type, ObjectType)]
    fields = [field for each in (*objects, *spec.envelopes.values()) for field in each]
    assert [page.file for page in spec.pages if not page.doc] == []
    assert [part.position for part in (*messages(), *shapes, *fields) if not part.doc] == []


def test_every_shape_is_on_the_wire():
    spec = pinecall_spec()
    bases = {base for shape in spec.shapes.values() for base in shape.extends}
    unused = {name for name in spec.shapes if not spec.used_by[name] + spec.carried_by[name]}
    assert unused <= bases


def test_every_command_has_a_scope_and_known_refusals():
    commands = pinecall_spec().messages["command"].values()
    assert {command.scope for command in commands} == {"agent", "call"}
    assert {code for command in commands for code in command.refusals} == set(
        "bad_shape no_session no_code refused room_verb_failed".split()
    )
    for command in commands:
        assert "bad_shape" in command.refusals, command.type
        assert command.scope == "agent" or "no_session" in command.refusals, command.type


def test_every_message_has_an_example_whose_envelope_fits_it():
    samples = Samples(pinecall_spec())
    for message in messages():
        assert message.examples, message.type
        envelope = samples.envelope(message)
        if message.direction == "event":
            assert envelope["ephemeral"] == message.ephemeral, message.type
        else:
            assert (envelope["call"] is None) == (message.scope == "agent"), message.type


def test_examples_use_only_phone_numbers_reserved_for_fiction():
    numbers = set(re.findall(r"\+\d+", json.dumps([each.examples for each in messages()])))
    assert numbers
    assert [each for each in numbers if not re.fullmatch(r"\+1\d{3}55501\d\d", each)] == []


def test_the_nulls_that_the_runtime_writes_are_within_the_spec():
    """The frames were captured from text calls on pinecall-runtime 0.11.24."""
    lines = (Path(__file__).parent / "real_runtime/frames.jsonl").read_text("utf-8").splitlines()
    frames = {frame.type: frame.data for frame in (decode_event(x, strict=True) for x in lines)}
    assert (frames["turn.user"].language, frames["call.summary"].recording) == (None, None)

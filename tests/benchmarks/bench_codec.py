"""The generated codecs beside plain pydantic, msgspec and Pinecall's SDK."""

import json
import subprocess
import sys
import tempfile
import types
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Union

import pinecall
from datamodel_code_generator import generate
from harness import Row, side_by_side
from large_spec import write_spec
from msgspec_structs import Structs
from pinecall.wire.commands import command_of
from pinecall.wire.events import event_of
from pinecall.wire.frames import Command, Entry
from pydantic import Field, TypeAdapter

from pinecall_wire import decode_command, decode_event, encode
from wiresmith.commands.cli import main
from wiresmith.loader import load_spec
from wiresmith.values.lowering import frames_schema
from wiresmith.values.samples import Samples

SPEC = Path(__file__).parents[2] / "spec"
# How often each type comes in a spoken call of ten exchanges.
CALL_LOG = {
    **dict.fromkeys(
        ["call.ringing", "call.started", "call.ended", "call.summary", "call.score"], 1
    ),
    **dict.fromkeys(["turn.user", "turn.agent", "metrics.eou", "metrics.llm", "metrics.tts"], 10),
    **dict.fromkeys(["tool.call", "tool.result", "state.changed", "prompt.changed"], 4),
    **{"agent.transcript": 150, "user.transcript": 40, "agent.state": 30, "user.state": 20},
    "metrics.vad": 60,
}


def frames(spec, direction, counts=None):
    samples, messages = Samples(spec), spec.messages[direction]
    return [
        json.dumps(frame, separators=(",", ":"))
        for type_, count in (counts or dict.fromkeys(messages, 10)).items()
        for frame in samples.frames(messages[type_])[:1] * count
    ]


def compare(name, ours, our_items, peer, peer_items, target=None):
    def over(job, items):
        def run():
            for item in items * 20:
                job(item)

        return run

    times = side_by_side(over(ours, our_items), over(peer, peer_items), rounds=9)
    return Row(name, *(each / (20 * len(our_items)) for each in times), "frame", target)


def sdk_event(raw):
    return event_of(Entry.read_json(raw, "entry"))


def sdk_reads(raw):
    try:
        return sdk_event(raw) is not None
    except pinecall.WireError:
        return False


def sdk_command(raw):
    return command_of(Command.read_json(raw, "command"))


def sdk_encode(pair):
    envelope, payload = pair
    return Entry(**envelope, data=payload.written()).written_json()


def plain_decoder(spec):
    """datamodel-codegen's own classes for the events' schema, in one tagged union."""
    schema = frames_schema(spec, "event")
    # It does not read `if` and `then`, so each branch is spelt out as a whole frame.
    whole = {
        f"Frame{number}": {
            "type": "object",
            "properties": schema["properties"]
            | case["if"]["properties"]
            | case["then"]["properties"],
            "required": schema["required"],
            "additionalProperties": False,
        }
        for number, case in enumerate(schema["allOf"])
    }
    source = generate(
        {"$defs": schema["$defs"] | whole},
        input_file_type="jsonschema",
        output_model_type="pydantic_v2.BaseModel",
        enum_field_as_literal="all",
        field_constraints=True,
        use_annotated=True,
        use_type_alias=True,
        formatters=[],
    )
    module = sys.modules["plain_events"] = types.ModuleType("plain_events")
    exec(source, vars(module))
    union = Union[*(getattr(module, name) for name in whole)]
    return TypeAdapter(Annotated[union, Field(discriminator="type")]).validate_json


def first_decode(raw):
    """Each side's seconds in a new process, from a loaded pydantic to the first typed frame."""
    programs = (
        f"from pinecall_wire import decode_event; decode_event({raw!r})",
        "from pinecall.wire.events import event_of; from pinecall.wire.frames import Entry;"
        f"event_of(Entry.read_json({raw!r}, 'entry'))",
    )
    timed = "from pydantic import BaseModel; import time; t = time.perf_counter(); {};"
    timed += "print(time.perf_counter() - t)"
    runs = [
        [float(subprocess.check_output([sys.executable, "-c", timed.format(p)])) for p in programs]
        for _ in range(7)
    ]
    return Row("import and first decode", *map(min, zip(*runs, strict=True)), "process", 2)


def beside_plain_classes(label, decode, spec, raws):
    """The headline row, against pydantic, and msgspec's as the limit."""
    return [
        compare(f"`decode_event`, {label}: pydantic", decode, raws, plain_decoder(spec), raws, 0.9),
        compare(f"`decode_event`, {label}: msgspec", decode, raws, Structs(spec).decoder(), raws),
    ]


def generated(folder, out, target):
    assert main(["generate", "--spec", str(folder), "--out", out, "--only", target]) == 0
    sys.path.insert(0, f"{out}/{target}")
    (marker,) = Path(out, target).glob("*/py.typed")
    return import_module(marker.parent.name)


def msgspec_rows(label, decode, spec, raws):
    name = f"`msgspec` target, {label}"
    return [
        compare(f"{name}: pydantic", decode, raws, plain_decoder(spec), raws, 3),
        compare(f"{name}: msgspec", decode, raws, Structs(spec).decoder(), raws, 0.7),
    ]


def msgspec_rows_of_a_call(spec, log):
    """The usual frames, and then each kind that takes another way through the decoder."""
    new_key = [raw.replace("{", '{"region":"eu",', 1) for raw in log]
    new_value = [raw.replace('"thinking"', '"dreaming"') for raw in log if '"thinking"' in raw]
    with tempfile.TemporaryDirectory() as out:
        structs = generated(SPEC, out, "msgspec")
        decode = structs.decode_event
        strictly = [partial(each, strict=True) for each in (decode, decode_event)]
        rows = {
            "an unknown key": (decode, new_key, decode_event, new_key),
            "an unknown enum value": (decode, new_value * 10, decode_event, new_value * 10),
            "`strict`": (strictly[0], log, strictly[1], log),
            "`encode`": (structs.encode, [*map(decode, log)], encode, [*map(decode_event, log)]),
        }
        forms = {
            "as bytes": [raw.encode() for raw in log],
            "400 characters longer": [raw.replace("clinic", "c" * 406, 1) for raw in log],
        }
        bare = Structs(spec).decoder()
        return [
            *msgspec_rows("a call", decode, spec, log),
            compare("`msgspec` target, a call: the SDK", decode, log, sdk_event, log, 7),
            *(
                compare(f"`msgspec` target, a call {form}: msgspec", decode, raws, bare, raws)
                for form, raws in forms.items()
            ),
            *(compare(f"`msgspec` target, {k}: our pydantic", *row) for k, row in rows.items()),
        ]


def large_spec_rows():
    with tempfile.TemporaryDirectory() as out:
        folder = write_spec(Path(out, "spec"), 10)
        wire, structs = (generated(folder, out, target) for target in ("python", "msgspec"))
        spec = load_spec(folder)
        raws = frames(spec, "event", dict.fromkeys(spec.messages["event"], 1))
        return [
            *beside_plain_classes("large spec", wire.decode_event, spec, raws),
            *msgspec_rows("large spec", structs.decode_event, spec, raws),
        ]


def measure():
    spec = load_spec(SPEC)
    log, commands = frames(spec, "event", CALL_LOG), frames(spec, "command")
    every = [raw for raw in frames(spec, "event") if sdk_reads(raw)]
    envelopes = [{k: v for k, v in json.loads(raw).items() if k != "data"} for raw in log]
    sdk_pairs = list(zip(envelopes, map(sdk_event, log), strict=True))
    sdk_rows = [
        ("`decode_event`, a call: the SDK", decode_event, log, sdk_event, log),
        ("`decode_event`, each type alike: the SDK", decode_event, every, sdk_event, every),
        ("`decode_command`: the SDK", decode_command, commands, sdk_command, commands),
        ("`encode`: the SDK", encode, list(map(decode_event, log)), sdk_encode, sdk_pairs, 2),
    ]
    return [
        *beside_plain_classes("a call", decode_event, spec, log),
        *(compare(*row) for row in sdk_rows),
        first_decode(log[0]),
        *msgspec_rows_of_a_call(spec, log),
        # Last, since its thousands of classes slow the garbage collector.
        *large_spec_rows(),
    ], []

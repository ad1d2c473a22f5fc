"""Whatever the spec, each valid command can be said through its method, and arrives as it was."""

import asyncio
import inspect
import json
from importlib import import_module

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support import layouts
from support.connections import Scripted
from support.random_specs import load_data, specs
from support.specs import ROOT, import_package, load_text, pinecall_spec
from wiresmith.loader import load_spec
from wiresmith.model.connection import PLACEHOLDER
from wiresmith.targets.python.client import method_names
from wiresmith.targets.python.names import attributes
from wiresmith.values.samples import Samples


def keywords(model, function, fields):
    """The given fields of a model that a function takes."""
    taken = inspect.signature(function).parameters
    given_fields = (name for name in fields if name in model.model_fields_set)
    return {name: vars(model)[name] for name in given_fields if name in taken}


async def say_again(spec, package, frame):
    """Sends a decoded frame's values through the client, and gives the frame that arrives."""
    type_, peer = package.message_type(frame), Scripted()
    command, framing = spec.messages["command"][type_], spec.framings["command"]
    client = import_module(f"{package.__name__}.client").Client(peer)
    envelope = [*package.CommandEnvelope.model_fields]
    if command.returns:
        envelope += attributes(framing.request_envelope).values()
    if not command.whole_frame:
        client = client.using(**keywords(frame, client.using, envelope))
    method = getattr(client, method_names(spec)[type_])
    parameters, payload = inspect.signature(method).parameters, frame
    if type(frame).__rooted__:
        payload = frame.root
    elif framing.payload and not command.whole_frame:
        names = {field.alias or name: name for name, field in type(frame).model_fields.items()}
        payload = getattr(frame, names[framing.payload])
    if "payload" in parameters and parameters["payload"].kind is inspect.Parameter.POSITIONAL_ONLY:
        left_out = payload is None and parameters["payload"].default is not inspect.Parameter.empty
        call = method() if left_out else method(payload)
    elif payload is None:
        call = method()
    else:
        extra = {"extra": payload.model_extra} if payload.model_extra else {}
        call = method(**keywords(payload, method, type(payload).model_fields), **extra)
    task = asyncio.create_task(call)
    await asyncio.sleep(0)
    if task.done():
        task.result()
    return peer.sent[0]


def check(spec, package, command, raw):
    topic = PLACEHOLDER.sub("a", command.topics[0]) if command.topics else None
    frame = package.decode_command(raw, topic=topic)
    sent = asyncio.run(say_again(spec, package, frame))
    package.decode_command(json.dumps(sent), strict=True, topic=topic)
    wanted, framing = json.loads(package.encode(frame)), spec.framings["command"]
    for each in (sent, wanted):
        if isinstance(each, dict):
            each.pop(package.REPLIES.id, None)
            if framing.payload_optional and each.get(framing.payload) in ({}, None):
                each.pop(framing.payload, None)
    assert sent == wanted


SPECS = {
    "pinecall": pinecall_spec,
    "rpc": lambda: load_text(layouts.RPC),
    "flat": lambda: load_text(layouts.FLAT),
    "mcp": lambda: load_spec(ROOT / "examples/mcp/spec"),
}


@pytest.mark.parametrize(
    "name", [pytest.param("pinecall", marks=pytest.mark.slow), "rpc", "flat", "mcp"]
)
def test_the_examples_of_each_layout(name, tmp_path):
    spec = SPECS[name]()
    package, samples = import_package(spec, tmp_path), Samples(spec)
    assert spec.messages["command"]
    for command in spec.messages["command"].values():
        for frame in samples.frames(command):
            check(spec, package, command, json.dumps(frame))


@pytest.mark.slow
@settings(max_examples=30, phases=[Phase.generate])
@given(files=specs(), data=st.data())
def test_random_specs(files, data, tmp_path_factory):
    spec = load_data(files)
    package = import_package(spec, tmp_path_factory.mktemp("random"))
    import_module(f"{package.__name__}.client")
    for _ in range(5 if spec.messages["command"] else 0):
        command = data.draw(st.sampled_from(list(spec.messages["command"].values())))
        frame = data.draw(package.strategies.commands(command.type))
        check(spec, package, command, json.dumps(frame))

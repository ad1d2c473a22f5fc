"""A spec that goes out as AsyncAPI or JSON Schema, and is imported again, has the same wire."""

import pytest
from hypothesis import given, settings

from support.random_specs import load_data, specs
from support.specs import pinecall_spec
from wiresmith.breaking.verdicts import compare
from wiresmith.importer import import_document
from wiresmith.targets import asyncapi, schema


def through_asyncapi(spec):
    ((name, text),) = asyncapi.emit(spec).items()
    return import_document(name, lambda _: text.encode()).spec


def through_schema(spec):
    files = schema.emit(spec)
    pointers = {f"{way}s": [f"{way}.json#"] for way, found in spec.messages.items() if found}
    return import_document("event.json", lambda name: files[name].encode(), **pointers).spec


def breaks(old, new):
    return [
        f"{each.rule.id} {each.path}: {each.message}" for each in compare(old, new) if each.breaks
    ]


def order(spec):
    life = spec.protocol.lifecycle
    messages = [each for found in spec.messages.values() for each in found.values()]
    stated = {(m.type, m.during, m.enters) for m in messages if m.during or m.enters}
    return life and (life.per, list(life.states.items()), stated)


def assert_same_wire(spec, back):
    assert breaks(spec, back) == []
    assert breaks(back, spec) == []
    assert order(back) == order(spec)


ways = pytest.mark.parametrize("through", [through_asyncapi, through_schema])


@ways
def test_pinecalls_spec_comes_back(through):
    assert_same_wire(pinecall_spec(), through(pinecall_spec()))


@pytest.mark.slow
@ways
@settings(max_examples=settings.default.max_examples // 2)
@given(specs())
def test_a_random_spec_comes_back(through, files):
    spec = load_data(files)
    assert_same_wire(spec, through(spec))


def test_commands_alone_come_back_without_what_names_an_event():
    files = schema.emit(pinecall_spec())
    back = import_document("command.json", lambda name: files[name].encode(), commands=["#"])
    assert back.spec.messages["command"].keys() == pinecall_spec().messages["command"].keys()
    assert back.spec.protocol.replies.get("command") is None
    (notice,) = back.notices
    assert "--events event.json" in notice.message

import pytest

from wiresmith.importer.draft import Definition, DraftMessage, DraftSpec
from wiresmith.importer.write.printer import print_spec
from wiresmith.loader import load_sources
from wiresmith.targets.python.names import problems

AWKWARD = [
    *("", " a", "a ", "a: b", "a #1", "#", "no", "null", "~", "1.0", "1e3", "-", "- a", "a:", "<<"),
    *("[a]", "a, b", "{", "'", '"', "\\d", "*a", "&a", "%", "@id", "a\n b\n", "a\n\n# b", "a\tb"),
    *("é😀", "\u2028", "\xa0", "word " * 40 + "# end", "two  spaces " * 20 + "x", "k" * 1100),
]


def record(name=None, **fields):
    return Definition("fields", name=name, fields=fields)


def ref(shape):
    return Definition("ref", item=shape)


def printed(*messages):
    files = print_spec(DraftSpec({"name": "p", "version": "1.0.0"}, messages=list(messages))).files
    return files, load_sources({name: text.encode() for name, text in files.items()}, "")


def test_it_reads_as_typed():
    sku = Definition("string", keys={"pattern": "^[A-Z]+$"})
    payload = record(
        items=Definition("list", item=sku, keys={"min_items": 1}),
        note=Definition("string", optional=True, doc="For the driver.", comments=["Widened."]),
        to=record(city=Definition("string")),
    )
    files, _ = printed(DraftMessage("command", "order.place", payload=payload))
    assert files["messages.yaml"] == (
        "commands:\n"
        "  order.place:\n"
        "    fields:\n"
        '      items: {type: "OrderPlaceItemsItem[]", min_items: 1}\n'
        "      # Widened.\n"
        "      note:\n"
        "        type: string\n"
        "        optional: true\n"
        "        doc: For the driver.\n"
        "      to:\n"
        "        fields:\n"
        "          city: string\n"
        "\n"
        "shapes:\n"
        '  OrderPlaceItemsItem: {type: string, pattern: "^[A-Z]+$"}\n'
    )


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_text_stays_the_same_text(text):
    field = Definition("string", optional=True, doc=text, keys={"default": text}, comments=[text])
    payload = Definition("fields", fields={text: field})
    message = DraftMessage("event", "e", payload=payload, keys={"examples": [{text: text}]})
    _, spec = printed(message)
    [loaded] = spec.shapes["E"].type.fields
    assert (loaded.name, loaded.doc, loaded.default.value) == (text, text, text)
    assert list(spec.messages["event"]["e"].examples) == [{text: text}]


def test_names_stay_apart_in_generated_code():
    names = ["LLMUsage", "LlmUsage", "llm usage", "9", "日本", "E", "EEventFrame"]
    fields = {f"f{n}": ref(record(name)) for n, name in enumerate(names)}
    fields |= {key: record() for key in ("a-b", "a_b", "_id", "id", "from", "from_")}
    _, spec = printed(DraftMessage("event", "e", payload=record(**fields)))
    assert not list(problems(spec))
    assert {"LLMUsage", "E"} <= spec.shapes.keys()


def test_a_shape_stands_with_its_only_user_or_else_apart():
    own, shared = record("Own"), record("Shared")
    files, _ = printed(
        DraftMessage("event", "a", file="a", payload=record(x=ref(own), y=ref(shared))),
        DraftMessage("event", "b", file="b", payload=record(y=ref(shared))),
    )
    assert "  Own:" in files["a.yaml"]
    assert "  Shared:" in files["shapes.yaml"]


def test_a_limit_stays_on_its_own_member():
    members = [Definition("integer", keys={"minimum": 0}), Definition("number")]
    payload = record(x=Definition("union", members=members))
    files, _ = printed(DraftMessage("event", "e", payload=payload))
    assert "x: EXInteger | number" in files["messages.yaml"]

import pytest

from wiresmith.importer.draft import NOWHERE, Draft, DraftMessage, DraftShape
from wiresmith.importer.read.documents import Notices
from wiresmith.importer.write.printer import print_spec
from wiresmith.loader import load_sources
from wiresmith.model.constraints import Minimum, MinItems, Pattern
from wiresmith.model.types import Field, ListType, NumberType, ObjectType, StringType
from wiresmith.targets.python.names import problems

AWKWARD = [
    *("", " a", "a ", "a: b", "a #1", "#", "no", "null", "~", "1.0", "1e3", "-", "- a", "a:", "<<"),
    *("[a]", "a, b", "{", "'", '"', "\\d", "*a", "&a", "%", "@id", "a\n b\n", "a\n\n# b", "a\tb"),
    *("é😀", "\u2028", "\xa0", "word " * 40 + "# end", "two  spaces " * 20 + "x", "k" * 1100),
]


@pytest.fixture
def draft():
    return Draft(None, Notices(), protocol={"name": "p", "version": "1.0.0"})


def record(draft, fields=None, name="", optional=()):
    made = (Field(key, each.ref, NOWHERE, key in optional) for key, each in (fields or {}).items())
    return DraftShape(draft, ObjectType(tuple(made)), name=name)


def ref(shape):
    return shape.draft.add(shape.ref)


def printed(draft, *messages):
    draft.messages += messages
    files = print_spec(draft).files
    return files, load_sources({name: text.encode() for name, text in files.items()}, "")


def test_it_reads_as_typed(draft):
    sku = draft.add(StringType((Pattern("^[A-Z]+$"),)))
    fields = {
        "items": draft.add(ListType(sku.ref, (MinItems(1),))),
        "note": DraftShape(draft, StringType(), doc="For the driver.", comments=["Widened."]),
        "to": record(draft, {"city": draft.add(StringType())}),
    }
    payload = record(draft, fields, optional=["note"])
    files, _ = printed(draft, DraftMessage("command", "order.place", payload=payload))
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
def test_text_stays_the_same_text(draft, text):
    field = DraftShape(draft, StringType(), doc=text, keys={"default": text}, comments=[text])
    payload = record(draft, {text: field}, optional=[text])
    message = DraftMessage("event", "e", payload=payload, keys={"examples": [{text: text}]})
    _, spec = printed(draft, message)
    [loaded] = spec.shapes["E"].type.fields
    assert (loaded.name, loaded.doc, loaded.default.value) == (text, text, text)
    assert list(spec.messages["event"]["e"].examples) == [{text: text}]


def test_names_stay_apart_in_generated_code(draft):
    names = ["LLMUsage", "LlmUsage", "llm usage", "9", "日本", "E", "EEventFrame"]
    fields = {f"f{n}": ref(record(draft, name=name)) for n, name in enumerate(names)}
    fields |= {key: record(draft) for key in ("a-b", "a_b", "_id", "id", "from", "from_")}
    _, spec = printed(draft, DraftMessage("event", "e", payload=record(draft, fields)))
    assert not list(problems(spec))
    assert {"LLMUsage", "E"} <= spec.shapes.keys()


def test_a_shape_stands_with_its_only_user_or_else_apart(draft):
    own, shared = record(draft, name="Own"), record(draft, name="Shared")
    files, _ = printed(
        draft,
        DraftMessage(
            "event", "a", file="a", payload=record(draft, {"x": ref(own), "y": ref(shared)})
        ),
        DraftMessage("event", "b", file="b", payload=record(draft, {"y": ref(shared)})),
    )
    assert "  Own:" in files["a.yaml"]
    assert "  Shared:" in files["shapes.yaml"]


def test_a_limit_stays_on_its_own_member(draft):
    members = [NumberType(True, (Minimum(0),)), NumberType(False)]
    payload = record(draft, {"x": draft.union(map(draft.add, members))})
    files, _ = printed(draft, DraftMessage("event", "e", payload=payload))
    assert "x: EXInteger | number" in files["messages.yaml"]

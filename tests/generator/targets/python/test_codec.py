"""The generated package at run time, on small specs."""

import json
import pickle

import pytest

from support.specs import import_package, load_text

SPEC = r"""
protocol:
  name: demo
  version: "1.0.0"
  envelopes:
    event:
      seq: {type: integer, minimum: 0, optional: true}
events:
  noted:
    fields:
      text: {type: string, optional: true}
      from: {type: string | null, optional: true}
      count: {type: integer, optional: true}
      size: {type: number, optional: true}
      one: {const: 1, optional: true}
      free: {type: any, optional: true}
      pin: {type: string, pattern: '^[0-9]{2}$', optional: true}
      digit: {type: string | integer, pattern: '^\d$', maximum: 9, optional: true}
      verb: {type: Verb, optional: true}
      tree: {type: Tree, optional: true}
      nested: {type: Nested, optional: true}
  priced:
    fields:
      usd: {type: number, formerly: [eur]}
      loud: {type: boolean, optional: true, default: true}
      verb: {type: Verb, optional: true, default: {verb: end}}
commands:
  answer:
    scope: call
    lands_as: [noted]
    refusals: {late: Too late.}
    fields:
      result: {type: object, optional: true}
      refused: {type: string, optional: true}
    exactly_one_of: [result, refused]
shapes:
  Verb: {one_of: [Say, End], tag: verb}
  Say: {fields: {verb: {const: say}, text: {type: string}}}
  End: {fields: {verb: {const: end}}}
  Tree: {fields: {next: {type: Tree | string, optional: true}}}
  Nested: {type: "integer | Nested[]"}
"""


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    return import_package(load_text(SPEC), tmp_path_factory.mktemp("wire"))


def forms(frame):
    """Text twice, since the second read of a type takes the single pass."""
    text = json.dumps(frame)
    return [text, text, text.encode(), bytearray(text.encode()), frame]


def noted(**data):
    return {"type": "noted", "data": data}


def data_of(wire, frame):
    return json.loads(wire.encode(frame))["data"]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "data",
    [
        {},
        {"from": None},
        {"count": 2.0, "one": 1.0},
        {"count": 2**70 + 1, "size": 2**70 + 1, "free": [2**70 + 1]},
        {"size": 1e300, "free": None},
        {"pin": "12", "digit": "7"},
        {"verb": {"verb": "say", "text": "NaN é 😀"}},
        {"nested": [1, [2.0, []]]},
    ],
)
def test_a_frame_comes_back_as_it_went_in(wire, data, strict):
    for raw in forms(noted(**data)):
        assert data_of(wire, wire.decode_event(raw, strict=strict)) == data


@pytest.mark.parametrize(
    ("data", "path"),
    [
        ({"count": "5"}, "data.count"),
        ({"count": True}, "data.count"),
        ({"count": 2.5}, "data.count"),
        ({"size": True}, "data.size"),
        ({"size": "1"}, "data.size"),
        ({"one": True}, "data.one"),
        ({"text": 5}, "data.text"),
        ({"pin": "12\n"}, "data.pin"),
        ({"digit": "٣"}, "data.digit"),
        ({"digit": 10}, "data.digit"),
        ({"verb": {"verb": "say"}}, "data.verb.text"),
        ({"verb": {"text": "hi"}}, "data.verb"),
        ({"nested": [1, ["x"]]}, "data.nested[1][0]"),
    ],
)
def test_a_wrong_value_is_refused_with_its_path(wire, data, path):
    for raw in forms(noted(**data)):
        with pytest.raises(wire.WireError) as caught:
            wire.decode_event(raw)
        assert str(caught.value).startswith(f"{path}: ")


@pytest.mark.parametrize("key", ["size", "count", "text", "free", "unknown"])
@pytest.mark.parametrize("token", ["NaN", "Infinity", "-Infinity", "1e999", r'"\ud800"'])
@pytest.mark.parametrize("around", ["%s", '{"a": [%s]}'])
def test_what_json_cannot_hold_is_refused(wire, key, token, around):
    wire.decode_event(noted())
    text = f'{{"type": "noted", "data": {{"{key}": {around % token}}}}}'
    for raw in (text, text.encode(), json.loads(text)):
        with pytest.raises(wire.WireError):
            wire.decode_event(raw)


@pytest.mark.parametrize(
    "raw",
    [
        *["", "[]", "null", "{}", '{"type": 1}', b"\xff", '{"type": "\ud800"}', "[" * 9999, None],
        *[{"type": "noted", "data": {1: 2}}, noted(**{"\ud800": 1}), noted(free={"\ud800": 1})],
    ],
    ids=lambda raw: ascii(raw)[:30],
)
def test_what_is_no_frame_is_a_wire_error(wire, raw):
    with pytest.raises(wire.WireError) as caught:
        wire.decode_event(raw)
    assert isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [("[" * 300, "nest 200 deep"), ("\ufeff{}", "byte order mark"), ('{"a": NaN}', "has no NaN")],
)
def test_text_that_is_not_json_is_told_why(wire, raw, cause):
    with pytest.raises(wire.WireError, match=cause):
        wire.decode_event(raw)


def test_an_overflow_in_free_data_is_called_what_it_is(wire):
    with pytest.raises(wire.WireError, match=r"data\.free: input should be a finite number"):
        wire.decode_event('{"type": "noted", "data": {"free": 1e999}}')


def test_a_fault_deep_in_a_recursive_union_is_found_without_blowing_up(wire):
    tree = 5
    for _ in range(90):
        tree = {"next": tree}
    with pytest.raises(wire.WireError) as caught:
        wire.decode_event(json.dumps(noted(tree=tree)))
    assert caught.value.path == ("data", "tree", *["next"] * 90)


def test_an_event_keeps_unknown_keys_and_types_unless_strict(wire):
    newer = {"type": "noted", "later": 1, "data": {"verb": {"verb": "end", "why": None}}}
    for frame in (newer, {"type": "newer", "seq": 3, "data": {"a": [1]}}):
        for raw in forms(frame):
            assert json.loads(wire.encode(wire.decode_event(raw))) == frame
            with pytest.raises(wire.WireError, match="unknown"):
                wire.decode_event(raw, strict=True)


def test_a_command_refuses_unknown_keys_and_types(wire):
    wire.decode_command({"type": "answer", "data": {"refused": "no"}})
    for frame in ({"type": "answer", "data": {"refused": "no", "x": 1}}, noted()):
        for raw in forms(frame):
            with pytest.raises(wire.WireError, match="unknown"):
                wire.decode_command(raw)


def test_a_type_once_met_is_read_in_one_pass(wire):
    wire.decode_event(noted())
    assert wire.codec._events.in_one_pass(json.dumps(noted(text="a"))).data.text == "a"


def test_a_type_inside_the_payload_is_not_taken_for_the_frames(wire):
    wire.decode_event({"type": "priced", "data": {"usd": 1}})
    text = '{"data": {"usd": 1, "free": {"type": "priced"}}, "type": "noted"}'
    assert wire.decode_event(text).type == "noted"


def test_the_python_name_is_an_unknown_key_in_a_frame(wire):
    for raw in forms(noted(from_="x")):
        frame = wire.decode_event(raw)
        assert frame.data.from_ is None
        assert data_of(wire, frame) == {"from_": "x"}
        with pytest.raises(wire.WireError, match=r"data\.from_: unknown key"):
            wire.decode_event(raw, strict=True)


@pytest.mark.parametrize(
    ("frame", "written"),
    [
        (noted(text=None, verb=None), {}),
        ({"type": "priced", "data": {"eur": 2.5}}, {"usd": 2.5}),
        ({"type": "priced", "data": {"eur": 2.5, "usd": 3}}, {"eur": 2.5, "usd": 3}),
        ({"type": "priced", "data": {"usd": 3, "loud": None}}, {"usd": 3}),
    ],
)
def test_null_for_absent_and_former_names_are_read_unless_strict(wire, frame, written):
    for raw in forms(frame):
        assert data_of(wire, wire.decode_event(raw)) == written
        with pytest.raises(wire.WireError):
            wire.decode_event(raw, strict=True)


def test_an_absent_field_reads_as_its_default(wire):
    data = wire.decode_event({"type": "priced", "data": {"usd": 1, "loud": None}}).data
    assert data.loud is True
    assert data.verb == wire.End()


@pytest.mark.parametrize("data", [{}, {"result": {}, "refused": "no"}, {"result": None}])
def test_exactly_one_of(wire, data):
    with pytest.raises(wire.WireError, match="exactly one of result, refused"):
        wire.decode_command({"type": "answer", "data": data})
    with pytest.raises(wire.WireError, match="exactly one of result, refused"):
        wire.Answer(**data)


def test_a_frame_built_in_python_writes_tags_and_leaves_none_out(wire):
    data = wire.Noted(text=None, from_=None, verb=wire.Say(text="hi"))
    assert json.loads(wire.encode(wire.NotedEventFrame(data=data))) == noted(
        **{"from": None, "verb": {"verb": "say", "text": "hi"}}
    )


@pytest.mark.parametrize("values", [{"txet": "a"}, {"count": "1"}, {"size": float("nan")}])
def test_building_and_assigning_are_checked(wire, values):
    with pytest.raises(wire.WireError):
        wire.Noted(**values)
    data = wire.Noted(text="kept")
    with pytest.raises(wire.WireError):
        setattr(data, *next(iter(values.items())))
    assert data == wire.Noted(text="kept")


def test_assigning_none_makes_a_field_absent(wire):
    frame = wire.decode_event(noted(text="a", later=1))
    frame.data.text = None
    frame.data.from_ = "b"
    assert data_of(wire, frame) == {"from": "b", "later": 1}


def test_nan_put_in_afterwards_is_never_written(wire):
    frame = wire.decode_event(noted(free=[]))
    frame.data.free.append(float("nan"))
    with pytest.raises(wire.WireError):
        wire.encode(frame)


def test_the_registries(wire):
    answer = wire.COMMANDS["answer"]
    assert (answer.model, answer.frame) == (wire.Answer, wire.AnswerCommandFrame)
    assert (answer.scope, answer.lands_as) == ("call", ("noted",))
    assert answer.refusals == {"late": "Too late."}
    assert not wire.EVENTS["noted"].ephemeral


def test_pydantics_own_methods_still_serve(wire):
    frame = wire.decode_event(noted(count=1, **{"from": "a"}))
    assert frame.model_dump(exclude_unset=True) == noted(count=1, **{"from": "a"})
    assert pickle.loads(pickle.dumps(frame)) == frame.model_copy(deep=True) == frame
    assert "usd" in wire.Priced.model_json_schema()["properties"]

"""The generated package on formats, open objects and unions, integer tags and absent nulls."""

import copy
import inspect
import json
import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from uuid import UUID

import pytest

from support.specs import import_package, load_text

SPEC = """
protocol: {name: demo, version: 1.0.0, null_is_absent: true}
commands:
  put:
    fields:
      at: {type: string, format: date-time, optional: true}
      short: {type: string, format: date-time, max_length: 20, optional: true}
      day: {type: string, format: date, optional: true, default: "2026-01-15"}
      id: {type: string, format: uuid, optional: true}
      when: {type: "Moment[] | integer", optional: true}
      mail: {type: string, format: email, optional: true}
      size: {type: integer, format: int32, optional: true}
      level: {enum: [1, 2], optional: true}
      code: {enum: [1, 2], open: true, optional: true}
      bag: {type: Bag, optional: true}
      op: {type: Op, optional: true}
      part: {type: Part, optional: true}
      pick: {type: Pick, optional: true}
shapes:
  Moment: {type: string | null, format: date-time}
  Bag:
    open: true
    fields:
      ownName: {type: string, optional: true, formerly: [was]}
      pick: {type: Pick, optional: true}
  Pick:
    fields: {a: {type: integer, optional: true}, b: {type: integer, optional: true}}
    exactly_one_of: [a, b]
  Op: {one_of: [Hello, Bye], tag: op}
  Hello: {fields: {op: {const: 1}}}
  Bye: {fields: {op: {const: 2}}}
  Part: {one_of: [Text, Group], tag: partKind, open: true}
  Text: {fields: {partKind: {const: text}, text: string}}
  Group: {fields: {partKind: {const: group}, parts: "Part[]"}}
"""
ID = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    return import_package(load_text(SPEC), tmp_path_factory.mktemp("wire"))


def put(data):
    return json.dumps({"type": "put", "data": data})


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "data",
    [
        {"at": "2026-01-15T09:30:00Z", "day": "0001-01-01", "id": ID},
        {"at": "2016-12-31t23:59:60.5z", "id": ID.upper()},
        {"at": "0001-01-01T00:00:00.123456789+23:59"},
        {"when": ["2026-01-15T09:30:00.10-00:00", None]},
        {"when": 5, "mail": "no address", "size": 2**40, "level": 2.0, "code": 7},
        {"bag": {"own_name": None, "x": {"y": [1]}}},
        {"op": {"op": 2.0}},
        {"part": {"partKind": "group", "parts": [{"partKind": "new", "part_kind": "text"}]}},
    ],
)
def test_a_frame_encodes_to_the_same_json(wire, data, strict):
    frame = wire.decode_command(put(data), strict=strict)
    for each in (frame, copy.deepcopy(frame), pickle.loads(pickle.dumps(frame))):
        assert json.loads(wire.encode(each))["data"] == data


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "data",
    [
        *({"at": each} for each in [1700000000, "1700000000", "2026-01-15T09:30:00"]),
        *({"day": each} for each in [0, "2026-02-29", "2026-01-15\n"]),
        {"id": ID.replace("-", "")},
        {"short": "2026-01-15T09:30:00.0Z"},
        *({"level": each} for each in [3, True, "1"]),
        {"code": "1"},
        {"bag": {"x": float("nan")}},
        {"bag": {"pick": {"a": 1, "x": 1}}},
        *({"op": {"op": each}} for each in [3, True, "1", []]),
        *({"part": each} for each in [{}, {"partKind": 1}, {"partKind": "text"}, 5]),
        {"pick": {"a": None}},
    ],
)
def test_what_is_refused(wire, data, strict):
    with pytest.raises(wire.WireError) as caught:
        wire.decode_command({"type": "put", "data": data}, strict=strict)
    assert caught.value.path[:2] == ("data", *data)


def test_a_wrong_integer_is_told_every_value_of_its_enum(wire):
    with pytest.raises(wire.WireError, match="should be 1 or 2"):
        wire.Put(level=3)


def test_formats_are_python_values(wire):
    data = wire.decode_command(put({"at": "2016-12-31T23:59:60Z", "id": ID.upper()})).data
    assert data.at == datetime(2016, 12, 31, 23, 59, 59, 999999, UTC)
    assert (data.id, data.day) == (UUID(ID), date(2026, 1, 15))
    data.at += timedelta(microseconds=1)
    assert json.loads(wire.encode(data)) == {"at": "2017-01-01T00:00:00Z", "id": ID.upper()}


def test_an_offset_with_seconds_is_written_in_utc(wire):
    built = wire.Put(at=datetime(1900, 1, 1, tzinfo=timezone(-timedelta(seconds=30))))
    assert wire.encode(built) == '{"at":"1900-01-01T00:00:30Z"}'


@pytest.mark.parametrize("values", [{"at": datetime(2026, 1, 1)}, {"day": datetime.now(UTC)}])
def test_a_naive_datetime_or_one_for_a_date_is_refused(wire, values):
    with pytest.raises(wire.WireError):
        wire.Put(**values)


def test_a_label_reaches_the_docstring(wire):
    assert "Format: email." in inspect.getsource(wire.Put)


def test_a_null_that_means_absent_is_taken_even_if_strict(wire):
    data = {"at": None, "day": None, "pick": {"a": None, "b": 1}}
    frame = wire.decode_command(put(data), strict=True)
    assert frame.data.day == date(2026, 1, 15)
    assert json.loads(wire.encode(frame))["data"] == {"pick": {"b": 1}}


def test_an_open_object_takes_other_keys_but_no_former_name(wire):
    bag = wire.Bag(own_name="a", x=1)
    bag.y, bag.own_name = 2, "b"
    assert json.loads(wire.encode(bag)) == {"ownName": "b", "x": 1, "y": 2}
    with pytest.raises(wire.WireError, match="was"):
        wire.Bag(own_name="a", was="b")
    with pytest.raises(wire.WireError, match="was"):
        wire.decode_command(put({"bag": {"was": "b"}}), strict=True)
    assert wire.decode_command(put({"bag": {"was": "b"}})).data.bag.own_name == "b"


def test_another_tag_gives_an_unrecognized_object(wire):
    part = wire.decode_command(put({"part": {"partKind": "new", "n": 1}})).data.part
    assert part == wire.Unrecognized(partKind="new", n=1)
    assert wire.Group(parts=[part, wire.Text(text="")]).parts[0] is part
    with pytest.raises(wire.WireError):
        wire.Put(part=wire.Unrecognized(partKind="text"))


def test_a_spec_keeps_the_names_that_the_package_also_has(tmp_path):
    spec = load_text("""
        events:
          met:
            fields:
              a: DateTime
              b: Unrecognized
              c: {type: string, format: date-time}
              d: Tagged
              userId: integer
              user_id: integer
        shapes:
          DateTime: {fields: {}}
          REPLIES: {fields: {}}
          Unrecognized: {fields: {kind: {const: x}}}
          Tagged: {one_of: [Unrecognized, Other], tag: kind, open: true}
          Other: {fields: {kind: {const: y}}}
        """)
    wire = import_package(spec, tmp_path)
    data = {"a": {}, "b": {"kind": "x"}, "c": "2026-01-15T09:30:00Z", "d": {"kind": "z"}}
    met = wire.decode_event({"type": "met", "data": {**data, "userId": 1, "user_id": 2}}).data
    assert (met.a, met.b, met.c.year) == (wire.DateTime(), wire.Unrecognized(), 2026)
    assert (type(met.d), met.userId, met.user_id) == (wire.unions.Unrecognized, 1, 2)
    assert issubclass(wire.REPLIES_, wire.WireModel)


def test_no_export_hides_a_shape(wire, tmp_path):
    names = [name for name in wire.__all__ if name.isupper()]
    shapes = {name: {"fields": {"own": "string"}} for name in names}
    package = import_package(load_text(f"shapes: {json.dumps(shapes)}"), tmp_path)
    assert "EVENT_REPLIES" in names
    for name in names:
        shape = getattr(package, f"{name}_", None) or getattr(package, name)
        assert shape(own="a").own == "a"

"""A subclass of a generated model keeps the wire's rules."""

import json

import pytest
from pydantic import (
    Field,
    PrivateAttr,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

VALIDATORS = {
    "before": lambda: model_validator(mode="before")(classmethod(lambda cls, data: data)),
    "after": lambda: model_validator(mode="after")(lambda self: self),
    "wrap": lambda: model_validator(mode="wrap")(classmethod(lambda cls, data, go: go(data))),
}


@pytest.mark.parametrize("mode", VALIDATORS)
def test_a_model_validator_keeps_the_rules(wire, mode):
    class Mine(wire.Answer):
        check = VALIDATORS[mode]()

    answer = Mine(result="yes", from_=None)
    assert json.loads(answer.model_dump_json()) == {"result": "yes"}
    frame = wire.AnswerCommandFrame(data=answer)
    assert json.loads(wire.encode(frame)) == {"type": "answer", "data": {"result": "yes"}}
    for data in ({}, {"result": "yes", "refused": "no"}, {"result": 5}, {"result": "", "x": 1}):
        with pytest.raises(wire.WireError):
            Mine(**data)
        with pytest.raises(ValidationError):
            Mine.model_validate(data)


def test_an_after_validator_may_assign(wire):
    class Mine(wire.Answer):
        @model_validator(mode="after")
        def sign(self):
            self.from_ = "me"
            return self

    for answer in (Mine(result="yes"), Mine.model_validate({"result": "yes"})):
        assert answer.model_dump() == {"result": "yes", "from": "me"}
        answer.result = "sure"
        assert answer.model_dump() == {"result": "sure", "from": "me"}


@pytest.mark.parametrize("mode", ["before", "after"])
def test_a_field_validator_keeps_numbers_exact(wire, mode):
    class Mine(wire.Note):
        same = field_validator("size", "count", mode=mode)(classmethod(lambda cls, value: value))

    data = {"text": "hi", "count": 2**53 + 1, "size": 2**53 + 1}
    for note in (Mine(**data), Mine.model_validate_json(json.dumps(data))):
        assert json.loads(note.model_dump_json()) == data
    with pytest.raises(wire.WireError):
        Mine(text="hi", size="5")


@pytest.mark.parametrize("when", ["always", "json"])
def test_a_model_serializer_keeps_absent_fields_absent(wire, when):
    class Mine(wire.Note):
        @model_serializer(mode="wrap", when_used=when)
        def shout(self, handler):
            return handler(self) | {"text": self.text.upper()}

    class Child(Mine):
        pass

    for cls in (Mine, Child):
        note = cls(text="hi")
        assert json.loads(wire.encode(note)) == {"text": "HI"}
        assert TypeAdapter(list[cls]).dump_json([note]) == b'[{"text":"HI"}]'
        assert note.model_dump() == {"text": "HI" if when == "always" else "hi"}
        assert json.loads(wire.encode(cls(text="", parent=None))) == {"text": "", "parent": None}


def test_a_plain_model_serializer_decides_all_that_is_written(wire):
    class Mine(wire.Note):
        @model_serializer
        def only_mode(self, info) -> dict[str, str]:
            return {"text": info.mode}

    assert wire.encode(Mine(text="hi")) == '{"text":"json"}'


def test_a_frozen_subclass_is_frozen(wire):
    class Mine(wire.Note, frozen=True):
        pass

    note = Mine(text="hi")
    with pytest.raises(ValueError, match="frozen"):
        note.text = "bye"
    assert {note, Mine(text="hi")} == {Mine(text="hi")}


def test_private_attributes_and_properties_stay_off_the_wire(wire):
    class Mine(wire.Note):
        _seen: int = PrivateAttr(0)

        @property
        def seen(self):
            return self._seen

        @seen.setter
        def seen(self, value):
            self._seen = value

    note = Mine(text="hi")
    note._seen += 1
    note.seen += 1
    assert (note.seen, note.model_dump()) == (2, {"text": "hi"})


@pytest.mark.parametrize("default", ["hi", Field(default_factory=lambda: "hi")])
def test_a_required_field_with_a_default_is_written(wire, default):
    class Mine(wire.Note):
        text: str = default

    assert json.loads(Mine().model_dump_json()) == {"text": "hi"}
    assert json.loads(wire.encode(wire.NoteCommandFrame(data=Mine())))["data"] == {"text": "hi"}

"""The same uses give the same results on a generated model and on a plain `BaseModel`."""

import copy
import functools
import json
import pickle
import sys
import types
from typing import Annotated

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    computed_field,
    field_serializer,
    field_validator,
    model_validator,
)


class Plain(BaseModel, strict=True, extra="forbid", validate_assignment=True):
    name: str
    count: int
    # A number is a float, unless that would round it.
    size: Annotated[int | float, AfterValidator(lambda v: float(v) if abs(v) < 2**53 else v)]
    tags: list[str]
    note: str | None = None


def stripped(cls, data):
    if isinstance(data, dict) and isinstance(data.get("name"), str):
        return {**data, "name": data["name"].strip()}
    return data


def not_seven(self):
    if self.count == 7:
        raise ValueError("not seven")
    return self


def tagged(cls, data, handler):
    return handler({"tags": ["wrapped"], **data} if isinstance(data, dict) else data)


def text_as_number(cls, value):
    return int(value) if isinstance(value, str) else value


def on_field(name, mode, function):
    return field_validator(name, mode=mode)(classmethod(function))


# Each gives some lines of a class body.
FEATURES = {
    "before": lambda: {"strip": model_validator(mode="before")(classmethod(stripped))},
    "after": lambda: {"check": model_validator(mode="after")(not_seven)},
    "wrap": lambda: {"tag": model_validator(mode="wrap")(classmethod(tagged))},
    "field before": lambda: {"parse": on_field("count", "before", text_as_number)},
    "field after": lambda: {"positive": on_field("size", "after", lambda cls, v: abs(v))},
    "field wrap": lambda: {"sort": on_field("tags", "wrap", lambda cls, v, go: sorted(go(v)))},
    "serializer": lambda: {"shout": field_serializer("name")(lambda self, v: v.upper())},
    "frozen": lambda: {"model_config": ConfigDict(frozen=True)},
    "private": lambda: {"_seen": PrivateAttr(default=0)},
    "post init": lambda: {
        "_born": PrivateAttr(),
        "model_post_init": lambda self, _: setattr(self, "_born", self.count),
    },
    "property": lambda: {
        "title": property(lambda self: self.name, lambda self, v: setattr(self, "name", v))
    },
    "cached": lambda: {"first": functools.cached_property(lambda self: self.tags[:1])},
    "computed": lambda: {"twice": computed_field(property(lambda s: s.count * 2), return_type=int)},
    "defaults": lambda: {
        "__annotations__": {"name": str, "tags": list[str]},
        "name": "nameless",
        "tags": Field(default_factory=list),
    },
}
VALUES = {
    "name": ["a", " b "],
    "count": [0, 1, 7, 2**70 + 1],
    "size": [-1.5, 2, 2**53 + 1],
    "tags": [[], ["b", "a"]],
    "note": ["n"],
}
ODD_VALUES = [("count", "5"), ("size", "5"), ("name", 5), ("tags", [1]), ("other", 1)]
BUILDERS = {
    "call": lambda cls, data: cls(**data),
    "validate": lambda cls, data: cls.model_validate(data),
    "validate json": lambda cls, data: cls.model_validate_json(json.dumps(data)),
}
COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda model: pickle.loads(pickle.dumps(model)),
    "model_copy": lambda model: model.model_copy(deep=True),
    "update": lambda model: model.model_copy(update={"count": 3, "note": "new"}),
    "validate": lambda model: type(model).model_validate(model),
}
PAIRS = [(name, value) for name, values in VALUES.items() for value in values] + ODD_VALUES
STEPS = st.sampled_from(list(COPIERS)) | st.sampled_from([*PAIRS, ("_seen", 4), ("title", "t")])


@st.composite
def inputs(draw):
    data = {name: draw(st.sampled_from(values)) for name, values in VALUES.items()}
    data.pop(draw(st.sampled_from([None, "note"] * 4 + ["name", "tags"])), None)
    return data | dict(draw(st.sampled_from([[]] * 20 + [[each] for each in ODD_VALUES])))


@pytest.fixture(scope="module")
def home():
    """A module in which pickle finds the subclass."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "subclass_home", types.ModuleType("subclass_home"))
        yield sys.modules["subclass_home"]


def seen(model):
    names = [*VALUES, "_seen", "_born", "title", "first", "twice"]
    # The wire leaves out what is absent, and a computed field is no key of it.
    options = {"exclude": {"twice"}, "exclude_none": isinstance(model, Plain)}
    return {
        "attributes": {name: getattr(model, name, "none such") for name in names},
        "dump": model.model_dump(**options),
        "json": json.loads(model.model_dump_json(**options)),
        "note is set": "note" in model.model_fields_set,
        "repr": repr(model),
    }


def story(home, base, features, builder, data, steps):
    body = {key: value for name in features for key, value in FEATURES[name]().items()}
    home.Mine = type(base)("Mine", (base,), {"__module__": home.__name__, **body})
    told = []
    try:
        model = BUILDERS[builder](home.Mine, copy.deepcopy(data))
        told.append(seen(model))
        for step in steps:
            if step in list(COPIERS):
                model, before = COPIERS[step](model), model
                told.append((model == before, model is before))
            elif step[0] != "_seen" or "private" in features:
                setattr(model, *copy.deepcopy(step))
            told.append(seen(model))
    except ValueError:
        told.append("refused")
    return told


@pytest.mark.parametrize("feature", FEATURES)
@settings(max_examples=settings().max_examples // 4, phases=[Phase.generate])
@given(
    others=st.lists(st.sampled_from(list(FEATURES)), max_size=4),
    builder=st.sampled_from(list(BUILDERS)),
    data=inputs(),
    steps=st.lists(STEPS, min_size=2, max_size=6),
)
def test_a_subclass_behaves_as_that_of_a_plain_model(
    wire, home, feature, others, builder, data, steps
):
    use = ([feature, *others], builder, data, steps)
    assert story(home, wire.Item, *use) == story(home, Plain, *use)

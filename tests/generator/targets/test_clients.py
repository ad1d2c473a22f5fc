"""The plan that the clients of every language follow."""

from typing import get_args

import pytest

from support.specs import import_package, load_text
from wiresmith.targets import typescript
from wiresmith.targets.clients import plan_role

SPEC = """
protocol:
  name: desk
  version: "1"
  replies:
    id: id
    result: {event: done, id: data.to, value: data.value}
    refusal: {event: refused, id: data.to, code: data.code}
events:
  done: {fields: {to: {type: any}, value: {type: any}}}
  refused: {fields: {to: {type: any}, code: {enum: [busy, gone]}}}
commands:
  ask: {frame: Ask, refusals: {busy: Too much to do.}}
  tell: {frame: Tell}
  either: {frame: Either}
shapes:
  Ask: {fields: {id: {type: integer}, v: {const: 2}, topic: {type: string, optional: true}}}
  Tell: {fields: {text: {type: string}}}
  Low: {fields: {id: {type: integer, minimum: 1, maximum: 9}, low: {type: boolean}}}
  Second: {fields: {id: {type: ID_TYPE}, second: {type: boolean}}}
  Either: {one_of: [Second, Low]}
"""


def desk(id_type="integer"):
    return load_text(SPEC.replace("ID_TYPE", id_type))


def test_a_client_fills_in_ids_and_constants_and_waits_only_with_an_id():
    methods = plan_role(desk(), "command").methods
    ask, tell = methods["ask"], methods["tell"]
    assert (ask.filled, ask.may_be_empty, ask.answer) == (["id", "v"], True, "result")
    assert (tell.filled, tell.may_be_empty, tell.answer) == ([], False, "nothing")


@pytest.mark.parametrize(("id_type", "ids"), [("integer", range(1, 10)), ("string", None)])
def test_the_ids_of_a_union_suit_each_member(id_type, ids):
    assert plan_role(desk(id_type), "command").methods["either"].ids == ids


def test_both_languages_have_the_codes_that_only_the_enum_lists(tmp_path):
    assert get_args(import_package(desk(), tmp_path).RefusalCode) == ("busy", "gone")
    assert 'RefusalCode = "busy" | "gone" |' in typescript.emit(desk())["client.d.ts"]

"""What mypy and pyright know of the registries. Each refuses the marked lines, and no others."""

import sys
from typing import Never, get_args

import pytest

import pinecall_wire
from support.checkers import assert_refuses_marked_lines, mypy, pyright
from support.node import needs
from support.specs import import_package, load_text

SHOP = """
protocol:
  name: shop
  version: "1.0.0"
  envelopes: {command: {id: string}}
  replies: {id: id, result: {event: done, id: data.id, value: data.value}}
events:
  done: {fields: {id: string, value: any}}
commands:
  buy: {fields: {}, returns: Mapping, refusals: {gone: Sold out., Gone: Closed.}}
  count: {fields: {}, returns: integer}
shapes:
  Mapping: {fields: {total: integer}}
  RefusalCode: {enum: [own]}
"""
PROGRAM = """
from collections.abc import Mapping
from typing import Any, assert_type, cast

import shop_wire
from pinecall_wire import (
    COMMANDS, EVENTS, CallClaim, CallClaimCommandFrame, CallEnded, CommandInfo, CommandType,
    EventInfo, EventType, RefusalCode, decode_command, decode_event, message_type,
)

claim = COMMANDS["call.claim"]
assert_type(claim.model, type[CallClaim])
assert_type(claim.frame, type[CallClaimCommandFrame])
assert_type(claim.returns, None)
assert_type(claim.lands_as, tuple[EventType, ...])
assert_type(claim.refusals, Mapping[RefusalCode, str])
assert_type(EVENTS["call.ended"].model, type[CallEnded])
assert_type(shop_wire.COMMANDS["buy"].returns, type[shop_wire.Mapping])
assert_type(shop_wire.COMMANDS["count"].returns, Any)
own: shop_wire.RefusalCode = "own"
event: EventType = "call.ended"
command: CommandType = "call.claim"
code: RefusalCode = "no_code"
print(claim.refusals["no_code"], shop_wire.COMMANDS["buy"].refusals["Gone"])

any_entry: CommandInfo = claim
as_mapping: Mapping[str, EventInfo] = EVENTS
by_text = cast(Mapping[str, EventInfo], EVENTS)
frame = decode_event("")
text: str = message_type(frame)
if text in by_text:
    print(by_text[text].ephemeral)
if found := COMMANDS.get(text):
    print(found.refusals.get(text), text in found.lands_as)
print([EVENTS[each] for each in EVENTS], [COMMANDS[each] for each, _ in COMMANDS.items()])
print(COMMANDS[decode_command("").type].scope)

EVENTS["call.endd"]  # wrong
COMMANDS["call.ended"]  # wrong
claim.refusals["no_cod"]  # wrong
claim.model(cod="4821")  # wrong
bad_event: EventType = "call.endd"  # wrong
bad_command: CommandType = "call.clam"  # wrong
bad_code: RefusalCode = "no_cod"  # wrong
if frame.type == "call.endd":  # wrong
    pass
"""


@pytest.mark.slow
@pytest.mark.parametrize("check", [mypy, pytest.param(pyright, marks=needs("pyright"))])
def test_a_checker_refuses_what_is_misspelt_and_nothing_else(check, tmp_path):
    import_package(load_text(SHOP), tmp_path)
    assert_refuses_marked_lines(check, PROGRAM, tmp_path)


def test_the_literals_list_the_registries_keys():
    assert get_args(pinecall_wire.EventType) == tuple(pinecall_wire.EVENTS)
    assert get_args(pinecall_wire.CommandType) == tuple(pinecall_wire.COMMANDS)
    codes = {code for each in pinecall_wire.COMMANDS.values() for code in each.refusals}
    assert set(get_args(pinecall_wire.RefusalCode)) >= codes > {"no_code"}


def test_a_spec_without_commands_has_no_command_type(tmp_path):
    package = import_package(load_text("events: {ping: {fields: {}}}"), tmp_path)
    assert package.CommandType is package.RefusalCode is Never


def test_a_shape_named_refusal_code_keeps_its_name(tmp_path):
    package = import_package(load_text(SHOP), tmp_path)
    assert package.RefusalCode is not package.registry.RefusalCode
    assert get_args(package.registry.RefusalCode) == ("gone", "Gone")
    assert f"{package.__name__}.registry_types" not in sys.modules

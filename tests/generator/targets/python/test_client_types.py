"""What mypy and pyright know of the client. Each refuses the marked lines, and no others."""

import inspect
from importlib import import_module

import pytest

from support.checkers import assert_refuses_marked_lines, mypy, pyright
from support.node import needs
from support.specs import ROOT, import_package, load_text
from wiresmith.loader import load_spec

SHOP = r'''
protocol:
  name: shop
  version: "1.0.0"
  envelopes:
    command: {id: integer, till: integer, self: {type: string, optional: true}}
  replies:
    id: id
    result: {event: done, id: data.id, value: data.value}
    refusal: {event: failed, id: data.id, code: data.code, malformed: bad}
events:
  done: {fields: {id: integer, value: any}}
  failed: {fields: {id: integer, code: string}}
commands:
  buy:
    doc: 'a """ \N{x} {{ y }} "'
    fields:
      items: {type: "string[]", doc: '"""; raise SystemExit \'}
      dueAt: {type: string, format: date-time, optional: true}
      class: {enum: [first, "it's"], optional: true}
      self: {type: map<integer>, optional: true}
    returns: Client
    refusals: {gone: Sold out.}
  list: {returns: "integer[]"}
  str: {fields: {text: string}}
  int: {data: Verb}
  import: {data: Refused}
  aclose: {open: true, fields: {extra: integer}}
shapes:
  Client: {fields: {total: integer}}
  Refused: {fields: {}}
  Verb: {type: Client | string}
'''
PROGRAM = """
from datetime import datetime
from typing import assert_type

import shop_wire
import websockets
from pinecall_wire.client import Client as Pinecall
from shop_wire.client import Client, Refused


async def main() -> None:
    async with websockets.connect("") as socket, Client(socket, till=1, self_="me") as client:
        bought = await client.buy(items=[], due_at=datetime.now(), class_="it's", self={"a": 1})
        assert_type(bought, shop_wire.Client)
        assert_type(await client.using(till=2, timeout=None).list(), list[int])
        assert_type(await Pinecall(socket, agent="a").using(call=None).call_hold(), str)
        await client.int("text")
        await client.import_()
        await client.aclose_(extra=1, extra_={"more": 2})
        async for event in client:
            if event.type == "failed":
                assert_type(event.data.code, str)
        Client(socket, til=1)  # wrong
        Client("ws://localhost")  # wrong
        client.using(till="2")  # wrong
        client.using(id=2)  # wrong
        await client.buy(items=[], due=None)  # wrong
        await client.buy()  # wrong
        await client.buy(items=[], class_="second")  # wrong
        await client.str(text=None)  # wrong
        await client.int(1)  # wrong
        total: str = bought.total  # wrong
        try:
            await client.list()
        except Refused as refused:
            assert_type(refused.frame.data.code, str)
            if refused.code == 404:  # wrong
                pass
            if refused.code == "gone" or refused.code == "unlisted":
                pass
"""


LOOP = """
from typing import assert_type

from mcp_wire.client import Client


async def main(client: Client) -> None:
    async for event in client:
        if event.method == "notifications/progress":
            assert_type(event.params.progress, float)
        event.params  # wrong
"""


@pytest.mark.slow
@pytest.mark.parametrize("check", [mypy, pytest.param(pyright, marks=needs("pyright"))])
def test_a_loop_may_test_the_tag_though_replies_have_none(check, tmp_path):
    import_package(load_spec(ROOT / "examples/mcp/spec"), tmp_path)
    assert_refuses_marked_lines(check, LOOP, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("check", [mypy, pytest.param(pyright, marks=needs("pyright"))])
def test_a_checker_refuses_misuse_and_nothing_else(check, tmp_path):
    import_package(load_text(SHOP), tmp_path)
    assert_refuses_marked_lines(check, PROGRAM, tmp_path)


def test_a_methods_doc_is_the_specs_text(tmp_path):
    package = import_package(load_text(SHOP), tmp_path)
    doc = inspect.getdoc(import_module(f"{package.__name__}.client").Client.buy)
    assert doc.startswith('a """ \\N{x} {{ y }} "\n')
    assert '- `items`: """; raise SystemExit \\\n' in doc and "- `gone`: Sold out." in doc

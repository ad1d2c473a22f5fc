"""The docs of a whole connection: how to connect, and what follows each request."""

import json
import re

import pytest

from support.specs import load_text
from wiresmith.targets import docs

SPEC = """
protocol:
  name: listen
  version: 1.0.0
  preset: json-rpc
  replies:
    cancel: {message: cancelled, id: params.requestId}
  connection:
    address: wss://api.example.com/v1/listen/{model}
    parameters: {model: {enum: [fast, pro]}, rate: {type: integer, optional: true}}
    headers: {Authorization: string}
    subprotocol: listen.v1
commands:
  audio: {binary: true, doc: Samples of speech.}
  cancelled: {fields: {requestId: string | integer}}
  look: {fields: {at: "[string, ...integer]"}, returns: string, tag: look up}
  ping: {fields: {n: {type: integer, example: 7}}, answered_by: {message: pong, id: params.n}}
events:
  ask: {fields: {text: string}, returns: Answer, refusals: {-32001: Nobody is there.}}
  pong: {fields: {n: integer}, closed: true}
shapes:
  Answer: {fields: {ok: boolean}, examples: [{ok: true}]}
"""


@pytest.fixture(scope="module", params=[False, True], ids=["files", "site"])
def pages(request):
    return docs.emit(load_text(SPEC), for_site=request.param)


def section(page, heading):
    return re.split(r"\n##+ ", page.partition(f"### {heading}")[2])[0]


def test_the_index_opens_with_how_to_connect(pages):
    index = pages["README.md"]
    assert re.findall(r"(?m)^## (.*)", index)[0] == "Connecting"
    connecting = index.partition("## Pages")[0]
    for fact in ("wss://api.example.com/v1/listen/{model}", "listen.v1", "rate", "Authorization"):
        assert f"`{fact}`" in connecting
    assert "from the client is [`audio`](wire.md#command.audio)" in connecting
    assert "raw bytes" in section(pages["wire.md"], "`audio` command")


def test_a_request_of_the_servers_stands_beside_its_answer(pages):
    ask = section(pages["wire.md"], "`ask` event")
    assert "**Returns:** [`Answer`]" in ask
    assert "#command.result), whose `id` repeats the request's `id`" in ask
    assert "#command.failure), with a [refusal code]" in ask
    assert '"ok": true' in ask.partition("Example result:")[2]
    assert "[`ask`](wire.md#event.ask)" in pages["refusals.md"]


def test_an_example_answer_repeats_the_example_requests_id(pages):
    answer = section(pages["wire.md"], "`ping` command").rpartition("```json")[2].partition("```")
    assert json.loads(answer[0]) == {"jsonrpc": "2.0", "method": "pong", "params": {"n": 7}}
    assert "**Answers:** [`ping`]" in section(pages["wire.md"], "`pong` event")


def test_tags_tuples_cancels_and_closed_objects_are_stated(pages):
    look = section(pages["wire.md"], "`look` command")
    assert '**Tag:** `"look up"`' in look
    assert "tuple (`string`, any number of `integer`)" in look
    assert "**Cancelled by:** [`cancelled`]" in look
    assert "refuses other keys" in section(pages["wire.md"], "`pong` event")


def test_each_kind_of_bad_frame_has_its_code(pages):
    parts = {part.split("`")[1]: part for part in pages["refusals.md"].split("\n## ")[1:]}
    assert "text that is not JSON" in parts["-32700"]
    assert "unknown type" in parts["-32601"]
    assert "Any request may get it" in parts["-32603"]


def test_a_notification_is_never_refused(pages):
    assert "If refused" not in section(pages["wire.md"], "`cancelled` command")

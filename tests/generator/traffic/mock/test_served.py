"""The mock that the pytest fixture gives."""

import asyncio
import json

import pytest
import websockets
from websockets.sync.client import connect

from support.specs import ROOT
from wiresmith.errors import WiresmithError
from wiresmith.loader import load_spec
from wiresmith.traffic.mock.answering import Mock
from wiresmith.traffic.mock.served import ServedMock

PROGRESS = "notifications/progress"


@pytest.fixture
def mock():
    with ServedMock(Mock(load_spec(ROOT / "examples/mcp/spec"))) as served:
        yield served


def call(id_):
    frame = {"jsonrpc": "2.0", "id": id_, "method": "tools/call", "params": {"name": "clock"}}
    return json.dumps(frame)


def progress(text):
    return json.loads(text)["params"]["progress"]


def test_no_push_is_lost_before_or_after_connecting(mock):
    for turn in range(0, 60, 2):
        mock.push(PROGRESS, {"progress": turn})
        with connect(mock.url, proxy=None) as client:
            mock.push(PROGRESS, {"progress": turn + 1})
            assert [progress(client.recv(60)) for _ in range(2)] == [turn, turn + 1]


def test_no_frame_is_lost_when_a_client_closes_without_reading(mock):
    async def send_and_close():
        async with websockets.connect(mock.url, proxy=None, max_queue=None) as client:
            for number in range(50):
                await client.send(call(number))

    asyncio.run(send_and_close())
    assert [mock.wait_for("tools/call")["id"] for _ in range(50)] == list(range(50))


def test_a_push_reaches_each_open_connection(mock):
    with connect(mock.url, proxy=None) as first, connect(mock.url, proxy=None) as second:
        mock.push(PROGRESS, {"progress": 7})
        assert progress(first.recv(60)) == progress(second.recv(60)) == 7


def test_answers_are_set_once_and_frames_are_kept(mock):
    content = [{"type": "text", "text": "09:30"}]
    mock.answer("tools/call", {"content": content})
    with connect(mock.url, proxy=None) as client:

        def ask(text):
            client.send(text)
            return json.loads(client.recv(60))

        assert ask(call(1))["result"]["content"] == content
        mock.refuse("tools/call", -32602)
        assert ask(call(2))["error"]["code"] == -32602
        assert ask(call(3))["result"]["content"] != content
        ask("{oops")
    sent = [json.loads(call(id_)) for id_ in (1, 2, 3)]
    assert mock.received == [*sent, "{oops"]
    assert [mock.wait_for("tools/call") for _ in sent] == sent
    with pytest.raises(TimeoutError, match=r"no tools/call came in 0 s$"):
        mock.wait_for("tools/call", 0)


def test_an_async_client_on_the_tests_own_loop_is_never_blocked(mock):
    async def test():
        async with websockets.connect(mock.url, proxy=None) as client:
            for step in range(30):
                mock.push(PROGRESS, {"progress": step, "message": "x" * 500_000})
            assert [progress(await client.recv()) for _ in range(30)] == [*range(30)]
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(mock.async_wait_for("tools/call", 60), 0.01)
            sending = asyncio.create_task(client.send(call(1)))
            with pytest.raises(TimeoutError, match="await async_wait_for"):
                mock.wait_for("tools/call", 0)
            assert (await mock.async_wait_for("tools/call", 60))["id"] == 1
            await sending

    asyncio.run(test())


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("push", ["notifications/progres"], PROGRESS),
        ("push", [PROGRESS, {"progress": "half"}], "progress: expected a number"),
        ("answer", ["tools/call", {"content": 7}], "content: expected a list"),
        ("refuse", ["tools/cal", -32602], "tools/call"),
        ("wait_for", ["tools/cal"], "did you mean 'tools/call'"),
    ],
)
def test_what_the_spec_forbids_raises_at_once(mock, method, arguments, message):
    with pytest.raises(WiresmithError, match=message):
        getattr(mock, method)(*arguments)

"""`pinecall-gateway conform`, against our gateway: as it is, and behind a proxy that spoils it."""

import asyncio
import html
import json
import socket
from urllib.parse import quote

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from pinecall_gateway import ServedGateway
from pinecall_gateway.cli import main
from pinecall_gateway.conform.client import Socket
from pinecall_gateway.conform.expectations import Mismatch, matches
from pinecall_gateway.conform.running import SCENES


def conform(url, key, *options):
    return main(["conform", url, "--key", key, "--timeout=60", *options])


def through_proxy(served, only, edit=str, paths=("apps", "chat"), hear=str, last=None):
    """Plays scenes through a proxy for the sockets. `edit` changes what the gateway sends.

    A socket closes after a frame that has the text `last`, so that no scene waits for its time-out.
    """

    async def pump(source, sink, change):
        async for message in source:
            if not sink.closed:
                await sink.send_str(change(message.data))
            if last and last in message.data:
                break
        await sink.close()

    async def relay(request):
        near = web.WebSocketResponse()
        async with (
            aiohttp.ClientSession(headers={"Authorization": f"Bearer {served.key}"}) as http,
            http.ws_connect(served.url + request.path_qs) as far,
        ):
            await near.prepare(request)
            pumps = pump(near, far, hear), pump(far, near, edit)
            await asyncio.gather(*pumps, return_exceptions=True)
        return near

    async def play():
        app = web.Application()
        app.add_routes([web.get(f"/v1/{path}", relay) for path in paths])
        async with TestServer(app) as proxy:
            url = str(proxy.make_url("/"))
            return await asyncio.to_thread(conform, url, served.key, "--only", only)

    return asyncio.run(play())


def test_a_planted_fault_fails_its_scene_and_shows_the_frames(served_gateway, capsys):
    assert through_proxy(served_gateway, "call.hold and") == 0
    capsys.readouterr()

    def never_held(text):
        return text.replace('"held":true', '"held":false')

    assert through_proxy(served_gateway, "call.hold and", never_held, last='"held":true') == 1
    expected, got = capsys.readouterr().out.split("  got:\n")
    assert expected.startswith("FAIL call.hold and call.unhold state the line\n")
    assert '"held": true' in expected
    assert '"held": false' in got
    assert got.endswith("0 passed, 1 failed, 0 skipped\n")


@pytest.mark.slow
def test_a_slow_model_does_not_hide_a_reply_on_hold(served_gateway, capsys):
    def slow_model(request):
        *_, newest = served_gateway.gateway.links.values()
        newest.delay("turn.agent", 1.5)
        return "Hello."

    def ignore_the_hold(text):
        return text.replace('"type": "call.hold"', '"type": "ping"')

    def claim_a_hold(text):
        line = {"type": "call.line", "data": {"held": True, "muted": False}}
        return json.dumps(json.loads(text) | line) if '"type":"pong"' in text else text

    served_gateway.gateway.use_model(slow_model)
    assert through_proxy(served_gateway, "on hold", claim_a_hold, hear=ignore_the_hold) == 1
    assert 'no {"type": "turn.agent"}' in capsys.readouterr().out


def test_a_frame_that_never_comes_is_a_mismatch_at_the_time_out():
    with pytest.raises(Mismatch):
        asyncio.run(Socket(None, timeout_s=0.001).expect({"type": "pong"}))


def test_a_frame_outside_the_spec_fails_and_an_echoed_key_is_hidden(served_gateway, capsys):
    def echo(text):
        return json.dumps({**json.loads(text), "bearer": served_gateway.key})

    assert through_proxy(served_gateway, "ping", echo) == 1
    shown = capsys.readouterr().out
    assert "only frames that the spec allows" in shown
    assert '"bearer": "[key]"' in shown
    assert served_gateway.key not in shown


@pytest.mark.parametrize(
    "escape",
    [
        lambda key: json.dumps(key)[1:-1].replace("/", r"\/"),
        lambda key: "".join(f"\\u{ord(char):04X}" for char in key),
        lambda key: json.dumps(json.dumps(key)[1:-1].replace("/", r"\/"))[1:-1],
        lambda key: quote(key, safe=""),
        lambda key: json.dumps(html.escape(key).replace("/", "&#x2F;"))[1:-1],
    ],
    ids=["slashes", "code points", "twice", "url", "html"],
)
def test_a_key_is_hidden_however_it_is_escaped(escape, monkeypatch, capsys):
    key = 'left/mid+d"le\\&right='
    monkeypatch.setattr("pinecall_gateway.server.thread.new_key", lambda: key)
    with ServedGateway() as served:
        echo = f'{{"bearer": "{escape(key)}", '
        assert through_proxy(served, "ping", lambda text: echo + text[1:]) == 1
    assert '"bearer": "[key]"' in capsys.readouterr().out


def test_calls_are_skipped_without_the_chat_route(served_gateway, capsys):
    assert through_proxy(served_gateway, "call.hold and", paths=["apps"]) == 0
    assert capsys.readouterr().out.endswith("no WS /v1/chat\n0 passed, 0 failed, 1 skipped\n")


def test_tools_are_skipped_if_the_model_only_talks(served_gateway, capsys):
    assert (
        through_proxy(served_gateway, "announce is", hear=lambda t: t.replace("TOOL", "Tool")) == 0
    )
    assert capsys.readouterr().out.endswith("0 passed, 0 failed, 1 skipped\n")


def test_a_wrong_key_is_status_2(served_gateway, capsys):
    assert conform(served_gateway.url, "s3cret") == 2
    shown = capsys.readouterr()
    assert "check the key" in shown.err
    assert "s3cret" not in shown.out + shown.err


def test_an_unreachable_gateway_is_status_2(capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert conform(f"http://127.0.0.1:{deaf.getsockname()[1]}", "s3cret") == 2
    assert capsys.readouterr().err.startswith("cannot play against http://127.0.0.1:")


@pytest.mark.parametrize(
    "arguments",
    [
        ["s3cret"],
        ["http://a:s3cret@127.0.0.1"],
        ["http://127.0.0.1:x"],
        ["http://127.0.0.1", "s3cret"],
    ],
)
def test_a_misplaced_key_is_not_repeated(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["conform", *arguments, "--key", "s3cret"])
    assert "s3cret" not in capsys.readouterr().err


def test_a_pattern_allows_more_keys_but_no_more_items():
    assert matches({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}], "d": 3})
    assert not matches({"a": [1]}, {"a": [1, 2]})
    assert not matches({"a": {}}, {"a": "text"})


def test_our_gateway_passes_every_scene(served_gateway, capsys):
    status = conform(served_gateway.url, served_gateway.key)
    shown = capsys.readouterr().out
    assert shown.endswith(f"\n{len(SCENES)} passed, 0 failed, 0 skipped\n"), shown
    assert status == 0

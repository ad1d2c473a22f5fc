"""`wiresmith mock` as a process, on loopback."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from urllib.parse import urlsplit

import pytest
import websockets
from websockets.sync.client import connect

from support.manual import blocks
from support.specs import ROOT, import_package
from wiresmith.commands.cli import main
from wiresmith.loader import load_spec
from wiresmith.traffic.limits import MAX_FRAME

MCP = ROOT / "examples/mcp"
PING = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
PONG = '{"jsonrpc":"2.0","id":1,"result":{}}'
LEFT_OUT = "note: left out: the server's requests, which need --play (elicitation/create)\n"


@contextmanager
def mock(*flags, spec=MCP / "spec"):
    command = [sys.executable, "-m", "wiresmith", "mock", "--spec", spec, *flags]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            ready = re.fullmatch(r"Serving at (ws://127\.0\.0\.1:\d+)\n", process.stdout.readline())
            yield ready[1], process
        finally:
            process.kill()


def stopped(process, by=signal.SIGTERM):
    process.send_signal(by)
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (0, LEFT_OUT)
    return out


def ask(url, text=PING, **options):
    with connect(url, proxy=None, **options) as client:
        client.send(text)
        return client.recv(60)


def test_the_generated_client_works_against_it(tmp_path):
    package = import_package(load_spec(MCP / "spec"), tmp_path)
    client_class = import_module(f"{package.__name__}.client").Client

    async def session(url):
        async with websockets.connect(url, proxy=None) as link, client_class(link) as client:
            hello = await client.initialize(
                protocol_version="2030", capabilities={}, client_info={"name": "a", "version": "1"}
            )
            assert hello.protocol_version == "2030"
            assert (await client.tools_list()).tools[0].name == "clock"
            assert (await client.tools_call(name="clock")).content[0].text == "12:00"

    with mock("--quiet") as (url, process):
        asyncio.run(session(url))
        assert stopped(process) == ""


def test_it_shows_traffic_as_the_manual_does():
    shown = blocks(ROOT / "docs/mock.md", "text")[0].splitlines()[1:]
    with mock(spec=ROOT / "templates/init") as (url, process):
        with connect(url, proxy=None) as client:
            for line in shown:
                if line.startswith("1 > "):
                    client.send(line[4:])
                elif line.startswith("1 < "):
                    client.recv(60)
        assert [process.stdout.readline().rstrip() for _ in shown] == shown


def test_it_outlives_bad_input():
    with mock() as (url, process):
        assert "-32700" in ask(url, "\x1b[2J\x9b\n1 < forged")
        assert "binary" in ask(url, b"\x1b\xff")
        with pytest.raises(websockets.ConnectionClosed):
            ask(url, " " * (MAX_FRAME + 1))
        socket.create_connection(("127.0.0.1", urlsplit(url).port)).close()
        assert ask(url) == PONG
        lines = stopped(process, signal.SIGINT).split("\n")
    assert all(line.isprintable() for line in lines)
    assert any(line.startswith("3 - closed: 1009") for line in lines)


@pytest.mark.slow
def test_neither_a_stuck_client_nor_an_unread_output_stalls_it(tmp_path):
    event = {"jsonrpc": "2.0", "method": "later", "params": {"text": "x" * 2000}}
    (capture := tmp_path / "long.jsonl").write_text(f"{json.dumps(event)}\n" * 12_000)
    with mock("--replay", capture) as (url, process):
        with connect(url, proxy=None, close_timeout=0), connect(url, proxy=None) as reader:
            reader.send(PING)
            assert sum(1 for _ in iter(lambda: reader.recv(60), PONG)) == 12_000
            process.terminate()
            assert process.wait(60) == 0
        assert process.stderr.read() == LEFT_OUT


def test_a_replay_reaches_only_local_and_allowed_origins():
    events = (MCP / "events.jsonl").read_text("utf-8").splitlines()
    flags = "--replay", MCP / "events.jsonl", "--allow-origin", "https://app.example/"
    with mock(*flags) as (url, _):
        for origin in (None, "http://localhost:5173", "http://[::1]", "https://app.example"):
            with connect(url, proxy=None, origin=origin) as client:
                assert [client.recv(60) for _ in events] == events
        for origin in ("https://other.example", "null", "http://localhost.example", "http://["):
            with pytest.raises(websockets.InvalidStatus, match="403"):
                ask(url, origin=origin)


def test_a_life_goes_on_from_where_the_replay_left_it(tmp_path):
    hangup = '{"type": "call.hangup", "agent": "a", "call": "c", "data": {}}'
    data = {"reason": "caller_hung_up", "ended_by": "caller", "ended_at": 1, "duration_s": 1}
    envelope = {"seq": 1, "ts": 1, "call": "c", "agent": "a", "ephemeral": False}
    ended = json.dumps({"type": "call.ended", **envelope, "data": data})
    (capture := tmp_path / "call.jsonl").write_text(f"{hangup}\n{ended}\n")
    with (
        mock("--replay", capture, spec=ROOT / "spec") as (url, _),
        connect(url, proxy=None) as client,
    ):
        client.send(hangup)
        assert client.recv(60) == ended
        assert json.loads(client.recv(60))["data"]["code"] == "no_session"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "capture: No such file"),
        ("", "capture: there is no event to replay"),
        (f"{PONG}\nready\n", "capture:2: not JSON"),
        ('{"jsonrpc": "2.0", "method": "notifications/progress"}', "capture:1: notifications/"),
    ],
)
def test_a_bad_capture_is_refused_before_serving(text, message, tmp_path, capsys):
    if text is not None:
        (tmp_path / "capture").write_text(text)
    assert main(["mock", "--spec", f"{MCP}/spec", "--replay", f"{tmp_path}/capture"]) == 2
    assert message in capsys.readouterr().err


def test_a_port_that_cannot_be_had_is_named(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["mock", "--spec", f"{MCP}/spec", "--port", str(port)]) == 2
    assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in capfd.readouterr().err
    assert main(["mock", "--port", "65536"]) == 2
    assert "from 0 to 65535" in capfd.readouterr().err


def spec_with(connection, folder):
    text = (MCP / "spec/tools.yaml").read_text("utf-8").replace("{transport: lines}", connection)
    (folder / "tools.yaml").write_text(text, "utf-8")
    return folder


def test_it_selects_the_specs_subprotocol_or_else_the_first_offered(tmp_path):
    with mock(spec=spec_with("{subprotocol: mcp.v1}", tmp_path)) as (url, process):
        for offered, chosen in (["a", "mcp.v1"], "mcp.v1"), (["a", "b"], "a"), (None, None):
            with connect(url, proxy=None, subprotocols=offered) as client:
                client.send(PING)
                assert (client.subprotocol, client.recv(60)) == (chosen, PONG)
        process.terminate()
        warned = re.findall(r"^(\d) ! .*subprotocol, mcp.v1", process.stdout.read(), re.M)
    assert warned == ["2", "3"]


def on_stdio(text, *flags, spec=MCP / "spec"):
    command = [sys.executable, "-m", "wiresmith", "mock", "--stdio", "--spec", spec, *flags]
    done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_stdout_holds_only_frames_and_the_end_of_stdin_ends_it(tmp_path):
    event = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
    (capture := tmp_path / "capture.json").write_text(json.dumps([event], indent=2))
    status, out, errors = on_stdio(f"{PING}\r\n\n{PING}", "--replay", capture)
    replayed, rest = out.split("\n", 1)
    assert (status, json.loads(replayed), rest) == (0, event, f"{PONG}\n{PONG}\n")
    assert errors.endswith(f"1 > {PING}\n1 < {PONG}\n")


def test_stdio_has_the_specs_framing_and_names_a_broken_stream(tmp_path):
    spec = spec_with("{transport: content-length}", tmp_path)
    status, out, errors = on_stdio(f"Content-Length: {len(PING)}\r\n\r\n{PING}oops\n", spec=spec)
    assert (status, out) == (2, f"Content-Length: {len(PONG)}\r\n\r\n{PONG}")
    assert errors.endswith("wiresmith mock: expected a header, got b'oops\\n'\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--stdio", "--port", "1"], "--stdio takes no --host or --port"),
        (["--play", "a", "--replay", "b"], "--play or --replay, not both"),
        (["--play", "Nothing"], "Nothing"),
    ],
)
def test_flags_that_cannot_be_followed_are_refused(flags, message, capsys):
    assert main(["mock", "--spec", f"{MCP}/spec", *flags]) == 2
    assert message in capsys.readouterr().err

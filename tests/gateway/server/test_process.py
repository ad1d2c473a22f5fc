import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from pinecall_gateway.cli import main


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(*options):
            command = [sys.executable, "-m", "pinecall_gateway", "serve", "--port", "0", *options]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
            stack.callback(process.kill)
            return process, process.stdout.readline().split()[-1]

        yield start


def test_by_default_it_is_on_loopback_with_a_random_key_and_shows_calls(serve, client_of):
    (process, url), (other, _) = serve(), serve("--quiet")
    key, other_key = (each.stdout.readline().split()[-1] for each in (process, other))
    assert url.startswith("http://127.0.0.1:") and key != other_key and len(key) > 30
    client = client_of(url, key)
    client.app()
    call = client.ring()
    client.sim(f"calls/{call}/say", text="Hello\x1b[2J")
    ringing, turn = process.stdout.readline(), process.stdout.readline()
    assert ringing.startswith(f"{call} call.ringing")
    assert "Hello" in turn and "\x1b" not in turn


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
def test_a_signal_stops_it_cleanly_whatever_is_open_or_unread(serve, client_of, number):
    process, url = serve("--key", "s3cret")
    client = client_of(url, "s3cret")
    app = client.app(answers_dev=True)
    call = client.ring()
    # Far more than the pipe of stdout holds.
    for _ in range(400):
        app.send("agent.say", call, text="x" * 200)
    client.raw("POST /v1/agents/clinic/dev/chat/chat.start")
    app.until("dev.request")
    client.app({"max_queue": 1})
    stalled = client.ring()
    client.raw(f"GET /v1/calls/{stalled}/events", "Accept: text/event-stream")
    client.raw("POST /v1/codes", "Content-Length: 99")
    next(client.stream("/v1/agents/clinic/calls"))
    for _ in range(8):
        app.send("call.log", stalled, name="n", data={"text": "x" * 2**20})
    app.sync()

    process.send_signal(number)
    with pytest.raises(ConnectionClosed) as closed:
        app.until("never")
    process.send_signal(number)
    assert process.wait(60) == 0
    assert closed.value.rcvd.code == 1001
    assert process.stderr.read() == ""
    assert "s3cret" not in process.stdout.read()


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "pinecall_gateway", "serve", "--port", port]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert port in line and "in use" in line


@pytest.mark.parametrize("option", ["--key=", "--key=s3cret word", "--host=", "--port=65536"])
def test_a_bad_option_is_refused_without_repeating_a_key(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", option])
    message = capsys.readouterr().err
    assert f"argument {option.partition('=')[0]}" in message and "s3cret" not in message


def test_a_second_value_is_refused_without_repeating_a_key(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "--key=s3cret", "--key=other", "--port=65536"])
    message = capsys.readouterr().err
    assert "--key: it takes one value" in message and "s3cret" not in message

"""`wiresmith fuzz -- COMMAND`, and the spec's `connection`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from support import lockstep
from wiresmith.commands.cli import main
from wiresmith.traffic.fuzz.target import Target
from wiresmith.transports import Closed

SPEC = """
protocol:
  name: door
  version: 1.0.0
  frames: {flat: true}
  connection: %s
  envelopes: {command: {id: integer}}
  replies:
    id: id
    result: {event: done, id: id, value: id}
commands:
  login: {fields: {password: {type: string, pattern: "^[a-z0-9/]{7}$"}}}
  knock: {fields: {}}
events:
  done: {fields: {id: integer}}
"""
SERVER = """
import base64, json, os, sys
counted, mode = sys.argv[1] == "content-length", sys.argv[2]
print(os.getpid(), file=open("pids", "a"), flush=True)
if mode == "banner":
    print("Listening on stdio", flush=True)
password = None
while line := sys.stdin.buffer.readline():
    if counted:
        line = sys.stdin.buffer.read(int(line.split()[1]) + 2)
    frame = json.loads(line)
    if frame == {"type": "knock", "id": frame.get("id")} and mode == "dies":
        print("noise\\n" * 100_000, password, base64.b64encode(password.encode()), file=sys.stderr)
        sys.exit("the hinge broke")
    password = password or frame.get("password")
    body = json.dumps({"type": "done", "id": frame.get("id", 0)})
    text = f"Content-Length: {len(body)}\\r\\n\\r\\n{body}" if counted else body + "\\n"
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
"""
posix = pytest.mark.skipif(os.name != "posix", reason="signals and process groups")


@pytest.fixture
def fuzz(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spec").mkdir()
    Path("spec/door.yaml").write_text(SPEC % "{transport: lines}")
    Path("wiresmith.toml").write_text("[fuzz]\nseed = 1\nexamples = 0\ntimeout = 60\n")

    def run(connection, *words):
        Path("spec/door.yaml").write_text(SPEC % connection)
        return main(["fuzz", *words]), "".join(capsys.readouterr())

    return run


def python(source, *arguments):
    return [sys.executable, "-IS", "-c", source, *arguments]


def wait_until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def is_gone(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    return False


@posix
@pytest.mark.slow
@pytest.mark.parametrize("framing", ["lines", "content-length"])
def test_a_child_that_dies_is_restarted_and_its_stderr_shown_without_secrets(fuzz, framing):
    Path("setup.jsonl").write_text('{"type": "login", "id": 1, "password": "hunt/r2"}')
    flags = ["--setup", "setup.jsonl", "--junit", "f.xml", "--max-time", "600"]
    server = python(SERVER, framing, "dies")
    status, output = fuzz(f"{{transport: {framing}}}", *flags, "--", *server)
    assert status == 1
    for text in (output, Path("f.xml").read_text()):
        assert "exited with status 1" in text and "\n    the hinge broke" in text
        assert "[hidden] b'[hidden]" in text and "hunt" not in text
        assert text.count("noise") < 50
    pids = Path("pids").read_text().split()
    assert len(pids) > 1 and all(map(is_gone, pids))


@pytest.mark.slow
@pytest.mark.parametrize("framing", ["lines", "content-length"])
def test_other_output_on_stdout_is_named(fuzz, framing):
    status, output = fuzz(f"{{transport: {framing}}}", "--", *python(SERVER, framing, "banner"))
    assert status in (1, 2)
    assert "Listening on stdio" in output and "logs belong on stderr" in output


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "give either"),
        (["ws://127.0.0.1:1", "--", "server"], "give either"),
        (["--header", "A:b", "--", "server"], "--header is for a URL"),
        (["--", "./missing"], "cannot run ./missing"),
        pytest.param(["--", *python("import nope")], "No module named 'nope'", marks=posix),
    ],
)
def test_a_command_that_cannot_run_is_exit_2(fuzz, words, said):
    status, output = fuzz("{transport: lines}", *words)
    assert status == 2
    assert said in output


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a pipe tell its writer")
def test_the_first_frame_waits_for_a_slow_start(tmp_path):
    source = "import sys, time; time.sleep(0.3); open(sys.argv[1], 'w'); input()"
    with closing(Target(python(source, str(tmp_path / "up")))) as target:
        link = target.connect(60)
        link.send("{}")
        assert (tmp_path / "up").exists()
        with pytest.raises(Closed):
            link.receive(60)
        assert link.in_good_order


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_leaves_no_child(fuzz, name):
    deaf = "import os, time; input(); print(os.getpid(), file=open('pid', 'w')); time.sleep(600)"
    start = (
        "import signal, sys; from wiresmith.commands.cli import main; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    command = [sys.executable, "-c", start, "fuzz", "--", *python(deaf)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
        run.send_signal(getattr(signal, name))
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert is_gone(Path("pid").read_text())


def test_the_specs_subprotocol_is_offered(fuzz):
    def accept(connection):
        connection.close(1008, f"you chose {connection.subprotocol}")

    with lockstep.serving(accept, subprotocols=["door.v1"]) as url:
        assert "you chose door.v1" in fuzz("{subprotocol: door.v1}", url)[1]


def test_what_the_handshake_lacks_is_named(fuzz):
    connection = json.dumps(
        {
            "address": "ws://127.0.0.1/{room}",
            "parameters": {"room": "string", "rate": "integer", "lang": "string"},
            "headers": {"X-Key": "string", "X-Org": "string"},
        }
    )
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{idle.getsockname()[1]}/{{room}}?lang=en"
        _, output = fuzz(connection, url, "--header", "x-org:acme")
    assert output.count("the spec requires") == 3
    for advice in ("--header 'X-Key:VALUE'", "add rate=VALUE", "in place of {room}"):
        assert advice in output


def test_a_bad_setup_shows_none_of_its_values(fuzz):
    Path("setup.jsonl").write_text('{"type": "login", "id": 1, "password": "Hunter22"}')
    status, output = fuzz("{transport: lines}", "--setup", "setup.jsonl", "--", "./missing")
    assert status == 2
    assert "setup.jsonl:1:" in output and "password" in output and "Hunter22" not in output

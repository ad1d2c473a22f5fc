"""The Python package's transports, against real processes, terminals and sockets on loopback."""

import asyncio
import os
import pty
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from importlib import import_module
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from fastapi import FastAPI, WebSocket
from hypothesis import given
from hypothesis import strategies as st
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as connect_sync

from support.specs import import_package, load_text
from wiresmith.transports import Closed, _processes, adapt, child, websocket
from wiresmith.transports._pipes import Pipes

FRAMINGS = ["lines", "content-length"]


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


async def drain(transport):
    """All the frames, and the error that ended them."""
    frames = []
    try:
        async for frame in transport:
            frames.append(frame)
    except Closed as closed:
        return frames, closed
    return frames, None


def read(framing, data, step=1 << 20, max_size=100):
    async def scene():
        reader = asyncio.StreamReader()
        reading = asyncio.create_task(drain(Pipes(framing, max_size, reader, None)))
        for start in range(0, len(data), step):
            reader.feed_data(data[start : start + step])
            await asyncio.sleep(0)
        reader.feed_eof()
        return await reading

    return run(scene())


def written(framing, *texts):
    bodies = [text.encode() for text in texts]
    if framing == "lines":
        return b"".join(body + b"\n" for body in bodies)
    return b"".join(b"Content-Length: %d\r\n\r\n" % len(body) + body for body in bodies)


@pytest.mark.parametrize("step", [1, 3, 1000])
@pytest.mark.parametrize(
    ("framing", "data", "frames"),
    [
        ("lines", b"1\r\n\n  \r\n2\n3", ["1", "2", "3"]),
        ("lines", '"é\u2028\x85"\n'.encode(), ['"é\u2028\x85"']),
        ("lines", b"\xff\n1\n", [b"\xff", "1"]),
        ("lines", b"1" * 100 + b"\r\n", ["1" * 100]),
        ("content-length", 'Content-Length: 4\r\n\r\n"é"'.encode() * 2, ['"é"'] * 2),
        ("content-length", b"Content-Type: a; b=c\r\ncontent-length:1\r\nX: y\r\n\r\n1", ["1"]),
        ("content-length", b"\r\nContent-Length: 5\n\n[\r\n\n]\r\n", ["[\r\n\n]"]),
        ("content-length", b"Content-Length: 0\r\n\r\nContent-Length: 1\r\n\r\n1", ["", "1"]),
    ],
)
def test_frames_are_read_however_they_are_split(framing, data, frames, step):
    assert read(framing, data, step) == (frames, None)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"Content-Length: -1\r\n\r\n", "bad Content-Length"),
        (b"Content-Length: 1_0\r\n\r\n", "bad Content-Length"),
        (b"Content-Length: " + b"9" * 5000 + b"\r\n\r\n", "bad Content-Length"),
        (b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n12", "bad Content-Length"),
        (b"Content-Type: a\r\n\r\n1", "no Content-Length"),
        (b'{"id":1}\n', "expected a header"),
        (b"X: y\r\n" * 2000, "too long"),
        (b"X" * 70_000, "too long"),
        (b"Content-Length: 2\r\n", "ended inside a frame"),
        (b"Content-Length: 2\r\n\r\n1", "ended inside a frame"),
        (b"Content-Length: 101\r\n\r\n", "over the limit of 100 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_headers_end_the_stream_with_the_reason(data, reason):
    frames, closed = read("content-length", written("content-length", "1") + data)
    assert frames == ["1"]
    assert reason in closed.reason


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_byte_order_mark_is_dropped(framing):
    assert read(framing, b"\xef\xbb\xbf" + written(framing, "1", "\ufeff2")) == (["1", "2"], None)


TEXTS = st.lists(st.text(max_size=10).map(repr), min_size=1, max_size=4)
NOISE = st.binary(max_size=3) | st.sampled_from([b"\r\n", b"\n", b":", b"99", b"Content-Length"])


@given(st.sampled_from(FRAMINGS), TEXTS, TEXTS, NOISE, st.data())
def test_damage_spares_earlier_frames_and_splits_change_nothing(framing, good, more, noise, data):
    rest = written(framing, *more)
    start, cut = data.draw(st.integers(0, len(rest))), data.draw(st.integers(0, 3))
    stream = written(framing, *good) + rest[:start] + noise + rest[start + cut :]
    frames, closed = read(framing, stream, max_size=200)
    assert frames[: len(good)] == good
    again, closed_again = read(framing, stream, data.draw(st.integers(1, 9)), 200)
    assert (again, str(closed_again)) == (frames, str(closed))


def sh(script, framing="lines", max_size=1 << 22, **options):
    return child(["sh", "-c", script], framing, max_size, **options)


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr(_processes, "_GRACE_SECONDS", 0.1)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_large_frames_sent_side_by_side_come_back_whole(framing):
    texts = [letter * 300_000 for letter in "aé😀"]

    async def scene():
        async with child(["cat"], framing, 1_200_000) as cat:
            frames = aiter(cat)
            sending = asyncio.gather(*map(cat.send, texts))
            assert [await anext(frames) for _ in texts] == texts
            await sending
            with pytest.raises(TypeError, match="no binary"):
                await cat.send(b"1")
        with pytest.raises(Closed):
            await cat.send("1")

    run(scene())


@pytest.mark.parametrize(
    ("framing", "script"),
    [("lines", "cat /dev/zero"), ("content-length", r"printf 'Content-Length: 101\r\n\r\n'; cat")],
)
def test_a_frame_past_the_limit_is_refused_before_its_end(framing, script):
    async def scene():
        async with sh(script, framing, 100) as peer:
            return await drain(peer)

    assert run(scene())[1].code == 1009


@pytest.mark.parametrize(("ending", "code"), [("exit 0", None), ("exit 3", 3), ("kill -9 $$", -9)])
def test_a_childs_exit_status_follows_its_last_frames(ending, code, tmp_path):
    async def scene():
        env = {**os.environ, "WORD": "$hi"}
        async with sh(f'echo "$WORD"; pwd; {ending}', env=env, cwd=tmp_path) as peer:
            frames, closed = await drain(peer)
            assert frames == ["$hi", str(tmp_path)]
            assert (closed and closed.code) == code
            with pytest.raises(Closed) as sending:
                await peer.send("1")
            assert sending.value.code == code

    run(scene())


def test_a_child_that_dies_inside_a_frame_gives_its_status():
    async def scene():
        async with sh(r"printf 'Content-Length: 9\r\n\r\n1'; exit 4", "content-length") as peer:
            return await drain(peer)

    assert str(run(scene())[1]) == "the connection is closed with code 4: sh exited"


@pytest.mark.parametrize("ending", ["return", "error", "cancel", "cancel twice"])
@pytest.mark.parametrize("script", ["cat >/dev/null", "sleep 60", "trap '' TERM; sleep 60"])
def test_a_child_is_always_reaped(script, ending, short_grace):
    pids = []

    async def use():
        async with sh(f"echo $$; {script}") as peer:
            pids.append(int(await anext(aiter(peer))))
            with suppress(TimeoutError):
                await asyncio.wait_for(peer.send("1" * 1_000_000), 0.02)
            if ending == "error":
                raise KeyError
            if ending != "return":
                task = asyncio.current_task()
                task.cancel()
                if ending == "cancel twice":
                    asyncio.get_running_loop().call_later(0.01, task.cancel)
                await asyncio.Future()

    with suppress(KeyError, asyncio.CancelledError):
        asyncio.run(use())
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)


@pytest.mark.parametrize("trap", ["", "trap '' TERM;"])
def test_what_a_launcher_started_is_stopped_too(short_grace, tmp_path, trap):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)

    async def scene():
        script = f"exec 3>held; ({trap} echo ready; sleep 60) & wait"
        async with sh(script, cwd=tmp_path) as peer:
            await anext(aiter(peer))

    run(scene())
    os.set_blocking(held, True)
    # The read ends once no process holds the other end.
    subprocess.run(["cat"], stdin=held, timeout=30, check=True)
    os.close(held)


def test_a_failure_shows_though_a_grandchild_holds_stdout():
    async def scene():
        async with sh("sleep 100 & echo last; exit 3") as peer:
            return await drain(peer)

    frames, closed = run(scene())
    assert (frames, closed.code) == (["last"], 3)


def test_a_send_that_the_end_cuts_short_fails(short_grace):
    async def scene():
        async with sh("sleep 60") as peer:
            sending = asyncio.create_task(peer.send("1" * 1_000_000))
            await asyncio.sleep(0)
        with pytest.raises(Closed):
            await sending

    run(scene())


@pytest.mark.parametrize(
    ("argv", "error"), [("cat -u", TypeError), ([], TypeError), (["./none"], FileNotFoundError)]
)
def test_a_bad_command_is_an_error(argv, error):
    with pytest.raises(error):
        run(child(argv, "lines", 100).__aenter__())


# It loads the transports alone, which is quicker than with the models.
ECHO = f"""
import asyncio, os, subprocess, sys
sys.path.append({os.path.dirname(os.path.dirname(_processes.__file__))!r})
from transports import stdio

async def main():
    async with stdio(sys.argv[1], 1 << 22) as peer:
        async for frame in peer:
            print("print")
            sys.__stdout__.write("buffered")
            subprocess.run("cat; echo subprocess", shell=True)
            await peer.send(frame.upper())
    assert os.get_blocking(0) and os.get_blocking(1)

asyncio.run(main())
"""


def echo(framing="lines"):
    return [sys.executable, "-W", "error", "-c", ECHO, framing]


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("kind", ["pipes", "files"])
def test_stdio_carries_only_frames(framing, kind, tmp_path):
    data = written(framing, "é", "b" * 500_000)
    if kind == "pipes":
        done = subprocess.run(echo(framing), input=data, capture_output=True, timeout=60)
        output = done.stdout
    else:
        (tmp_path / "in").write_bytes(data)
        with open(tmp_path / "in") as source, open(tmp_path / "out", "w") as sink:
            done = subprocess.run(
                echo(framing), stdin=source, stdout=sink, stderr=subprocess.PIPE, timeout=60
            )
        output = (tmp_path / "out").read_bytes()
    assert output == written(framing, "É", "B" * 500_000)
    assert [done.stderr.count(word) for word in (b"print", b"buffered", b"subprocess")] == [2] * 3
    assert (done.returncode, b"Warning" in done.stderr) == (0, False)


def test_stdio_works_on_one_socket():
    ours, theirs = socket.socketpair()
    with ours, subprocess.Popen(echo(), stdin=theirs, stdout=theirs) as server:
        theirs.close()
        for text in (b"a\n", b"b\n"):
            ours.sendall(text)
            assert ours.recv(10) == text.upper()
        ours.close()
        assert server.wait(60) == 0


@pytest.mark.parametrize("ending", ["Ctrl-D", "Ctrl-C"])
def test_stdio_works_on_a_terminal(ending):
    ours, theirs = pty.openpty()
    # Under a shell's `&`, SIGINT is inherited as ignored.
    argv = echo()
    argv[-2] = "import signal; signal.signal(2, signal.default_int_handler)" + ECHO
    with subprocess.Popen(argv, stdin=theirs, stdout=theirs) as server:
        os.write(ours, b"hi\n")
        shown = b""
        while b"HI" not in shown:
            shown += os.read(ours, 100)
        assert os.get_blocking(theirs)
        if ending == "Ctrl-D":
            os.write(ours, b"\x04")
        else:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == (0 if ending == "Ctrl-D" else -signal.SIGINT)
    os.close(ours)
    os.close(theirs)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@asynccontextmanager
async def serving(handler, **options):
    async with serve(handler, "127.0.0.1", 0, **options) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def tell_the_request(socket):
    for text in (socket.request.path, socket.request.headers.get("X-Key"), socket.subprotocol):
        await socket.send(str(text))


@given(st.text("/?#&=%+ .{}@\r\né😀a", min_size=3))
def test_parameters_stay_text(text):
    async def scene():
        async with serving(tell_the_request, subprotocols=["v1"]) as url:
            parameters = {"model": text, "q": text, "on": True, "rate": 8000, "none": None}
            async with websocket(url + "/a/{model}", parameters, {"X-Key": 7}, "v1", 999) as peer:
                return (await drain(peer))[0]

    path, *others = run(scene())
    assert [unquote(part) for part in urlsplit(path).path.split("/")] == ["", "a", text]
    assert parse_qsl(urlsplit(path).query) == [("q", text), ("on", "true"), ("rate", "8000")]
    assert others == ["7", "v1"]


@pytest.mark.parametrize(
    ("path", "sent"),
    [("/", "/a/1?q=2"), ("/b/{m}", "/b/1?q=2"), ("", "/a/1?q=2"), ("?c=d", "/a/1?c=d&q=2")],
)
def test_a_url_replaces_the_address_and_gets_the_query(path, sent):
    async def scene():
        async with (
            serving(tell_the_request) as url,
            websocket("/a/{m}", {"m": 1, "q": 2}, {}, "", 99, url=url + path) as peer,
        ):
            return await anext(aiter(peer))

    assert run(scene()) == sent


@pytest.mark.parametrize(("address", "path"), [("ws://x/a/{m}", "/b"), ("ws://{m}.x/b", "/b")])
def test_a_value_that_the_url_has_no_place_for_is_refused(address, path):
    async def scene(value):
        async with (
            serving(tell_the_request) as url,
            websocket(address, {"m": value, "q": 2}, {}, "", 99, url=url + path) as peer,
        ):
            return await anext(aiter(peer))

    assert run(scene(None)) == "/b?q=2"
    with pytest.raises(ValueError, match="no place for m"):
        run(scene(1))


@pytest.mark.parametrize(
    ("address", "parameters", "headers", "error"),
    [
        ("/only/a/path", {}, {}, "needs a URL"),
        ("", {}, {}, "needs a URL"),
        ("{url}/{m}", {}, {}, "needs m"),
        ("{url}/{m}", {"m": ".."}, {}, "needs m"),
        ("{url}", {}, {"X-Key": "secret\r\nX: y"}, "^the header X-Key takes only printable ASCII$"),
    ],
)
def test_bad_values_are_refused_before_connecting(address, parameters, headers, error):
    async def scene():
        async with serving(tell_the_request) as url:
            await websocket(address.replace("{url}", url), parameters, headers, "", 9).__aenter__()

    with pytest.raises(ValueError, match=error):
        run(scene())


def test_a_close_gets_past_the_frames_that_are_unread():
    async def flood(socket):
        for _ in range(100):
            await socket.send("1")
        await socket.wait_closed()

    async def scene():
        async with serving(flood) as url, websocket(url, {}, {}, "", 99) as peer:
            await anext(aiter(peer))
        # Had the close timed out, the frames would be left, and then the code 1006.
        return await drain(peer)

    assert run(scene()) == ([], None)


def test_a_redirect_is_not_followed():
    async def scene():
        async with serving(tell_the_request) as other:

            def redirect(connection, request):
                response = connection.respond(HTTPStatus.FOUND, "")
                response.headers["Location"] = other
                return response

            async with serving(tell_the_request, process_request=redirect) as url:
                await websocket(url, {}, {"X-Key": "secret"}, "", 99).__aenter__()

    with pytest.raises(InvalidStatus, match="302"):
        run(scene())


def test_connecting_without_websockets_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "websockets", None)
    with pytest.raises(ImportError, match=r"extra, \[websockets\]"):
        run(websocket("", {}, {}, "", 9).__aenter__())


@pytest.mark.parametrize(
    ("ending", "code", "reason"),
    [("normal", None, None), ("4401", 4401, "Who?"), ("cut", 1006, ""), ("big", 1009, "limit")],
)
def test_a_close_that_is_not_normal_has_its_code(ending, code, reason):
    async def handler(socket):
        await socket.send(await socket.recv())
        if ending == "4401":
            await socket.close(4401, "Who?")
        elif ending == "cut":
            socket.transport.close()
        elif ending == "big":
            await socket.send("1" * 101)

    async def scene():
        async with serving(handler) as url, websocket(url, {}, {}, "", 100) as peer:
            await peer.send(b"\x00")
            frames, closed = await drain(peer)
            assert (frames, closed and closed.code) == ([b"\x00"], code)
            assert closed is None or reason in closed.reason
            with pytest.raises(Closed) as sending:
                await peer.send("1")
            assert sending.value.code == (code or 1000)

    run(scene())


def test_only_an_open_asyncio_socket_is_taken():
    def synchronous(url):
        with connect_sync(url) as socket, pytest.raises(TypeError, match=r"websockets\.sync"):
            adapt(socket)

    async def scene():
        async with serving(tell_the_request) as url:
            await asyncio.to_thread(synchronous, url)
            with pytest.raises(TypeError, match="an open asyncio socket"):
                adapt(connect(url))

    run(scene())


@pytest.mark.filterwarnings("ignore:Using `httpx`")
@pytest.mark.parametrize(
    ("accepted", "offered", "chosen", "code"),
    [(False, ["v0", "v1"], "v1", 1000), (False, None, None, 4401), (True, ["v1"], None, 1001)],
)
def test_a_socket_of_fastapi(accepted, offered, chosen, code):
    from starlette.testclient import TestClient  # It warns that it would rather have httpx2.

    app, endings = FastAPI(), []

    @app.websocket("/")
    async def endpoint(socket: WebSocket):
        if accepted:
            await socket.accept()
        peer = adapt(socket, "v1")
        frames = aiter(peer)
        # Reading and sending begin together, and only one may accept.
        first, _ = await asyncio.gather(anext(frames), peer.send("hello"))
        await peer.send(first)
        await peer.send(await anext(frames))
        closed = (await drain(frames))[1]
        endings.append(closed and (closed.code, closed.reason))
        await socket.send_text("done")

    with TestClient(app).websocket_connect("/", offered) as client:
        assert (client.accepted_subprotocol, client.receive_text()) == (chosen, "hello")
        client.send_text("")
        client.send_bytes(b"")
        assert (client.receive_text(), client.receive_bytes()) == ("", b"")
        client.close(code, "Why")
        client.receive_text()
    assert endings == [(4401, "Why") if code == 4401 else None]


def test_a_constant_in_the_address_needs_no_place_in_a_url(tmp_path):
    connection = "{address: 'wss://x/{v}/{m}', parameters: {v: {const: v/1}, m: string}}"
    spec = load_text(f"protocol: {{name: p, version: 1, connection: {connection}}}")
    client = import_module(f"{import_package(spec, tmp_path).__name__}.client").Client
    paths = []

    async def note(socket):
        paths.append(socket.request.path)

    async def scene():
        async with serving(note) as url:
            for opening in (client.connect(url, m="a"), client.connect(url + "/own")):
                async with opening as opened:
                    await drain(opened)

    run(scene())
    assert paths == ["/v%2F1/a", "/own"]

"""runtime/framing.ts on damaged streams, judged by the Python package's framing."""

import asyncio
import json
import subprocess
from codecs import BOM_UTF8

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.node import FOLDER, compiled, needs
from support.specs import load_text
from wiresmith.transports import Closed
from wiresmith.transports._framing import framed, read_counted, read_line

pytestmark = needs("esbuild")

MAX_SIZE = 40
BODIES = ['{"a":"é😀"}', "[1,2]", '"x"', f'"{"a" * (MAX_SIZE - 2)}"']
PIECES = [
    *(b"", b"\n", b"\r\n", b"\r", b":", b" ", b"\t", b"0", b"-", b"9" * 400, b"\0", b"\xff"),
    *(b"\xf0\x9f", BOM_UTF8, b"\xc2\xa0", b"\xe2\x80\xa8", b"Listening\n"),
    *(b"Content-Length: 2\r\n", b"A: b\r\n", b"A: b\r\n" * 1700),
]
ERRORS = [
    f"a frame is larger than {MAX_SIZE} bytes",
    "a frame's header has no valid Content-Length",
    "a frame's header is longer than 8192 bytes",
    "expected a header",
    "the stream ended inside a frame",
]
EDITS = st.tuples(st.integers(0, 200), st.integers(0, 3), st.sampled_from(PIECES))


@pytest.fixture(scope="module")
def in_typescript(tmp_path_factory):
    (package,) = compiled([load_text("")], tmp_path_factory.mktemp("framing"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", FOLDER / "framing.js"], cwd=package, **pipes) as process:

        def split(framing, stream, step):
            question = json.dumps([framing, stream.hex(), step, MAX_SIZE])
            print(question, file=process.stdin, flush=True)
            frames, error = json.loads(process.stdout.readline())
            return [bytes.fromhex(each) for each in frames], error

        yield split


async def in_python(framing, stream):
    reader, frames = asyncio.StreamReader(), []
    reader.feed_data(stream)
    reader.feed_eof()
    read = read_line if framing == "lines" else read_counted
    try:
        while (frame := await read(reader, MAX_SIZE)) is not None:
            frames.append(frame)
    except Closed as closed:
        return frames, closed.reason
    return frames, None


def trimmed(frame):
    """TypeScript leaves a line's carriage return in, and the mark on bytes that are no text."""
    return frame.removeprefix(BOM_UTF8).rstrip(b"\r") if is_binary(frame) else frame.rstrip(b"\r")


def is_binary(frame):
    return frame.decode(errors="replace").encode() != frame


@pytest.mark.parametrize("framing", ["lines", "content-length"])
@settings(max_examples=settings.default.max_examples * 10)
@given(edits=st.lists(EDITS, min_size=1, max_size=3), step=st.integers(1, 300))
@example(edits=[(0, 0, b"Content-Length: 2\r\n")], step=300)
@example(edits=[(0, 0, b"Listening\n")], step=300)
@example(edits=[(0, 0, b"-: b\r\n")], step=300)
@example(edits=[(0, 0, BOM_UTF8)], step=300)
def test_a_damaged_stream_is_read_as_in_python(in_typescript, framing, edits, step):
    stream = b"".join(framed(framing, each) for each in BODIES)
    for at, cut, piece in edits:
        at %= len(stream) + 1
        stream = stream[:at] + piece + stream[at + cut :]
    frames, error = in_typescript(framing, stream, step)
    expected, reason = asyncio.run(in_python(framing, stream))
    assert list(map(trimmed, frames)) == list(map(trimmed, expected))
    assert bool(error) == bool(reason)
    assert error is None or error.partition(", got ")[0] in ERRORS
    assert in_typescript(framing, stream, 2**20) == (frames, error)

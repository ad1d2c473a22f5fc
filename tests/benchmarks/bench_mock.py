"""`wiresmith mock` on examples/mcp, showing its traffic, beside a bare `websockets` echo."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from harness import Row
from mcp_bare import ROWS
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

SPEC = Path(__file__).parents[2] / "examples" / "mcp" / "spec"
PROGRAM = {"name": "desk", "version": "1.0"}
# Without its example, the result repeats `capabilities`, so the mock sends as much as the echo.
# A case's name, its `capabilities`, the trips in a round, and what the client does with a reply.
CASES = [
    ("a small command and its result", {}, 500, json.loads),
    ("a large command and its result", {"rows": ROWS}, 50, json.loads),
    ("a large one, whose client parses nothing", {"rows": ROWS}, 50, len),
]


async def serve_echo():
    bytes(2**19)  # As in our transports/_base.py, so that the echo has the same benefit.

    async def echo(socket):
        async for text in socket:
            await socket.send(text)

    async with serve(echo, "127.0.0.1", 0, compression=None) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


@contextmanager
def started(*arguments):
    """Its output goes to a file, since the mock would drop what a full pipe does not take."""
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([sys.executable, *arguments], stdout=log) as process,
    ):
        try:
            while not (output := Path(log.name).read_text()).endswith("\n"):
                assert process.poll() is None
                time.sleep(0.05)
            yield output.split()[-1]
        finally:
            process.terminate()


async def seconds_per_trip(socket, text, trips, read):
    start = time.perf_counter()
    for _ in range(trips):
        await socket.send(text)
        read(await socket.recv())
    return (time.perf_counter() - start) / trips


async def round_trips(url, echo_url):
    rows = []
    async with connect(url, proxy=None) as ours, connect(echo_url, proxy=None) as peer:
        for case, capabilities, trips, read in CASES:
            params = {"protocolVersion": "1", "capabilities": capabilities, "clientInfo": PROGRAM}
            text = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
            await ours.send(text)
            assert json.loads(await ours.recv())["result"]["capabilities"] == capabilities
            times = {ours: [], peer: []}
            for _ in range(15):
                for socket, taken in times.items():
                    taken.append(await seconds_per_trip(socket, text, trips, read))
            name = f"`mock`: {case}, against a bare echo"
            rows.append(Row(name, min(times[ours]), min(times[peer]), "trip", 0.7))
    return rows


def measure():
    with tempfile.TemporaryDirectory() as spec, started(__file__) as echo_url:
        text = (SPEC / "tools.yaml").read_text("utf-8").replace(", example: {tools: {}}", "")
        Path(spec, "tools.yaml").write_text(text, "utf-8")
        with started("-m", "wiresmith", "mock", "--spec", spec) as url:
            return asyncio.run(round_trips(url, echo_url)), []


if __name__ == "__main__":
    asyncio.run(serve_echo())

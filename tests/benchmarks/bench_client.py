"""The generated Python client beside bare `websockets` with `json`, on examples/devtools."""

import asyncio
import itertools
import json
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from bench_server import started
from harness import Row
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

ROWS = [{"id": n, "name": f"row {n}", "tags": ["a", "b"], "score": n / 7} for n in range(1000)]
VALUES = {"small": 42, "large": ROWS}
# The payload, the commands in flight, and the trips in a round.
CASES = [("small", 1, 500), ("small", 100, 1000), ("large", 1, 50), ("large", 10, 50)]


async def serve_results():
    """Answers from text made beforehand, so that the server hides little of a client's cost."""
    results = {
        name: json.dumps({"result": {"type": "object", "value": value}})
        for name, value in VALUES.items()
    }

    async def answer(socket):
        async for text in socket:
            command = json.loads(text)
            result = results[command["params"]["expression"]]
            await socket.send(f'{{"id": {command["id"]}, "result": {result}}}')

    async with serve(answer, "127.0.0.1", 0, compression=None) as server:
        print(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
        await server.serve_forever()


class Bare:
    """The least that pairs replies by id: no checks, no timeout and no events."""

    def __init__(self, socket):
        self.socket, self.ids, self.waiters = socket, itertools.count(), {}
        self.reader = asyncio.create_task(self.read())

    async def read(self):
        async for text in self.socket:
            reply = json.loads(text)
            self.waiters.pop(reply["id"]).set_result(reply["result"])

    async def runtime_evaluate(self, **params):
        id_ = next(self.ids)
        waiter = self.waiters[id_] = asyncio.get_running_loop().create_future()
        command = {"id": id_, "method": "Runtime.evaluate", "params": params}
        await self.socket.send(json.dumps(command))
        return await waiter


async def seconds_per_trip(client, size, in_flight, trips):
    async def work():
        for _ in range(trips // in_flight):
            await client.runtime_evaluate(expression=size)

    start = time.perf_counter()
    await asyncio.gather(*(work() for _ in range(in_flight)))
    return (time.perf_counter() - start) / trips


async def round_trips(client_class, url):
    rows = []
    async with (
        connect(url, proxy=None) as socket,
        connect(url, proxy=None) as bare_socket,
        client_class(socket) as ours,
    ):
        peer = Bare(bare_socket)
        for size, in_flight, trips in CASES:
            assert (await ours.runtime_evaluate(expression=size)).result.value == VALUES[size]
            assert (await peer.runtime_evaluate(expression=size))["result"]["value"] == VALUES[size]
            times = {ours: [], peer: []}
            for _ in range(15):
                for client, taken in times.items():
                    taken.append(await seconds_per_trip(client, size, in_flight, trips))
            name = f"Python client: a {size} result, {in_flight} in flight"
            rows.append(Row(name, min(times[ours]), min(times[peer]), "trip", 0.8))
    return rows


def measure():
    from wiresmith.commands.cli import main

    spec = Path(__file__).parents[2] / "examples" / "devtools" / "spec"
    with tempfile.TemporaryDirectory() as out, started([__file__]) as (url, _):
        assert main(["generate", "--spec", str(spec), "--out", out, "--only", "python"]) == 0
        sys.path.insert(0, f"{out}/python")
        return asyncio.run(round_trips(import_module("devtools_wire.client").Client, url)), []


if __name__ == "__main__":
    asyncio.run(serve_results())

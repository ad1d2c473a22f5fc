"""The served gateway on loopback: start-up, round trips, many sockets, and flat memory."""

import asyncio
import json
import resource
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import aiohttp
from aiohttp import web
from harness import Row

KEY = "benchmark"
GATEWAY = ["-m", "pinecall_gateway", "serve", "--port", "0", "--key", KEY, "--quiet"]
ECHO = [__file__]
TRIPS = 1000


def serve_echo():
    async def echo(request):
        ws = web.WebSocketResponse(compress=False)
        await ws.prepare(request)
        async for message in ws:
            await ws.send_str(message.data)
        return ws

    app = web.Application()
    app.router.add_get("/v1/apps", echo)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=0.01)


@contextmanager
def started(arguments):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().split()[-1].decode(), process.pid
        finally:
            process.terminate()


def session(url):
    headers, connector = {"Authorization": f"Bearer {KEY}"}, aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(url, headers=headers, connector=connector, raise_for_status=True)


def frame(type_, agent, call=None, **data):
    return json.dumps({"type": type_, "agent": agent, "call": call, "data": data})


async def until(ws, type_):
    entries = [await ws.receive_json()]
    while entries[-1]["type"] != type_:
        entries.append(await ws.receive_json())
    return entries


async def registered(http, agent):
    ws = await http.ws_connect("/v1/apps")
    await ws.send_str(frame("agent.register", agent, routes=[]))
    await until(ws, "agent.registered")
    return ws


async def post(http, path, **body):
    async with http.post(path, json=body) as response:
        return await response.json()


def seconds_to_ready():
    start = time.perf_counter()
    with started(GATEWAY):
        return time.perf_counter() - start


async def round_trips(url, echo_url):
    """One command in flight at a time. The servers take turns, and each keeps its best round."""
    async with session(url) as http, session(echo_url) as echo_http:
        ours, peer = await registered(http, "clinic"), await echo_http.ws_connect("/v1/apps")
        call = (await post(http, "/sim/calls", agent="clinic"))["call"]
        await ours.send_str(frame("ping", "clinic"))
        await until(ours, "pong")
        text = frame("call.log", "clinic", call, name="crm.synced", data={"record": "apt_204"})
        times = {ours: [], peer: []}
        for _ in range(15):
            for ws, taken in times.items():
                start = time.perf_counter()
                for _ in range(TRIPS):
                    await ws.send_str(text)
                    answer = await ws.receive_json()
                taken.append((time.perf_counter() - start) / TRIPS)
                assert answer["data"]["name"] == "crm.synced"
    name = "server: a command and its entry, against a bare echo"
    return Row(name, min(times[ours]), min(times[peer]), "trip", 0.7)


async def many_sockets(url, count=1000):
    all_live = asyncio.Barrier(count)

    async def live_through(http, agent):
        ws = await registered(http, agent)
        call = (await post(http, "/sim/calls", agent=agent))["call"]
        await all_live.wait()
        await post(http, f"/sim/calls/{call}/say", text="Friday, please.")
        for number in range(10):
            await ws.send_str(frame("call.log", agent, call, name="step", data={"n": number}))
        await ws.send_str(frame("call.hangup", agent, call))
        entries = await until(ws, "call.score")
        assert [(e["call"], e["seq"]) for e in entries] == [
            (call, n + 1) for n in range(len(entries))
        ]
        assert [e["data"]["data"]["n"] for e in entries if e["type"] == "custom"] == [*range(10)]
        await ws.close()
        return len(entries)

    start = time.perf_counter()
    async with session(url) as http:
        counts = await asyncio.gather(*(live_through(http, f"agent-{n}") for n in range(count)))
    return (
        f"{count:,} sockets with a live call each got all {sum(counts):,} entries in order, "
        f"in {time.perf_counter() - start:.1f} s."
    )


def resident_mb(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


async def memory(url, pid, calls=100_000, at_once=100):
    sizes = {}
    async with session(url) as http:
        ws = await registered(http, "clinic")
        for done in range(at_once, calls + 1, at_once):
            rings = (post(http, "/sim/calls", agent="clinic") for _ in range(at_once))
            for rung in await asyncio.gather(*rings):
                await ws.send_str(frame("call.hangup", "clinic", rung["call"]))
            sealed = 0
            while sealed < at_once:
                sealed += '"call.score"' in await ws.receive_str()
            if done in (calls // 10, calls // 2, calls):
                sizes[done] = resident_mb(pid)
    listed = ", ".join(f"{size:.0f} MB after {done:,}" for done, size in sizes.items())
    return f"The server's resident memory is {listed} calls."


def measure():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (8192, most))
    ready = sorted(seconds_to_ready() for _ in range(5))[2]
    notes = [f"The server is ready in {ready:.2f} s (target 1)."]
    with started(GATEWAY) as (url, _), started(ECHO) as (echo_url, _):
        row = asyncio.run(round_trips(url, echo_url))
        notes.append(asyncio.run(many_sockets(url)))
    with started(GATEWAY) as (url, pid):
        notes.append(asyncio.run(memory(url, pid)))
    return [row], notes


if __name__ == "__main__":
    serve_echo()

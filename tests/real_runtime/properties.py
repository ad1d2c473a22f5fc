"""Plays random text calls on one gateway, and judges their frames with `log_properties`."""

import asyncio
import json
import time
from collections import defaultdict

from log_properties import violations
from log_properties.log import PAUSE_S

from pinecall_gateway.conform.client import connected
from pinecall_gateway.conform.expectations import Mismatch, Skipped, frame

from . import scripts
from .differential import AT_ONCE, TIMEOUT_S, session, settle, take


def tap(client):
    """Puts what the app, the caller and a supervisor send among the frames that the app gets."""
    frames, send, write, request = client.app.frames, client.send, client.write, client.request

    def note(type, data, **envelope):
        # The gateway runs on this machine, so the two clocks agree.
        frames.append({"type": type, "call": None, "data": data, "ts": time.time(), **envelope})

    async def sending(type, /, **data):
        if type != "ping":
            note(type, data, id=type)
        await send(type, **data)

    async def writing(text):
        note("caller.says", {"text": text})
        await write(text)

    async def supervising(method, path, verb):
        note("supervisor.verb", {"verb": verb})
        answer = await request(method, path, verb)
        if answer["status"] != 202:
            note("error", {"code": "refused", "message": f"status {answer['status']}"}, seq=0)
        return answer

    client.send, client.write, client.request = sending, writing, supervising


async def record(client, script):
    config, (*steps, last) = script
    tap(client)
    await client.chat(**config)
    await settle(client)
    for step in steps:
        await take(client, *step)
    # Only a pause shows that something owed is not merely on its way.
    await asyncio.sleep(PAUSE_S + 0.5)
    await take(client, *last)
    await client.app.wait_briefly_for(frame("call.score"))
    if any(each["data"].get("code") == "busy" for each in client.app.frames):
        raise Skipped("the runtime is overloaded")
    return [
        each
        for each in client.app.frames
        if each["call"] or "seq" not in each or each["type"] == "error"
    ]


async def broken(gateway, calls, seconds, seed):
    """Prints and returns the properties that this gateway, a URL and a key, breaks."""
    (url, key), pending = gateway, scripts.draw(calls, seed)
    found, played, given_up, started = defaultdict(list), [], [], time.monotonic()

    async def work(http):
        while pending and time.monotonic() - started < seconds:
            script = pending.pop()
            try:
                async with connected(http, url, TIMEOUT_S) as client:
                    played.append(await record(client, script))
            except (Skipped, Mismatch) as reason:
                given_up.append(reason)

    async with session(key, TIMEOUT_S) as http:
        await asyncio.gather(*(work(http) for _ in range(AT_ONCE)))
    if len(played) <= len(given_up):
        raise OSError(f"most calls could not be played: {given_up[:1]}")
    for frames in played:
        for name, culprit in dict(violations(frames)).items():
            found[name].append(culprit)
    for name, culprits in sorted(found.items()):
        example = json.dumps({key: culprits[0][key] for key in ("type", "data")})
        print(f"BROKEN in {len(culprits)} calls: {name}\n  at {example:.200}")
    print(f"{len(played)} calls on {url}, {len(given_up)} given up: {len(found)} properties broken")
    return set(found)

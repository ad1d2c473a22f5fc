"""Plays the same random calls on two gateways, step by step, and compares what the app gets.

`normalised` takes out what no two gateways share (ids, times, measurements, the model's words), and
what gateway/docs/conformance.md lists as a difference. A call stops at its first difference,
since the two are in different states from there on.
"""

import asyncio
import json
import time
from collections import Counter

import aiohttp

from pinecall_gateway.conform.client import connected
from pinecall_gateway.conform.expectations import Mismatch, Skipped, frame

from . import scripts

AT_ONCE = 6
TIMEOUT_S = 15
SETTLED_S = 0.3
UNCOMPARED_TYPES = ("metrics.", "agent.state", "agent.transcript", "user.state", "pong")
UNCOMPARED_FIELDS = {
    *("speech_id", "item_id", "call_id", "call", "by", "message", "metrics"),
    *("ended_at", "duration_s", "usage", "cost"),
}


def normalised(frames, script, sent):
    written = json.dumps(script, ensure_ascii=False)
    kept = []
    for each in frames:
        type = each["type"]
        data = {
            k: v for k, v in each["data"].items() if v is not None and k not in UNCOMPARED_FIELDS
        }
        # The runtime repeats a refused command's error on the call's log.
        if type.startswith(UNCOMPARED_TYPES) or (type == "error" and each["call"] and "id" in data):
            continue
        if type == "call.summary":
            # Only ours takes the outcome from the reason of a call.hangup.
            hangup_reason = "verb" not in sent and sent.get("reason")
            data["outcome"] = "" if hangup_reason else " ".join(data["outcome"].split())
        for key in {"turn.agent": ["text"], "call.summary": ["outcome"]}.get(type, []):
            if data[key] not in written and not data[key].startswith("Booked"):
                data[key] = "the gateway's own words"
        if type == "call.transferred":
            data["error"] = "error" in data
        if type == "call.score":
            data = {}
        if type == "call.summary":
            data |= {"turns": None, "simulated": data.get("simulated", False)}
        if type == "state.changed" and sent.get("changed") is None:
            del data["changed"]
        if "cause" in data:
            data["cause"] = {k: v for k, v in data["cause"].items() if k not in ("seq", "call_id")}
        kept.append({"type": type, "on the call": bool(each["call"]), **data})
    if "config" in sent and "state" in sent:
        # The runtime answers session.configure in the opposite order to its pages.
        kept.sort(key=lambda each: each["type"])
    return kept


async def settle(client):
    """Waits until the gateway has read what the app sent, and has then been quiet for a while."""
    await client.send("ping")
    await client.app.expect(frame("pong"))
    count = None
    while count != (count := len(client.app.frames)):
        await asyncio.sleep(SETTLED_S)


async def take(client, action, data):
    start, answers = len(client.app.frames), []
    if action == "write":
        await client.write(data["text"])
    elif action == "use tool":
        await client.ask_for_tool("book", day="friday")
        await settle(client)
        if not any(each["type"] == "tool.call" for each in client.app.frames[start:]):
            await late(client)
        for each in client.app.frames[start:]:
            if each["type"] == "tool.call":
                await client.send(
                    "tool.result", call_id=each["data"]["call_id"], name="book", **data
                )
    elif action == "supervise":
        answer = await client.request("POST", f"/v1/calls/{client.call}/verbs", data)
        answers.append({"type": f"status {answer['status']}", "call": None, "data": {}})
    elif action == "leave":
        await client.hang_up()
    else:
        await client.send(action, **data)
    await settle(client)
    return answers + client.app.frames[start:]


async def late(client):
    """A busy machine can make a reply slower than SETTLED_S."""
    start = len(client.app.frames)
    await asyncio.sleep(5 * SETTLED_S)
    return client.app.frames[start:]


def is_listed(action, data, frames):
    """Whether the step, after these frames, is one that the manual lists as different."""
    action = data.get("verb", action)
    held = taken = awaited = dictated = False
    for each in frames:
        match each["type"]:
            case "call.line":
                held = each["data"]["held"]
            case "supervisor.took_over" | "supervisor.released":
                taken = each["type"] == "supervisor.took_over"
            case "attention.requested" | "attention.answered":
                awaited = each["type"] == "attention.requested"
            case "supervisor.said":
                dictated = True
    return (
        (held and not awaited and action in ("write", "use tool"))
        or action == ("call.hold" if held else "call.unhold")
        or ((dictated or awaited) and action in ("leave", "call.hangup", "end"))
        or (action == "agent.say" and not data["text"])
        or (taken and action in ("agent.say", "agent.reply", "call.attention"))
        or (awaited and action in ("call.unhold", "agent.reply", "whisper"))
    )


async def first_difference(clients, script, steps):
    config, plan = script
    await asyncio.gather(*(client.chat(**config) for client in clients))
    await asyncio.gather(*map(settle, clients))
    for index, (action, data) in enumerate(plan):
        if is_listed(action, data, clients[0].app.frames):
            continue
        steps[action] += 1
        seen = await asyncio.gather(*(take(client, action, data) for client in clients))
        if normalised(seen[0], script, data) != normalised(seen[1], script, data):
            more = await asyncio.gather(*map(late, clients))
            real, ours = (normalised(a + b, script, data) for a, b in zip(seen, more, strict=True))
            if any(each.get("code") == "busy" for each in real):
                raise Skipped("the runtime is overloaded")
            if real != ours:
                return action, {
                    "config": config,
                    "steps": plan[: index + 1],
                    "real": real,
                    "ours": ours,
                }
    return None


def session(key, timeout_s):
    limit = aiohttp.ClientTimeout(total=timeout_s)
    return aiohttp.ClientSession(headers={"Authorization": f"Bearer {key}"}, timeout=limit)


async def compare(real, ours, calls, seconds, seed):
    """Each gateway is a URL and a key. Prints the shortest example of each kind of difference."""
    pending, found, steps = scripts.draw(calls, seed), {}, Counter()
    drawn, started, unplayed = len(pending), time.monotonic(), []

    async def work(real_http, our_http):
        while pending and time.monotonic() - started < seconds:
            script = pending.pop()
            try:
                async with (
                    connected(real_http, real[0], TIMEOUT_S) as first,
                    connected(our_http, ours[0], TIMEOUT_S) as second,
                ):
                    difference = await first_difference([first, second], script, steps)
            except Skipped as reason:
                unplayed.append(reason)
                continue
            except Mismatch as problem:
                example = {"steps": script[1], "expected": problem.expected, "got": problem.got}
                found.setdefault(problem.expected[0], []).append(example)
                continue
            if difference:
                action, example = difference
                types = ([each["type"] for each in example[side]] for side in ("real", "ours"))
                found.setdefault(" ".join([action, *map(str, types)]), []).append(example)

    async with session(real[1], TIMEOUT_S) as real_http, session(ours[1], TIMEOUT_S) as our_http:
        await asyncio.gather(*(work(real_http, our_http) for _ in range(AT_ONCE)))
    for kind, examples in sorted(found.items()):
        print(f"DIFFERENT in {len(examples)} calls: {kind}")
        for key, value in min(examples, key=lambda each: len(each["steps"])).items():
            print(f"  {key}: {json.dumps(value)}")
    for reason, count in Counter(map(str, unplayed)).items():
        print(f"{count} calls were given up: {reason}")
    played = drawn - len(pending) - len(unplayed)
    print(
        f"{played} calls and {steps.total()} steps in "
        f"{time.monotonic() - started:.0f} s: {len(found)} kinds of difference"
    )
    return played > len(unplayed) and not found

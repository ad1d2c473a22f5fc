"""The in-process gateway: commands a second, tool round trips, flat cost and memory."""

import gc
import json
import tracemalloc

import pinecall
import pinecall.testing
from harness import Row, side_by_side

from pinecall_gateway import Gateway

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
COMMANDS = [
    ("state.set", {"state": {"stage": "book", "slots": ["10:15", "11:00"]}}),
    ("prompt.set", {"name": "view", "text": "Offer the free slots, earliest first."}),
    ("call.log", {"name": "crm.synced", "data": {"record": "apt_204"}}),
    ("call.mute", {}),
    ("call.unmute", {}),
    ("tools.set", {"tools": [BOOK]}),
    ("call.event", {"name": "slot.released", "data": {"at": "10:15"}}),
    ("ping", {}),
]
BATCH = 4000


class Clinic(pinecall.Agent):
    """You book slots."""

    @pinecall.tool
    def book(self, day: str) -> str:
        """Books a slot."""
        return day


def clinic(other_calls=0):
    gateway = Gateway()
    app = gateway.connect("clinic")
    app.configure(tools=[BOOK], events=[{"name": "slot.released", "from": ["app"]}])
    for _ in range(other_calls):
        gateway.ring("clinic")
    return gateway, app, gateway.ring("clinic")


def frame(type_, call, data):
    call_id = None if type_ == "ping" else call.id
    return json.dumps({"type": type_, "agent": "clinic", "call": call_id, "data": data})


def commands(other_calls=0, entries=0):
    """A job that sends a batch of commands, each of which writes one entry."""
    _, app, call = clinic(other_calls)
    texts = [frame(type_, call, data) for type_, data in COMMANDS] * (BATCH // len(COMMANDS))

    def job():
        app.entries.clear()
        for text in texts:
            app.send_text(text)

    for _ in range(entries // BATCH + 1):
        job()
    assert len(app.entries) == BATCH and "error" not in app.received.types
    return job


def tool_round_trips():
    _, app, call = clinic()

    def ours():
        for _ in range(1000):
            call_id = call.use_tool("book", day="friday")
            result = {"call_id": call_id, "name": "book", "output": "friday"}
            app.send_text(frame("tool.result", call, result))

    with pinecall.testing.Gateway() as fake:
        fake.mount(Clinic)
        theirs = fake.call_started()
        times = side_by_side(ours, lambda: [theirs.tool("book", day="friday") for _ in range(10)])
    return Row("gateway: a tool call and the reply", times[0] / 1000, times[1] / 10, "trip", 100)


def bytes_per_call(calls=500):
    gateway, app, first = clinic()
    first.say("Warm every model up.")
    tracemalloc.start()
    for _ in range(calls):
        call = gateway.ring("clinic")
        call.say("I would like to book a slot.")
        call.say("Friday, please.")
    app.entries.clear()
    gc.collect()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return used / calls, len(call.log)


def measure():
    def against_one_call(name, job):
        times = side_by_side(job, commands())
        return Row(name, times[0] / BATCH, times[1] / BATCH, "command")

    crowded = against_one_call("gateway: 10,000 live calls, against one", commands(10_000))
    long = against_one_call("gateway: a log of 100,000, against a new one", commands(0, 100_000))
    size, entries = bytes_per_call()
    rate = 1 / min(crowded.peer, long.peer)
    notes = [
        f"The gateway takes {rate:,.0f} commands a second (target 50,000).",
        f"A live call with {entries} entries holds {size / 1000:.0f} KB (target 50).",
    ]
    return [tool_round_trips(), crowded, long], notes

"""The few names and numbers that a run uses, and the pins that make a drawn command hit them."""

import json

from pinecall_wire import COMMANDS, decode_command, encode
from pinecall_wire.strategies import ABSENT

AGENTS = ("clinic", "garage")
OWN_NUMBERS = ("+12025550100", "+12025550101")
ANSWERS, SLOW, SILENT, LISTED = NUMBERS = tuple(f"+1202555017{n}" for n in range(4))
DESTINATIONS = (*NUMBERS, "sip:+1-202-555-0173@example.com", f"sip:{LISTED}@example.com")
BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
LOOK = {
    "name": "look",
    "description": "Finds a slot.",
    "parameters": {"type": "object"},
    "timeout_s": 2,
}
LOOK |= {"announce": "Let me look.", "confirm": "I found {{result}}."}
NOTICE = "Notice: we record this call."
DECLARED = {
    "tools": [BOOK, LOOK],
    "prompt": [{"name": "offers", "region": "dynamic"}],
    "events": [
        {"name": "slot.freed", "from": ["app"]},
        {"name": "form.sent", "from": ["participant"]},
    ],
}
ROUTES = [[], [{"channel": "web", "number": None}]] + [
    [{"channel": channel, "number": number}]
    for channel in ("phone", "whatsapp")
    for number in OWN_NUMBERS
]


def candidates(model, sockets, drawn):
    """Every way to point a drawn frame at this world, as (socket, frame, frame to send).

    The oracle reads the first frame, which lacks the nulls that mean absent. The second has them.
    """
    meant = json.loads(encode(decode_command(drawn)))
    type_ = drawn["type"]
    if COMMANDS[type_].scope == "call":
        targets = [(call.agent, call.id, call) for call in model.calls.values()]
        targets += [(AGENTS[0], id_, None) for id_ in ("call_unknown", *list(model.calls)[-1:])]
    else:
        targets = [(agent, drawn["call"], None) for agent in AGENTS]
    for agent, call_id, call in targets:
        address = {"agent": agent, "call": call_id}
        versions = (_pinned(model, frame | address, call) for frame in (meant, drawn))
        for frame, sent in zip(*versions, strict=True):
            for socket in sockets:
                yield socket, frame, sent


def _pinned(model, frame, call):
    for pins in _pins(model, frame["type"], frame["data"], call):
        data = frame["data"] | pins
        yield frame | {"data": {name: each for name, each in data.items() if each is not ABSENT}}


def _each(name, values):
    return [{name: value} for value in values]


def _pins(model, type_, data, call):
    match type_:
        case "agent.register":
            return _each("routes", ROUTES)
        case "agent.configure" | "session.configure":
            return [{"config": (data.get("config") or {}) | DECLARED}, {"config": DECLARED}, {}]
        case "call.dial":
            return [{"to": to, "from": own} for to in NUMBERS for own in (ABSENT, OWN_NUMBERS[0])]
        case "call.transfer":
            return _each("to", DESTINATIONS)
        case "room.invite":
            return _each("to", DESTINATIONS if data["kind"] == "sip" else ["guest"]) + [
                {"to": to, "kind": "sip"} for to in (SILENT, LISTED)
            ]
        case "supervisor.verb" if data["verb"]["verb"] == "transfer":
            return _each("verb", [data["verb"] | {"to": to} for to in DESTINATIONS])
        case "dev.answer":
            return [*_each("id", model.dev_requests), {}]
    return _in_call_pins(model, type_, data, call)


def _in_call_pins(model, type_, data, call):
    present = [*(call.now.present if call else ()), "nobody"]
    match type_:
        case "call.attention":
            return [{"wait_s": 5}, {"wait_s": max(data["wait_s"], 0.01)}]
        case "call.claim":
            return [*_each("code", [code for _, code in model.code_expiries]), {}]
        case "call.dtmf":
            return [{"digits": "12,*#"}, {}]
        case "call.event":
            return [*_each("name", ["slot.freed", "form.sent"]), {}]
        case "participant.mute" | "participant.remove":
            return _each("identity", present)
        case "room.send":
            return _each("to", [ABSENT, *present])
        case "prompt.set":
            return [*_each("name", ["view", "offers"]), {}]
        case "agent.say":
            return [{"text": "One moment, I am looking."}, {}]
        case "tool.result":
            waiting = call.waiting_tools.items() if call else ()
            right = [{"call_id": id_, "name": e["data"]["name"]} for id_, (e, _) in waiting]
            return [*right, *(each | {"name": "another"} for each in right[:1]), {}]
        case "tools.set":
            return _each("tools", [data["tools"] + shown for shown in ([BOOK, LOOK], [LOOK], [])])
    return [{}]

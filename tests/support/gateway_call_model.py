"""The oracle's picture of one call: who serves it, and what the world outside has set going."""

import re
from dataclasses import dataclass, field

from log_properties.log import Frame
from log_properties.standing import Standing


def digits(number):
    return re.sub(r"\D", "", number.partition("@")[0])


@dataclass
class Owed:
    type: str
    due: float
    fields: dict

    def paid_by(self, entry):
        same = all(entry["data"].get(name) == value for name, value in self.fields.items())
        return entry["type"] == self.type and abs(entry["ts"] - self.due) < 1e-3 and same


@dataclass
class Call:
    id: str
    agent: str
    channel: str
    spoken: bool
    far_number: str | None
    server: str | None
    inbound: bool = True
    paced: bool = False
    ended_at: float | None = None
    awaits_done: bool = False
    sealed: bool = False
    tries: int = 0
    waiting_tools: dict = field(default_factory=dict)
    vendors_down: set = field(default_factory=set)
    owed: list = field(default_factory=list)
    resend: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    """Its commands and entries, for the properties."""
    now: Standing = field(default_factory=Standing)

    def declared(self, part):
        return {item["name"]: item for item in self.now.config.get(part) or ()}

    def accepts_event(self, name, source):
        return source in self.declared("events").get(name, {}).get("from", ())

    def is_free(self):
        """Whether the transfer just asked for waits for no reply and no other transfer."""
        types = [frame["type"] for frame in self.frames]
        asked = types.count("call.transfer") + types.count("supervisor.transferred")
        return asked == types.count("call.transferred") + 1 and not (
            self.now.playing or self.now.bridged
        )

    def owe(self, type_, due, /, **fields):
        self.owed.append(Owed(type_, due, fields))

    def record(self, frame):
        self.now = self.now.after(Frame(len(self.frames), frame))
        self.frames.append(frame)

    def read(self, entry):
        assert (entry["agent"], entry["call"]) == (self.agent, self.id), f"another's: {entry}"
        self.record(entry)
        if paid := next((owed for owed in self.owed if owed.paid_by(entry)), None):
            self.owed.remove(paid)
        assert paid or entry["type"] not in ("call.started", "call.attached"), f"unasked: {entry}"
        match entry["type"]:
            case "tool.call":
                self.waiting_tools[entry["data"]["call_id"]] = (entry, {self.server})
            case "tool.result":
                del self.waiting_tools[entry["data"]["call_id"]]
            case "call.ended":
                self.ended_at = entry["ts"]
                self.waiting_tools.clear()
                # The end stops the call's timers.
                self.owed = [owed for owed in self.owed if owed.due < entry["ts"]]
            case "call.score":
                self.sealed = True

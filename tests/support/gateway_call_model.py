"""The oracle's picture of one call: its facts, and the entries that its log still owes."""

import math
import re
from dataclasses import dataclass, field

EVENTUALLY = math.inf
TOOL_TIMEOUT_S = 30
# An entry of these types is a fault unless the oracle saw it coming.
FORETOLD = re.compile(
    r"call\.(?!summary|score)|supervisor\.|attention\.|tool\.result|custom|error|dtmf\.|vendor\."
    r"|room\.sent|.*\.(changed|configured|requested|received)"
)
# These may hang on a timer, and the end of the call stops its timers.
TIMED = {"call.started", "call.ended", "call.transferred", "attention.answered", "tool.result"}
TIMED |= {"participant.joined", "error"}


def digits(number):
    return re.sub(r"\D", "", number.partition("@")[0])


@dataclass
class Owed:
    type: str
    due: float
    fields: dict

    def paid_by(self, entry):
        on_time = self.due == EVENTUALLY or abs(entry["ts"] - self.due) < 1e-3
        same = all(entry["data"].get(name) == value for name, value in self.fields.items())
        return entry["type"] == self.type and on_time and same


@dataclass
class Call:
    id: str
    agent: str
    channel: str
    spoken: bool
    far_number: str | None
    config: dict
    server: str | None
    inbound: bool = True
    paced: bool = False
    caller_cuts_in: bool = False
    tools_in_script: bool = False
    started: bool = False
    ended_at: float | None = None
    awaits_done: bool = False
    sealed: bool = False
    held: bool = False
    muted: bool = False
    supervised: bool = False
    wants_person: bool = False
    transferring: Owed | None = None
    bridged_to: str | None = None
    tries: int = 0
    claimed: str | None = None
    shown: list | None = None
    state: dict = field(default_factory=dict)
    microphones: dict = field(default_factory=dict)
    waiting_tools: dict = field(default_factory=dict)
    vendors_down: set = field(default_factory=set)
    owed: list = field(default_factory=list)
    resend: list = field(default_factory=list)

    @property
    def over(self):
        return self.ended_at is not None

    @property
    def person_has_line(self):
        return self.supervised or self.bridged_to is not None

    def declared(self, part):
        return {item["name"]: item for item in self.config.get(part) or ()}

    def visible_tools(self):
        return [name for name in self.declared("tools") if self.shown is None or name in self.shown]

    def accepts_event(self, name, source):
        return source in self.declared("events").get(name, {}).get("from", ())

    def owe(self, type_, due, /, **fields):
        self.owed.append(Owed(type_, due, fields))

    def forgive(self, type_, **fields):
        self.owed = [
            owed
            for owed in self.owed
            if owed.type != type_ or not fields.items() <= owed.fields.items()
        ]

    def set_line(self, now, **flags):
        if any(getattr(self, name) != value for name, value in flags.items()):
            vars(self).update(flags)
            self.owe("call.line", now, held=self.held, muted=self.muted)

    def read(self, entry):
        """Holds an entry against what is owed, then notes what it brings about."""
        paid = next((owed for owed in self.owed if owed.paid_by(entry)), None)
        assert paid or not FORETOLD.match(entry["type"]), f"{entry} is not among {self.owed}"
        if paid:
            self.owed.remove(paid)
        data, now = entry["data"], entry["ts"]
        match entry["type"]:
            case "call.started":
                self.started = True
            case "participant.joined" | "track.unpublished":
                self.microphones[data["identity"]] = False
            case "track.published":
                self.microphones[data["identity"]] = True
            case "participant.left":
                del self.microphones[data["identity"]]
            case "tool.call":
                assert data["name"] in self.visible_tools(), f"a hidden tool was called: {entry}"
                timeout = self.declared("tools")[data["name"]].get("timeout_s", TOOL_TIMEOUT_S)
                self.waiting_tools[data["call_id"]] = (entry, {self.server})
                self.owe("tool.result", now + timeout, call_id=data["call_id"], output=None)
            case "tool.result":
                del self.waiting_tools[data["call_id"]]
            case "attention.answered":
                self.wants_person = False
                self.set_line(now, held=False)
            case "call.transferred":
                self._transferred(data, now, paid)
            case "call.ended":
                self.ended_at = now
                self.waiting_tools.clear()
                self.owed = [
                    owed
                    for owed in self.owed
                    if owed.due < now or (owed.due == now and owed.type not in TIMED)
                ]
            case "call.score":
                self.sealed = True

    def _transferred(self, data, now, paid):
        if paid is self.transferring:
            self.transferring = None
        if data["ok"] and data["mode"] == "cold":
            self.owe("call.ended", now, reason="transferred")
        elif data["ok"]:
            self.bridged_to = f"sip_+{digits(data['to'])}"
            self.forgive("turn.agent")

"""The oracle's picture of one call: its facts, and the entries that its log still owes."""

import math
import re
from dataclasses import dataclass, field

from .gateway_pins import LOOK, NOTICE

EVENTUALLY = math.inf
TOOL_TIMEOUT_S = 30
CALL_LIMIT_S, CHAT_SILENCE_S = 600, 3600
# Nothing that a walk sets going stays quiet for longer.
LONGEST_PAUSE_S = 60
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
    ever_visible: set = field(default_factory=set)
    caller: str | None = None
    agent_identity: str | None = None
    fresh_event: dict | None = None
    first_word: str | None = None
    """Of the reply being played."""
    has_firm_replies: bool = False
    """Whether any reply but the notice was one that cannot be interrupted."""
    deadline: float | None = None
    last_entry_at: float = 0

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

    @property
    def notice_plays(self):
        return self.first_word == NOTICE.split()[0]

    @property
    def can_be_cut(self):
        return self.first_word is not None and not (self.notice_plays or self.has_firm_replies)

    @property
    def cause(self):
        for call_id, (entry, _) in reversed(self.waiting_tools.items()):
            return {"kind": "tool", "tool": entry["data"]["name"], "call_id": call_id}
        return self.fresh_event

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
            if self.spoken and flags.get("held"):
                self.forgive("turn.agent")
            self.owe("call.line", now, held=self.held, muted=self.muted)

    def read(self, entry):
        """Holds an entry against what is owed, then notes what it brings about."""
        paid = next((owed for owed in self.owed if owed.paid_by(entry)), None)
        expected = paid or not FORETOLD.match(entry["type"]) or self._may_come_unasked(entry)
        assert expected, f"{entry} is not among {self.owed}"
        if paid:
            self.owed.remove(paid)
        data, now = entry["data"], entry["ts"]
        self._follow_the_talk(entry)
        self._follow_the_time(entry)
        self.ever_visible.update(self.visible_tools())
        match entry["type"]:
            case "call.started":
                self.started = True
                greeting = self.config.get("greeting") or {}
                if greeting and greeting.get("say") != NOTICE:
                    self.has_firm_replies |= not greeting.get("allow_interruptions")
            case "participant.joined" | "track.unpublished":
                self.microphones[data["identity"]] = False
                if "attributes" in data:
                    self._note_identity(data)
            case "track.published":
                self.microphones[data["identity"]] = True
            case "participant.left":
                del self.microphones[data["identity"]]
            case "tool.call":
                # An announced tool was chosen before its announcement began to play.
                seen = self.ever_visible if data["name"] == "look" else self.visible_tools()
                assert data["name"] in seen, f"a hidden tool was called: {entry}"
                tool = self.declared("tools").get(data["name"], LOOK)
                timeout = tool.get("timeout_s", TOOL_TIMEOUT_S)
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

    def _may_come_unasked(self, entry):
        data = entry["data"]
        if entry["type"] == "call.ended":
            return data["reason"] == "timeout" and abs(entry["ts"] - self.deadline) < 1e-3
        closed = self.declared("tools").keys() - self.visible_tools()
        refused = entry["type"] == "error" and data["code"] == "refused"
        return refused and closed and self.tools_in_script

    def _note_identity(self, data):
        if data["kind"] == "agent":
            assert data["identity"].startswith("agent-"), data
            self.agent_identity = data["identity"]
        elif data["kind"] == "caller":
            leg = self.channel == "phone" and f"sip_+{digits(self.far_number)}"
            assert not leg or data["identity"] == leg, data
            self.caller = data["identity"]

    def _follow_the_talk(self, entry):
        type_, data = entry["type"], entry["data"]
        if type_ == "event.received":
            self.fresh_event = {"kind": "event", "name": data["name"], "seq": entry["seq"]}
        elif type_ in ("turn.user", "turn.agent", "tool.call", "state.changed"):
            self.fresh_event = None
        if type_ == "agent.transcript" and self.first_word is None:
            self.first_word = data["text"]
        elif type_ == "turn.agent":
            assert not (self.notice_plays and data["interrupted"]), f"the notice was cut: {entry}"
            self.first_word = None

    def _follow_the_time(self, entry):
        type_, now = entry["type"], entry["ts"]
        if self.started and now - self.last_entry_at > LONGEST_PAUSE_S:
            unpaid = [owed for owed in self.owed if owed.due == EVENTUALLY]
            assert not (unpaid and entry["data"].get("reason") == "timeout"), f"never: {unpaid}"
        self.last_entry_at = now
        if not self.spoken and type_ in ("call.started", "turn.user"):
            self.deadline = now + CHAT_SILENCE_S
        elif type_ in ("call.ringing", "call.dialing", "call.started"):
            self.deadline = now + CALL_LIMIT_S

    def _transferred(self, data, now, paid):
        if paid is self.transferring:
            self.transferring = None
        if data["ok"] and data["mode"] == "cold":
            self.owe("call.ended", now, reason="transferred")
        elif data["ok"]:
            self.bridged_to = f"sip_+{digits(data['to'])}"
            self.forgive("turn.agent")

"""How a call stands, as far as its frames have told."""

from collections import namedtuple

_OPENING = {
    **dict.fromkeys(["started", "ended", "held", "muted", "awaited", "supervised"], False),
    **dict.fromkeys(["opened", "bridged", "hanging_up"], False),
    **dict.fromkeys(["agent_state", "user_state", "playing", "offered"], None),
    **dict.fromkeys(["running", "microphones"], frozenset()),
    "config": {},
    "present": {},
}


class Standing(namedtuple("Standing", _OPENING, defaults=_OPENING.values())):
    """`playing` is the open reply's speech_id, and `present` has each participant's kind."""

    @property
    def person_has_line(self):
        return self.supervised or self.bridged

    @property
    def model_may_answer(self):
        return not (self.person_has_line or self.awaited)

    @property
    def audible(self):
        return self.hears("agent") and not (self.muted or self.held)

    @property
    def declared(self):
        return {tool["name"]: tool for tool in self.config.get("tools") or ()}

    @property
    def open_tools(self):
        if self.offered is None:
            return self.declared
        return {tool["name"]: tool for tool in self.offered if tool["name"] in self.declared}

    def hears(self, kind):
        return any(self.present.get(identity) == kind for identity in self.microphones)

    def after(self, frame):
        changes = self._call_changes(frame) or self._talk_changes(frame)
        return self._replace(**changes) if changes else self

    def _call_changes(self, frame):
        match frame.type:
            case ">agent.configure" if not self.opened:
                return {"config": self.config | frame["config"]}
            case ">session.configure":
                return {"config": self.config | (frame["config"] or {})}
            case ">tools.set":
                return {"offered": frame["tools"]}
            case ">call.hangup":
                return {"hanging_up": True}
            case "call.ringing" | "call.dialing":
                return {"opened": True}
            case "call.started" | "call.ended":
                return {"opened": True, frame.type.removeprefix("call."): True}
            case "call.line":
                return {"held": frame["held"], "muted": frame["muted"]}
            case "attention.requested" | "attention.answered":
                return {"awaited": frame.type == "attention.requested"}
            case "supervisor.took_over" | "supervisor.released":
                return {"supervised": frame.type == "supervisor.took_over"}
            case "call.transferred" if frame["ok"]:
                return {"bridged": True}
        return None

    def _talk_changes(self, frame):
        """Who is in the room, and what they are saying or doing."""
        match frame.type:
            case "agent.state" | "user.state":
                return {frame.type.replace(".", "_"): frame["state"]}
            case "agent.transcript" if not frame["final"]:
                return {"playing": frame["speech_id"]}
            case "turn.agent":
                return {"playing": None}
            case "tool.call":
                ends = frame["name"] == "end_call" and "end_call" not in self.declared
                running = self.running | {frame["call_id"]}
                return {"running": running, "hanging_up": self.hanging_up or ends}
            case "tool.result":
                return {"running": self.running - {frame["call_id"]}}
            case "participant.joined":
                return {"present": self.present | {frame["identity"]: frame["kind"]}}
            case "track.published":
                return {"microphones": self.microphones | {frame["identity"]}}
            case "participant.left":
                present = {k: v for k, v in self.present.items() if k != frame["identity"]}
                return {"present": present, "microphones": self.microphones - {frame["identity"]}}
            case "track.unpublished":
                return {"microphones": self.microphones - {frame["identity"]}}
        return None

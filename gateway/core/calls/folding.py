"""A call's log folded into the spec's `State`.

The state is kept as JSON, and checked against the spec once, at the end. Each entry moves the
position and then changes only what it speaks of, at a cost that does not grow with the log. An
entry that `State` has no place for, such as one from a newer gateway, moves the position alone.
"""

from collections.abc import Iterable
from typing import Any

import pinecall_wire as wire

Json = dict[str, Any]

_NULL = """
    call channel direction from to caller room started_at ended_at end_reason outcome user_state
    agent_state transfer cost
""".split()
_LISTS = """
    turns tools events tools_visible confirms memory sources usage routes gaps errors custom
""".split()


def fold(frames: Iterable[wire.WireModel | Json | str | bytes]) -> wire.State:
    """The state after these frames of one call, each decoded, a dict or JSON text.

    An entry that comes twice counts once. Raises `WireError` for a frame that is not an event.
    """
    if isinstance(frames, str | bytes | dict | wire.WireModel):
        raise TypeError("fold takes a list of frames, not one frame or a whole log as text")
    folding = _Folding(_initial())
    for frame in frames:
        decoded = frame if isinstance(frame, wire.WireModel) else wire.decode_event(frame)
        entry = decoded.model_dump(mode="json")
        # A hand-over sends a tool call again, and a reader that resumes may overlap. The type
        # counts because a gap borrows another entry's `seq`, and 0 marks an entry of no log.
        place = entry["call"], entry["seq"], entry["type"]
        if entry["seq"] and place in folding.seen:
            continue
        if entry["type"] == "log.gap" and entry["data"]["snapshot"]:
            folding = _Folding(entry["data"]["snapshot"])
        folding.seen.add(place)
        folding.take(entry)
    # Only `decode_event` keeps fields from a newer gateway, so wrap the state in an event.
    gap = {"from_seq": 0, "to_seq": 0, "snapshot": folding.finished()}
    envelope = {"seq": 0, "ts": 0, "call": None, "agent": "", "ephemeral": True}
    carrier: Any = wire.decode_event(envelope | {"type": "log.gap", "data": gap})
    state: wire.State = carrier.data.snapshot
    return state


def _initial() -> Json:
    return {
        **dict.fromkeys(_NULL),
        **{name: [] for name in _LISTS},
        "seq": 0,
        "agent": "",
        "status": "idle",
        "live": {"user": None, "agent": None},
        "metrics": {kind: [] for kind in wire.CollectedMetrics.model_fields},
        "app_state": {},
        "prompt": {},
        "handoff": {"active": False, "by": None},
        "held": False,
        "muted": False,
    }


def _only(data: Json, *keys: str) -> Json:
    return {key: data[key] for key in keys if key in data}


class _Folding:
    """The state so far, with indexes of what later entries refer to."""

    def __init__(self, state: Json) -> None:
        self._state = state
        self.seen = {(state["call"], run["seq"], "tool.call") for run in state["tools"]}
        self._tools = {run["call_id"]: run for run in state["tools"]}
        self._confirms = {confirm["call_id"]: confirm for confirm in state["confirms"]}
        present = state["room"]["participants"] if state["room"] else []
        self._participants = {each["identity"]: each for each in present}
        self._words = [] if state["live"]["agent"] is None else [state["live"]["agent"]]

    def finished(self) -> Json:
        state = self._state
        if state["room"]:
            state["room"]["participants"] = list(self._participants.values())
        state["live"]["agent"] = "".join(self._words) if self._words else None
        return state

    def take(self, frame: Json) -> None:
        type_, data, seq = frame["type"], frame["data"], frame["seq"]
        self._state.update(seq=seq, agent=frame["agent"])
        if frame["call"] is not None:
            self._state["call"] = frame["call"]
        if type_ in wire.EVENTS:
            self._line(type_, data)
            self._conversation(type_, data)
            self._tool_use(type_, data, seq)
            self._supervision(type_, data, frame["ts"])
            self._room(type_, data, frame["ts"])
            self._records(type_, data, seq)

    def _line(self, type_: str, data: Json) -> None:
        state, ends = self._state, ("channel", "from", "to", "caller")
        match type_:
            case "call.ringing":
                state.update(_only(data, *ends), status="ringing", direction="inbound")
            case "call.dialing":
                state.update(_only(data, *ends), status="dialing", direction="outbound")
            case "call.started":
                state.update(_only(data, *ends, "direction", "started_at"), status="active")
            case "call.line":
                state.update(_only(data, "held", "muted"))
            case "call.ended":
                state.update(status="ended", ended_at=data["ended_at"], end_reason=data["reason"])
                state["live"]["user"], self._words = None, []
                if state.get("attention") and state["attention"]["status"] == "open":
                    state["attention"]["status"] = "lapsed"
            case "call.summary":
                state.update(_only(data, "outcome", "usage", "cost"))
                state["end_reason"] = state["end_reason"] or data["reason"]

    def _conversation(self, type_: str, data: Json) -> None:
        state = self._state
        match type_:
            case "user.state":
                state["user_state"] = data["state"]
            case "agent.state":
                state["agent_state"] = data["state"]
            case "user.transcript":
                state["live"]["user"] = None if data["final"] else data["text"]
            case "agent.transcript" if data["final"]:
                self._words = []
            case "agent.transcript":
                self._speak(data["text"], timed="start" in data)
            case "turn.user":
                state["turns"].append(data | {"role": "user"})
                state["live"]["user"] = None
            case "turn.agent":
                state["turns"].append(data | {"role": "agent"})
                self._words = []

    def _speak(self, text: str, *, timed: bool) -> None:
        """A timed piece is a word, which needs a space before it. Others bring their own."""
        before = self._words[-1] if self._words else ""
        if timed and before and not before[-1].isspace() and not text[:1].isspace():
            text = f" {text}"
        if text or not self._words:
            self._words.append(text)

    def _tool_use(self, type_: str, data: Json, seq: int) -> None:
        match type_:
            case "tools.changed":
                self._state["tools_visible"] = data["visible"]
            case "tool.call":
                run = self._tools[data["call_id"]] = data | {"status": "running", "seq": seq}
                self._state["tools"].append(run)
            case "tool.result" if data["call_id"] in self._tools:
                result = _only(data, "output", "error", "summary", "duration_s")
                status = "failed" if "error" in data else "done"
                self._tools[data["call_id"]].update(result, status=status)
            case "confirm.request":
                asked = _only(data, "tool", "call_id", "audience", "phrase") | {"status": "pending"}
                self._confirms[data["call_id"]] = asked
                self._state["confirms"].append(asked)
            case "confirm.granted" | "confirm.declined" if data["call_id"] in self._confirms:
                status = type_.removeprefix("confirm.")
                self._confirms[data["call_id"]].update(_only(data, "said", "reason"), status=status)

    def _supervision(self, type_: str, data: Json, ts: float) -> None:
        state = self._state
        match type_:
            case "supervisor.took_over":
                state["handoff"] = {"active": True, "by": data["by"]}
            case "supervisor.released":
                state["handoff"] = {"active": False, "by": None}
            case "supervisor.transferred":
                asked = {"status": "requested", "by": "supervisor"}
                state["transfer"] = _only(data, "to", "mode") | asked
            case "call.transferred":
                by = state["transfer"]["by"] if state["transfer"] else "agent"
                status = "done" if data["ok"] else "failed"
                state["transfer"] = _only(data, "to", "mode") | {"status": status, "by": by}
            case "attention.requested":
                opened = {"status": "open", "asked_at": ts, "by": None}
                state["attention"] = _only(data, "reason", "wait_s") | opened
            case "attention.answered" if state.get("attention"):
                status = "answered" if data["ok"] else "lapsed"
                state["attention"].update(status=status, by=data["by"])

    def _room(self, type_: str, data: Json, ts: float) -> None:
        room, present = self._state["room"], self._participants
        match type_:
            case "room.opened":
                self._state["room"] = _only(data, "name", "sid") | {"caller": None}
                present.clear()
            case "participant.joined" if room:
                present[data["identity"]] = data | {"joined_at": ts, "speaking": False}
                if data["kind"] == "caller":
                    room["caller"] = data["identity"]
            case "participant.speaking" if data["identity"] in present:
                present[data["identity"]]["speaking"] = data["speaking"]
            case "participant.left" if room:
                present.pop(data["identity"], None)
                if room["caller"] == data["identity"]:
                    room["caller"] = None

    def _records(self, type_: str, data: Json, seq: int) -> None:
        state = self._state
        match type_:
            case "agent.registered":
                state["routes"] = data["routes"]
            case "state.changed":
                state["app_state"] = data["state"]
            case "prompt.changed":
                state["prompt"][data["name"]] = _only(data, "hash", "chars") | {"seq": seq}
            case "event.received":
                state["events"].append(_only(data, "name", "source", "identity") | {"seq": seq})
            case "memory.ops":
                state["memory"] += data["ops"]
            case "docs.sources":
                state["sources"] = data["sources"]
            case "log.gap":
                state["gaps"].append(_only(data, "from_seq", "to_seq"))
            case "error":
                state["errors"].append(_only(data, "code", "message") | {"seq": seq})
            case "custom":
                state["custom"].append(_only(data, "name", "data") | {"seq": seq})
            case _ if type_.startswith("metrics."):
                state["metrics"][type_.removeprefix("metrics.")].append(data)

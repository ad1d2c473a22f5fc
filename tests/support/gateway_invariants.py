"""What holds of every log, whatever was done to the gateway, beyond what the spec can say."""

from collections import Counter

from pytest import approx

USAGE_BY_METRIC = {
    "metrics.llm": (
        "llm_usage",
        {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens"},
    ),
    "metrics.tts": (
        "tts_usage",
        {"characters_count": "characters_count", "audio_duration": "audio_duration"},
    ),
    "metrics.realtime": (
        "llm_usage",
        {"input_tokens": "input_tokens", "output_tokens": "output_tokens"},
    ),
    "metrics.stt": ("stt_usage", {"audio_duration": "audio_duration"}),
}


class LogCheck:
    """Takes the entries of an agent's log, one by one."""

    def __init__(self, agent, call=None):
        self.owner = (agent, call)
        self.entries = []

    def add(self, entry):
        assert (entry["agent"], entry["call"]) == self.owner, f"in another's log: {entry}"
        assert entry["seq"] == len(self.entries) + 1, f"seq has a gap at {entry}"
        assert not self.entries or self.entries[-1]["ts"] <= entry["ts"], f"time ran back: {entry}"
        self.entries.append(entry)


class CallLogCheck(LogCheck):
    def __init__(self, call):
        super().__init__(call.agent, call.id)
        self.opener = "call.ringing" if call.inbound else "call.dialing"
        self.joiner = " " if call.spoken else ""
        self.milestones = {}
        self.deltas = {}
        self.cut = None
        self.tool_calls = {}

    def add(self, entry):
        super().add(entry)
        type_, data = entry["type"], entry["data"]
        assert (type_ == self.opener) == (entry["seq"] == 1), f"a wrong opening: {entry}"
        if self.entries[1:] and self.entries[-2]["type"] == "call.ended":
            assert type_ == "call.summary", f"between the end and the summary: {entry}"
        if type_ in ("call.started", "call.ended"):
            self.milestones[type_] = entry
        if type_.startswith("turn.") or type_ == "call.ended":
            assert type_ == "turn.user" or not self.cut, f"no caller spoke over {self.cut}"
            self.cut = data.get("interrupted") and entry
        match type_:
            case "agent.transcript" if not data["final"]:
                assert entry["ephemeral"], entry
                self.deltas.setdefault(data["speech_id"], []).append(data["text"])
            case "agent.transcript":
                assert not entry["ephemeral"], entry
            case "user.transcript":
                assert entry["ephemeral"], entry
            case "turn.agent":
                joined = self.joiner.join(self.deltas.pop(data["speech_id"], ()))
                assert joined == data["text"], f"the deltas join to {joined!r}, not to {entry}"
            case "user.state" | "agent.state":
                assert "call.started" in self.milestones, f"before call.started: {entry}"
            case "tool.call":
                assert data["call_id"] not in self.tool_calls, f"a call_id is reused: {entry}"
                self.tool_calls[data["call_id"]] = "waiting"
            case "tool.result":
                assert self.tool_calls.get(data["call_id"]) == "waiting", f"not awaited: {entry}"
                self.tool_calls[data["call_id"]] = "answered"
            case "call.attached":
                assert data["seq"] == entry["seq"] - 1, entry
                assert data["started"] == self.milestones["call.started"]["data"], entry
            case "call.ended":
                assert not self.deltas, f"no turn.agent closed {self.deltas}"
                started = self.milestones.get("call.started", entry)
                assert data["duration_s"] == approx(entry["ts"] - started["ts"], abs=1e-3), entry
            case "call.summary":
                self._check_summary(data)
            case "call.score":
                _check_score(data)

    def _check_summary(self, summary):
        ended = self.milestones["call.ended"]["data"]
        assert (summary["reason"], summary["duration_s"]) == (ended["reason"], ended["duration_s"])
        assert summary["turns"] == sum(entry["type"].startswith("turn.") for entry in self.entries)
        said = [e["data"]["text"] for e in self.entries if e["type"] == "turn.agent"]
        assert summary["outcome"] == ["no reply", *filter(None, said)][-1], summary
        measured, billed = Counter(), Counter()
        for entry in self.entries:
            kind, figures = USAGE_BY_METRIC.get(entry["type"], (None, {}))
            for total, figure in figures.items():
                vendor = entry["data"]["metadata"]
                key = (kind, vendor["model_provider"], vendor["model_name"], total)
                measured[key] += entry["data"][figure]
        for row in summary["usage"]:
            for total in row.keys() - {"type", "provider", "model"}:
                billed[row["type"], row["provider"], row["model"], total] += row[total]
        assert dict(+billed) == approx(dict(+measured), abs=1e-3), "usage differs from the metrics"
        cost = summary["cost"]
        assert cost["usd"] == approx(sum(row["usd"] for row in cost["rows"]), abs=1e-5)


def _check_score(score):
    verdicts = Counter(row["verdict"] for row in score["judges"])
    decided = verdicts["held"] + verdicts["broken"]
    assert score.get("passed") == (not verdicts["broken"] if decided else None), score
    assert score.get("evals", 0) == decided + verdicts["classified"], score

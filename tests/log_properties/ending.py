"""A log's shape, from its first entry to its seal."""

from collections import Counter
from itertools import pairwise

from pytest import approx

from .log import says

_LONGEST_CALL_S, _WRITTEN_SILENCE_S = 600, 3600
_CONVERSATION = ("turn.", "agent.transcript", "agent.state", "user.", "tool.call", "metrics.")
_AFTER_THE_END = ("call.summary", "custom", "memory.ops", "call.score")
_ENDED_BY = {
    "agent_hung_up": "agent",
    "caller_hung_up": "caller",
    "supervisor_ended": "supervisor",
    "timeout": "platform",
}
_USAGE = {
    "metrics.llm": ("llm", {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens"}),
    "metrics.realtime": ("llm", {"input_tokens": "input_tokens", "output_tokens": "output_tokens"}),
    "metrics.stt": ("stt", {"audio_duration": "audio_duration"}),
    "metrics.tts": ("tts", {name: name for name in ("characters_count", "audio_duration")}),
}


def ringing_or_dialing_is_the_first_entry(log):
    for entry in log.entries:
        if (entry.type in ("call.ringing", "call.dialing")) != (entry is log.entries[0]):
            yield entry


def entries_come_in_the_order_in_which_they_happened(log):
    for earlier, later in pairwise(log.entries):
        if later.raw["seq"] != earlier.raw["seq"] + 1 or later.ts < earlier.ts:
            yield later


def all_that_is_said_and_heard_comes_after_call_started(log):
    return (e for e in log.entries if e.type.startswith(_CONVERSATION) and not e.call.started)


def nothing_about_the_conversation_follows_call_ended(log):
    return (e for e in log.entries if e.call.ended and e.type not in _AFTER_THE_END)


def the_summary_follows_the_end_and_the_score_seals_the_log(log):
    for end in log.of("call.ended"):
        if log.lacks(end, lambda each: each.type == "call.summary"):
            yield end
    for score in log.of("call.score"):
        if score is not log.entries[-1] or len(log.before(score, "call.summary")) != 1:
            yield score


def a_hangup_ends_the_call(log):
    ends_call = [each for each in log.of("tool.call") if each["name"] not in each.call.declared]
    for asked in log.of(">call.hangup") + [e for e in ends_call if e["name"] == "end_call"]:
        if log.lacks(asked, lambda each: each.type == "call.ended"):
            yield asked


def a_supervisors_end_is_at_once(log):
    for verb in log.of(">end"):
        if not any(e.has("call.ended", reason="supervisor_ended") for e in log.answers(verb)):
            yield verb


def a_call_ends_for_the_reason_that_it_gives(log):
    for end in log.of("call.ended"):
        happened = {
            "agent_hung_up": end.call.hanging_up or log.of("participant.left"),
            "supervisor_ended": log.of("supervisor.ended"),
            "transferred": end.call.bridged,
        }
        if not happened.get(end["reason"], True):
            yield end


def the_end_names_whose_action_it_was(log):
    for end in log.of("call.ended"):
        if end["ended_by"] != _ENDED_BY.get(end["reason"], end["ended_by"]):
            yield end
        if end["reason"] == "transferred" and not log.of(">call.transfer"):
            cold = any(each["mode"] == "cold" and each["ok"] for each in log.of("call.transferred"))
            if cold and end["ended_by"] != "supervisor":
                yield end


def duration_is_the_seconds_since_call_started(log):
    for end in log.of("call.ended"):
        start = next(iter(log.of("call.started")), end)
        if end["duration_s"] != approx(end.ts - start.ts, abs=0.5):
            yield end


def the_summary_repeats_the_end(log):
    for end, summary in zip(log.of("call.ended"), log.of("call.summary"), strict=False):
        if (summary["reason"], summary["duration_s"]) != (end["reason"], end["duration_s"]):
            yield summary


def the_summary_counts_both_sides_turns(log):
    turns = len(log.of("turn.user", "turn.agent"))
    return (summary for summary in log.of("call.summary") if summary["turns"] != turns)


def the_outcome_is_one_line_in_the_agents_words(log):
    """They are the hangup's reason, if there is one. A supervisor's words are not the agent's."""
    dictated = [each["text"] for each in log.of("supervisor.said")]
    spoken = [turn for turn in log.of("turn.agent") if turn["text"].strip()]
    own = [turn["text"] for turn in spoken if not any(says(turn, text) for text in dictated)]
    reasons = [each["reason"] for each in log.of(">call.hangup") if (each["reason"] or "").strip()]
    for summary in log.of("call.summary"):
        # The agent may have said the very words that a supervisor dictated.
        due = reasons[:1] or [*(own[-1:] or ["no reply"]), *_said_by_both(log, dictated)]
        if summary["outcome"] not in [" ".join(text.split()) for text in due]:
            yield summary


def _said_by_both(log, dictated):
    asked = [each["text"] for each in log.of(">agent.say")]
    asked.append((log.last.config.get("greeting") or {}).get("say"))
    asked += [
        each.call.open_tools.get(each["name"], {}).get("announce") for each in log.of("tool.call")
    ]
    return [text for text in asked if text in dictated]


def a_call_times_out_at_its_limit_and_not_before(log):
    """The limit counts from the ring, from the start, and in writing from each message."""
    for end in log.of("call.ended"):
        written = end.call.started and not log.spoken
        marks = ["call.ringing", "call.dialing", "call.started", *["turn.user"] * written]
        due = log.before(end, *marks)[-1].ts + (_WRITTEN_SILENCE_S if written else _LONGEST_CALL_S)
        if end.ts > due + 0.01 or (end["reason"] == "timeout" and end.ts < due - 0.01):
            yield end


def usage_is_the_sum_of_the_metrics(log):
    measured = Counter()
    for block in log.of(*_USAGE):
        stage, figures = _USAGE[block.type]
        for total, figure in figures.items():
            measured[f"{stage}_usage", total] += block[figure]
    for summary in log.of("call.summary"):
        billed = {
            (type_, total): sum(row[total] for row in summary["usage"] if row["type"] == type_)
            for type_, total in measured
        }
        priced = sum(row["usd"] for row in summary["cost"]["rows"])
        if (
            billed != approx(dict(measured), abs=1e-3)
            or abs(summary["cost"]["usd"] - priced) > 1e-5
        ):
            yield summary


def a_call_passes_if_no_judge_answered_broken(log):
    for score in log.of("call.score"):
        verdicts = Counter(row["verdict"] for row in score["judges"])
        decided = verdicts["held"] + verdicts["broken"]
        passed = not verdicts["broken"] if decided else None
        if (score["passed"], score["evals"] or 0) != (passed, decided + verdicts["classified"]):
            yield score


def call_attached_has_all_that_a_socket_needs_to_rebuild_the_call(log):
    for attached in log.of("call.attached"):
        state = [{}, *(each["state"] for each in log.before(attached, "state.changed"))][-1]
        code = [None, *(each["code"] for each in log.before(attached, "call.claimed"))][-1]
        started, seq = log.of("call.started")[0].data, attached.raw["seq"] - 1
        if not attached.has("call.attached", state=state, claimed=code, started=started, seq=seq):
            yield attached

"""A tool call, from its announcement to the reply that follows its result."""

import re

from .log import says
from .replies import SILENCERS

DEFAULT_TIMEOUT_S = 30


def _results(log):
    """Each tool call of the app's that has a result, with the tool's spec and that result."""
    results = {result["call_id"]: result for result in log.of("tool.result")}
    for asked in log.of("tool.call"):
        if (tool := asked.call.open_tools.get(asked["name"])) and asked["call_id"] in results:
            yield asked, tool, results[asked["call_id"]]


def a_tool_call_has_its_own_id_and_one_result_at_most(log):
    for asked in log.of("tool.call"):
        if any(each["call_id"] == asked["call_id"] for each in log.before(asked, "tool.call")):
            yield asked
    yield from (each for each in log.of("tool.result") if each["call_id"] not in each.call.running)


def a_tool_call_names_the_reply_that_it_belongs_to(log):
    return (asked for asked in log.of("tool.call") if not asked["speech_id"])


def a_tool_that_the_app_does_not_answer_fails_at_its_timeout(log):
    answered = {command["call_id"] for command in log.of(">tool.result")}
    for asked in log.of("tool.call"):
        specs = (asked.call.open_tools, asked.call.declared)
        stated = [each.get(asked["name"], {}).get("timeout_s") for each in specs]
        # An announced tool was chosen earlier, perhaps from another list.
        if asked["call_id"] in answered or _list_changed_under(log, asked):
            continue
        due = asked.ts + next(filter(None, [*stated, DEFAULT_TIMEOUT_S]))
        for end in log.after(asked, "tool.result", "call.ended"):
            if end.type == "call.ended" and end.ts > due + 0.5:
                yield asked
            if end["call_id"] == asked["call_id"]:
                failed = end["error"] and end["name"] == asked["name"] and abs(end.ts - due) < 0.5
                if asked["name"] in asked.call.declared and not failed:
                    yield end
                break


def _list_changed_under(log, asked):
    changes = log.before(asked, ">tools.set", ">session.configure")
    return any(asked in log.soon_after(change) and change.call.playing for change in changes)


def the_model_calls_only_the_tools_that_it_may_see(log):
    for asked in log.of("tool.call"):
        own = asked["name"] == "end_call" and asked.call.config.get("hangup") is not None
        if not (own or asked["name"] in asked.call.open_tools or _list_changed_under(log, asked)):
            yield asked


def tools_changed_lists_the_declared_tools_that_were_set(log):
    for entry in log.of("tools.changed"):
        if sorted(entry["visible"]) != sorted(entry.call.open_tools):
            yield entry


def a_tool_is_announced_before_it_is_called(log):
    for asked in log.of("tool.call"):
        tool = asked.call.open_tools.get(asked["name"], {})
        if tool.get("announce") and not _list_changed_under(log, asked):
            said = [
                turn for turn in log.before(asked, "turn.agent") if says(turn, tool["announce"])
            ]
            if not tool.get("quiet") and not said:
                yield asked


def a_result_is_read_back_unless_it_is_an_error(log):
    for asked, tool, result in _results(log):
        if not tool.get("confirm") or _list_changed_under(log, asked):
            continue
        values = {**asked["arguments"], "result": result["output"]}
        names = re.findall(r"\{\{(.*?)\}\}", tool["confirm"])
        if not all(isinstance(values.get(name), str) for name in names):
            continue
        text = re.sub(r"\{\{(.*?)\}\}", lambda name, v=values: v[name[1]], tool["confirm"])
        if result["error"] is None and not result.call.person_has_line:
            if log.lacks(result, lambda each, text=text: says(each, text), SILENCERS):
                yield result
        elif any(each.has("turn.agent", text=text) for each in log.answers(result)):
            yield result


def the_model_resumes_after_a_tools_result(log):
    for asked, _, result in _results(log):

        def resumes(each, id_=asked["speech_id"]):
            return each["speech_id"] == id_ or each.type == "metrics.realtime"

        if result.call.model_may_answer and log.lacks(result, resumes, SILENCERS):
            yield result

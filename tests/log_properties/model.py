"""What the model reads, and what becomes of its steps. These need `model.asked` frames."""

from .log import says
from .replies import SILENCERS


def the_model_reads_the_whole_history(log):
    """A result with no call_id tells the model that it asked for a tool that it cannot see."""
    for asked in log.of("model.asked"):
        happened = [
            [each["call_id"], each["output"], each["error"]]
            if each.type == "tool.result"
            else ["caller" if each.type == "turn.user" else "agent", each["text"]]
            for each in log.before(asked, "turn.user", "turn.agent", "tool.result")
            if each["name"] != "end_call" or "end_call" in each.call.declared
            if not (each.type == "turn.user" and each.call.held and not log.spoken)
        ]
        if [item for item in asked["history"] if item[0]] != happened:
            yield asked


def the_model_sees_the_open_tools_and_the_prompt(log):
    for asked in log.of("model.asked"):
        tools = {name: tool["description"] for name, tool in asked.call.open_tools.items()}
        seen = dict(asked["tools"])
        hangup = asked.call.config.get("hangup")
        own = hangup and "end_call" not in asked.call.declared
        if own and hangup["when"] not in seen.pop("end_call", ""):
            yield asked
        prompt = {each["name"]: each["text"] for each in log.before(asked, ">prompt.set")}
        if seen != tools or asked["prompt"] != prompt:
            yield asked


def an_instruction_reaches_the_model(log):
    told = [(each, each["instructions"]) for each in log.of(">agent.reply") if each.call.started]
    for start in log.of("call.started"):
        told.append((start, (start.call.config.get("greeting") or {}).get("reply")))
    for frame, text in told if log.of("model.asked") else ():
        if text and log.lacks(frame, lambda each, t=text: each.has("model.asked", instructions=t)):
            yield frame


def a_whisper_is_an_instruction_for_the_next_reply(log):
    pending = []
    for frame in log.of("supervisor.whispered", "model.asked"):
        if frame.type == "supervisor.whispered":
            pending.append(frame["text"])
        elif frame["whispers"] != pending:
            yield frame
        elif frame["text"] is not None:
            pending = []


def the_agent_resumes_after_a_whisper_or_a_release(log):
    for entry in log.of("supervisor.whispered", "supervisor.released"):
        call = log.frames[min(entry.index + 1, len(log.frames) - 1)].call
        owed = call.model_may_answer and not call.hanging_up
        if owed and log.lacks(entry, lambda each: each.type.startswith("metrics."), SILENCERS):
            yield entry


def the_model_is_not_asked_while_a_person_has_the_line_or_is_awaited(log):
    return (each for each in log.of("model.asked") if not each.call.model_may_answer)


def the_agent_is_thinking_while_the_model_is_asked(log):
    for asked in log.of("model.asked"):
        # Just after a turn, the next reply in the queue is about to begin.
        last = log.before(asked, "turn.agent", "agent.state")[-1]
        if not (asked.call.playing or last.type == "turn.agent" or last["state"] == "thinking"):
            yield asked


def the_models_words_are_said(log):
    for asked in log.of("model.asked"):
        text = asked["text"]
        if text and log.lacks(asked, lambda each, text=text: says(each, text), SILENCERS):
            yield asked


def the_agent_says_nothing_that_nobody_asked_for(log):
    for turn in log.of("turn.agent") if log.of("model.asked") else ():
        asked = log.before(turn, ">agent.say", ">say", "model.asked")
        texts = [each["text"] for each in asked]
        texts.append((turn.call.config.get("greeting") or {}).get("say"))
        tools = turn.call.declared.values()
        texts += [tool.get("announce") for tool in tools if not tool.get("quiet")]
        read_back = any(turn["text"][:4] == tool.get("confirm", "")[:4] for tool in tools)
        if not (read_back or any(says(turn, text) for text in texts if text is not None)):
            yield turn


def the_models_tool_call_is_made_with_its_arguments(log):
    for asked in log.of("model.asked"):
        if asked["tool"] in asked["tools"]:
            fields = {"name": asked["tool"], "arguments": asked["arguments"]}
            if log.lacks(asked, lambda each, f=fields: each.has("tool.call", **f), SILENCERS):
                yield asked


def a_model_that_asks_for_a_hidden_tool_is_told_so(log):
    for asked in log.of("model.asked"):
        if asked["tool"] and asked["tool"] not in asked["tools"]:
            logged = log.frames[asked.index + 1].has("error", code="refused")
            if logged != (asked["tool"] in asked.call.declared):
                yield asked
            for again in log.after(asked, "model.asked")[:1]:
                news = again["history"][len(asked["history"]) :]
                if not any(item[0] == "" and item[2] for item in news):
                    yield again


def each_request_to_the_model_is_measured(log):
    """A reply's block is written when it begins to play, which a dropped reply never does."""
    asked, blocks = log.of("model.asked"), log.of("metrics.llm", "metrics.realtime")
    played = [
        each
        for each in asked
        if each["tool"] or any(t["text"] and says(t, each["text"]) for t in log.of("turn.agent"))
    ]
    return played[len(blocks) :]


def a_request_counts_a_token_at_least_for_each_word_that_the_model_read(log):
    blocks = {block["speech_id"]: block for block in log.of("metrics.llm")}
    turns = {tuple(turn["text"].split()): turn["speech_id"] for turn in log.of("turn.agent")}
    for asked in log.of("model.asked"):
        said = [item[1] for item in asked["history"] if item[0] in ("caller", "agent")]
        read = [*said, *asked["prompt"].values(), *asked["whispers"], asked["instructions"] or ""]
        block = asked["text"] and blocks.get(turns.get(tuple(asked["text"].split())))
        if block and block["prompt_tokens"] < len(" ".join(read).split()):
            yield block
    yield from (block for block in log.of("metrics.llm") if block["completion_tokens"] < 1)

"""The turns of the two sides, and how they join."""

from collections import Counter, defaultdict

from .log import says

# After one of these, the model's reply is no longer owed.
SILENCERS = ("supervisor.took_over", "attention.requested", "call.transferred", "call.ended")


def _is_firm(log, first_word):
    """Whether the reply that begins with this word was asked for without interruptions."""
    greeting = log.entries[0].call.config.get("greeting") or {}
    asked = [each.data for each in log.of(">agent.say", ">agent.reply")]
    asked.append({"allow_interruptions": False, "instructions": greeting.get("reply")} | greeting)
    firm = [each for each in asked if each.get("allow_interruptions") is False]
    instructions = {each.get("instructions") for each in firm} - {None}
    texts = [each.get("text") or each.get("say") for each in firm]
    texts += [e["text"] for e in log.of("model.asked") if e["instructions"] in instructions]
    return any(text and text.split()[:1] == first_word.split()[:1] for text in texts)


def the_deltas_joined_are_the_reply_and_turn_agent_closes_it(log):
    deltas, joiner = defaultdict(list), " " if log.spoken else ""
    for entry in log.of("agent.transcript", "turn.agent", "call.ended"):
        if entry.type == "turn.agent":
            if joiner.join(deltas.pop(entry["speech_id"], ())) != entry["text"]:
                yield entry
        elif entry.type == "call.ended" and deltas:
            yield entry
        elif entry.has("agent.transcript", final=False):
            deltas[entry["speech_id"]].append(entry["text"])


def a_delta_is_one_word_or_token_and_is_ephemeral(log):
    for delta in log.of("agent.transcript"):
        if delta.raw["ephemeral"] == delta["final"] or (
            log.spoken and not delta["final"] and [delta["text"]] != delta["text"].split()
        ):
            yield delta


def one_reply_plays_at_a_time(log):
    for entry in log.of("agent.transcript", "turn.agent", "turn.user"):
        if entry.call.playing not in (None, entry["speech_id"]):
            yield entry


def a_speech_id_names_one_turn_of_the_callers(log):
    counts = Counter(turn["speech_id"] for turn in log.of("turn.user"))
    return (turn for turn in log.of("turn.user") if counts[turn["speech_id"]] > 1)


def a_turn_triggers_a_reply_with_its_speech_id(log):
    for turn in log.of("turn.user"):

        def joins(each, id_=turn["speech_id"]):
            return each["speech_id"] == id_ and each.type != "metrics.eou"

        call = turn.call
        owed = call.model_may_answer and not (call.held or call.hanging_up)
        # A speech-to-speech block has no speech_id, and may be all that a hidden tool leaves.
        if owed and log.lacks(turn, joins, (*SILENCERS, "metrics.realtime")):
            yield turn


def the_reply_to_a_turn_has_an_llm_block_with_its_speech_id(log):
    unmeasured = {turn["speech_id"] for turn in log.of("turn.user")}
    unmeasured -= {block["speech_id"] for block in log.of("metrics.llm")}
    for entry in [] if log.of("metrics.realtime") else log.of("turn.agent", "tool.call"):
        if entry["speech_id"] in unmeasured:
            yield entry


def every_reply_and_its_blocks_have_a_speech_id_that_no_other_reply_has(log):
    closed = set()
    for entry in log.of("metrics.llm", "metrics.tts", "turn.agent"):
        if not entry["speech_id"] or entry["speech_id"] in closed:
            yield entry
        if entry.type == "turn.agent":
            closed.add(entry["speech_id"])


def what_the_caller_says_becomes_a_turn(log):
    for words in log.of("caller.says"):
        call = words.call
        heard = not log.spoken or (call.hears("caller") and not call.held)
        lost = log.lacks(words, lambda each, t=words["text"]: each.has("turn.user", text=t))
        if heard and lost:
            yield words


def what_the_agent_is_told_to_say_lands_verbatim_or_gets_an_error(log):
    for command in log.of(">agent.say", ">agent.reply", ">say") if log.of("call.ended") else ():
        if not any(_settles(log, command, frame) for frame in log.frames[command.index :]):
            yield command


def say_and_reply_make_the_agent_speak_now(log):
    """So each has its turn or its error by the time that the call rests, with no tool running."""
    for command in log.of(">agent.say", ">agent.reply", ">say"):
        for frame in log.frames[command.index + 1 :]:
            if frame.after_pause and frame.call.started and not frame.call.running:
                yield command
            elif not _settles(log, command, frame):
                continue
            break


def _settles(log, command, frame):
    if frame.type != "turn.agent":
        return _is_its_error(command, frame)
    texts = [command["text"]] if command.type != ">agent.reply" else _replies_to(log, command)
    return texts is None or any(says(frame, text) for text in texts)


def _replies_to(log, command):
    """The model's words for an `agent.reply`, or None if its requests were not recorded."""
    steps = [e for e in log.of("model.asked") if e["instructions"] == command["instructions"]]
    return [step["text"] for step in steps if step["text"]] if steps else None


def a_reply_that_landed_gets_no_error(log):
    for command in log.of(">agent.say") if log.of("model.asked") else ():
        landed = any(
            turn["text"].split() == command["text"].split() for turn in log.of("turn.agent")
        )
        if landed and any(_is_its_error(command, frame) for frame in log.frames):
            yield command


def _is_its_error(command, frame):
    return frame.has("error", command=command.raw["type"], id=command.raw.get("id"))


def the_greeting_is_the_first_reply(log):
    for start in log.of("call.started"):
        text = (start.call.config.get("greeting") or {}).get("say")
        for first in log.of("turn.agent", "call.ended")[:1] if text and text.strip() else ():
            if first["reason"] != "app_detached" and not says(first, text):
                yield first


def interrupted_means_that_the_caller_cut_the_reply_short(log):
    for turn in log.of("turn.agent"):
        following = log.after(turn, "turn.user", "turn.agent", "call.ended")[:1]
        if turn["interrupted"] and not any(each.type == "turn.user" for each in following):
            yield turn


def a_reply_without_interruptions_is_not_cut_by_the_caller(log):
    for turn in log.of("turn.agent") if log.of("caller.says") else ():
        if turn["interrupted"] and turn["text"] and _is_firm(log, turn["text"]):
            yield turn


def the_caller_may_cut_any_other_reply_short(log):
    for words in log.of("caller.says"):
        call = words.call
        heard = not log.spoken or (call.hears("caller") and not call.held)
        for turn in log.after(words, "turn.agent")[:1] if heard and call.playing else ():
            if not turn["interrupted"] and not _is_firm(log, turn["text"]):
                yield words

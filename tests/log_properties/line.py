"""Hold, mute, attention and takeovers."""

_SETS = {
    ">call.hold": ("held", True),
    ">call.unhold": ("held", False),
    ">call.mute": ("muted", True),
    ">call.unmute": ("muted", False),
    "attention.requested": ("held", True),
    "attention.answered": ("held", False),
    "supervisor.took_over": ("held", False),
}


def hold_mute_and_attention_land_as_call_line(log):
    for cause in log.of(*_SETS):
        flag, value = _SETS[cause.type]
        landed = any(
            entry.has("call.line", **{flag: value}) or entry.type == "call.ended"
            for entry in log.answers(cause)
        )
        if getattr(cause.call, flag) != value and not landed:
            yield cause


def call_line_states_both_flags_after_one_changed(log):
    for entry in log.of("call.line"):
        was = {"held": entry.call.held, "muted": entry.call.muted}
        asked = [was | dict([_SETS[cause.type]]) for cause in log.before(entry, *_SETS)[-1:]]
        if entry.data == was or entry.data not in asked:
            yield entry


def attention_is_always_answered(log):
    for asked in log.of("attention.requested"):
        for outcome in log.after(asked, "attention.answered", "call.ended")[:1]:
            if outcome.type == "call.ended" or outcome.ts > asked.ts + asked["wait_s"] + 1:
                yield asked


def attention_answered_says_whether_a_supervisor_took_the_line(log):
    for answer in log.of("attention.answered"):
        if not answer.call.awaited or answer["ok"] != answer.call.supervised:
            yield answer
        elif answer["ok"]:
            if answer["by"] != log.before(answer, "supervisor.took_over")[-1]["by"]:
                yield answer
        elif answer["by"] or not answer["error"]:
            yield answer


def the_caller_waits_until_a_supervisor_takes_the_line_or_wait_s_passes(log):
    for asked in log.of("attention.requested"):
        for answer in log.after(asked, "attention.answered")[:1]:
            ends = any(entry.type == "call.ended" for entry in log.answers(answer))
            if not (answer["ok"] or ends) and answer.ts < asked.ts + asked["wait_s"] - 0.01:
                yield answer
    for taken in log.of("supervisor.took_over"):
        answered = any(entry.type == "attention.answered" for entry in log.answers(taken))
        if taken.call.awaited and not answered:
            yield taken


def the_agent_goes_quiet_in_a_takeover(log):
    """It still says what the supervisor has it say."""
    dictated = " ".join(each["text"] for each in log.of("supervisor.said"))
    for entry in log.of("agent.transcript", "tool.call"):
        if entry.call.supervised and (entry.type == "tool.call" or entry["text"] not in dictated):
            yield entry


def on_hold_the_agent_hears_nothing(log):
    """A written message is logged, and not answered."""
    answered = {each["speech_id"] for each in log.of("turn.agent", "tool.call")}
    for turn in log.of("turn.user"):
        if turn.call.held and turn["speech_id"] in answered:
            yield turn
    heard = {turn["text"] for turn in log.of("turn.user")}
    for words in log.of("caller.says"):
        if log.spoken and words.call.held and words["text"] in heard:
            yield words

"""Audio, transcripts, and the states of the two sides."""

from itertools import pairwise


def a_muted_or_held_agent_produces_no_audio(log):
    for entry in log.of("metrics.tts", "agent.transcript", "agent.state"):
        audio = entry.type == "metrics.tts" or (log.spoken and entry["state"] == "speaking")
        timed = entry["start"] is not None or entry["end"] is not None
        if (audio or timed) and not entry.call.audible:
            yield entry


def a_reply_that_is_heard_has_a_tts_block_and_word_timings(log):
    voiced = {block["speech_id"] for block in log.of("metrics.tts")}
    for delta in log.of("agent.transcript"):
        first = delta.call.audible and not (delta.call.playing or delta["final"])
        if first and not (delta["speech_id"] in voiced and delta["start"] == 0 and delta["end"]):
            yield delta


def words_are_logged_as_the_voice_plays_them(log):
    """A simulated voice may also take no time at all."""
    for earlier, later in pairwise(log.of("agent.transcript")):
        if later.call.playing and None not in (earlier["start"], later["start"]):
            length, waited = earlier["end"] - earlier["start"], later.ts - earlier.ts
            in_step = waited == 0 or abs(waited - length) < 1e-4
            if later["start"] != earlier["end"] or length <= 0 or not in_step:
                yield later


def a_reply_does_not_stall(log):
    return (frame for frame in log.frames if frame.after_pause and frame.call.playing)


def the_agent_is_speaking_while_its_words_are_heard(log):
    for delta in log.of("agent.transcript"):
        heard = delta["start"] is not None or not log.spoken
        if not delta["final"] and heard != (delta.call.agent_state == "speaking"):
            yield delta


def an_agent_at_rest_is_listening_idle_or_waiting_for_a_tool(log):
    for frame in log.frames:
        call = frame.call
        if frame.after_pause and call.started and not call.ended:
            left_out = log.spoken and (call.held or call.person_has_line)
            waiting = "idle" if left_out else "listening"
            if call.agent_state != ("thinking" if call.running else waiting):
                yield frame


def a_state_is_logged_when_it_changes(log):
    yield from (each for each in log.of("agent.state") if each["state"] == each.call.agent_state)
    yield from (each for each in log.of("user.state") if each["state"] == each.call.user_state)


def the_final_transcript_becomes_the_turn(log):
    for turn in log.of("turn.user") if log.spoken else ():
        heard = log.before(turn, "user.transcript")[-1:]
        fields = {"final": True, "text": turn["text"], "language": turn["language"]}
        if not any(each.has("user.transcript", **fields) for each in heard):
            yield turn


def an_interim_transcript_is_the_words_so_far_of_a_caller_who_is_speaking(log):
    for interim, later in pairwise(log.of("user.transcript")):
        if not interim["final"]:
            so_far = " ".join(later["text"].split()).startswith(interim["text"]) and interim["text"]
            speaking = interim.call.user_state == "speaking" and interim.raw["ephemeral"]
            if not (so_far and speaking and interim["language"] == later["language"]):
                yield interim


def a_spoken_turn_is_measured_and_joined_to_its_eou_block(log):
    closed = {block["speech_id"] for block in log.of("metrics.eou")}
    for turn in log.of("turn.user"):
        language = turn.call.config.get("language") if log.spoken else None
        if (
            (turn["speech_id"] in closed) != log.spoken
            or turn["language"] != language
            or turn.call.user_state == "speaking"
        ):
            yield turn


def the_interruption_detector_reports_each_spoken_interruption(log):
    cuts = [turn for turn in log.of("turn.agent") if turn["interrupted"] and log.spoken]
    reports = log.of("metrics.interruption")
    return cuts[len(reports) :] + ([] if log.spoken else reports)

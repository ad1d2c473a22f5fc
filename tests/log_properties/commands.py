"""What a command lands as, and when it is refused."""

import hashlib
import json
import re

# The entry that a command lands as at once, and the fields that the entry repeats.
_LANDS_AS = {
    ">call.attention": ("attention.requested", "reason", "wait_s"),
    ">call.callback": ("callback.requested", "number", "when", "note"),
    ">call.claim": ("call.claimed", "code"),
    ">call.event": ("event.received", "name", "data"),
    ">call.log": ("custom", "name", "data"),
    ">participant.mute": ("track.unpublished", "identity"),
    ">participant.remove": ("participant.left", "identity"),
    ">prompt.set": ("prompt.changed", "name"),
    ">room.send": ("room.sent", "topic", "to"),
    ">state.set": ("state.changed", "state"),
    ">tool.result": ("tool.result", "call_id", "output", "error"),
    ">tools.set": ("tools.changed",),
    ">say": ("supervisor.said", "text"),
    ">whisper": ("supervisor.whispered", "text"),
    ">takeover": ("supervisor.took_over",),
    ">release": ("supervisor.released",),
    ">transfer": ("supervisor.transferred", "to"),
    ">end": ("supervisor.ended", "reason"),
}
_VERBS = (">say", ">whisper", ">takeover", ">release", ">transfer", ">end")
_UNASKED = ("call.claimed", "event.received", "track.unpublished", "participant.left")
_UNASKED += ("state.changed", "tool.result")


def an_accepted_command_lands_as_its_event(log):
    for command in log.of(*_LANDS_AS):
        type_, *names = _LANDS_AS[command.type]
        fields = {name: command[name] for name in names}
        if sum(entry.has(type_, **fields) for entry in log.answers(command)) != 1:
            yield command


def a_commands_event_does_not_come_unasked(log):
    for command, (type_, *_) in _LANDS_AS.items():
        if type_ not in _UNASKED:
            yield from log.of(type_)[len(log.of(command)) :]


def a_verb_lands_before_the_session_acts_on_it(log):
    for verb in log.of(*_VERBS):
        first, by = next(log.answers(verb), verb), verb.raw["data"].get("by")
        if first.type != _LANDS_AS[verb.type][0] or (by and first["by"]["id"] != by["id"]):
            yield verb


def a_transfer_or_an_invitation_says_how_it_went(log):
    for command in log.of(">call.transfer", ">transfer", ">room.invite"):
        invites = command.type == ">room.invite"
        outcomes = ("participant.joined", "error") if invites else ("call.transferred",)
        told = [
            each for each in log.after(command, *outcomes) if each["to"] in (None, command["to"])
        ]
        if not told and log.of("call.ended"):
            yield command


def a_transfer_has_the_mode_asked_for_or_the_one_that_fits_the_channel(log):
    for verb in log.of(">transfer"):
        fitting = "cold" if log.entries[0]["channel"] == "phone" else "warm"
        for entry in log.answers(verb):
            at_once = entry.type.endswith(".transferred") and entry.ts == verb.ts
            if at_once and entry["mode"] != (verb["mode"] or fitting):
                yield entry


def session_configure_lands_as_each_part_that_was_sent(log):
    for command in log.of(">session.configure"):
        landed = {entry.type for entry in log.answers(command)}
        for part, type_ in (("state", "state.changed"), ("config", "agent.configured")):
            if command[part] is not None and type_ not in landed:
                yield command


def a_prompt_is_logged_as_its_hash_and_length(log):
    for command, entry in zip(log.of(">prompt.set"), log.of("prompt.changed"), strict=False):
        digest = hashlib.sha256(command["text"].encode()).hexdigest()
        if (entry["hash"], entry["chars"]) != (digest, len(command["text"])):
            yield entry


def room_sent_has_the_payloads_size(log):
    for command, entry in zip(log.of(">room.send"), log.of("room.sent"), strict=False):
        text = json.dumps(command["data"], separators=(",", ":"), ensure_ascii=False)
        # JSON has several spellings of an exponent, and the protocol picks none.
        if not re.search(r"\de[+-]\d", text) and entry["bytes"] != len(text.encode()):
            yield entry


def absent_changed_means_compare_yourself(log):
    def written(state):
        return {(key, json.dumps(value, sort_keys=True)) for key, value in state.items()}

    for command in log.of(">state.set"):
        old = [{}, *(each["state"] for each in log.before(command, "state.changed"))][-1]
        differing = sorted({key for key, _ in written(old) ^ written(command["state"])})
        changed = differing if command["changed"] is None else command["changed"]
        if not any(entry.has("state.changed", changed=changed) for entry in log.answers(command)):
            yield command


def a_states_cause_is_the_running_tool_or_the_event_just_received(log):
    for command in log.of(">state.set"):
        calls = log.before(command, "tool.call")
        causes = [
            {"kind": "event", "name": last["name"], "seq": last.raw["seq"]}
            for last in log.before(
                command, "event.received", "turn.user", "turn.agent", "tool.call", "state.changed"
            )[-1:]
            if last.type == "event.received"
        ] + [
            {"kind": "tool", "tool": each["name"], "call_id": each["call_id"]}
            for each in calls
            if each["call_id"] in command.call.running
        ]
        cause = command["cause"] or (causes[-1] if causes else None)
        if not any(entry.has("state.changed", cause=cause) for entry in log.answers(command)):
            yield command


def a_command_is_refused_exactly_when_the_line_forbids_it(log):
    for command in log.commands:
        call, code = command.call, command.refusal and command.refusal["code"]
        forbidden = {
            ">agent.say": call.person_has_line,
            ">agent.reply": not call.model_may_answer,
            ">call.attention": call.supervised or call.awaited,
            ">call.hold": call.held,
            ">call.unhold": call.awaited or not call.held,
            ">call.mute": not log.spoken or call.muted,
            ">call.unmute": not log.spoken or not call.muted,
            ">takeover": call.supervised,
            ">release": not call.supervised,
            ">whisper": False,
            ">tool.result": command["call_id"] not in call.running,
        }.get(command.type)
        if call.started and not call.ended and forbidden not in (None, bool(code)):
            yield command


def touch_tones_need_a_phone_leg_and_are_digits_or_pauses(log):
    for command in log.commands:
        if command.type == ">call.dtmf" and command.call.started and not command.call.ended:
            leg = log.entries[0]["channel"] == "phone" or "sip" in command.call.present.values()
            if bool(command.refusal) == (leg and set(command["digits"]) <= set("0123456789*#,")):
                yield command


def a_refusal_leaves_the_calls_log_alone(log):
    for command in log.commands:
        if command.refusal and log.frames[command.index + 1] is not command.refusal:
            yield command


def an_error_in_the_log_answers_a_command_or_a_closed_tool(log):
    for error in log.of("error"):
        sent = {each.raw["type"] for each in log.commands if each.index < error.index}
        closed = error.call.declared.keys() - error.call.open_tools.keys()
        if error["command"] not in sent and not (error["code"] == "refused" and closed):
            yield error


def an_error_says_why_in_words(log):
    for frame in log.frames:
        if frame.type == "error" and " " not in frame["message"]:
            yield frame
    for outcome in log.of("attention.answered", "call.transferred"):
        if not outcome["ok"] and " " not in (outcome["error"] or ""):
            yield outcome

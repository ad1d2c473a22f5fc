"""The oracle's verdict on a well-formed command: the codes that may refuse it, or none."""

import re

from pinecall_wire import COMMANDS

from .gateway_call_model import digits

DEFAULT_BLOCKS = ("identity", "knowledge", "tools", "view")
MAX_SAID_CHARS = 20_000
NEED_VOICE = {"call.mute", "call.unmute", "call.dtmf", "room.invite", "room.send"}
NEED_VOICE |= {"participant.mute", "participant.remove"}
NEED_START = NEED_VOICE | {"call.hold", "call.unhold", "call.transfer", "call.attention"}
NEED_START |= {"supervisor.verb"}


def refusals(model, socket, frame):
    """More than one only where several causes hold, and the protocol ranks none first."""
    type_, agent, data = frame["type"], frame["agent"], frame["data"]
    if type_ not in ("ping", "agent.register") and not model.holding(socket, agent):
        return {"bad_shape"}
    if COMMANDS[type_].scope == "agent":
        causes = _agent_causes(model, agent, type_, data)
    else:
        call = model.calls.get(frame["call"])
        if call is None or call.agent != agent:
            return {"no_session"}
        if call.now.ended and not (
            type_ == "call.done" or (type_ == "call.log" and call.awaits_done)
        ):
            return {"no_session"}
        if type_ in NEED_START and not call.now.started:
            return {"bad_shape"}
        if type_ in NEED_VOICE and not call.spoken:
            return {"refused"}
        causes = _call_causes(model, call, type_, data)
    return {code for code, holds in causes.items() if holds}


def _numbers(routes):
    return {digits(route["number"]) for route in routes if route["number"]}


def _is_unsound(config):
    tools, blocks = config.get("tools") or [], config.get("prompt") or []
    voice, turn, memory = (config.get(key) or {} for key in ("voice", "turn", "memory"))
    regions = [block["region"] for block in blocks]
    return (
        any(len({each["name"] for each in named}) < len(named) for named in (tools, blocks))
        or any(map(_is_unsound_tool, tools))
        or regions != sorted(regions, reverse=True)
        or (voice and not voice.get("voice_id") and not voice.get("name"))
        or turn.get("eager_eot_threshold", 0) > turn.get("eot_threshold", 1)
        or any(item in memory.get("forget", ()) for item in memory.get("remember", ()))
    )


def _is_unsound_tool(tool):
    arguments = set(tool["parameters"].get("properties", ()))
    unconfirmed = tool.get("side_effect") == "irreversible" and not tool.get("confirm")
    return unconfirmed or "say" in arguments or not arguments.issuperset(tool.get("pii", ()))


def _agent_causes(model, agent, type_, data):
    match type_:
        case "agent.register":
            others = [held for held in model.holdings if held.agent != agent]
            taken = _numbers(route for held in others for route in held.fields["routes"])
            return {"refused": taken & _numbers(data["routes"])}
        case "agent.configure":
            return {"bad_shape": _is_unsound(data["config"])}
        case "call.dial":
            phones = [route for route in model.routes(agent) if route["channel"] == "phone"]
            return {
                "bad_shape": "from" not in data and not _numbers(phones),
                "refused": digits(data["to"]) in model.do_not_call,
            }
        case "dev.answer":
            _, asked, _ = model.dev_requests.get(data["id"], (None, None, None))
            return {"no_session": asked != agent}
    return {}


def _call_causes(model, call, type_, data):
    if type_ == "supervisor.verb":
        type_, data = data["verb"]["verb"], data["verb"]
    match type_:
        case "agent.say":
            return {"bad_shape": call.now.person_has_line or len(data["text"]) > MAX_SAID_CHARS}
        case "say":
            return {"bad_shape": len(data["text"]) > MAX_SAID_CHARS}
        case "agent.reply":
            return {"bad_shape": call.now.person_has_line or call.now.awaited}
        case "call.attention":
            return {"bad_shape": call.now.supervised or call.now.awaited}
        case "takeover":
            return {"bad_shape": call.now.supervised}
        case "release":
            return {"bad_shape": not call.now.supervised}
        case "session.configure":
            return {"bad_shape": _is_unsound(data.get("config", {}))}
        case "prompt.set":
            return {"bad_shape": data["name"] not in (*DEFAULT_BLOCKS, *call.declared("prompt"))}
        case "call.event":
            return {"bad_shape": not call.accepts_event(data["name"], "app")}
        case "call.opt_out":
            return {"bad_shape": call.far_number is None}
        case "call.claim":
            return {"no_code": not model.can_claim(call, data["code"])}
        case "tool.result":
            return {"no_session": data["call_id"] not in call.waiting_tools}
    return _line_causes(model, call, type_, data)


def _line_causes(model, call, type_, data):
    """For the commands that act on the phone line or the room."""
    match type_:
        case "call.hold":
            return {"bad_shape": call.now.held}
        case "call.unhold":
            return {"bad_shape": call.now.awaited or not call.now.held}
        case "call.mute" | "call.unmute":
            return {"bad_shape": call.now.muted == (type_ == "call.mute")}
        case "transfer" if not call.spoken:
            return {"refused": True}
        case "room.invite" if data["kind"] == "sip" and not re.fullmatch(r"\+\d+", data["to"]):
            return {"bad_shape": True}
        case "call.transfer" | "transfer" | "room.invite":
            return {"refused": digits(data["to"]) in model.do_not_call}
        case "call.dtmf":
            legs = call.channel == "phone" or "sip" in call.now.present.values()
            return {"room_verb_failed": not legs or re.search(r"[^0-9*#,]", data["digits"])}
        case "room.send":
            return {"room_verb_failed": "to" in data and data["to"] not in call.now.present}
        case "participant.mute":
            return {"room_verb_failed": data["identity"] not in call.now.microphones}
        case "participant.remove":
            return {"room_verb_failed": data["identity"] not in call.now.present}
    return {}

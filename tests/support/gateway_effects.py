"""What the oracle expects of an accepted command."""

import hashlib
import json
import re

from .gateway_call_model import EVENTUALLY, Owed, digits
from .gateway_model import Holding
from .gateway_pins import NOTICE


def on_agent(model, socket, frame, new_call):
    """Returns the answers that the socket must get."""
    agent, data, now = frame["agent"], frame["data"], model.now
    match frame["type"]:
        case "ping":
            return [Owed("pong", now, {"ts": now})]
        case "agent.register":
            if before := model.holding(socket, agent):
                model.holdings.remove(before)
            model.holdings.append(Holding(socket, agent, data))
            model.hand_on(agent, None)
            routes = data["routes"] or [{"channel": "web", "number": None}]
            return [Owed("agent.registered", now, {"app": socket, "routes": routes})]
        case "agent.configure":
            model.configs.setdefault(agent, {}).update(data["config"])
            return [Owed("agent.configured", now, {"changed": sorted(data["config"])})]
        case "agent.drain":
            model.holding(socket, agent).draining = True
            handed, parked = model.hand_on(agent, socket)
            return [Owed("agent.draining", now, {"handed": handed, "parked": parked})]
        case "dev.answer":
            del model.dev_requests[data["id"]]
        case "call.dial":
            facts = {"channel": "phone", "spoken": True, "far_number": data["to"], "inbound": False}
            call = model.open_call(new_call, agent, server=model.taker(agent, socket), **facts)
            call.owe("call.dialing", now, **{k: data[k] for k in ("to", "from") if k in data})
            outcome, due = model.far_end(data["to"])
            if outcome == "answers":
                call.owe("call.started", due, direction="outbound")
            else:
                call.owe("call.ended", due, reason=outcome, duration_s=0)
        case unknown:
            raise AssertionError(f"the oracle does not know {unknown}")
    return []


def on_call(model, frame):
    call, data, now = model.calls[frame["call"]], frame["data"], model.now
    match frame["type"]:
        case "agent.say" | "agent.reply":
            firm = data.get("allow_interruptions") is False
            call.has_firm_replies |= firm and data.get("text") != NOTICE
            _speak(call, now, data.get("text"))
        case "call.hold" | "call.unhold":
            call.set_line(now, held=frame["type"] == "call.hold")
        case "call.mute" | "call.unmute":
            call.set_line(now, muted=frame["type"] == "call.mute")
        case "call.attention":
            call.wants_person = True
            call.owe("attention.requested", now, **data)
            call.set_line(now, held=True)
            call.owe("attention.answered", now + data["wait_s"], ok=False, by=None)
        case "call.callback":
            call.owe("callback.requested", now, via="agent", call=call.id, **data)
        case "call.claim":
            model.claim(call, data["code"], "agent")
        case "call.done":
            call.awaits_done = False
        case "call.dtmf":
            pass
        case "call.event":
            call.owe("event.received", now, source="app", **data)
        case "call.hangup":
            due = EVENTUALLY if call.paced and call.started else now
            call.owe("call.ended", due, reason="agent_hung_up", ended_by="agent")
        case "call.log":
            call.owe("custom", now, **data)
        case "call.opt_out":
            model.do_not_call.add(digits(call.far_number))
        case "call.transfer":
            _transfer(model, call, data)
        case "participant.mute":
            call.owe("track.unpublished", now, source="microphone", **data)
        case "participant.remove":
            model.depart(call, data["identity"])
        case "prompt.set":
            digest = hashlib.sha256(data["text"].encode()).hexdigest()
            call.owe("prompt.changed", now, name=data["name"], hash=digest, chars=len(data["text"]))
        case "room.invite":
            outcome, due = model.far_end(data["to"])
            if outcome == "answers":
                kind = "sip" if data["kind"] == "sip" else "listener"
                rejoins = kind == "sip" and f"sip_+{digits(data['to'])}" == call.caller
                call.owe("participant.joined", due, kind="caller" if rejoins else kind)
            else:
                call.owe("error", due, code="room_verb_failed", command="room.invite")
        case "room.send":
            text = json.dumps(data["data"], separators=(",", ":"), ensure_ascii=False)
            # JSON has several spellings of an exponent, and the protocol picks none.
            size = {} if re.search(r"\de[+-]\d", text) else {"bytes": len(text.encode())}
            call.owe("room.sent", now, topic=data["topic"], to=data.get("to"), **size)
        case "session.configure":
            if "state" in data:
                _set_state(call, now, {"state": data["state"]})
            if "config" in data:
                call.config.update(data["config"])
                call.owe("agent.configured", now, changed=sorted(data["config"]))
        case "state.set":
            _set_state(call, now, data)
        case "supervisor.verb":
            _supervise(model, call, data["by"], data["verb"])
        case "tool.result":
            call.forgive("tool.result", call_id=data["call_id"])
            call.owe("tool.result", now, **data)
        case "tools.set":
            call.shown = sorted(
                {tool["name"] for tool in data["tools"]} & {*call.declared("tools")}
            )
            call.owe("tools.changed", now, visible=call.shown)
        case unknown:
            raise AssertionError(f"the oracle does not know {unknown}")


def _speak(call, now, text):
    """`text` is None when the model decides, and it may call a tool in place of speaking."""
    if text is None and call.tools_in_script:
        return
    # A reply that waits its turn may be cut with the one ahead, so only one of them is sure.
    call.forgive("turn.agent")
    if call.paced or not call.started:
        call.owe("turn.agent", EVENTUALLY)
    elif text is None or call.caller_cuts_in:
        call.owe("turn.agent", now)
    else:
        words = " ".join(text.split()) if call.spoken else text
        call.owe("turn.agent", now, text=words, interrupted=False)


def _speak_if_free(call, now):
    hanging_up = any(owed.type == "call.ended" for owed in call.owed)
    if not (call.person_has_line or call.wants_person or hanging_up):
        _speak(call, now, None)


def _set_state(call, now, data):
    def written(state, key):
        return key in state and json.dumps(state[key], sort_keys=True)

    old, new = call.state, data["state"]
    differing = sorted(key for key in {*old, *new} if written(old, key) != written(new, key))
    call.state = new
    cause = data.get("cause") or call.cause
    call.owe("state.changed", now, **{"changed": differing, **data, "cause": cause})


def _mode(call, data):
    return data.get("mode") or ("cold" if call.channel == "phone" else "warm")


def _transfer(model, call, data):
    mode = _mode(call, data)
    no_leg = mode == "cold" and call.channel != "phone"
    if not call.spoken or no_leg or call.transferring or call.bridged_to:
        call.owe("call.transferred", model.now, to=data["to"], ok=False)
        return
    if call.first_word is None:
        outcome, due = model.far_end(data["to"])
        call.owe("call.transferred", due, to=data["to"], mode=mode, ok=outcome == "answers")
    else:
        call.owe("call.transferred", EVENTUALLY, to=data["to"], mode=mode)
    call.transferring = call.owed[-1]


def _supervise(model, call, by, verb):
    now = model.now
    match verb["verb"]:
        case "say":
            call.owe("supervisor.said", now, by=by, text=verb["text"])
            _speak(call, now, verb["text"])
        case "whisper":
            call.owe("supervisor.whispered", now, by=by, text=verb["text"])
            _speak_if_free(call, now)
        case "takeover":
            call.supervised = True
            call.owe("supervisor.took_over", now, by=by)
            call.forgive("turn.agent")
            if call.wants_person:
                call.forgive("attention.answered")
                call.owe("attention.answered", now, ok=True, by=by)
            call.set_line(now, held=False)
        case "release":
            call.supervised = False
            call.owe("supervisor.released", now, by=by)
            _speak_if_free(call, now)
        case "transfer":
            call.owe("supervisor.transferred", now, by=by, to=verb["to"], mode=_mode(call, verb))
            _transfer(model, call, verb)
        case "end":
            call.owe("supervisor.ended", now, by=by, reason=verb.get("reason"))
            call.owe("call.ended", now, reason="supervisor_ended", ended_by="supervisor")
        case unknown:
            raise AssertionError(f"the oracle does not know the verb {unknown}")

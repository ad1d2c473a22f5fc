"""What the oracle expects of an accepted command."""

from .gateway_call_model import Owed, digits
from .gateway_model import Holding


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
    """Only what depends on the world outside the call. The properties judge the rest."""
    call, data = model.calls[frame["call"]], frame["data"]
    call.record(frame | {"ts": model.now})
    match frame["type"]:
        case "call.claim":
            model.claim(call, data["code"], "agent")
        case "call.done":
            call.awaits_done = False
        case "call.opt_out":
            model.do_not_call.add(digits(call.far_number))
        case "participant.remove":
            model.depart(call, data["identity"])
        case "room.invite":
            outcome, due = model.far_end(data["to"])
            if outcome == "answers":
                call.owe("participant.joined", due)
            else:
                call.owe("error", due, code="room_verb_failed", command="room.invite")
        case "call.transfer" if call.spoken and data.get("mode") is None and call.is_free():
            outcome, due = model.far_end(data["to"])
            call.owe("call.transferred", due, to=data["to"], ok=outcome == "answers")

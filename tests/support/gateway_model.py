"""The oracle's picture of the world: who holds which agent, and who serves which call.

Written from the protocol and gateway/README.md, on plain JSON. It imports nothing of the gateway.
"""

from dataclasses import dataclass, field

from .gateway_call_model import Call, digits

DONE_WAIT_S, DEV_TIMEOUT_S, CLAIM_TRIES = 3, 120, 3


@dataclass
class Holding:
    socket: str
    agent: str
    fields: dict
    draining: bool = False

    @property
    def takes(self):
        return self.fields.get("takes_unclaimed", True) and not self.draining


@dataclass
class Model:
    now: float
    open_sockets: set = field(default_factory=set)
    holdings: list = field(default_factory=list)
    configs: dict = field(default_factory=dict)
    calls: dict = field(default_factory=dict)
    do_not_call: set = field(default_factory=set)
    far_ends: dict = field(default_factory=dict)
    code_expiries: dict = field(default_factory=dict)
    dev_requests: dict = field(default_factory=dict)

    def holders(self, agent):
        """Newest first."""
        return [holding for holding in reversed(self.holdings) if holding.agent == agent]

    def holding(self, socket, agent):
        return next((held for held in self.holders(agent) if held.socket == socket), None)

    def taker(self, agent, named=None):
        holding = self.holding(named, agent)
        if holding and not holding.draining:
            return named
        return next((held.socket for held in self.holders(agent) if held.takes), None)

    def routes(self, agent):
        return [route for held in self.holders(agent) for route in held.fields["routes"]]

    def far_end(self, destination):
        outcome, after_s = self.far_ends.get(digits(destination), ("answers", 0))
        return outcome, self.now + after_s

    def can_claim(self, call, code):
        return call.tries < CLAIM_TRIES and self.code_expiries.get((call.agent, code), 0) > self.now

    def claim(self, call, code, via):
        if self.can_claim(call, code):
            del self.code_expiries[call.agent, code]
            call.owe("call.claimed", self.now, code=code, via=via)
        call.tries += 1

    def open_call(self, id_, agent, **facts):
        call = self.calls[id_] = Call(id_, agent, **facts)
        call.record(
            {"type": "agent.configure", "data": {"config": {**self.configs.get(agent, {})}}}
        )
        return call

    def hand_on(self, agent, leaving):
        """Moves the calls of a socket, or the parked ones. Returns how many were handed, parked."""
        taker = self.taker(agent)
        calls = [
            call
            for call in self.calls.values()
            if call.agent == agent and call.server == leaving and not call.now.ended
        ]
        for call in calls:
            call.server = taker
            if taker and call.now.started:
                call.owe("call.attached", self.now, app=taker)
                for entry, sockets in call.waiting_tools.values():
                    call.resend.append(entry)
                    sockets.add(taker)
        return (len(calls), 0) if taker else (0, len(calls))

    def close(self, socket):
        self.open_sockets.remove(socket)
        agents = [held.agent for held in self.holdings if held.socket == socket]
        self.holdings = [held for held in self.holdings if held.socket != socket]
        for agent in agents:
            self.hand_on(agent, socket)

    def depart(self, call, identity):
        call.owe("participant.left", self.now, identity=identity)
        if call.now.present[identity] == "caller":
            reason = {"reason": "transferred"} if call.now.bridged else {}
            call.owe("call.ended", self.now, **reason)

    def settle(self):
        """What follows from time and from the entries just read."""
        busy = {
            socket
            for call in self.calls.values()
            for _, sockets in call.waiting_tools.values()
            for socket in sockets
        }
        drained = {held.socket for held in self.holdings if held.draining}
        for socket in drained - busy - {held.socket for held in self.holdings if not held.draining}:
            self.close(socket)
        self.dev_requests = {
            id_: (socket, agent, asked_at)
            for id_, (socket, agent, asked_at) in self.dev_requests.items()
            if socket in self.open_sockets and self.now < asked_at + DEV_TIMEOUT_S
        }
        for call in self.calls.values():
            late = [owed for owed in call.owed if owed.due <= self.now]
            assert not late, f"{call.id} never logged {late}"
            if call.now.ended:
                call.awaits_done &= (
                    call.server in self.open_sockets and self.now < call.ended_at + DONE_WAIT_S
                )
                assert call.sealed != call.awaits_done, f"the seal is early or late: {call}"

    def read(self, entry):
        call = self.calls[entry["call"]]
        call.read(entry)
        if entry["type"] == "call.ended":
            holding = self.holding(call.server, call.agent)
            call.awaits_done = bool(holding and holding.fields.get("says_done"))

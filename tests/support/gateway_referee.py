"""Plays each step on a gateway, and holds all that it wrote against the oracle."""

import json
from collections import Counter
from contextlib import suppress

from log_properties import require_none

from pinecall_gateway import Gateway
from pinecall_wire import COMMANDS
from wiresmith.conversation.checker import Conversation

from . import gateway_effects as effects
from .gateway_call_model import Owed
from .gateway_model import Model
from .gateway_verdicts import refusals
from .specs import pinecall_spec

ACCEPTED = "accepted"
LONGER_THAN_ANY_WAIT_S = 100_000
DISPATCHERS = Conversation(pinecall_spec(), strict=True).dispatchers


def conversation(from_start):
    return Conversation(pinecall_spec(), True, from_start, dispatchers=DISPATCHERS)


def checked(talk, entry):
    violations = talk.event(entry).violations
    assert not violations, f"{violations} in {entry}"
    return entry


class Run:
    """A gateway, with its sockets and calls by id, so that a step can be played on another."""

    def __init__(self, seed):
        self.gateway = Gateway(seed)
        self.apps = {}

    def connect(self):
        app = self.gateway.connect()
        self.apps[app.id] = app
        return app.id

    def call_logs(self):
        shared = self.gateway.shared
        return {id_: shared.call_log(id_).entries for id_ in (*shared.calls, *shared.sealed)}

    def agent_logs(self):
        return {slug: agent.log.entries for slug, agent in self.gateway.shared.agents.items()}

    def bytes_written(self):
        received = {id_: app.entries for id_, app in self.apps.items()}
        return self.call_logs(), self.agent_logs(), received

    def all_but_refusals(self):
        """Refusals take their `seq` from the agent's log, so that is left out there."""
        own = [
            {**json.loads(entry.text), "seq": None}
            for _, entries in sorted(self.agent_logs().items())
            for entry in entries
            if entry.type != "error"
        ]
        return self.call_logs(), own


class Referee:
    def __init__(self, seed, reached):
        self.seed, self.reached = seed, reached
        self.run = Run(seed)
        self.model = Model(self.run.gateway.now)
        self.steps, self.refused_steps = [], set()
        self.entries_read, self.heard = Counter(), {}
        # An agent's log repeats the refusals that its sockets got, so it is followed apart.
        self.traffic, self.agent_logs = (
            conversation(from_start=True),
            conversation(from_start=False),
        )

    def play(self, step):
        self.steps.append(step)
        return step(self.run)

    def on_call(self, call, method, *args, **fields):
        self.play(lambda run: getattr(run.gateway.call(call.id), method)(*args, **fields))

    def on_gateway(self, method, *args, **fields):
        return self.play(lambda run: getattr(run.gateway, method)(*args, **fields))

    def connect(self):
        socket = self.play(Run.connect)
        self.model.open_sockets.add(socket)
        return socket

    def advance(self, seconds):
        self.on_gateway("advance", seconds)
        self.model.now += seconds
        self.check()

    def send(self, socket, frame, sent=None):
        """Sends a well-formed command. `sent` is the same one, with nulls for absent fields."""
        model, type_, text = self.model, frame["type"], json.dumps(sent or frame)
        if codes := refusals(model, socket, frame):
            if codes == {"no_code"}:
                model.calls[frame["call"]].tries += 1
            error = self.send_refused(socket, text, codes, type_)
            assert (error.get("command"), error.get("id")) == (type_, frame.get("id")), error
            return
        read = self.traffic.command(sent or frame)
        # A walk also answers requests that nobody made, to see what the gateway does.
        violations = [each for each in read.violations if each.kind != "stray reply"]
        assert not violations and read.sent.allowed, f"the spec forbids {frame}"
        self.play(lambda run: run.apps[socket].send_text(text))
        answers = []
        if COMMANDS[type_].scope == "agent":
            new_call = next(iter(self.run.call_logs().keys() - model.calls.keys()), None)
            answers = effects.on_agent(model, socket, frame, new_call)
        else:
            effects.on_call(model, frame)
        self.check({socket: answers})
        self.reached.add((type_, ACCEPTED))
        if type_ == "supervisor.verb":
            self.reached.add((type_, frame["data"]["verb"]["verb"]))

    def send_refused(self, socket, text, codes, type_=None):
        with suppress(ValueError, RecursionError):
            self.traffic.command(json.loads(text))
        self.play(lambda run: run.apps[socket].send_text(text))
        self.check({socket: [Owed("error", self.model.now, {"recoverable": True})]}, quiet=True)
        error = json.loads(self.run.apps[socket].entries[-1].text)["data"]
        assert error["code"] in codes, f"expected {codes}, got {error}"
        if type_ in COMMANDS:
            assert error["code"] in COMMANDS[type_].refusals, f"the spec does not list {error}"
            self.reached.add((type_, error["code"]))
        # A refused claim uses up a try.
        if error["code"] != "no_code":
            self.refused_steps.add(len(self.steps) - 1)
        return error

    def check(self, answers=None, *, quiet=False):
        """`answers` has, by socket, the entries outside any call that it must have received."""
        model, answers = self.model, answers or {}
        received = self._newly_received()
        for socket, entries in received.items():
            got, owed = [e for e in entries if e["call"] is None], answers.get(socket, [])
            assert len(got) == len(owed), f"{socket} got {got}, not {owed}"
            assert all(map(Owed.paid_by, owed, got)), f"{socket} got {got}, not {owed}"
        for agent, entries in self.run.agent_logs().items():
            for entry in entries[self.entries_read[agent] :]:
                self.entries_read[agent] += 1
                own = checked(self.agent_logs, json.loads(entry.text))
                assert (own["agent"], own["seq"]) == (agent, self.entries_read[agent]), own
        logs = self.run.call_logs()
        assert logs.keys() == model.calls.keys(), "a call was lost, or came from nowhere"
        fresh = {id_: self._read(call, logs[id_]) for id_, call in model.calls.items()}
        assert not (quiet and any(fresh.values())), f"a refused command wrote {fresh}"
        were_open = {*model.open_sockets}
        model.settle()
        for call in model.calls.values():
            self._check_delivery(call, fresh[call.id], received, were_open)
        assert {id_ for id_, app in self.run.apps.items() if app.open} == model.open_sockets

    def _check_delivery(self, call, fresh, received, were_open):
        """The serving socket gets each new entry once, and no other socket gets any."""
        resent, call.resend = call.resend, []
        for socket, entries in received.items():
            got = [entry for entry in entries if entry["call"] == call.id]
            serves = socket == call.server and socket in were_open
            due = fresh[:1] + resent + fresh[1:] if serves else []
            # A drained socket closes within the step, and that may be what seals the log.
            if due and call.sealed and socket not in self.model.open_sockets:
                got, due = ([e for e in each if e["type"] != "call.score"] for each in (got, due))
            assert got == due, f"{call.id} is served by {call.server}, and {socket} got {got}"

    def _newly_received(self):
        received = {}
        for socket, app in self.run.apps.items():
            received[socket] = [
                json.loads(e.text) for e in app.entries[self.heard.get(socket, 0) :]
            ]
            # A call's entries are checked in its log, and compared with that when delivered.
            for entry in received[socket]:
                if entry["call"] is None:
                    checked(self.traffic, entry)
            self.heard[socket] = len(app.entries)
        return received

    def _read(self, call, entries):
        unread, self.entries_read[call.id] = entries[self.entries_read[call.id] :], len(entries)
        fresh = [checked(self.traffic, json.loads(entry.text)) for entry in unread]
        for entry in fresh:
            self.reached.add(entry["type"])
            self.model.read(entry)
            if entry["type"] == "error":
                self.reached.add((entry["data"].get("command"), entry["data"]["code"]))
        return fresh

    def finish(self):
        """Lets all that waits come due and every call time out, and replays the steps."""
        self.advance(LONGER_THAN_ANY_WAIT_S)
        for call in self.model.calls.values():
            assert call.sealed, f"{call.id} never ended"
            require_none(call.frames)
        assert self._replay().bytes_written() == self.run.bytes_written(), "a replay differs"
        unrefused = self._replay(skip=self.refused_steps).all_but_refusals()
        assert unrefused == self.run.all_but_refusals(), "a refused command changed something"

    def hang_up(self, call):
        self.on_call(call, "hang_up")
        if "caller" in call.now.present.values():
            call.owe("participant.left", self.model.now)
        reason = "transferred" if call.now.bridged else "caller_hung_up"
        call.owe("call.ended", self.model.now, **({"reason": reason} if call.now.started else {}))
        self.check()

    def _replay(self, skip=()):
        run = Run(self.seed)
        for index, step in enumerate(self.steps):
            if index not in skip:
                step(run)
        return run

"""Random walks of the gateway, with many sockets and calls, and commands drawn from the spec.

An oracle says who serves each call and what is refused. The properties judge each call's frames.
"""

import functools
import json
import sys

import pytest
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from pinecall_gateway import UseTool
from pinecall_wire import COMMANDS, strategies
from support.gateway_pins import AGENTS, DECLARED, NOTICE, NUMBERS, SILENT, candidates
from support.gateway_referee import ACCEPTED
from support.gateway_verdicts import refusals
from support.gateway_world import LINES, World

VERBS = ("say", "whisper", "takeover", "release", "transfer", "end")
pick = st.sampled_from
agents, types = pick(AGENTS), pick(sorted(COMMANDS))
sentences = pick(["Yes.", "Friday at ten, please.", " two  spaces\nand a line ", "¿Mañana? 好的"])
model_steps = st.lists(sentences | pick(["book", "look", "undeclared"]).map(UseTool), max_size=3)
garbage = (
    st.text()
    | st.binary()
    | pick(["null", "[]", '{"type": 1}', '{"type": "ping"', "[" * 5000, '{"type": "ping"}'])
)


def goals(type_):
    return [*COMMANDS[type_].refusals, *(VERBS if type_ == "supervisor.verb" else ()), ACCEPTED]


@functools.cache
def valid(type_, verb=None):
    if verb is None:
        return strategies.commands(type_)
    data = strategies.supervisor_verb(verb=getattr(strategies, f"{verb}_verb")())
    return strategies.commands(type_, data=data)


@functools.cache
def invalid(type_):
    return strategies.invalid_commands(type_, agent=AGENTS[0])


class Walk(RuleBasedStateMachine):
    def __init__(self, reached, focus=None):
        super().__init__()
        self.reached, self.focus = reached, focus
        self.world = None

    @initialize(data=st.data(), seed=st.integers(0, 9), bare=st.booleans())
    def begin(self, data, seed, bare):
        self.data = data
        self.world = World(seed, self.reached)
        self.model = self.world.model
        if bare and not self.focus:
            self.world.join(AGENTS[0])
            return
        self.world.set_scene()
        # Steering by what earlier walks reached would make a failure impossible to replay.
        for goal in goals(self.focus) if self.focus else ():
            self.aim(self.focus, goal)

    def teardown(self):
        if self.world and not sys.exc_info()[0]:
            self.world.finish()

    def choose(self, options):
        options = list(options)
        return options[self.data.draw(st.integers(0, len(options) - 1))]

    def sockets(self):
        return sorted(self.model.open_sockets) or [self.world.connect()]

    def calls(self, started=True):
        return [
            c for c in self.model.calls.values() if not c.now.ended and c.now.started >= started
        ]

    def aim(self, type_, goal):
        """Draws a command, and pins it so that the oracle expects `goal`, if any pins do."""
        verb = goal if goal in VERBS else None
        if (type_, goal) == ("supervisor.verb", "refused"):
            verb = "transfer"
        options = list(candidates(self.model, self.sockets(), self.data.draw(valid(type_, verb))))
        wanted = {goal} & COMMANDS[type_].refusals.keys()
        fails_later = (type_, goal) == ("room.invite", "room_verb_failed")
        if fails_later:
            options, wanted = [o for o in options if o[1]["data"]["to"] == SILENT], set()
        hits = [option for option in options if refusals(self.model, *option[:2]) == wanted]
        if goal == "bad_shape" and not hits:
            return self.send_invalid(type_)
        socket, frame, sent = self.choose(hits or options)
        note(f"# {socket} sends {sent}")
        self.world.send(socket, frame, sent)
        if fails_later:
            self.world.advance(1)

    @rule(batch=st.lists(types, min_size=1, max_size=4))
    def send_what_should_land(self, batch):
        for type_ in batch:
            self.aim(type_, ACCEPTED)

    @rule(type_=types)
    def send_for_any_outcome(self, type_):
        type_ = self.focus or type_
        self.aim(type_, self.choose(goals(type_)))

    @rule(
        type_=pick(
            [
                "agent.drain",
                "agent.register",
                "tool.result",
                "agent.say",
                "call.attention",
                "call.transfer",
                "call.dial",
                "supervisor.verb",
            ]
        )
    )
    def send_what_moves_a_call(self, type_):
        self.aim(type_, ACCEPTED)

    @rule(type_=types)
    def send_invalid(self, type_):
        frame = self.data.draw(invalid(type_))
        sent = frame.get("type")
        code = "unknown_command" if isinstance(sent, str) and sent not in COMMANDS else "bad_shape"
        socket, type_ = self.choose(self.sockets()), type_ if sent == type_ else None
        self.world.send_refused(socket, json.dumps(frame), {code}, type_)

    @rule(text=garbage)
    def send_garbage(self, text):
        self.world.send_refused(self.choose(self.sockets()), text, {"bad_shape"})

    @precondition(lambda self: len(self.model.open_sockets) < 5)
    @rule(agent=agents, fields=strategies.agent_register(routes=[]), greets=st.booleans())
    def join(self, agent, fields, greets):
        socket = self.world.join(agent, **{k: v for k, v in fields.items() if v is not None})
        greeting = {"say": NOTICE} if greets else None
        self.world.command(
            socket, "agent.configure", agent, config=DECLARED | {"greeting": greeting}
        )

    @rule()
    def drop(self):
        self.world.drop(self.choose(self.sockets()))

    @rule(
        agent=agents,
        line=pick(LINES),
        number=pick(NUMBERS),
        pace=pick([0, 0.25]),
        late=st.booleans(),
    )
    def ring(self, agent, line, number, pace, late):
        named = [held.socket for held in self.model.holders(agent) if not held.draining]
        self.world.ring(agent, line, number, self.choose([None, *named]), pace, not late)

    @rule(seconds=pick([0.25, 0.5, 1, 2, 3, 5, 30, 120, 900]))
    def advance(self, seconds):
        self.world.advance(seconds)

    @precondition(lambda self: self.calls())
    @rule(text=sentences, steps=model_steps, cut_after=st.none() | st.integers(0, 3))
    def speak(self, text, steps, cut_after):
        call = self.choose(self.calls())
        if cut_after is not None:
            self.world.on_call(call, "interrupt", "Wait.", cut_after)
        self.world.say(call, text, *steps)

    def command(self, call, type_, **data):
        if holders := self.model.holders(call.agent):
            self.world.command(holders[0].socket, type_, call.agent, call.id, **data)

    @precondition(lambda self: any(call.paced for call in self.calls()))
    @rule(firm=st.booleans(), text=sentences)
    def talk_over_a_reply(self, firm, text):
        call = self.choose(call for call in self.calls() if call.paced)
        self.command(call, "agent.say", text=NOTICE if firm else text, allow_interruptions=not firm)
        if not call.now.ended:
            self.world.say(call, "Wait.")

    @precondition(lambda self: self.calls())
    @rule(speaks=st.booleans(), count=st.integers(0, 2))
    def set_the_state_after_an_event(self, speaks, count):
        call = self.choose(self.calls())
        self.command(call, "call.event", name="slot.freed", data={})
        if speaks:
            self.world.say(call, "Yes.")
        for _ in range(2):
            self.command(call, "state.set", state={"count": count})

    @precondition(lambda self: self.calls(started=False))
    @rule(move=pick(["tool", "keys", "page", "vendor", "leave", "hang up"]))
    def act_on_a_call(self, move):
        world, call, now = self.world, self.choose(self.calls(started=False)), self.model.now
        if move == "hang up":
            world.hang_up(call)
        elif not call.now.started:
            if call.inbound:
                world.answer(call)
        elif move == "tool" and call.now.model_may_answer:
            if usable := [name for name in call.now.open_tools if name in ("book", "look")]:
                world.on_call(call, "use_tool", self.choose(usable))
        elif move == "keys" and call.spoken:
            world.press(
                call, self.choose([*(c for _, c in self.model.code_expiries), "0000", "1*"])
            )
        elif move == "page" and call.accepts_event("form.sent", "participant"):
            world.on_call(call, "send_event", "form.sent", ok=True)
            call.owe("event.received", now, name="form.sent", source="participant")
        elif move == "vendor":
            stage = self.choose(["llm", "stt", "tts"] if call.spoken else ["llm"])
            call.vendors_down ^= {stage}
            up = stage not in call.vendors_down
            world.on_call(call, "vendor_returns" if up else "vendor_fails", stage)
            call.owe("vendor.switched", now, stage=stage, available=up)
        elif move == "leave" and call.now.present:
            world.on_call(call, "leave", identity := self.choose(call.now.present))
            self.model.depart(call, identity)
        world.check()

    @rule(
        agent=agents,
        number=pick(NUMBERS),
        move=pick(["far end", "code", "consent", "dev", "judge"]),
    )
    def change_the_world(self, agent, number, move):
        world, choose = self.world, self.choose
        if move == "far end":
            outcome = choose(["answers", "busy", "no_answer", "dial_failed"])
            world.far_end(number, outcome, choose([0, 2, 30]))
        elif move == "code":
            world.issue_code(agent, choose([600, 2]))
        elif move == "consent":
            world.consent(number, choose(["opt_out", "express", "written"]))
        elif move == "dev":
            world.ask_dev(agent, choose(["chat.roster", "view.render"]))
        else:
            verdict = choose(["held", "broken", "classified", "na", "deferred", "skipped"])
            world.on_gateway("add_judge", f"judge_{len(world.steps)}", verdict)


def walk(reached, focus=None, *, share, steps):
    examples = max(1, round(settings.default.max_examples * share))
    # Shrinking a walk takes minutes, so it is left to the deep profile.
    phases = [Phase.generate] if settings.default.derandomize else settings.default.phases
    budget = settings(max_examples=examples, stateful_step_count=steps, phases=phases)
    run_state_machine_as_test(lambda: Walk(reached, focus), settings=budget)


@pytest.mark.parametrize("share", [0.2, pytest.param(4, marks=pytest.mark.slow)])
def test_the_gateway_agrees_with_the_oracle_on_long_walks(share):
    reached = set()
    walk(reached, share=share, steps=80)
    assert {"call.attached", "tool.result", "call.line", "supervisor.took_over"} <= reached


@pytest.mark.parametrize("type_", COMMANDS)
def test_a_walk_sees_the_command_accepted_and_meets_each_declared_refusal(type_):
    reached = set()
    walk(reached, type_, share=0.06, steps=20)
    assert [goal for goal in goals(type_) if (type_, goal) not in reached] == []

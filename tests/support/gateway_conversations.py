"""A seeded walk through one call, recorded as the frames that `log_properties` reads.

Each text begins with a word of its own, so that a reply can be traced to whoever asked for it.
"""

import json
from itertools import count
from random import Random

from log_properties.log import Log

from pinecall_gateway import Gateway, Impossible, UseTool

AGENT = "clinic"
LINES = [("phone", "voice"), ("web", "voice"), ("web", "text"), ("whatsapp", "text")]
ANSWERS, BUSY, LISTED = (f"+1202555017{n}" for n in range(3))
TAILS = [" yes.", " Friday at ten, please.", "  two  spaces\nand a line ", " ¿Mañana? 好的"]


def tool(name, **fields):
    return {"name": name, "description": name, "parameters": {"type": "object"}, **fields}


TOOLS = [
    tool("book"),
    tool("look", timeout_s=8, announce="Let me look now.", confirm="Found {{result}} {{day}}."),
    tool("note", timeout_s=5, announce="Never said.", quiet=True),
]


class Conversation:
    def __init__(self, seed):
        self.random, self.numbers = Random(seed), count()
        self.pick = self.random.choice
        self.frames, self.entries_read, self.waiting = [], 0, []
        self.gateway = Gateway(seed)
        self.gateway.use_model(self.model)
        self.gateway.far_end(ANSWERS, "answers", self.pick([0, 2]))
        self.gateway.far_end(BUSY, "busy")
        self.gateway.record_consent(LISTED, "opt_out")
        self.app, self.call = self.gateway.connect(AGENT), None
        self.send("agent.configure", config=self.config())
        channel, medium = LINES[seed % len(LINES)]
        pace = self.pick([0, 0.25, 0.25])
        self.call = self.gateway.ring(
            AGENT, channel, medium=medium, seconds_per_word=pace, answer=False
        )
        self.log = self.gateway.shared.call_log(self.call.id)
        for _ in range(self.pick([0, 0, 1, 2])):
            self.pick([self.say, self.reply])()
        self.call.answer()

    def chance(self, share):
        return self.random.random() < share

    def text(self):
        return f"w{next(self.numbers)}{self.pick(TAILS)}"

    def interruptions(self):
        return self.pick([{}, {"allow_interruptions": True}, {"allow_interruptions": False}])

    def config(self):
        optional = {
            "greeting": {self.pick(["say", "reply"]): self.text(), **self.interruptions()},
            "hangup": {"when": "The caller says goodbye."},
            "language": "es",
        }
        return {"tools": TOOLS} | {k: v for k, v in optional.items() if self.chance(0.6)}

    def read_log(self):
        fresh = self.log.entries[self.entries_read :] if self.call else []
        self.entries_read += len(fresh)
        for entry in fresh:
            self.frames.append(frame := json.loads(entry.text))
            if frame["type"] == "tool.call":
                self.waiting.append({key: frame["data"][key] for key in ("call_id", "name")})

    def record(self, type_, data, **envelope):
        self.read_log()
        self.frames.append({"type": type_, "data": data, "ts": self.gateway.now, **envelope})

    def send(self, type_, /, **data):
        envelope = {
            "agent": AGENT,
            "call": self.call and self.call.id,
            "id": f"c{len(self.frames)}",
        }
        self.record(type_, data, **envelope)
        heard = len(self.app.entries)
        self.app.send_text(json.dumps({"type": type_, "data": data, **envelope}))
        self.read_log()
        errors = (
            json.loads(each.text) for each in self.app.entries[heard:] if each.type == "error"
        )
        self.frames += [each for each in errors if each["call"] is None]

    def model(self, request):
        names = ["book", "look", "look", "note", "undeclared"] * 4 + ["end_call"]
        name = self.pick(names) if self.chance(0.4) else None
        text, arguments = None if name else self.text(), {"day": f"d{next(self.numbers)}"}
        seen = {
            "prompt": dict(request.prompt),
            "tools": {each.name: each.description for each in request.tools},
            "instructions": request.instructions,
            "whispers": list(request.whispers),
            "history": [
                [each.by, each.text]
                if hasattr(each, "by")
                else [each.call_id, each.output, each.error]
                for each in request.history
            ],
        }
        self.record("model.asked", seen | {"text": text, "tool": name, "arguments": arguments})
        return UseTool(name, arguments) if name else text

    def verb(self, verb, **fields):
        self.send("supervisor.verb", by={"id": "desk"}, verb={"verb": verb, **fields})

    def say(self):
        self.send("agent.say", text=self.text(), **self.interruptions())

    def reply(self):
        self.send("agent.reply", instructions=self.text(), **self.interruptions())

    def caller_speaks(self):
        self.record("caller.says", {"text": (text := self.text())})
        self.call.say(text)

    def use_a_tool(self):
        """The model calls a tool with no request, as a test of an app can make it."""
        self.read_log()
        call, name = Log(self.frames).last, self.pick(["book", "look"])
        try:
            call_id = self.call.use_tool(name, day="today")
        except Impossible as error:
            assert not (call.model_may_answer and name in call.open_tools), error
            assert " " in str(error)
        else:
            assert call.model_may_answer and name in call.open_tools and call_id

    def hand_over(self):
        leaving, self.app = self.app, self.gateway.connect(AGENT)
        leaving.drop()

    def cut_in_later(self):
        self.call.interrupt(self.text(), after_words=self.pick([1, 2]))

    def answer_a_tool(self):
        self.read_log()
        asked = self.waiting.pop() if self.waiting else {"call_id": "none", "name": "book"}
        result = {"output": f"r{next(self.numbers)}"} | self.pick([{}, {}, {"error": "Full."}])
        self.send("tool.result", **asked, **result)

    def set_tools(self):
        shown = [each for each in [*TOOLS, tool("undeclared")] if self.chance(0.7)]
        # An app may leave a timeout to the declaration.
        bare = [{k: v for k, v in each.items() if k != "timeout_s"} for each in shown]
        self.send("tools.set", tools=self.pick([shown, bare]))

    def transfer(self):
        to = self.pick([ANSWERS, ANSWERS, BUSY, LISTED])
        self.verb("transfer", to=to, **self.pick([{}, {"mode": "warm"}, {"mode": "cold"}]))

    def wait(self):
        self.gateway.advance(self.pick([0.25, 0.25, 0.5, 1, 6, 6, 12]))

    def moves(self):
        """Each with its weight. The way back from a hold or a takeover is the likelier."""
        send, verb, pick = self.send, self.verb, self.pick
        return {
            self.wait: 26,
            self.caller_speaks: 16,
            self.answer_a_tool: 10,
            self.say: 6,
            self.reply: 6,
            self.set_tools: 2,
            self.transfer: 1,
            self.hand_over: 1,
            self.use_a_tool: 1,
            self.cut_in_later: 1,
            lambda: send("session.configure", state={}, config={"language": "en"}): 0.5,
            lambda: send("call.hold"): 2,
            lambda: send("call.unhold"): 5,
            lambda: send("call.mute"): 2,
            lambda: send("call.unmute"): 3,
            lambda: send("call.attention", reason=self.text(), wait_s=pick([1, 5, 5, 900])): 2,
            lambda: send("call.dtmf", digits=pick(["12,*#", "1x", "X"])): 2,
            lambda: send("prompt.set", name="view", text=self.text()): 1,
            lambda: send("state.set", state={"step": pick([1, 2])}): 1,
            lambda: send("room.invite", to=ANSWERS, kind="sip"): 1.5,
            lambda: send("room.send", topic="card", data={"text": self.text()}): 0.5,
            lambda: verb("takeover"): 3,
            lambda: verb("release"): 8,
            lambda: verb("whisper", text=self.text()): 3,
            lambda: verb("say", text=self.text()): 2,
        }

    def play(self, steps):
        moves = self.moves()
        for move in self.random.choices(list(moves), list(moves.values()), k=steps):
            if self.call.phase == "live":
                move()
        endings = [
            lambda: self.send("call.hangup", **self.pick([{}, {"reason": "Booked."}])),
            lambda: self.verb("end", reason=self.text()),
            self.call.hang_up,
            self.transfer,
            lambda: None,
        ]
        for move in (self.pick(endings), self.pick([self.caller_speaks, self.wait])):
            if self.call.phase == "live":
                move()
        self.gateway.advance(10_000)
        self.read_log()
        return self.frames


def converse(seed, steps=50):
    return Conversation(seed).play(steps)

"""The simulator's moves, each with what the oracle expects of it."""

from pinecall_gateway import UseTool

from .gateway_call_model import Owed, digits
from .gateway_pins import AGENTS, ANSWERS, DECLARED, LISTED, ROUTES, SILENT, SLOW
from .gateway_referee import Referee

LINES = [("phone", "voice"), ("web", "voice"), ("web", "text"), ("whatsapp", "text")]


class World(Referee):
    def command(self, socket, type_, agent, call=None, /, **data):
        self.send(socket, {"type": type_, "agent": agent, "call": call, "data": data})

    def join(self, agent, **fields):
        socket = self.connect()
        self.command(socket, "agent.register", agent, **{"routes": [], **fields})
        return socket

    def drop(self, socket):
        self.play(lambda run: run.apps[socket].drop())
        self.model.close(socket)
        self.check()

    def ring(self, agent, line, number=ANSWERS, app=None, pace=0, answer=True):
        (channel, medium), now = line, self.model.now
        from_ = None if channel == "web" else number
        options = {"medium": medium, "app": app, "seconds_per_word": pace, "answer": answer}
        id_ = self.on_gateway("ring", agent, channel, from_=from_, **options).id
        server = self.model.taker(agent, app)
        facts = {"channel": channel, "spoken": medium == "voice", "far_number": from_}
        call = self.model.open_call(id_, agent, server=server, paced=pace > 0, **facts)
        call.owe("call.ringing", now, channel=channel)
        if answer or not server:
            call.owe("call.started", now, channel=channel, direction="inbound")
        if not server:
            call.owe("call.ended", now, reason="app_detached")
        self.check()
        return call

    def answer(self, call):
        self.on_call(call, "answer")
        call.owe("call.started", self.model.now, direction="inbound")
        self.check()

    def say(self, call, text, *steps):
        self.on_call(call, "say", text, *steps)
        self.check()

    def press(self, call, keys):
        """The `#` makes the keypad start over, so that no two presses add up to a code."""
        self.on_call(call, "press", f"{keys}#")
        for key in f"{keys}#":
            call.owe("dtmf.received", self.model.now, digit=key, code="0123456789*#".index(key))
        if len(keys) == 4 and keys.isdigit():
            self.model.claim(call, keys, "keypad")
        self.check()

    def far_end(self, number, outcome, after_s):
        self.on_gateway("far_end", number, outcome, after_s)
        self.model.far_ends[digits(number)] = (outcome, after_s)

    def consent(self, number, kind):
        self.on_gateway("record_consent", number, kind)
        listed = self.model.do_not_call
        (listed.add if kind == "opt_out" else listed.discard)(digits(number))

    def issue_code(self, agent, ttl_s):
        code = self.on_gateway("issue_code", agent, ttl_s).code
        self.model.code_expiries[agent, code] = self.model.now + ttl_s
        self.check()

    def ask_dev(self, agent, verb):
        model = self.model
        outcome = self.on_gateway("ask_dev", agent, verb)
        willing = (
            held.socket
            for held in model.holders(agent)
            if held.fields.get("answers_dev") and not held.draining
        )
        socket = model.taker(agent) if verb == "view.render" else next(willing, None)
        self.check({socket: [Owed("dev.request", model.now, {"verb": verb})]})
        if socket:
            request = self.run.apps[socket].entries[-1].frame
            assert request.seq == 0
            model.dev_requests[request.data.id] = (socket, agent, model.now)
        else:
            assert outcome.result(0).status == 409

    def set_scene(self):
        """A world in which each command can meet each of its outcomes."""
        clinic, garage = AGENTS
        socket = self.join(clinic, routes=ROUTES[2], answers_dev=True, says_done=True)
        self.join(garage)
        self.command(socket, "agent.configure", clinic, config=DECLARED)
        self.far_end(SLOW, "answers", 4)
        self.far_end(SILENT, "no_answer", 1)
        self.consent(LISTED, "opt_out")
        self.issue_code(clinic, 600)
        self.ask_dev(clinic, "chat.roster")
        phone, _, chat, _ = [
            self.ring(clinic, line, pace=0.25 * (line == LINES[1])) for line in LINES
        ]
        self.say(phone, "Friday, please.", UseTool("book"), "You are booked.")
        held = self.ring(clinic, LINES[1])
        for type_ in ("call.hold", "call.mute"):
            self.command(socket, type_, clinic, held.id)
        takeover = {"by": {"id": "desk"}, "verb": {"verb": "takeover"}}
        self.command(socket, "supervisor.verb", clinic, chat.id, **takeover)

"""Pinecall's published SDK, unmodified, against the served gateway."""

import asyncio
from contextlib import aclosing, asynccontextmanager, suppress
from urllib.parse import urlsplit

import httpx
import pinecall
import pytest
from pinecall.wire.events import event_of
from pinecall.wire.frames import Entry
from pinecall.wire.reduce import reduce

from pinecall_gateway import UseTool
from pinecall_wire import EVENTS, AvatarMetrics, encode
from support.connections import settle

PATIENCE_S = 60
BOOK = UseTool("book", {"day": "friday"})


class Clinic(pinecall.Agent):
    """You book appointments."""

    day: str | None = None

    @pinecall.tool
    def book(self, day: str) -> str:
        """Books a day."""
        self.day = day
        return f"booked {day}"

    def on_end(self, call):
        self.log("farewell", {"day": self.day})


def slow_clinic(runs, finish):
    """A clinic whose `look_up` notes each run, and then waits for `finish`."""

    class Slow(Clinic):
        """You book appointments."""

        slug = "clinic"

        @pinecall.tool
        async def look_up(self) -> str:
            """Finds the patient."""
            runs.append(self.day)
            await finish.wait()
            return "found"

    return Slow


async def until(condition):
    while not (found := condition()):
        await asyncio.sleep(0.005)
    return found


def read(frames):
    """The state that the SDK folds frames to. `event_of` raises on one that it cannot read."""
    entries = [Entry.read_json(encode(frame), frame.type) for frame in frames]
    for entry in entries:
        event_of(entry)
    return reduce(entries)


class Stage:
    """The SDK's clients on one gateway, with all that they complain of."""

    def __init__(self, served):
        self.url, self.key, self.gateway = served.url, served.key, served.gateway
        self.clients, self.calls, self.errors, self.received = [], [], [], []
        self.expected_refusals = []

    def watch(self, client):
        client.on_errors(self.errors.append)
        client.on_entries(self.received.append)
        self.clients.append(client)
        return client

    def client(self):
        return self.watch(pinecall.Client(self.url, self.key))

    async def hold(self, agent=Clinic, url=None):
        held = await pinecall.hold(agent, url=url or self.url, api_key=self.key)
        self.watch(held.client)
        return held

    async def ring(self, channel="phone", **options):
        call = self.gateway.ring("clinic", channel, **options)
        self.calls.append(call)
        await call.until("state.changed")
        return call

    async def book(self, call):
        call.say("Friday, please.", BOOK, "You are booked.")
        await until(lambda: "You are booked." in said(call))

    async def taken_over(self, call):
        """Waits for the last command of an SDK that gets a call. After the end it is refused."""
        wanted = ["call.attached", "tools.changed"]
        await until(lambda: call.log.of(*wanted).types[-2:] == wanted)

    async def hang_up(self, call):
        call.hang_up()
        await call.until("call.score")

    async def post(self, path, body):
        headers = {"Authorization": f"Bearer {self.key}"}
        async with httpx.AsyncClient(headers=headers, timeout=PATIENCE_S) as http:
            return await http.post(self.url + path, json=body)

    def play(self, scene):
        async def run():
            try:
                async with asyncio.timeout(PATIENCE_S):
                    await scene()
            finally:
                for client in self.clients:
                    await client.close()

        asyncio.run(run())
        assert self.errors == []
        for entry in self.received:
            event_of(entry)
        assert self.refusals() == self.expected_refusals
        logs = [self.gateway.agent_log("clinic"), *(call.log for call in self.calls)]
        folded = [error.code for log in logs for error in read(log).errors]
        assert folded == [code for code, _ in self.expected_refusals]

    def refusals(self):
        return [(e.data["code"], e.data["command"]) for e in self.received if e.type == "error"]


def said(call):
    return [frame.data.text for frame in call.log.of("turn.agent")]


@pytest.fixture
def stage(served_gateway, monkeypatch, capfd, caplog):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield Stage(served_gateway)
    # The SDK prints what it finds before anybody can listen; aiohttp and asyncio log theirs.
    assert capfd.readouterr().err == ""
    assert caplog.get_records("call") == []


@asynccontextmanager
async def relay(url, admits=lambda earlier: True):
    """A way to `url` through another port, and the connections that are made through it.

    Each is held until `admits`, given the number of earlier ones, is true.
    """
    connections, handlers = [], []

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while (data := await reader.read(2**16)) and not writer.is_closing():
                writer.write(data)
        writer.close()

    async def accept(reader, writer):
        earlier = len(connections)
        connections.append(writer.transport)
        handlers.append(asyncio.current_task())
        await until(lambda: admits(earlier) or writer.is_closing())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", connections
    finally:
        # The SDK may be reconnecting just now, and asyncio leaks a connection that it has half
        # accepted when its server closes. So accepting stops some turns of the loop earlier.
        asyncio.get_running_loop().remove_reader(server.sockets[0])
        await settle(10)
        server.close()
        for connection in connections:
            connection.abort()
        await asyncio.gather(*handlers)


@pytest.mark.parametrize(
    ("channel", "medium"),
    [("phone", "voice"), ("web", "voice"), ("web", "text"), ("whatsapp", "text")],
)
def test_a_call_with_a_tool_the_end_hook_and_the_seal(stage, channel, medium):
    @stage.play
    async def _():
        await stage.hold()
        call = await stage.ring(channel, medium=medium)
        await stage.book(call)
        await stage.hang_up(call)

        log = call.log
        assert log.last("tool.result").output == "booked friday"
        assert log.last("state.changed").cause.call_id == log.last("tool.call").call_id
        assert log.types[-4:] == ["call.ended", "call.summary", "custom", "call.score"]
        assert log.last("custom").data == {"day": "friday"}
        state = read(log)
        assert (state.status, state.channel) == ("ended", channel)
        assert state.app_state == {"day": "friday"}
        assert [turn.text for turn in state.turns] == ["Friday, please.", "You are booked."]
        assert (state.room is None) == (medium == "text")


def test_a_rolling_deploy_in_mid_call_with_a_tool_in_flight(stage):
    @stage.play
    async def _():
        runs, old_finishes, new_finishes = [], asyncio.Event(), asyncio.Event()
        old = await stage.hold(slow_clinic(runs, old_finishes))
        call = await stage.ring()
        await stage.book(call)
        call.say("Am I on file?", UseTool("look_up"), "You are.")
        await until(lambda: runs)

        new = await stage.hold(slow_clinic(runs, new_finishes))
        stopping = asyncio.create_task(old.stop())
        await until(lambda: len(runs) == 2)
        # The old process counts its running tools once its own socket says that it is draining.
        await until(lambda: "agent.draining" in [entry.type for entry in stage.received])
        await settle(10)
        await stage.taken_over(call)
        old_finishes.set()
        drained = await stopping
        assert (drained.handed, drained.parked, drained.tools, drained.finished) == (1, 0, 1, 1)
        await until(lambda: "You are." in said(call))
        assert new.mounted[0].instance_of(call.id).day == "friday"

        # Both processes were asked, and only the first answer counts.
        new_finishes.set()
        stage.expected_refusals = [("no_session", "tool.result")]
        await until(stage.refusals)
        await stage.hang_up(call)
        assert [frame.data.name for frame in call.log.of("tool.result")] == ["book", "look_up"]
        assert [frame.data.data for frame in call.log.of("custom")] == [{"day": "friday"}]


def test_a_call_is_parked_between_a_stop_and_the_next_start(stage):
    @stage.play
    async def _():
        old = await stage.hold()
        call = await stage.ring()
        await stage.book(call)
        assert (await old.stop()).parked == 1
        new = await stage.hold()
        await stage.taken_over(call)
        assert new.mounted[0].instance_of(call.id)
        await stage.hang_up(call)
        assert [frame.data.data for frame in call.log.of("custom")] == [{"day": "friday"}]


def test_a_dropped_socket_reconnects_and_gets_its_call_and_the_tool_that_waits(stage):
    @stage.play
    async def _():
        def admits(earlier):
            # The SDK's back-off is random, and may be too short for the tool to be called first.
            return not earlier or call.log.of("tool.call")

        async with relay(stage.url, admits) as (url, connections):
            held = await stage.hold(url=url)
            call = await stage.ring()
            connections[0].abort()
            await until(lambda: stage.gateway.agent_log("clinic").of("agent.detached"))
            await stage.book(call)
            await stage.taken_over(call)
            await stage.hang_up(call)
            await held.close()

        assert len(connections) == 2
        order = call.log.of("tool.call", "call.attached", "tool.result", "custom")
        assert order.types == ["tool.call", "call.attached", "tool.result", "custom"]
        assert call.log.last("custom").data == {"day": "friday"}


def test_a_supervisor_takes_the_line_that_the_agent_asked_for_and_gives_it_back(stage):
    @stage.play
    async def _():
        held = await stage.hold()
        call = await stage.ring()
        verbs = f"/v1/calls/{call.id}/verbs"
        attended = held.mounted[0].instance_of(call.id).call.attention("upset", wait_s=60)
        await call.until("attention.requested")
        assert (await stage.post(verbs, {"verb": "takeover"})).status_code == 202
        assert (await attended).ok
        call.say("Is that a person?")
        assert said(call) == []
        assert read(call.log).handoff.active

        assert (await stage.post(verbs, {"verb": "release"})).status_code == 202
        await stage.book(call)
        await stage.hang_up(call)
        assert not read(call.log).handoff.active


def test_dev_requests_are_answered_and_refused(stage):
    async def answer(verb, data):
        if verb != "chat.roster":
            raise pinecall.DevRefused(422, "not here")
        return {"asked": data}

    @stage.play
    async def _():
        await stage.hold()
        console = stage.client()
        console.agent("clinic", takes_unclaimed=False, answers_dev=True).on_dev(answer)
        await console.connect()
        call = await stage.ring()

        dev = "/v1/agents/clinic/dev"
        # This one goes to the socket that serves the call, and `hold` refuses all dev requests.
        drawn = await stage.post(f"{dev}/view/view.render", {"contact": "Ana", "call": call.id})
        assert (drawn.status_code, "answers no dev verbs" in drawn.text) == (501, True)
        roster = await asyncio.wrap_future(stage.gateway.ask_dev("clinic", "chat.roster", n=1))
        assert roster == {"asked": {"n": 1}}
        refused = await stage.post(f"{dev}/memory/memory.roster", {})
        assert (refused.status_code, refused.json()) == (422, {"detail": "not here"})


async def observed(client, into, **log):
    async for seen in client.observe(**log):
        assert seen.event is not None, seen.entry
        assert seen.state.errors == []
        into.append(seen.entry)
        # The SDK reopens a stream that closes, even that of a sealed log.
        if seen.entry.type == "call.score":
            break
    return into


def test_history_and_observe_of_a_call_live_sealed_and_from_its_end(stage):
    @stage.play
    async def _():
        client = (await stage.hold()).client
        call = await stage.ring()
        page = await client.history(call=call.id)
        assert (page.live, page.state.status, page.next) == (True, "active", page.entries[-1].seq)
        nothing = await client.history(call=call.id, after=page.next)
        assert (nothing.entries, nothing.live) == ([], True)

        whole, rest = [], []
        following = asyncio.gather(
            observed(client, whole, call=call.id),
            observed(client, rest, call=call.id, after=page.next),
        )
        await until(lambda: whole and rest and whole[-1].type == "log.caught_up")
        await stage.book(call)
        await stage.hang_up(call)
        await following

        sealed = await client.history(call=call.id)
        assert [entry.type for entry in sealed.entries] == call.stored_log.types
        assert (sealed.live, sealed.state) == (False, read(call.stored_log))
        assert whole.pop(len(page.entries)).type == rest.pop(0).type == "log.caught_up"
        assert whole == page.entries + rest
        assert [entry for entry in whole if not entry.ephemeral] == sealed.entries != whole
        assert await observed(client, [], call=call.id) == sealed.entries

        async with relay(stage.url) as (url, connections):
            reader, past_the_end = pinecall.Client(url, stage.key), []
            waiting = asyncio.create_task(
                observed(reader, past_the_end, call=call.id, after=sealed.next)
            )
            await until(lambda: waiting.done() or (connections and connections[0].is_closing()))
            assert (waiting.cancel(), past_the_end) == (True, [])


def test_history_from_the_end_of_a_sealed_log_is_an_empty_page(stage):
    @stage.play
    async def _():
        client = (await stage.hold()).client
        call = await stage.ring()
        await stage.hang_up(call)
        end = await client.history(call=call.id, after=len(call.log))
        assert (end.entries, end.live) == ([], False)


def test_history_and_observe_of_an_agents_own_log(stage):
    @stage.play
    async def _():
        client, seen = (await stage.hold()).client, []
        page = await client.history(agent="clinic")
        assert [entry.type for entry in page.entries] == ["agent.registered", "agent.configured"]
        following = asyncio.create_task(observed(client, seen, agent="clinic", after=1))
        await until(lambda: len(seen) == 2)
        stage.gateway.issue_code("clinic")
        await until(lambda: len(seen) == 3)
        following.cancel()
        assert [e.type for e in seen] == ["agent.configured", "log.caught_up", "code.issued"]


def test_the_forgotten_start_of_an_agents_log_is_read_as_a_gap(stage):
    stage.gateway.connect("clinic")
    app = stage.gateway.connect("busy")

    def chatter(_):
        for _ in range(20_000):
            app.send_text('{"type": "ping", "agent": "busy", "call": null, "data": {}}')
        app.configure()
        return "Done."

    # A model runs in the server's thread, which saves 20,000 trips there.
    stage.gateway.use_model(chatter)
    stage.gateway.ring("clinic").say("Go on.")

    @stage.play
    async def _():
        page = await stage.client().history(agent="busy")
        assert [(gap.from_seq, gap.to_seq) for gap in page.state.gaps] == [(1, 10_000)]
        assert (page.entries[1].seq, page.state.errors) == (20_002, [])


def test_a_wrong_key_is_refused_and_not_retried(stage):
    @stage.play
    async def _():
        async with relay(stage.url) as (url, connections):
            with pytest.raises(pinecall.PinecallError, match="key is missing or wrong"):
                await pinecall.hold(Clinic, url=url, api_key="pk_wrong")
            # The SDK's first retry would come within half a second.
            await asyncio.sleep(0.8)
            assert len(connections) == 1
        with pytest.raises(pinecall.Refused, match="Authorization"):
            await pinecall.Client(stage.url, "pk_wrong").history(agent="clinic")
        assert stage.gateway.agent_log("clinic") == []


# Only `report` writes these, but for the two of `log`, which the tests above get from the server.
NOT_SIMULATED = """
    app.failed confirm.declined confirm.granted confirm.request credits.exhausted docs.sources
    evals.spent fleet.full monitor.fired judge.broke log.caught_up log.gap memory.ops message.taken
    message.waiting participant.speaking release.changed run.changed spend.unusual tool.failed
    tool.ran worker.changed
""".split()


def test_the_sdk_reads_every_type_of_event_that_the_simulator_writes(gateway):
    person, busy = "+12025550177", "+12025550178"
    gateway.add_judge("kind", "held")
    gateway.add_judge("brief", "broken", "Keeps it short.")
    gateway.far_end(busy, "busy")
    first = gateway.connect("clinic")
    first.configure(
        greeting={"say": "Good morning to you", "allow_interruptions": True},
        tools=[{"name": "book", "description": "Books.", "parameters": {"type": "object"}}],
        events=[{"name": "paid", "from": ["app", "participant"]}],
    )
    call = gateway.ring("clinic", seconds_per_word=0.25)
    gateway.advance(0.3)
    call.say("Friday please", BOOK, "That did not work")
    app = gateway.connect("clinic", answers_dev=True)
    first.send("agent.drain")
    call.vendor_fails("llm")
    gateway.advance(40)
    call.press(gateway.issue_code("clinic").code)
    call.report(AvatarMetrics(timestamp=gateway.now))
    call.send_event("paid", euros=3)
    gateway.ask_dev("clinic", "chat.roster")
    app.send("ping")
    app.send("call.levitate", call)
    for type_, data in [
        ("state.set", {"state": {"paid": True}}),
        ("prompt.set", {"name": "view", "text": "Be brief."}),
        ("tools.set", {"tools": []}),
        ("call.log", {"name": "note", "data": {}}),
        ("call.callback", {"number": person}),
        ("room.send", {"topic": "card", "data": {}}),
        ("room.invite", {"to": person, "kind": "sip"}),
        ("call.transfer", {"to": busy}),
        ("call.attention", {"reason": "upset", "wait_s": 1}),
    ]:
        assert "error" not in app.send(type_, call, **data).types
        gateway.advance(2)
    app.send("participant.mute", call, identity=f"sip_{person}")
    app.send("participant.remove", call, identity=f"sip_{person}")
    call.supervise("whisper", text="Be kind.")
    call.supervise("say", text="One moment.")
    call.supervise("takeover")
    call.supervise("release")
    call.supervise("transfer", to=person)
    gateway.advance(2)
    app.configure(realtime={"provider": "acme", "model": "live"})
    dialed = gateway.call(app.send("call.dial", to=person, from_="+12025550100")[0].call)
    dialed.say("Hello?")
    dialed.supervise("end")

    logs = [call.log, dialed.log, gateway.agent_log("clinic"), app.received]
    errors = [error.code for log in logs for error in read(log).errors]
    # The takeover drops the supervisor's queued words.
    assert set(errors) == {"unknown_command", "bad_shape"}
    assert set(EVENTS) - {frame.type for log in logs for frame in log} == set(NOT_SIMULATED)


def test_the_sdks_reader_would_notice_an_unknown_key(call):
    entry = Entry.read_json(encode(call.log[0]), "entry")
    entry.data["extra"] = 1
    with pytest.raises(pinecall.WireError):
        event_of(entry)
    assert reduce([entry]).errors


def test_observe_resumes_after_a_dropped_connection_with_no_turn_doubled(stage):
    @stage.play
    async def _():
        await stage.hold()
        call = await stage.ring()
        call.say("One.")
        async with relay(stage.url) as (url, connections):
            reader, dropped = pinecall.Client(url, stage.key), False
            async with aclosing(reader.observe(call=call.id)) as observations:
                async for seen in observations:
                    if seen.entry.type == "call.score":
                        break
                    if seen.entry.type == "log.caught_up" and dropped:
                        call.hang_up()
                    elif seen.entry.type == "log.caught_up":
                        dropped = True
                        connections[-1].abort()
            await reader.close()
        assert len(connections) == 2
        assert [turn.text for turn in seen.state.turns] == ["One.", *said(call)]


@pytest.mark.parametrize("fault", ["restart", 1006, 1011])
def test_the_sdk_reconnects_and_goes_on_with_its_call(stage, fault):
    @stage.play
    async def _():
        await stage.hold()
        call = await stage.ring()
        first = stage.gateway.link("clinic")
        stage.gateway.restart() if fault == "restart" else first.drop(fault)
        await stage.taken_over(call)
        second = stage.gateway.link("clinic")
        assert call.log.last("call.attached").app == second.id != first.id
        assert second.commands[0].type == "agent.register"
        await stage.book(call)
        assert call.log.last("tool.result").output == "booked friday"
        await stage.hang_up(call)


def test_the_sdks_search_gets_scripted_results(stage):
    @stage.play
    async def _():
        held = await stage.hold()
        call = await stage.ring()
        stage.gateway.script_search({"path": "hours.md", "text": "Nine to five."})
        (found,) = await held.client.search(call.id, "hours", 3)
        assert (found.path, found.heading, found.text) == ("hours.md", None, "Nine to five.")
        await stage.hang_up(call)


def test_the_sdk_hears_of_a_kill_and_of_a_stop(stage):
    async def scene():
        held, heard = await pinecall.hold(Clinic, url=stage.url, api_key=stage.key), []
        held.client.on_killed(lambda slug, _: heard.append(slug))
        stage.gateway.kill("clinic")
        await until(lambda: heard)
        await held.client.close()
        held = await pinecall.hold(Clinic, url=stage.url, api_key=stage.key)
        held.client.on_stopped(lambda _: heard.append("stopped"))
        stage.gateway.link("clinic").stop()
        await until(lambda: len(heard) == 2)
        await held.client.close()
        return heard

    assert asyncio.run(asyncio.wait_for(scene(), PATIENCE_S)) == ["clinic", "stopped"]


class SlowToOpen(Clinic):
    """You book appointments."""

    slug = "clinic"
    view_template = "Nothing is booked yet."

    async def on_call(self, call):
        self.day = "none"
        await asyncio.sleep(0.01)

    @pinecall.tool(when=lambda self: self.day == "friday")
    def cancel(self) -> str:
        """Cancels the booking."""
        return "ok"


@pytest.mark.parametrize("calls", [5, pytest.param(100, marks=pytest.mark.slow)])
async def test_after_tools_changed_the_first_turn_has_the_prompt_and_tools(served_gateway, calls):
    gateway, seen = served_gateway.gateway, []
    gateway.use_model(lambda request: seen.append(request) or "Hello.")
    held = await pinecall.hold(SlowToOpen, url=served_gateway.url, api_key=served_gateway.key)
    for _ in range(calls):
        call = gateway.ring("clinic")
        await call.until("tools.changed")
        call.say("Cancel it.")
    await held.stop()
    assert len(seen) == calls
    for request in seen:
        assert [tool.name for tool in request.tools] == ["book"]
        assert "You book appointments." in request.prompt["identity"]
        assert "Nothing is booked yet." in request.prompt["view"]

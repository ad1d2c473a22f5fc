import pinecall_wire as wire

LINE = {"channel": "phone", "number": "+12025550177"}
BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}


def test_registering_is_answered_with_the_routes_and_the_name_of_the_socket(gateway):
    app = gateway.connect()
    [frame] = app.register("clinic", routes=[LINE], sdk="sdk/2", host="laptop")
    assert (frame.seq, frame.ts, frame.call, frame.agent) == (1, gateway.now, None, "clinic")
    assert frame.data == wire.AgentRegistered(
        routes=[wire.Route(**LINE)], app=app.id, sdk="sdk/2", env="production"
    )
    assert app.id.startswith("app_")
    assert gateway.agent_log("clinic") == [frame]


def test_one_socket_holds_several_agents_and_each_has_its_own_log(gateway, app):
    assert app.register("garage")[0].seq == 1
    calls = [gateway.ring("clinic"), gateway.ring("garage")]
    assert [frame.call for frame in app.received.of("call.started")] == [c.id for c in calls]


def test_an_answer_goes_only_to_the_socket_that_asked(gateway, app):
    other = gateway.connect("clinic")
    app.send("ping")
    assert [(each.seq, each.type) for each in app.received] == [
        (1, "agent.registered"),
        (3, "pong"),
    ]
    assert [each.seq for each in other.received] == [2]


def test_a_ping_is_answered_with_the_time(gateway, app):
    gateway.advance(5)
    [pong] = app.send("ping")
    assert (pong.seq, pong.data) == (2, wire.Pong(ts=gateway.now))


def test_an_answer_to_a_socket_without_the_agent_is_on_no_log(gateway, app):
    stranger = gateway.connect()
    stranger.agent = "clinic"
    [pong] = stranger.send("ping")
    assert (pong.seq, pong.agent, pong.call, pong.type) == (0, "clinic", None, "pong")
    assert gateway.agent_log("clinic").types == ["agent.registered"]


def test_sockets_of_one_agent_share_a_number_until_the_last_lets_go(gateway):
    first, second = (gateway.connect("clinic", routes=[LINE, LINE]) for _ in range(2))
    rival = gateway.connect()
    assert second.received.types == ["agent.registered"]
    first.drop()
    assert rival.register("garage", routes=[LINE]).last("error").code == "refused"
    second.drop()
    assert rival.register("garage", routes=[LINE]).types == ["agent.registered"]
    assert gateway.ring(to=LINE["number"]).agent == "garage"


def test_a_refused_registration_takes_none_of_its_numbers(gateway):
    gateway.connect("clinic", routes=[LINE])
    free = {"channel": "phone", "number": "+12025550178"}
    assert gateway.connect("garage", routes=[free, LINE]).received.types == ["error"]
    assert gateway.connect("bakery", routes=[free]).received.types == ["agent.registered"]


def test_routes_without_a_number_belong_to_nobody(gateway):
    for agent in ("clinic", "garage"):
        app = gateway.connect(agent, routes=[{"channel": "web", "number": None}])
        assert app.received.types == ["agent.registered"]


def test_registering_again_replaces_the_routes_and_makes_the_socket_the_newest(gateway):
    app = gateway.connect("clinic", routes=[LINE])
    call = gateway.ring("clinic")
    other = gateway.connect("clinic")
    assert app.register("clinic").types == ["agent.registered"]
    assert gateway.connect("garage", routes=[LINE]).received.types == ["agent.registered"]
    gateway.ring("clinic")
    assert other.received.types == ["agent.registered"]
    assert app.send("call.mute", call).types == ["call.line"]
    assert app.send("agent.drain").last("agent.draining").handed == 2


def test_registering_again_ends_a_drain(gateway, app):
    app.register("garage")
    app.send("agent.drain")
    app.register("garage")
    assert gateway.ring("garage").phase == "live"


def test_configuring_lists_the_fields_sent_in_order(app):
    [frame] = app.configure(tools=[BOOK], record=True, language="es")
    assert (frame.seq, frame.call) == (2, None)
    assert frame.data == wire.AgentConfigured(changed=["language", "record", "tools"])
    assert app.configure().last("agent.configured").changed == []


def test_only_the_fields_sent_change(gateway, app):
    app.configure(greeting={"say": "Hello."}, tools=[BOOK])
    app.configure(tools=[])
    call = gateway.ring("clinic")
    assert call.log.last("turn.agent").text == "Hello."
    assert app.send("tools.set", call, tools=[BOOK]).last("tools.changed").visible == []


def test_a_live_call_keeps_the_config_it_began_with(gateway, app, call):
    app.configure(tools=[BOOK])
    for each, visible in [(call, []), (gateway.ring("clinic"), ["book"])]:
        assert app.send("tools.set", each, tools=[BOOK]).last("tools.changed").visible == visible


def test_an_agents_log_keeps_at_least_its_newest_ten_thousand_entries(gateway, app):
    for _ in range(19_999):
        app.send_text('{"type":"ping","agent":"clinic","call":null,"data":{}}')
    kept = gateway.shared.agents["clinic"].log.entries
    assert [entry.seq for entry in kept] == list(range(10_001, 20_001))

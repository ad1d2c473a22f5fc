NUMBER = "+12025550111"
ROUTE = {"channel": "phone", "number": NUMBER}
TAKEN = f"refused: the number '{NUMBER}' belongs to another agent"


def test_registering_is_answered_with_the_routes_and_the_sockets_id(gateway, payloads):
    app = gateway.connect()
    answer = app.register("clinic", routes=[ROUTE], sdk="pinecall/2.0.0", host="laptop")
    data = {"routes": [ROUTE], "app": app.id, "sdk": "pinecall/2.0.0", "env": "production"}
    assert payloads(answer) == [("agent.registered", data)]
    assert (answer[0].seq, answer[0].agent, answer[0].call) == (1, "clinic", None)
    assert app.id.startswith("app_")
    assert gateway.agent_log("clinic") == answer


def test_an_sdk_that_was_not_named_is_left_out(app, payloads):
    data = {"routes": [], "app": app.id, "env": "production"}
    assert payloads(app.received) == [("agent.registered", data)]


def test_a_number_belongs_to_one_agent_at_a_time(gateway, refuse):
    gateway.connect("clinic", routes=[{"channel": "phone", "number": "+1 202-555-0111"}])
    other = gateway.connect()
    other.agent = "garage"
    free = {"channel": "phone", "number": "+12025550112"}
    assert refuse(other, "agent.register", routes=[free, ROUTE]) == TAKEN
    assert gateway.ring(to=NUMBER).agent == "clinic"


def test_routes_without_a_number_are_nobodys(gateway):
    for agent in ("clinic", "garage"):
        app = gateway.connect(agent, routes=[{"channel": "web", "number": None}])
        assert app.received.types == ["agent.registered"]


def test_a_number_is_free_once_no_socket_lists_it(gateway, refuse):
    first, second = (gateway.connect("clinic", routes=[ROUTE, ROUTE]) for _ in range(2))
    other = gateway.connect("garage")
    first.drop()
    assert refuse(other, "agent.register", routes=[ROUTE]) == TAKEN
    second.register("clinic")
    assert other.register("garage", routes=[ROUTE]).types == ["agent.registered"]
    assert gateway.ring(to=NUMBER).agent == "garage"


def test_one_socket_holds_several_agents_each_with_its_own_log(gateway, app):
    app.register("garage")
    app.send("ping")
    assert [each.seq for each in gateway.agent_log("garage")] == [1, 2]
    assert gateway.agent_log("clinic").types == ["agent.registered"]
    calls = {gateway.ring(agent).id for agent in ("clinic", "garage")}
    assert {each.call for each in app.received.of("call.started")} == calls


def test_registering_again_makes_a_socket_the_newest_and_keeps_its_calls(gateway, app, call):
    gateway.connect("clinic")
    assert app.register("clinic").types == ["agent.registered"]
    assert gateway.ring("clinic").id == app.received.of("call.started")[-1].call != call.id
    assert app.send("call.hold", call).types == ["call.line"]


def test_registering_again_replaces_the_terms(gateway, app):
    app.register("clinic", takes_unclaimed=False)
    assert gateway.ring("clinic").log.last("call.ended").reason == "app_detached"


def test_registering_again_calls_a_drain_off(gateway, app):
    app.register("garage")
    app.send("agent.drain")
    app.register("garage")
    assert gateway.ring("garage").phase == "live"


def test_ping_is_answered_on_the_agents_log_to_the_socket_that_asked(gateway, app, payloads):
    other = gateway.connect("clinic")
    gateway.advance(5)
    answer = app.send("ping")
    assert payloads(answer) == [("pong", {"ts": gateway.now})]
    assert (answer[0].seq, answer[0].ephemeral, answer[0].ts) == (3, True, gateway.now)
    assert other.received.types == ["agent.registered"]


def test_a_socket_that_does_not_hold_the_agent_is_answered_off_the_log(gateway, app):
    stranger = gateway.connect()
    stranger.agent = "clinic"
    (pong,) = stranger.send("ping")
    assert (pong.type, pong.seq, pong.agent, pong.call) == ("pong", 0, "clinic", None)
    assert gateway.agent_log("clinic").types == ["agent.registered"]


def test_configuring_lists_the_fields_that_were_sent_sorted(app, payloads):
    answer = app.configure(record=True, language="es", greeting=None)
    assert payloads(answer) == [
        ("agent.configured", {"changed": ["greeting", "language", "record"]})
    ]
    assert payloads(app.configure()) == [("agent.configured", {"changed": []})]


def test_only_the_fields_sent_change_and_null_resets_one(gateway, app):
    app.configure(greeting={"say": "Hello."})
    app.configure(language="es")
    assert gateway.ring("clinic").log.last("turn.agent").text == "Hello."
    app.configure(greeting=None)
    assert "turn.agent" not in gateway.ring("clinic").log.types


def test_a_live_call_keeps_the_config_that_it_began_with(gateway, app, call):
    app.configure(prompt=[{"name": "menu", "region": "static"}])
    assert app.send("prompt.set", call, name="menu", text="").types == ["error"]
    later = gateway.ring("clinic")
    assert app.send("prompt.set", later, name="menu", text="").types == ["prompt.changed"]


def test_an_agents_log_keeps_its_newest_ten_thousand_entries(gateway, app):
    log = gateway.world.agents["clinic"].log
    log.entries *= 19_998
    app.send("ping")
    assert len(log.entries) == 19_999
    app.send("ping")
    assert [entry.seq for entry in log.entries[9_997:]] == [1, 2, 3]

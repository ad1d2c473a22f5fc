import pytest

from pinecall_wire import Contact

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {}}
EVENTS = [{"name": "slot.freed", "from": ["app"]}, {"name": "form.sent", "from": ["participant"]}]
MENU = [{"name": "menu", "region": "static"}]


@pytest.fixture
def app(app):
    app.configure(tools=[BOOK], events=EVENTS, prompt=MENU)
    return app


@pytest.fixture
def cause(app, call, payloads):
    """The cause that the gateway gives a change of state now."""
    return lambda **data: payloads(app.send("state.set", call, state={}, **data))[0][1].get("cause")


def test_a_session_is_set_up_with_an_entry_for_each_part_sent(app, call, payloads):
    state = ("state.changed", {"state": {"a": 1}, "changed": ["a"]})
    config = ("agent.configured", {"changed": ["language"]})
    both = app.send("session.configure", call, state={"a": 1}, config={"language": "es"})
    assert payloads(both) == [state, config]
    assert call.log[-2:] == both
    assert app.send("session.configure", call, state={}).types == ["state.changed"]
    assert app.send("session.configure", call, config={}).types == ["agent.configured"]
    assert app.send("session.configure", call) == []


def test_a_sessions_config_lies_over_the_agents_for_that_call_alone(gateway, app):
    call = gateway.ring("clinic", answer=False)
    app.send("session.configure", call, config={"greeting": {"say": "Hola."}})
    call.answer()
    assert call.log.last("turn.agent").text == "Hola."
    assert app.send("prompt.set", call, name="menu", text="").types == ["prompt.changed"]
    assert "turn.agent" not in gateway.ring("clinic").log.types


def test_a_session_cannot_be_set_up_after_its_first_turn_even_a_greeting(gateway, app, refuse):
    app.configure(greeting={"say": "Hello."})
    refusal = refuse(app, "session.configure", gateway.ring("clinic"), state={"a": 1})
    assert refusal == "bad_shape: the call has already had a turn"


def test_without_changed_the_keys_that_differ_are_listed_sorted(app, call, payloads):
    app.send("state.set", call, state={"same": 1, "gone": None, "edited": 1})
    state = {"same": 1, "new": None, "edited": 2}
    assert payloads(app.send("state.set", call, state=state)) == [
        ("state.changed", {"state": state, "changed": ["edited", "gone", "new"]})
    ]


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        (1, 1.0, False),
        (1, True, True),
        (False, 0, True),
        (True, True, False),
        ([1, {"a": 1, "b": 2}], [1, {"b": 2, "a": 1}], False),
        ([0, {"a": 1, "b": 2}], [0, {"a": True, "b": 2}], True),
        ([1], [1, 2], True),
        ({"a": 1}, {"a": 1, "b": 2}, True),
        ({}, [], True),
        (["a"], "a", True),
        (10**400, 1.0, True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values_are_compared_as_json(app, call, old, new, differs):
    app.send("state.set", call, state={"key": old})
    changed = app.send("state.set", call, state={"key": new}).last("state.changed").changed
    assert changed == ["key"] * differs


@pytest.mark.parametrize("changed", [["z", "b"], []])
def test_the_apps_own_list_of_changes_is_kept(app, call, changed):
    assert app.send("state.set", call, state={"a": 1}, changed=changed)[0].data.changed == changed


def test_the_cause_is_the_apps_else_the_newest_running_tool(app, call, cause):
    first, second = call.use_tool("book"), call.use_tool("book")
    app.send("call.event", call, name="slot.freed", data={})
    assert cause() == {"kind": "tool", "tool": "book", "call_id": second}
    hook = {"kind": "hook", "hook": "on_call"}
    assert cause(cause=hook) == hook
    app.send("tool.result", call, call_id=second, name="book")
    assert cause()["call_id"] == first
    app.send("tool.result", call, call_id=first, name="book")
    assert cause() is None


def test_an_event_just_received_is_the_cause_of_one_change(app, call, cause):
    (event,) = app.send("call.event", call, name="slot.freed", data={})
    assert cause() == {"kind": "event", "name": "slot.freed", "seq": event.seq}
    assert cause() is None


def test_an_event_is_no_cause_after_a_turn(app, call, cause):
    app.send("call.event", call, name="slot.freed", data={})
    call.say("Hello.")
    assert cause() is None


def test_an_event_is_no_cause_after_a_tool_call(app, call, cause):
    app.send("call.event", call, name="slot.freed", data={})
    call_id = call.use_tool("book")
    call.supervise("takeover")
    app.send("tool.result", call, call_id=call_id, name="book")
    assert cause() is None


@pytest.mark.parametrize("name", ["identity", "knowledge", "tools", "view", "menu"])
def test_a_block_is_logged_by_its_hash_and_length_never_its_text(app, call, payloads, name):
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert payloads(app.send("prompt.set", call, name=name, text="abc")) == [
        ("prompt.changed", {"name": name, "hash": digest, "chars": 3})
    ]


def test_a_blocks_length_is_in_characters(app, call):
    assert app.send("prompt.set", call, name="view", text="ñ😀")[0].data.chars == 2


def test_a_block_is_rewritten_whole_and_declared_ones_come_first(gateway, app, call):
    for name, text in [("view", "old"), ("menu", "soup"), ("view", "new")]:
        app.send("prompt.set", call, name=name, text=text)
    gateway.use_model(lambda request: " ".join(request.prompt.values()))
    call.say("Hello.")
    assert call.log.last("turn.agent").text == "soup new"


def test_an_undeclared_block_is_refused_with_its_name(app, call, refuse):
    refusal = refuse(app, "prompt.set", call, name="wine", text="")
    assert refusal == "bad_shape: the prompt has no block named 'wine'"


def test_a_declared_event_lands_with_the_app_as_its_source(app, call, payloads):
    assert payloads(app.send("call.event", call, name="slot.freed", data={"at": 10})) == [
        ("event.received", {"name": "slot.freed", "data": {"at": 10}, "source": "app"})
    ]


@pytest.mark.parametrize("name", ["form.sent", "unheard.of"])
def test_an_event_must_be_declared_with_the_app_among_its_senders(app, call, refuse, name):
    refusal = refuse(app, "call.event", call, name=name, data={})
    assert refusal == f"bad_shape: the agent has not declared '{name}' as sent by 'app'"


def test_an_agent_that_declared_nothing_takes_no_event(gateway, refuse):
    garage = gateway.connect("garage")
    refusal = refuse(garage, "call.event", gateway.ring("garage"), name="slot.freed", data={})
    assert refusal.startswith("bad_shape: ")


def test_the_apps_own_line_gets_a_seq_and_lands_as_custom(app, call, payloads):
    answer = app.send("call.log", call, name="crm", data={"id": None})
    assert payloads(answer) == [("custom", {"name": "crm", "data": {"id": None}})]
    assert answer[0].seq == len(call.log)


@pytest.mark.parametrize("extra", [{}, {"when": "tomorrow", "note": "The bill."}])
@pytest.mark.parametrize("contact", [None, {"id": "c1"}])
def test_a_callback_is_written_down_and_not_placed(gateway, app, payloads, extra, contact):
    call = gateway.ring("clinic", "whatsapp", caller=contact and Contact(**contact))
    answer = app.send("call.callback", call, number="+12025550177", **extra)
    data = {"channel": "whatsapp", "number": "+12025550177", "via": "agent", "call": call.id}
    assert payloads(answer) == [("callback.requested", {**data, **extra, "contact": contact})]
    assert call.log[-1:] == answer

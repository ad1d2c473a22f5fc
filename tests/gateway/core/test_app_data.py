import pytest

import pinecall_wire as wire

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
EVENTS = [{"name": "slot.freed", "from": ["app"]}, {"name": "form.sent", "from": ["participant"]}]


@pytest.fixture
def call(gateway, app):
    app.configure(tools=[BOOK], events=EVENTS, prompt=[{"name": "offers", "region": "dynamic"}])
    return gateway.ring("clinic")


def test_a_session_is_set_up_with_its_state_and_then_its_config(app, call):
    frames = app.send("session.configure", call, state={"a": 1}, config={"tools": []})
    assert frames == call.log[-2:]
    assert [each.data for each in frames] == [
        wire.StateChanged(state={"a": 1}, changed=["a"]),
        wire.AgentConfigured(changed=["tools"]),
    ]


def test_a_session_logs_only_the_parts_that_were_sent(app, call):
    assert app.send("session.configure", call).last("agent.configured").changed == []
    assert app.send("session.configure", call, state={}).types == ["state.changed"]
    assert app.send("session.configure", call, config={}).types == ["agent.configured"]


def test_a_sessions_config_is_for_that_call_alone(gateway, app, call):
    app.send("session.configure", call, config={"tools": []})
    for each, visible in [(call, []), (gateway.ring("clinic"), ["book"])]:
        assert app.send("tools.set", each, tools=[BOOK]).last("tools.changed").visible == visible
    assert app.send("prompt.set", call, name="offers", text="").types == ["prompt.changed"]


def test_a_session_that_is_set_up_while_it_rings_chooses_the_greeting(gateway, app):
    call = gateway.ring("clinic", answer=False)
    app.send("session.configure", call, config={"greeting": {"say": "Hello, Ana."}})
    call.answer()
    assert call.log.last("turn.agent").text == "Hello, Ana."


def test_the_gateway_lists_the_keys_that_differ_in_order(app, call):
    app.send("state.set", call, state={"kept": 1, "gone": None, "edited": 1})
    state = {"kept": 1, "edited": 2, "added": None}
    [frame] = app.send("state.set", call, state=state)
    assert frame.data == wire.StateChanged(state=state, changed=["added", "edited", "gone"])


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        (1, 1.0, False),
        (True, True, False),
        ({"a": [1], "b": 2}, {"b": 2, "a": [1.0]}, False),
        (1, True, True),
        (False, 0, True),
        ([1, 0], [1, False], True),
        ({"a": 1, "b": 1}, {"a": 1, "b": True}, True),
        ({"a": 1}, {"a": 1, "b": 2}, True),
        ([1], [1, 2], True),
        ({}, [], True),
        ([], {}, True),
        (["a"], "a", True),
    ],
)
def test_values_are_compared_as_json(app, call, old, new, differs):
    app.send("state.set", call, state={"key": old})
    changed = app.send("state.set", call, state={"key": new}).last("state.changed").changed
    assert changed == ["key"] * differs


@pytest.mark.parametrize("changed", [[], ["z", "b"]])
def test_the_apps_own_list_of_changes_is_kept(app, call, changed):
    frames = app.send("state.set", call, state={"a": 1}, changed=changed)
    assert frames.last("state.changed").changed == changed


def test_the_cause_is_the_apps_own_or_else_the_newest_running_tool(app, call):
    call.use_tool("book")
    newest = call.use_tool("book")
    app.send("call.event", call, name="slot.freed", data={})
    cause = app.send("state.set", call, state={}).last("state.changed").cause
    assert cause == wire.StateCauseTool(tool="book", call_id=newest)
    own = {"kind": "event", "name": "mine", "seq": 3}
    cause = app.send("state.set", call, state={}, cause=own).last("state.changed").cause
    assert cause == wire.StateCauseEvent(**own)


def test_an_event_is_the_cause_of_the_next_state_only(app, call):
    [event] = app.send("call.event", call, name="slot.freed", data={})
    causes = [app.send("state.set", call, state={})[0].data.cause for _ in range(2)]
    assert causes == [wire.StateCauseEvent(name="slot.freed", seq=event.seq), None]


@pytest.mark.parametrize("since", ["turn", "tool call"])
def test_an_event_is_no_cause_after_a_turn_or_a_tool_call(app, call, since):
    app.send("call.event", call, name="slot.freed", data={})
    if since == "turn":
        call.say("Hello.")
    else:
        call_id = call.use_tool("book")
        call.supervise("takeover")
        app.send("tool.result", call, call_id=call_id, name="book")
    assert app.send("state.set", call, state={}).last("state.changed").cause is None


@pytest.mark.parametrize("name", ["identity", "knowledge", "tools", "view", "offers"])
def test_a_prompt_block_is_logged_by_hash_and_length(app, call, name):
    [frame] = app.send("prompt.set", call, name=name, text="é")
    hash_ = "4a99557e4033c3539de2eb65472017cad5f9557f7a0625a09f1c3f6e2ba69c4c"
    assert frame.data == wire.PromptChanged(name=name, hash=hash_, chars=1)


def test_a_prompt_block_is_rewritten_whole(gateway, app, call):
    gateway.use_model(lambda request: " ".join(request.prompt.values()))
    for name, text in [("view", "old"), ("offers", "first"), ("view", "new")]:
        app.send("prompt.set", call, name=name, text=text)
    call.say("Hello.")
    assert call.log.last("turn.agent").text == "first new"


def test_a_declared_event_lands_with_the_app_as_its_source(app, call):
    [frame] = app.send("call.event", call, name="slot.freed", data={"at": 10})
    assert frame.data == wire.EventReceived(name="slot.freed", data={"at": 10}, source="app")


@pytest.mark.parametrize("name", ["form.sent", "slot.taken"])
def test_an_event_must_be_declared_with_the_app_among_its_senders(app, call, name):
    assert app.send("call.event", call, name=name, data={}).last("error").code == "bad_shape"
    assert "event.received" not in call.log.types


def test_the_apps_own_line_gets_the_next_seq(app, call):
    seq = len(call.log) + 1
    [frame] = app.send("call.log", call, name="note", data={"a": None})
    assert (frame.seq, frame.data) == (seq, wire.Custom(name="note", data={"a": None}))


def test_a_callback_is_written_down_and_not_placed(gateway, app):
    ana = wire.Contact(name="Ana")
    call = gateway.ring("clinic", "whatsapp", caller=ana)
    wish = {"number": "+12025550177", "when": "tomorrow", "note": "the bill"}
    [frame] = app.send("call.callback", call, **wish)
    assert frame == call.log[-1]
    assert frame.data == wire.CallbackRequested(
        channel="whatsapp", via="agent", call=call.id, contact=ana, **wish
    )


def test_a_session_can_be_set_up_after_a_greeting_and_after_a_turn(gateway, app):
    app.configure(greeting={"say": "Hello there."})
    call = gateway.ring("clinic")
    assert app.send("session.configure", call, state={}).types == ["state.changed"]
    call.say("Hi.")
    app.send("session.configure", call, config={"tools": [BOOK]})
    assert call.use_tool("book") == call.log.last("tool.call").call_id

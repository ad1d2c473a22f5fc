"""Pinecall's runtime 0.11.24 hides the same, given the same frames. The cases of a call's first
state, and of `pii` that changes during a call, follow from the spec alone."""

import pytest

PERSONAL = {"a": "Q", "b": "Zz", "c": "Yyy", "d": "Wwww", "e": 12345, "f": {"k": ["Inner"]}}
BOOK = {
    "name": "book",
    "description": "Books a slot.",
    "parameters": {"type": "object", "properties": {name: {} for name in PERSONAL}},
    "pii": [*PERSONAL],
}
FIELDS = [{"name": "who", "visibility": "pii"}, {"name": "step", "visibility": "tenant"}]
SENT = {"t": "Q Zz Yyy Wwww wwww xWwwwx 12345 Inner", "n": [12345, 7, True], "Wwww": None}
SEEN = {"t": "Q Zz *** *** wwww xWwwwx *** ***", "n": ["***", 7, True], "Wwww": None}


@pytest.fixture
def call(gateway, app):
    app.configure(tools=[BOOK], state_fields=FIELDS, events=[{"name": "e", "from": ["app"]}])
    return gateway.ring("clinic")


def test_a_personal_field_of_the_state_is_hidden_from_readers_only(gateway, app, call):
    state = {"who": {"name": "Ana"}, "step": "Ana", "deep": {"who": 1}}
    assert app.send("state.set", call, state=state).last("state.changed").state == state
    app.drop()
    assert gateway.connect("clinic").received.last("call.attached").state == state
    for type_ in ("state.changed", "call.attached"):
        assert call.stored_log.last(type_).state == state | {"who": "***"}


def test_a_personal_field_of_the_first_state_is_hidden_too(gateway, app):
    app.configure(state_fields=FIELDS)
    call = gateway.ring("clinic", state={"who": "Ana", "step": "one"})
    assert app.received.last("call.started").state == {"who": "Ana", "step": "one"}
    app.drop()
    gateway.connect("clinic")
    assert call.stored_log.last("call.started").state == {"who": "***", "step": "one"}
    assert call.stored_log.last("call.attached").started.state == {"who": "***", "step": "one"}


def test_a_field_is_hidden_if_the_command_that_sets_it_also_declares_it(gateway, app):
    call = gateway.ring("clinic")
    answer = app.send(
        "session.configure", call, state={"who": "Ana"}, config={"state_fields": FIELDS}
    )
    assert answer.types == ["state.changed", "agent.configured"]
    assert call.stored_log.last("state.changed").state == {"who": "***"}


@pytest.mark.parametrize(("declared", "offered"), [(["a"], []), ([], ["a"])])
def test_an_argument_is_hidden_if_either_spec_of_its_tool_says_so(gateway, app, declared, offered):
    app.configure(tools=[BOOK | {"pii": declared}])
    call = gateway.ring("clinic")
    app.send("tools.set", call, tools=[BOOK | {"pii": offered}])
    call.use_tool("book", a="Q", b="Zz")
    assert call.stored_log.last("tool.call").arguments == {"a": "***", "b": "Zz"}


def test_an_argument_is_hidden_if_the_tool_is_withdrawn_during_its_announcement(gateway, app):
    app.configure(tools=[BOOK | {"announce": "One moment."}])
    call = gateway.ring("clinic", seconds_per_word=1)
    call.use_tool("book", a="Q")
    app.send("session.configure", call, config={"tools": []})
    gateway.advance(3)
    assert call.stored_log.last("tool.call").arguments == {"a": "***"}


def test_a_personal_argument_is_hidden_wherever_the_app_repeats_it(app, call):
    call_id = call.use_tool("book", **PERSONAL, again="Yyy", day="friday")
    app.send("tool.result", call, call_id=call_id, name="book", output=SENT, summary="for Yyy.")
    app.send("state.set", call, state=SENT)
    app.send("call.log", call, name="note", data=SENT)
    stored = call.stored_log
    hidden = dict.fromkeys([*PERSONAL, "again"], "***")
    assert stored.last("tool.call").arguments == hidden | {"day": "friday"}
    assert stored.last("tool.result").summary == "for ***."
    assert stored.last("tool.result").output == SEEN
    assert stored.last("state.changed").state == stored.last("custom").data == SEEN
    assert app.received.last("tool.call").arguments.items() >= PERSONAL.items()


def test_speech_and_events_are_not_hidden(app, call):
    app.send("tool.result", call, call_id=call.use_tool("book", **PERSONAL), name="book")
    app.send("agent.say", call, text="Wwww")
    app.send("call.event", call, name="e", data=SENT)
    assert call.stored_log.last("turn.agent").text == "Wwww"
    assert call.stored_log.last("event.received").data == SENT


def test_a_reader_who_follows_live_is_shown_the_same(gateway, app, call):
    seen = []
    gateway.shared.call_log(call.id).watchers.append(seen.append)
    app.send("state.set", call, state={"who": "Ana"})
    assert [entry.frame.data.state for entry in seen] == [{"who": "***"}]


def test_a_stored_log_has_holes_where_the_ephemeral_entries_were(call):
    call.say("Friday, please.")
    assert call.stored_log == [frame for frame in call.log if not frame.ephemeral]
    assert len(call.stored_log) < call.stored_log[-1].seq

import pytest

from pinecall_gateway import Gateway, Impossible, Refusal, UseTool
from pinecall_wire import CallScore, Contact

BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
MISTAKES = {
    "no text": lambda call: call.say(None),
    "too much text": lambda call: call.say("a" * 20_001, "b"),
    "a bad step": lambda call: call.say("Hi", "Hello", 7),
    "bad arguments": lambda call: call.script("Hello", UseTool("book", {"at": float("nan")})),
    "bad arguments now": lambda call: call.use_tool("book", at=object()),
    "a bad interruption": lambda call: call.interrupt(None),
    "negative words": lambda call: call.interrupt("Wait", -1),
    "no words": lambda call: call.interrupt("Wait", None),
    "a bad key": lambda call: call.press("12x"),
    "a bad stage": lambda call: call.vendor_fails("voice"),
    "a life entry": lambda call: call.report(CallScore(judges=[], judge_calls=0)),
    "no event": lambda call: call.report(Contact()),
    "a second answer": lambda call: call.answer(),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_and_leaves_no_trace(mistake):
    calls = []
    for gateway in (Gateway(), Gateway()):
        gateway.connect("clinic").configure(tools=[BOOK])
        calls.append(gateway.ring("clinic"))
    with pytest.raises(Impossible):
        MISTAKES[mistake](calls[0])
    for call in calls:
        call.say("Hi")
    assert calls[0].log == calls[1].log


def test_nobody_speaks_before_the_start_or_after_the_end(gateway, app):
    call = gateway.ring("clinic", answer=False)
    with pytest.raises(Impossible, match=f"the call {call.id} is ringing"):
        call.say("Hi")
    call.hang_up()
    with pytest.raises(Impossible, match="is sealed"):
        call.hang_up()


def test_a_written_conversation_has_no_keypad(gateway, app):
    with pytest.raises(Impossible, match="no keypad"):
        gateway.ring("clinic", "whatsapp").press("1")


def test_each_key_is_logged_with_its_rfc_4733_code(call):
    call.press("09*#")
    assert [(f.data.digit, f.data.code) for f in call.log.of("dtmf.received")] == [
        ("0", 0),
        ("9", 9),
        ("*", 10),
        ("#", 11),
    ]


def test_a_script_keeps_the_arguments_that_it_was_given(gateway, app):
    app.configure(tools=[BOOK])
    call, days = gateway.ring("clinic"), ["friday"]
    call.script(UseTool("book", {"days": days}))
    days.clear()
    call.say("Hi")
    assert call.log.last("tool.call").arguments == {"days": ["friday"]}


def test_supervise_returns_the_seq_of_its_entry_or_raises_the_refusal(call):
    seq = call.supervise("say", by="ada", text="Hello")
    entry = call.log[seq - 1]
    assert (entry.type, entry.data.by.id) == ("supervisor.said", "ada")
    for verb in ("release", "say", "shout"):
        with pytest.raises(Refusal) as refused:
            call.supervise(verb)
        assert refused.value.code == "bad_shape"

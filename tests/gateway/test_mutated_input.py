"""A damaged command gets an answer or is carried out, and never raises."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from pinecall_gateway import Gateway
from pinecall_wire import COMMANDS

BOOK = {"name": "book", "description": "Books.", "parameters": {"type": "object"}}
PAYLOADS = {
    "agent.register": {"routes": [{"channel": "phone", "number": "+12025550100"}]},
    "agent.configure": {"config": {"tools": [BOOK], "greeting": {"say": "Hello"}}},
    "agent.say": {"text": "Hello"},
    "call.attention": {"reason": "A refund", "wait_s": 60},
    "call.transfer": {"to": "sip:+12025550177@example.com", "mode": "warm"},
    "state.set": {"state": {"day": ["friday", 1.5, None]}},
    "supervisor.verb": {"by": {"id": "desk"}, "verb": {"verb": "say", "text": "Hello"}},
}
PIECES = ["", "{", "]", ",", '"', "null", "-", "1e999", "9" * 5000, "\\ud800", "\ud800", "\0", "é"]
EDITS = st.tuples(st.integers(0, 200), st.integers(0, 8), st.sampled_from(PIECES))


@settings(max_examples=settings.default.max_examples * 4)
@given(st.sampled_from(list(PAYLOADS)), st.lists(EDITS, min_size=1, max_size=2))
def test_a_mutated_command_leaves_the_socket_working_and_the_logs_readable(type_, edits):
    gateway = Gateway()
    app = gateway.connect("clinic")
    call = gateway.ring("clinic")
    text = json.dumps({"type": type_, "agent": "clinic", "call": call.id, "data": PAYLOADS[type_]})
    for place, length, piece in edits:
        place %= len(text)
        text = text[:place] + piece + text[place + length :]
    answer = app.send_frame(text)
    assert answer
    for error in answer.of("error"):
        assert error.data.message
        assert error.data.code in {"bad_shape", "unknown_command", *COMMANDS[type_].refusals}
    gateway.advance(4000)
    assert call.log.types[-1] == "call.score"
    assert app.send("ping").types == ["pong"]

from functools import reduce

import pytest

import pinecall_wire as wire
from pinecall_gateway import Impossible, UseTool

DEEP = reduce(lambda inner, _: [inner], range(220), [])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda call: call.script(UseTool("book", {"day": DEEP})),
        lambda call: call.send_event("page.opened", path=DEEP),
        lambda call: call.report(wire.Custom(name="deep", data={"a": DEEP})),
    ],
)
def test_a_payload_too_deep_to_read_back_is_never_logged(call, mistake):
    before = call.log
    with pytest.raises(Impossible, match=r"^this (ToolCall|EventReceived|Custom) cannot be logged"):
        mistake(call)
    assert call.log == before


def test_only_an_events_payload_can_be_reported(call):
    with pytest.raises(Impossible, match=r"^Contact is not the payload of an event$"):
        call.report(wire.Contact())


@pytest.mark.parametrize(
    "mistake",
    [
        lambda gateway: gateway.advance("1"),
        lambda gateway: [gateway.advance(1e308) for _ in range(2)],
        lambda gateway: gateway.ring(7),
        lambda gateway: gateway.issue_code(7),
        lambda gateway: gateway.add_judge(None, "held"),
        lambda gateway: type(gateway)(now=float("nan")),
    ],
)
def test_a_time_or_a_name_that_no_entry_could_hold_is_impossible(gateway, mistake):
    with pytest.raises(Impossible):
        mistake(gateway)

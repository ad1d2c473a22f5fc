import asyncio

import pytest

from pinecall_gateway import Impossible


@pytest.fixture(params=["in process", "served"])
def scene(request, gateway, served_gateway):
    """An app that greets, and its call. With `served_gateway`, the plugin runs `async def`."""
    chosen = gateway if request.param == "in process" else served_gateway.gateway
    app = chosen.connect("clinic")
    app.configure(greeting={"say": "Welcome."})
    return app, chosen.ring("clinic")


async def test_entries_that_are_there_are_returned_in_any_order_of_types(scene):
    _, call = scene
    assert (await call.until("turn.agent", timeout=0)).text == "Welcome."
    assert (await call.until("call.started")).channel == "phone"


async def test_a_greeting_is_not_taken_for_the_reply(scene):
    _, call = scene
    call.say("Hello.", "Good day.")
    assert (await call.until("turn.agent")).text == "Good day."


async def test_each_wait_gets_an_entry_of_its_own(scene):
    app, call = scene

    def log(*names):
        for name in names:
            app.send("call.log", call, name=name, data={})

    log("a", "b")
    assert [(await call.until("custom")).name for _ in "ab"] == ["a", "b"]
    both = asyncio.gather(call.until("custom"), call.until("custom"))
    asyncio.get_running_loop().call_later(0.01, log, "c", "d")
    assert [each.name for each in await both] == ["c", "d"]


async def test_a_wait_that_times_out_shows_the_log_and_takes_nothing(scene):
    app, call = scene
    with pytest.raises(TimeoutError, match=r"(?s)no custom within 0.01 s:.*turn.agent.*Welcome"):
        await call.until("custom", timeout=0.01)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(call.until("custom"), 0.01)
    app.send("call.log", call, name="late", data={})
    assert (await call.until("custom")).name == "late"


async def test_a_call_that_ends_first_fails_the_wait_without_its_timeout(scene):
    _, call = scene
    waiting = call.until("tool.call", timeout=3600)
    call.hang_up()
    for wait in (waiting, call.until("tool.call", timeout=3600)):
        with pytest.raises(Impossible, match=r"(?s)no tool.call before the call was over.*ended"):
            await wait
    assert (await call.until("call.ended")).reason == "caller_hung_up"
    assert (await call.until("call.score")).judges == []


def test_a_wrong_type_or_timeout_is_refused_before_any_wait(scene):
    _, call = scene
    with pytest.raises(Impossible, match=r"'turn.agnet' is not one of .*turn.agent"):
        call.until("turn.agnet")
    with pytest.raises(Impossible, match="not a number of seconds"):
        call.until("turn.agent", timeout=-1)

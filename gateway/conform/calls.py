"""Scenes on a text call: its turns, its state, its line and its stored log."""

import time

from .client import Client
from .expectations import Mismatch, frame, require
from .scene import Suite

SCENES = Suite()


@SCENES.on_a_call("a chat's log opens with call.ringing")
async def _(client: Client) -> None:
    require([frame("call.ringing")], (await client.stored())[:1])


@SCENES.on_a_call("a message is answered, and the caller reads the answer")
async def _(client: Client) -> None:
    await client.write("Hello")
    asked = await client.app.expect(frame("turn.user", text="Hello"))
    reply = frame("turn.agent", speech_id=asked["data"]["speech_id"], interrupted=False)
    await client.app.expect(reply)
    await client.caller.expect(reply)


@SCENES.on_a_call("agent.say is verbatim, and agent.reply makes a turn")
async def _(client: Client) -> None:
    await client.send("agent.say", text="We close at six.")
    await client.app.expect(frame("turn.agent", text="We close at six."))
    await client.send("agent.reply", instructions="Offer Friday.")
    await client.app.expect(frame("turn.agent"))


@SCENES.scene("session.configure is accepted after a greeting and after a turn")
async def _(client: Client) -> None:
    await client.chat(greeting={"say": "Welcome."})
    await client.app.expect(frame("turn.agent", text="Welcome."))
    await client.send("session.configure", state={"step": 1})
    await client.app.expect(frame("state.changed", state={"step": 1}))
    await client.exchange()
    await client.send("session.configure", config={"language": "es"})
    await client.app.expect(frame("agent.configured", changed=["language"]))


@SCENES.on_a_call("state.set without changed logs the difference")
async def _(client: Client) -> None:
    await client.send("state.set", state={"day": "friday", "step": 1})
    await client.app.expect(frame("state.changed"))
    await client.send("state.set", state={"day": "friday", "step": 2})
    await client.app.expect(frame("state.changed", changed=["step"]))


@SCENES.scene("prompt.set, call.log, call.event and call.callback land in the log")
async def _(client: Client) -> None:
    await client.chat(events=[{"name": "slot.freed", "from": ["app"]}])
    await client.send("prompt.set", name="identity", text="You book visits.")
    await client.app.expect(frame("prompt.changed", name="identity"))
    await client.send("call.log", name="note", data={"a": 1})
    await client.app.expect(frame("custom", name="note", data={"a": 1}))
    await client.send("call.event", name="slot.freed", data={})
    await client.app.expect(frame("event.received", name="slot.freed", source="app"))
    await client.send("call.callback", number="+12025550142")
    await client.app.expect(frame("callback.requested", number="+12025550142", via="agent"))


@SCENES.on_a_call("a refusal is one error, off the call's log")
async def _(client: Client) -> None:
    await client.send("call.event", name="never.declared", data={})
    await client.app.expect({**frame("error", code="bad_shape"), "call": None})
    await client.app.expect_no({"type": "error", "call": client.call}, since=0)


@SCENES.on_a_call("call.hold and call.unhold state the line")
async def _(client: Client) -> None:
    for command, held in (("call.hold", True), ("call.unhold", False)):
        await client.send(command)
        await client.app.expect(frame("call.line", held=held, muted=False))


@SCENES.on_a_call("call.mute is refused on a text call")
async def _(client: Client) -> None:
    await client.send("call.mute")
    await client.app.expect({**frame("error", code="refused"), "call": None})


@SCENES.on_a_call("a message on hold is not answered")
async def _(client: Client) -> None:
    # An unwanted reply would take as long as a wanted one, so time one of those first.
    asked_at = time.monotonic()
    await client.exchange()
    reply_s = time.monotonic() - asked_at
    await client.send("call.hold")
    await client.app.expect(frame("call.line", held=True))
    await client.write("Are you there?")
    await client.app.expect(frame("turn.user"))
    await client.app.expect_no(frame("turn.agent"), extra_s=2 * reply_s)


@SCENES.on_a_call("call.transfer fails on a text call, in no mode")
async def _(client: Client) -> None:
    await client.send("call.transfer", to="+12025550142", mode="cold")
    await client.app.expect(frame("call.transferred", ok=False, mode=None))


@SCENES.on_a_call("call.hangup ends the call as the agent's doing")
async def _(client: Client) -> None:
    await client.send("call.hangup")
    await client.app.expect(frame("call.ended", reason="agent_hung_up"), frame("call.summary"))


@SCENES.on_a_call("the summary's outcome is the agent's last words")
async def _(client: Client) -> None:
    await client.send("agent.say", text="See you on Friday.")
    await client.app.expect(frame("turn.agent"))
    summary = await client.hang_up()
    require({"reason": "caller_hung_up", "outcome": "See you on Friday."}, summary["data"])


@SCENES.on_a_call("the summary counts both sides' turns")
async def _(client: Client) -> None:
    await client.exchange()
    require({"turns": 2}, (await client.hang_up())["data"])


@SCENES.scene("a stored log hides pii state")
async def _(client: Client) -> None:
    await client.chat(state_fields=[{"name": "born", "visibility": "pii"}])
    await client.send("state.set", state={"born": "1990", "step": 1})
    await client.app.expect(frame("state.changed", state={"born": "1990"}))
    hidden = frame("state.changed", state={"born": "***", "step": 1})
    require([hidden], await client.stored("?types=state.changed"))


@SCENES.on_a_call("a stored log leaves out ephemeral entries, and keeps the others' seq")
async def _(client: Client) -> None:
    reply = await client.exchange()
    await client.hang_up()
    stored = await client.stored()
    if fleeting := [each for each in stored if each["ephemeral"]]:
        raise Mismatch(["no ephemeral entry"], fleeting)
    require([{"seq": reply["seq"]}], [each for each in stored if each["type"] == "turn.agent"])


@SCENES.on_a_call("a filtered log still has call.ended and call.score")
async def _(client: Client) -> None:
    await client.exchange()
    await client.hang_up()
    types = [each["type"] for each in await client.stored("?types=turn.user")]
    require(["turn.user", "call.ended", "call.score"], types)


@SCENES.on_a_call("the state route folds the call's log")
async def _(client: Client) -> None:
    await client.exchange()
    turns = [{"role": "user", "text": "Hello"}, {"role": "agent"}]
    state = {"call": client.call, "status": "active", "turns": turns}
    answer = await client.request("GET", f"/v1/calls/{client.call}/state")
    require({"status": 200, "body": {"state": state}}, answer)


@SCENES.on_a_call("a search with no documents finds nothing")
async def _(client: Client) -> None:
    search = {"tool": "search", "input": {"query": "opening hours"}}
    answer = await client.request("POST", f"/v1/calls/{client.call}/lookup", search)
    require({"status": 200, "body": {"output": {"chunks": []}}}, answer)

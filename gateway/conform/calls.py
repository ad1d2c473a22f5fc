"""Scenes on a text call: its turns, its state, its line and its stored log."""

from .expectations import Mismatch, frame, require
from .scene import Suite
from .stage import Stage

SCENES = Suite()


@SCENES.scene("a chat's log opens with call.ringing")
async def _(stage: Stage) -> None:
    await stage.chat()
    require([frame("call.ringing")], (await stage.stored())[:1])


@SCENES.scene("a message is answered, and the caller reads the answer")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.write("Hello")
    asked = await stage.app.expect(frame("turn.user", text="Hello"))
    reply = frame("turn.agent", speech_id=asked["data"]["speech_id"], interrupted=False)
    await stage.app.expect(reply)
    await stage.caller.expect(reply)


@SCENES.scene("agent.say is verbatim, and agent.reply makes a turn")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("agent.say", text="We close at six.")
    await stage.app.expect(frame("turn.agent", text="We close at six."))
    await stage.send("agent.reply", instructions="Offer Friday.")
    await stage.app.expect(frame("turn.agent"))


@SCENES.scene("session.configure is accepted after a greeting and after a turn")
async def _(stage: Stage) -> None:
    await stage.chat(greeting={"say": "Welcome."})
    await stage.app.expect(frame("turn.agent", text="Welcome."))
    await stage.send("session.configure", state={"step": 1})
    await stage.app.expect(frame("state.changed", state={"step": 1}))
    await stage.exchange()
    await stage.send("session.configure", config={"language": "es"})
    await stage.app.expect(frame("agent.configured", changed=["language"]))


@SCENES.scene("state.set without changed logs the difference")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("state.set", state={"day": "friday", "step": 1})
    await stage.app.expect(frame("state.changed"))
    await stage.send("state.set", state={"day": "friday", "step": 2})
    await stage.app.expect(frame("state.changed", changed=["step"]))


@SCENES.scene("prompt.set, call.log, call.event and call.callback land in the log")
async def _(stage: Stage) -> None:
    await stage.chat(events=[{"name": "slot.freed", "from": ["app"]}])
    await stage.send("prompt.set", name="identity", text="You book visits.")
    await stage.app.expect(frame("prompt.changed", name="identity"))
    await stage.send("call.log", name="note", data={"a": 1})
    await stage.app.expect(frame("custom", name="note", data={"a": 1}))
    await stage.send("call.event", name="slot.freed", data={})
    await stage.app.expect(frame("event.received", name="slot.freed", source="app"))
    await stage.send("call.callback", number="+12025550142")
    await stage.app.expect(frame("callback.requested", number="+12025550142", via="agent"))


@SCENES.scene("a refusal is one error, off the call's log")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.event", name="never.declared", data={})
    await stage.app.expect({**frame("error", code="bad_shape"), "call": None})
    await stage.app.expect_no({"type": "error", "call": stage.call}, since=0)


@SCENES.scene("call.hold and call.unhold state the line")
async def _(stage: Stage) -> None:
    await stage.chat()
    for command, held in (("call.hold", True), ("call.unhold", False)):
        await stage.send(command)
        await stage.app.expect(frame("call.line", held=held, muted=False))


@SCENES.scene("call.mute is refused on a text call")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.mute")
    await stage.app.expect({**frame("error", code="refused"), "call": None})


@SCENES.scene("a message on hold is not answered")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.hold")
    await stage.app.expect(frame("call.line", held=True))
    await stage.write("Are you there?")
    await stage.app.expect(frame("turn.user"))
    await stage.app.expect_no(frame("turn.agent"))


@SCENES.scene("call.transfer fails on a text call, in no mode")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.transfer", to="+12025550142", mode="cold")
    await stage.app.expect(frame("call.transferred", ok=False, mode=None))


@SCENES.scene("call.hangup ends the call as the agent's doing")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.hangup")
    await stage.app.expect(frame("call.ended", reason="agent_hung_up"), frame("call.summary"))


@SCENES.scene("the summary's outcome is the agent's last words")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("agent.say", text="See you on Friday.")
    await stage.app.expect(frame("turn.agent"))
    summary = await stage.hang_up()
    require({"reason": "caller_hung_up", "outcome": "See you on Friday."}, summary["data"])


@SCENES.scene("the summary counts both sides' turns")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.exchange()
    require({"turns": 2}, (await stage.hang_up())["data"])


@SCENES.scene("a stored log hides pii state")
async def _(stage: Stage) -> None:
    await stage.chat(state_fields=[{"name": "born", "visibility": "pii"}])
    await stage.send("state.set", state={"born": "1990", "step": 1})
    await stage.app.expect(frame("state.changed", state={"born": "1990"}))
    hidden = frame("state.changed", state={"born": "***", "step": 1})
    require([hidden], await stage.stored("?types=state.changed"))


@SCENES.scene("a stored log leaves out ephemeral entries, and keeps the others' seq")
async def _(stage: Stage) -> None:
    await stage.chat()
    reply = await stage.exchange()
    await stage.hang_up()
    stored = await stage.stored()
    if fleeting := [each for each in stored if each["ephemeral"]]:
        raise Mismatch(["no ephemeral entry"], fleeting)
    require([{"seq": reply["seq"]}], [each for each in stored if each["type"] == "turn.agent"])


@SCENES.scene("a filtered log still has call.ended and call.score")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.exchange()
    await stage.hang_up()
    types = [each["type"] for each in await stage.stored("?types=turn.user")]
    require(["turn.user", "call.ended", "call.score"], types)


@SCENES.scene("the state route folds the call's log")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.exchange()
    turns = [{"role": "user", "text": "Hello"}, {"role": "agent"}]
    state = {"call": stage.call, "status": "active", "turns": turns}
    answer = await stage.request("GET", f"/v1/calls/{stage.call}/state")
    require({"status": 200, "body": {"state": state}}, answer)


@SCENES.scene("a search with no documents finds nothing")
async def _(stage: Stage) -> None:
    await stage.chat()
    search = {"tool": "search", "input": {"query": "opening hours"}}
    answer = await stage.request("POST", f"/v1/calls/{stage.call}/lookup", search)
    require({"status": 200, "body": {"output": {"chunks": []}}}, answer)

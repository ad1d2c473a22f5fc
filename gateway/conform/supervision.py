"""Scenes in which a supervisor joins a text call."""

from .expectations import frame, require
from .scene import Suite
from .stage import Stage

SCENES = Suite()


async def _take_over(stage: Stage) -> None:
    await stage.chat()
    await stage.supervise("takeover")
    await stage.app.expect(frame("supervisor.took_over"))


@SCENES.scene("a supervisor's say is spoken verbatim")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.supervise("say", text="One moment.")
    await stage.app.expect(frame("supervisor.said"), frame("turn.agent", text="One moment."))


@SCENES.scene("the agent replies at once to a whisper")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.supervise("whisper", text="Offer Friday.")
    await stage.app.expect(frame("supervisor.whispered"), frame("turn.agent"))


@SCENES.scene("the agent replies at once to a release")
async def _(stage: Stage) -> None:
    await _take_over(stage)
    await stage.supervise("release")
    await stage.app.expect(frame("supervisor.released"), frame("turn.agent"))


@SCENES.scene("a takeover lifts a hold")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.hold")
    await stage.app.expect(frame("call.line", held=True))
    await stage.supervise("takeover")
    await stage.app.expect(frame("supervisor.took_over"), frame("call.line", held=False))


@SCENES.scene("a takeover answers call.attention")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.send("call.attention", reason="A refund", wait_s=60)
    await stage.app.expect(frame("attention.requested"), frame("call.line", held=True))
    await stage.supervise("takeover")
    await stage.app.expect(frame("attention.answered", ok=True), frame("call.line", held=False))


@SCENES.scene("agent.say is refused in a takeover")
async def _(stage: Stage) -> None:
    await _take_over(stage)
    await stage.send("agent.say", text="Still here.")
    await stage.app.expect(frame("error", id="agent.say"))


@SCENES.scene("a supervisor's transfer is refused on a text call")
async def _(stage: Stage) -> None:
    await stage.chat()
    verb = {"verb": "transfer", "to": "+12025550142"}
    require({"status": 403}, await stage.request("POST", f"/v1/calls/{stage.call}/verbs", verb))


@SCENES.scene("a supervisor ends the call")
async def _(stage: Stage) -> None:
    await stage.chat()
    await stage.supervise("end")
    await stage.app.expect(
        frame("supervisor.ended"), frame("call.ended", reason="supervisor_ended")
    )

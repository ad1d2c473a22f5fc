"""Scenes in which a supervisor joins a text call."""

from .client import Client
from .expectations import frame, require
from .scene import Suite

SCENES = Suite()


async def _take_over(client: Client) -> None:
    await client.chat()
    await client.supervise("takeover")
    await client.app.expect(frame("supervisor.took_over"))


@SCENES.on_a_call("a supervisor's say is spoken verbatim")
async def _(client: Client) -> None:
    await client.supervise("say", text="One moment.")
    await client.app.expect(frame("supervisor.said"), frame("turn.agent", text="One moment."))


@SCENES.on_a_call("the agent replies at once to a whisper")
async def _(client: Client) -> None:
    await client.supervise("whisper", text="Offer Friday.")
    await client.app.expect(frame("supervisor.whispered"), frame("turn.agent"))


@SCENES.scene("the agent replies at once to a release", opening=_take_over)
async def _(client: Client) -> None:
    await client.supervise("release")
    await client.app.expect(frame("supervisor.released"), frame("turn.agent"))


@SCENES.on_a_call("a takeover lifts a hold")
async def _(client: Client) -> None:
    await client.send("call.hold")
    await client.app.expect(frame("call.line", held=True))
    await client.supervise("takeover")
    await client.app.expect(frame("supervisor.took_over"), frame("call.line", held=False))


@SCENES.on_a_call("a takeover answers call.attention")
async def _(client: Client) -> None:
    await client.send("call.attention", reason="A refund", wait_s=60)
    await client.app.expect(frame("attention.requested"), frame("call.line", held=True))
    await client.supervise("takeover")
    await client.app.expect(frame("attention.answered", ok=True), frame("call.line", held=False))


@SCENES.scene("agent.say is refused in a takeover", opening=_take_over)
async def _(client: Client) -> None:
    await client.send("agent.say", text="Still here.")
    await client.app.expect(frame("error", id="agent.say"))


@SCENES.on_a_call("a supervisor's transfer is refused on a text call")
async def _(client: Client) -> None:
    verb = {"verb": "transfer", "to": "+12025550142"}
    require({"status": 403}, await client.request("POST", f"/v1/calls/{client.call}/verbs", verb))


@SCENES.on_a_call("a supervisor ends the call")
async def _(client: Client) -> None:
    await client.supervise("end")
    await client.app.expect(
        frame("supervisor.ended"), frame("call.ended", reason="supervisor_ended")
    )

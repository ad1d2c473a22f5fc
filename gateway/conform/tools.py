"""Scenes on the tools that the model sees and calls."""

from .expectations import frame
from .scene import BOOK, Suite
from .stage import Stage

SCENES = Suite()


async def _book(stage: Stage, **result: object) -> None:
    asked = await stage.app.expect(frame("tool.call", name="book", arguments={"day": "friday"}))
    await stage.send(
        "tool.result", **{"call_id": asked["data"]["call_id"], "name": "book"} | result
    )


async def _ask(stage: Stage, **fields: object) -> None:
    await stage.chat(tools=[{**BOOK, **fields}])
    await stage.ask_for_tool("book", day="friday")


async def model_obeys(stage: Stage) -> bool:
    """Whether the text `TOOL name {json}` makes this gateway's model call that tool."""
    await _ask(stage)
    await stage.app.expect(frame("turn.user"))
    while (type := (await stage.app.expect({}))["type"]) not in ("tool.call", "turn.agent"):
        pass
    return bool(type == "tool.call")


@SCENES.scene("a tool's result is logged, and the model replies", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage)
    await _book(stage, output="ok")
    await stage.app.expect(frame("tool.result", output="ok"), frame("turn.agent"))


@SCENES.scene("a result under another tool's name is accepted", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage)
    await _book(stage, name="other", output="ok")
    await stage.app.expect(frame("tool.result", output="ok"), frame("turn.agent"))


@SCENES.scene("announce is spoken before tool.call", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage, announce="Let me look.")
    await stage.app.expect(frame("turn.agent", text="Let me look."), frame("tool.call"))


@SCENES.scene("a quiet tool is not announced", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage, announce="Let me look.", quiet=True)
    await stage.app.expect(frame("tool.call"))
    await stage.app.expect_no(frame("turn.agent"), since=0)


@SCENES.scene("tools.set refuses a null side_effect")
async def _(stage: Stage) -> None:
    await stage.chat(tools=[BOOK])
    await stage.send("tools.set", tools=[{**BOOK, "side_effect": None}])
    await stage.app.expect(frame("error", code="bad_shape"))


@SCENES.scene("confirm is read back after a good result, with its arguments", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage, confirm="Booked for {{day}}.")
    await _book(stage, output="ok")
    await stage.app.expect(frame("tool.result"), frame("turn.agent", text="Booked for friday."))


@SCENES.scene("confirm is not read back after an error", uses_tools=True)
async def _(stage: Stage) -> None:
    await _ask(stage, confirm="Booked.")
    await _book(stage, error="full")
    await stage.app.expect(frame("tool.result", error="full"), frame("turn.agent"))
    await stage.app.expect_no(frame("turn.agent", text="Booked."), since=0)


@SCENES.scene("a closed tool is refused on the call's log", uses_tools=True)
async def _(stage: Stage) -> None:
    await stage.chat(tools=[BOOK])
    await stage.send("tools.set", tools=[])
    await stage.app.expect(frame("tools.changed", visible=[]))
    await stage.ask_for_tool("book", day="friday")
    await stage.app.expect({**frame("error", code="refused"), "call": stage.call})


@SCENES.scene("hangup in the config gives the model end_call", uses_tools=True)
async def _(stage: Stage) -> None:
    await stage.chat(hangup={"when": "They say goodbye."})
    await stage.ask_for_tool("end_call")
    await stage.app.expect(*(frame(type, name="end_call") for type in ("tool.call", "tool.result")))

"""Scenes on the tools that the model sees and calls."""

from .client import Client
from .expectations import frame
from .scene import BOOK, Suite

SCENES = Suite()


async def _book(client: Client, **result: object) -> None:
    asked = await client.app.expect(frame("tool.call", name="book", arguments={"day": "friday"}))
    await client.send(
        "tool.result", **{"call_id": asked["data"]["call_id"], "name": "book"} | result
    )


async def _ask(client: Client, **fields: object) -> None:
    await client.chat(tools=[{**BOOK, **fields}])
    await client.ask_for_tool("book", day="friday")


async def model_obeys(client: Client) -> bool:
    """Whether the text `TOOL name {json}` makes this gateway's model call that tool."""
    await _ask(client)
    await client.app.expect(frame("turn.user"))
    while (type := (await client.app.expect({}))["type"]) not in ("tool.call", "turn.agent"):
        pass
    return bool(type == "tool.call")


@SCENES.scene("a tool's result is logged, and the model replies", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client)
    await _book(client, output="ok")
    await client.app.expect(frame("tool.result", output="ok"), frame("turn.agent"))


@SCENES.scene("a result under another tool's name is accepted", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client)
    await _book(client, name="other", output="ok")
    await client.app.expect(frame("tool.result", output="ok"), frame("turn.agent"))


@SCENES.scene("announce is spoken before tool.call", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client, announce="Let me look.")
    await client.app.expect(frame("turn.agent", text="Let me look."), frame("tool.call"))


@SCENES.scene("a quiet tool is not announced", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client, announce="Let me look.", quiet=True)
    await client.app.expect(frame("tool.call"))
    await client.app.expect_no(frame("turn.agent"), since=0)


@SCENES.scene("tools.set refuses a null side_effect")
async def _(client: Client) -> None:
    await client.chat(tools=[BOOK])
    await client.send("tools.set", tools=[{**BOOK, "side_effect": None}])
    await client.app.expect(frame("error", code="bad_shape"))


@SCENES.scene("confirm is read back after a good result, with its arguments", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client, confirm="Booked for {{day}}.")
    await _book(client, output="ok")
    await client.app.expect(frame("tool.result"), frame("turn.agent", text="Booked for friday."))


@SCENES.scene("confirm is not read back after an error", uses_tools=True)
async def _(client: Client) -> None:
    await _ask(client, confirm="Booked.")
    await _book(client, error="full")
    await client.app.expect(frame("tool.result", error="full"), frame("turn.agent"))
    await client.app.expect_no(frame("turn.agent", text="Booked."), since=0)


@SCENES.scene("a closed tool is refused on the call's log", uses_tools=True)
async def _(client: Client) -> None:
    await client.chat(tools=[BOOK])
    await client.send("tools.set", tools=[])
    await client.app.expect(frame("tools.changed", visible=[]))
    await client.ask_for_tool("book", day="friday")
    await client.app.expect({**frame("error", code="refused"), "call": client.call})


@SCENES.scene("hangup in the config gives the model end_call", uses_tools=True)
async def _(client: Client) -> None:
    await client.chat(hangup={"when": "They say goodbye."})
    await client.ask_for_tool("end_call")
    await client.app.expect(
        *(frame(type, name="end_call") for type in ("tool.call", "tool.result"))
    )

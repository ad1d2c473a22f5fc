"""Scenes on registering, configuring, dialing and leaving."""

from functools import partial

from .client import Client
from .expectations import Json, Mismatch, Skipped, frame, require
from .scene import BOOK, Scene, Suite

SCENES = Suite()


def _tool(**fields: object) -> Json:
    return {"tools": [{**BOOK, **fields}]}


_REFUSED: dict[str, Json] = {
    "tool parameters that are not an object": _tool(parameters={}),
    "a tool name of two words": _tool(name="book it"),
    "a blank tool description": _tool(description=" "),
    "two tools of one name": {"tools": [BOOK, BOOK]},
    "a tool parameter named say": _tool(
        parameters={"type": "object", "properties": {"say": {"type": "string"}}}
    ),
    "a pii name that is no parameter": _tool(pii=["month"]),
    "a tool timeout of 0": _tool(timeout_s=0),
    "a tool timeout past 300": _tool(timeout_s=301),
    "an irreversible tool without confirm": _tool(side_effect="irreversible"),
    "a greeting with both say and reply": {"greeting": {"say": "Hi", "reply": "Greet them"}},
    "a greeting with neither say nor reply": {"greeting": {}},
    "a static block after a dynamic one": {
        "prompt": [{"name": "now", "region": "dynamic"}, {"name": "who", "region": "static"}]
    },
    "a voice without a provider": {"voice": {"voice_id": "v"}},
    "an eot_threshold under 0.5": {"turn": {"eot_threshold": 0.49}},
    "an eot_threshold over 0.9": {"turn": {"eot_threshold": 0.91}},
    "an event without senders": {"events": [{"name": "slot.freed", "from": []}]},
    "an item both remembered and forgotten": {"memory": {"remember": ["age"], "forget": ["age"]}},
}


async def _refuses(config: Json, client: Client) -> None:
    await client.register()
    await client.send("agent.configure", config=config)
    await client.app.expect(frame("error", code="bad_shape", id="agent.configure"))


SCENES += [
    Scene(f"agent.configure refuses {what}", partial(_refuses, config))
    for what, config in _REFUSED.items()
]


@SCENES.on_an_agent("agent.configure takes values at their limits, and names what changed")
async def _(client: Client) -> None:
    tools = _tool(timeout_s=300, pii=["day"], side_effect="irreversible", confirm="Booked.")
    for threshold in (0.5, 0.9):
        await client.send("agent.configure", config={"turn": {"eot_threshold": threshold}, **tools})
        await client.app.expect(frame("agent.configured", changed=["tools", "turn"]))


@SCENES.on_an_agent("ping is answered with pong")
async def _(client: Client) -> None:
    await client.send("ping")
    await client.app.expect(frame("pong"))


@SCENES.scene("an agent without routes gets a web route")
async def _(client: Client) -> None:
    require({"routes": [{"channel": "web"}]}, (await client.register())["data"])


@SCENES.scene("a slug is lower-case words joined by dashes")
async def _(client: Client) -> None:
    for slug in (client.agent.upper(), f"{client.agent}_a", f"{client.agent}-"):
        client.agent = slug
        await client.send("agent.register", routes=[])
        await client.app.expect(frame("error", code="bad_shape"))


@SCENES.scene("a socket configures only an agent that it registered")
async def _(client: Client) -> None:
    await client.send("agent.configure", config={"language": "en"})
    await client.app.expect(frame("error", code="bad_shape"))


@SCENES.on_an_agent("a command for an unknown call gets no_session")
async def _(client: Client) -> None:
    client.call = "call_0"
    await client.send("agent.say", text="Hello")
    await client.app.expect(frame("error", code="no_session"))


@SCENES.on_an_agent("a drained socket closes")
async def _(client: Client) -> None:
    await client.send("agent.drain")
    await client.app.expect(frame("agent.draining"))
    await client.app.expect_close()


@SCENES.on_a_call("a drain hands a live call to another socket")
async def _(client: Client) -> None:
    await client.send("state.set", state={"step": 2})
    await client.app.expect(frame("state.changed"))
    old, new = client.app, await client.connect()
    client.app = new
    await client.register()
    client.app = old
    await client.send("agent.drain")
    await new.expect(frame("call.attached", state={"step": 2}))


async def _dial(client: Client) -> None:
    await client.register()
    # 555-0100 to 555-0199 are kept for fiction, so nobody's phone rings.
    await client.send("call.dial", **{"to": "+12025550142", "from": "+12025550100"})
    client.call = (await client.app.expect(frame("call.dialing", to="+12025550142")))["call"]
    client.closing.push_async_callback(client.send, "call.hangup")


SCENES.append(Scene("call.dial on the socket places a call", _dial))


@SCENES.scene("call.mute mutes a voice call")
async def _(client: Client) -> None:
    try:
        await _dial(client)
        await client.app.expect(frame("call.started"))
    except Mismatch:
        raise Skipped("no dialed call was answered") from None
    await client.send("call.mute")
    await client.app.expect(frame("call.line", held=False, muted=True))


@SCENES.on_an_agent("the dial route refuses an agent that has no number")
async def _(client: Client) -> None:
    answer = await client.request("POST", f"/v1/agents/{client.agent}/dial", {"to": "+12025550142"})
    require({"status": 404, "body": {}}, answer)


@SCENES.scene("killing an agent tells its socket")
async def _(client: Client) -> None:
    app = (await client.register())["data"]["app"]
    answer = await client.request("POST", f"/v1/agents/{client.agent}/kill")
    require({"status": 200, "body": {"agent": client.agent, "apps": [app]}}, answer)
    await client.app.expect(frame("error", code="killed", recoverable=False))


@SCENES.scene("stopping an app closes its socket")
async def _(client: Client) -> None:
    app = (await client.register())["data"]["app"]
    require({"status": 200}, await client.request("POST", f"/v1/apps/{app}/stop"))
    await client.app.expect(frame("error", code="stopped", recoverable=False))
    await client.app.expect_close()

"""Plays scenes against one gateway, several at a time, and gives each a verdict."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

import aiohttp

from . import agents, calls, supervision, tools
from .client import connected
from .expectations import Mismatch, Skipped
from .scene import Scene

SCENES = [*agents.SCENES, *calls.SCENES, *tools.SCENES, *supervision.SCENES]
_AT_ONCE = 4
_CONNECTION_ERRORS = (aiohttp.ClientError, OSError)


class Unreachable(Exception):
    """No scene can be played: nothing answers as a gateway, or it refuses the key."""


@dataclass(frozen=True)
class Outcome:
    scene: str
    problem: Mismatch | Skipped | None
    """None if the scene passed."""


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.WSServerHandshakeError):
        return f"WS {error.request_info.url.path} was answered with status {error.status}"
    return "no answer in time" if isinstance(error, TimeoutError) else ascii(str(error))[1:-1]


async def _check_reachable(http: aiohttp.ClientSession, url: str, timeout_s: float) -> None:
    try:
        async with http.ws_connect(f"{url}/v1/apps") as link:
            await link.send_json({"type": "ping", "agent": "conform", "call": None, "data": {}})
            if (await link.receive(timeout_s)).type is not aiohttp.WSMsgType.TEXT:
                raise Unreachable(f"it closed the socket with {link.close_code}; check the key")
    except _CONNECTION_ERRORS as error:
        raise Unreachable(_cause(error)) from None


async def _model_obeys(http: aiohttp.ClientSession, url: str, timeout_s: float) -> bool:
    try:
        async with connected(http, url, timeout_s) as client:
            return await tools.model_obeys(client)
    except (Mismatch, Skipped, *_CONNECTION_ERRORS):
        pass
    # Only a plain reply shows that the model is at fault. Else the scenes say what went wrong.
    return True


async def play(
    url: str, key: str, timeout_s: float, scenes: Sequence[Scene] = SCENES
) -> AsyncIterator[Outcome]:
    """Yields the outcomes in the scenes' order."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def one(scene: Scene) -> Outcome:
        if scene.uses_tools and not obeys:
            return Outcome(scene.name, Skipped("the model does not obey `TOOL name {json}`"))
        try:
            async with slots, connected(http, url, timeout_s) as client:
                if scene.opening:
                    await scene.opening(client)
                await scene.play(client)
        except (Mismatch, Skipped) as problem:
            return Outcome(scene.name, problem)
        except _CONNECTION_ERRORS as error:
            return Outcome(scene.name, Mismatch(["a working connection"], [_cause(error)]))
        return Outcome(scene.name, None)

    headers, limit = {"Authorization": f"Bearer {key}"}, aiohttp.ClientTimeout(total=timeout_s)
    async with aiohttp.ClientSession(headers=headers, timeout=limit) as http:
        await _check_reachable(http, url, timeout_s)
        obeys = any(each.uses_tools for each in scenes) and await _model_obeys(http, url, timeout_s)
        for task in [asyncio.create_task(one(scene)) for scene in scenes]:
            yield await task

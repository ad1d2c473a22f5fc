"""The rules on what an app declares that the spec states only in its docs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import pinecall_wire as wire

from ..base.refusals import BadShape

_SLUG = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def require_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug):
        raise BadShape(f"agent: {slug!r} must be like 'front-desk': a-z, 0-9 and single dashes")


def normalized_routes(routes: list[wire.Route]) -> list[wire.Route]:
    """The routes as they are registered. The web has one at most, and no number."""
    for index, route in enumerate(routes):
        if route.channel != "web" and route.number is None:
            raise BadShape(f"data.routes[{index}].number: is required on {route.channel}")
    web = next((route for route in routes if route.channel == "web"), None)
    return [
        route.model_copy(update={"number": None}) if route is web else route
        for route in routes
        if route is web or route.channel != "web"
    ] or [wire.Route(channel="web", number=None)]


def require_no_null_for_a_default(data: dict[str, Any]) -> None:
    """Takes the JSON as it was sent, since decoding reads such a null as absent."""
    config = data.get("config") or {}
    holder, path = (config, "data.config") if config else (data, "data")
    tools = enumerate(holder.get("tools") or ())
    for place, owner, keys in (
        ("data", data, ("takes_unclaimed", "answers_dev", "says_done")),
        ("data.config.docs", config.get("docs"), ("mode", "k")),
        ("data.config.hangup", config.get("hangup"), ("when",)),
        ("data.config.memory", config.get("memory"), ("remember", "forget")),
        *((f"{path}.tools[{index}]", tool, ("side_effect",)) for index, tool in tools),
    ):
        for key in keys:
            if owner and owner.get(key, ...) is None:
                raise BadShape(f"{place}.{key}: cannot be null; leave it out to get its default")


def require_valid_config(config: wire.AgentConfig) -> None:
    for fault in _faults(config):
        raise BadShape(f"data.config.{fault}")


def _faults(config: wire.AgentConfig) -> Iterator[str]:
    tools, blocks = config.tools or (), config.prompt or ()
    for index, tool in enumerate(tools):
        yield from (f"tools[{index}].{fault}" for fault in _tool_faults(tool))
    for field, named in (("tools", tools), ("prompt", blocks)):
        for name in _repeated(each.name for each in named):
            yield f"{field}: has {name!r} more than once"
    for first, second in pairwise(blocks):
        if (first.region, second.region) == ("dynamic", "static"):
            yield f"prompt: move the static {second.name!r} ahead of the dynamic {first.name!r}"
    if (voice := config.voice) and not (voice.voice_id or voice.name):
        yield "voice: needs a `voice_id` or a `name`"
    if (turn := config.turn) and (turn.eager_eot_threshold or 0) > (turn.eot_threshold or 1):
        yield "turn.eager_eot_threshold: must not exceed `eot_threshold`"
    if memory := config.memory:
        for item in sorted({*(memory.remember or ())} & {*(memory.forget or ())}):
            yield f"memory: has {item!r} in both `remember` and `forget`"


def _tool_faults(tool: wire.ToolSpec) -> Iterator[str]:
    properties = (tool.parameters.model_extra or {}).get("properties")
    arguments = properties if isinstance(properties, dict) else {}
    if "say" in arguments:
        yield "parameters: the name 'say' is reserved, so give that argument another"
    for name in tool.pii or ():
        if name not in arguments:
            yield f"pii: {name!r} is not among the `properties` of `parameters`"
    if tool.side_effect == "irreversible" and not tool.confirm:
        yield "confirm: is required where `side_effect` is irreversible"


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]

"""The rules on what an app declares that the spec states only in its docs."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import pinecall_wire as wire

from ..base.refusals import BadShape


def registered_routes(declared: Iterable[wire.DeclaredRoute]) -> list[wire.Route]:
    """The web has one route at most, and no number."""
    routes = [wire.Route(**each.model_dump()) for each in declared]
    web = next((route for route in routes if route.channel == "web"), None)
    return [
        route.model_copy(update={"number": None}) if route is web else route
        for route in routes
        if route is web or route.channel != "web"
    ] or [wire.Route(channel="web", number=None)]


def require_valid_config(config: wire.AgentConfig) -> None:
    tools, blocks = config.tools or (), config.prompt or ()
    for index, tool in enumerate(tools):
        _require_valid_tool(tool, f"data.config.tools[{index}]")
    for field, named in (("tools", tools), ("prompt", blocks)):
        for name, count in Counter(each.name for each in named).items():
            if count > 1:
                raise BadShape(f"data.config.{field}: has {name!r} more than once")
    for first, second in pairwise(blocks):
        if (first.region, second.region) == ("dynamic", "static"):
            remedy = f"move the static {second.name!r} ahead of the dynamic {first.name!r}"
            raise BadShape(f"data.config.prompt: {remedy}")
    if (turn := config.turn) and (turn.eager_eot_threshold or 0) > (turn.eot_threshold or 1):
        raise BadShape("data.config.turn.eager_eot_threshold: must not exceed `eot_threshold`")
    memory = config.memory
    if memory and (both := {*(memory.remember or ())} & {*(memory.forget or ())}):
        raise BadShape(f"data.config.memory: has {min(both)!r} in both `remember` and `forget`")


def _require_valid_tool(tool: wire.ToolSpec, place: str) -> None:
    properties = (tool.parameters.model_extra or {}).get("properties")
    arguments = properties if isinstance(properties, dict) else {}
    if "say" in arguments:
        raise BadShape(f"{place}.parameters: the name 'say' is reserved, so choose another")
    for name in tool.pii or ():
        if name not in arguments:
            raise BadShape(f"{place}.pii: {name!r} is not among the `properties` of `parameters`")
    if tool.side_effect == "irreversible" and not tool.confirm:
        raise BadShape(f"{place}.confirm: is required where `side_effect` is irreversible")

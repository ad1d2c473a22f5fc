"""Turns the arguments of `ring` into a call's first entry, and the fields of its `call.started`."""

from typing import Any

import pinecall_wire as wire

from ..core.base.input_checks import validated_copy
from ..core.base.numbers import number_key
from ..core.base.refusals import Impossible
from ..core.calls import consents, starting
from ..core.state import Agent, Opening

# From the range that North America keeps for fiction.
_CALLERS_NUMBER, _AGENTS_NUMBER = "+12025550142", "+12025550100"
START_FIELDS = {
    name: field
    for name, field in wire.CallStarted.model_fields.items()
    if not field.is_required() and name != "medium"
}
"""The optional fields of `call.started`, which `ring` passes on as they are."""


def first_entry(
    agent: Agent,
    direction: wire.Direction,
    channel: wire.Channel,
    ours: str | None,
    theirs: str | None,
    caller: wire.Contact | None,
) -> Opening:
    """`ours` is the agent's end of the call, and `theirs` the person's."""
    on_web = channel == "web"
    fitting = (
        route
        for route in starting.routes(agent)
        if route.channel == channel
        and (ours is None or on_web or number_key(route.number or "") == number_key(ours))
    )
    route = next(fitting, None) or wire.Route(
        channel=channel, number=None if on_web else ours or _AGENTS_NUMBER
    )
    ours = ours or route.number or channel
    theirs = theirs or (agent.shared.ids.new("visitor") if on_web else _CALLERS_NUMBER)
    if direction == "inbound":
        return wire.CallRinging(channel=channel, from_=theirs, to=ours, route=route, caller=caller)
    if channel != "phone":
        raise Impossible(f"the {channel} channel has no outbound calls")
    if consents.standing(agent.shared, theirs) == "opted_out":
        raise Impossible(f"{theirs!r} opted out (do-not-call)")
    return wire.CallDialing(channel=channel, from_=ours, to=theirs, caller=caller)


def start_fields(opening: Opening, fields: dict[str, Any]) -> dict[str, Any]:
    """Validated copies of the `call.started` fields that are not None."""
    if unknown := fields.keys() - START_FIELDS:
        known_names = ", ".join(START_FIELDS)
        raise Impossible(f"`ring` has no {min(unknown)!r}; call.started takes {known_names}")
    given = {name: value for name, value in fields.items() if value is not None}
    if not given:
        return {}
    known = {name: getattr(opening, name) for name in ("channel", "from_", "to", "caller")}
    try:
        started = wire.CallStarted(direction="inbound", started_at=0, **known, **given)
    except ValueError as error:
        raise Impossible(f"a call cannot open with that: {error}") from None
    started = validated_copy(started)
    return {name: getattr(started, name) for name in given}

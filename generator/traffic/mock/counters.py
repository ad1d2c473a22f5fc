"""Which fields of the events' envelope count frames or tell the time, and their next values.

Time moves a second with each frame, whatever the clock says, so that runs are repeatable.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeAlias

from ...model.spec import Spec
from ...model.types import Field, Json
from ...values.samples import NoSample, Samples

Counter: TypeAlias = Callable[[int], Json]
"""The value after so many frames."""

_NAMES = re.compile("seq(uence)?_?(no|num|number|id)?|counter|offset|ts|time(stamp)?", re.I)
_PER_SECOND = {"unix seconds": 1, "unix milliseconds": 1000, "unix microseconds": 1000_000}


def counters_of(spec: Spec) -> dict[str, Counter]:
    answers = (each for e in spec.exchanges["command"].values() for each in e.answers)
    lifecycle = spec.protocol.lifecycle
    taken = {each.id[0] for each in answers if each.id} | {lifecycle.per if lifecycle else None}
    # A number that commands have too may be meant to come back, unless replies hold it elsewhere.
    replies = spec.protocol.replies.get("command")
    shared = (each.name for each in spec.envelopes["command"] if not each.unit)
    taken |= {name for name in shared if not (replies and name == replies.id)}
    found = {}
    for field in spec.envelopes["event"]:
        with suppress(NoSample):
            if field.name not in taken and (made := _counter(field, Samples(spec).of_field(field))):
                found[field.name] = made
    return found


def _counter(field: Field, first: Json) -> Counter | None:
    if isinstance(first, int | float) and not isinstance(first, bool):
        step = _PER_SECOND.get(field.unit, 1 if _NAMES.fullmatch(field.name) else 0)
        return (lambda frames: first + frames * step) if step else None
    if isinstance(first, str) and re.match(r"[0-8]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d", first):
        with suppress(ValueError):
            start, zone = datetime.fromisoformat(first[:19]), first[19:]
            return lambda frames: (start + timedelta(seconds=frames)).isoformat() + zone
    return None

"""A `format` that a spec takes for a label is often a rule to the code behind a document.

pydantic exports `EmailStr` as no more than `format: email`, and refuses any other text.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...model.constraints import Format
from ...model.types import NumberType, StringType, Type, constraints_of
from ..changes import Change
from ..findings import PARTIES

_ANY_TEXT = ("password", "binary")
_SMALL_INTEGER = re.compile(r"u?int(8|16|32)")
_ADVICE = "Keep the format. If no peer checks it, accept the break, or allow `format-changed`."


def as_enforced(change: Change, left: tuple[Sequence[Type], Sequence[Type]]) -> Change:
    """A changed label, with whom it breaks if readers hold values to it."""
    broken: set[str] = set()
    for kind in (StringType, NumberType):
        olds, news = ({_rule(each) for each in side if isinstance(each, kind)} for side in left)
        # A kind of value that comes or goes is a finding of its own.
        if olds and news:
            broken |= {"senders", "logs"} if olds - news and "" not in news else set()
            broken |= {"readers"} if news - olds and "" not in olds else set()
    if not broken:
        return change
    finding = replace(change.finding, own_advice=_ADVICE)
    return change._replace(finding=finding, breaks=tuple(p for p in PARTIES if p in broken))


def _rule(type_: Type) -> str:
    """Its format, or empty if that refuses no likely value."""
    name = next((each.value for each in constraints_of(type_) if isinstance(each, Format)), "")
    if isinstance(type_, NumberType):
        return name if _SMALL_INTEGER.fullmatch(name) else ""
    return "" if name in _ANY_TEXT else name

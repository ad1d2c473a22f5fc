"""A field that is gone may have been deprecated, or renamed with no `formerly`."""

from dataclasses import replace

from ...model.spec import Spec
from ...model.types import Field, unconstrained
from ..changes import NEW, OLD, Change
from ..findings import Party
from ..rules import Rule
from ..spelling import spell
from .fields import Holders, paired_fields


def removal(specs: tuple[Spec, Spec], holders: Holders, gone: Field, change: Change) -> Change:
    """A field that looks renamed fails as that, even if its removal alone would pass."""
    # Envelopes and the connection have no `reserved`.
    in_shape = not change.finding.path.startswith(("envelopes.", "protocol."))
    change = change.reservable(in_shape and gone.name not in holders[NEW].reserved)
    holder = change.finding.path.removesuffix(gone.name)
    former_paths = tuple(holder + name for name in gone.formerly)
    change = change._replace(finding=replace(change.finding, former_paths=former_paths))
    # Those who would pass over the name that they do not know, and so lose its value.
    losers: list[Party] = ["senders"] if holders[NEW].open else []
    passes_over = "event" in specs[OLD].protocol.tolerant and not holders[OLD].closed
    # Readers that are left with a default misread it, which is a finding already. Null is none.
    falls_back = gone.default and gone.default.value is not None
    if (passes_over or holders[OLD].open) and not falls_back:
        losers.append("readers")
    successors = [
        f"`{new.name}`"
        for old, new in paired_fields(holders)
        if new and not old and _outline(specs[NEW], new) == _outline(specs[OLD], gone)
    ]
    if successors and losers and gone.name not in holders[NEW].reserved:
        message = f"is gone, and looks renamed to {' or '.join(successors)}, which has its type"
        finding = replace(change.finding, rule=Rule.LIKELY_RENAMED, message=message)
        change = change._replace(otherwise=Change(finding, change.place, breaks=tuple(losers)))
    return change.of_deprecated(gone.deprecated)


def _outline(spec: Spec, field: Field) -> set[str]:
    """Its type, apart from limits and null, which may well change along with a name."""
    return {spell(unconstrained(each)) for each in spec.alternatives(field.type)} - {"null"}

"""Changes to what a spec says about a part, which no reader checks and so no frame can show."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ..changes import Change, Place
from ..findings import PARTIES, Party
from ..rules import Rule
from ..spelling import spell_value


def restated(
    place: Place, rule: Rule, what: str, before: str, after: str, breaks: tuple[Party, ...] = ()
) -> Iterator[Change]:
    """Stating something for the first time is safe: nobody could rely on it before."""
    if not before and after:
        yield place.change(rule, f"now has the {what} `{after}`", after=after)
    elif before and not after:
        yield place.change(rule, f"no longer has the {what} `{before}`", before, breaks=breaks)
    elif before != after:
        message = f"changed its {what} from `{before}` to `{after}`"
        yield place.change(rule, message, before, after, breaks=breaks)


def unchecked_changes(
    place: Place, before: str | None, after: str | None, breaks: tuple[Party, ...] = PARTIES
) -> Iterator[Change]:
    """Between two AsyncAPI documents, a change to a constraint that the import dropped."""
    if before is not None and after is not None and before != after:
        message = "changed in a way that the import cannot express, so it cannot be compared"
        finding = place.finding(Rule.UNDECIDED, message, before, after)
        advice = "Compare that part of the two documents yourself, and then accept the break."
        yield Change(replace(finding, own_advice=advice), place, breaks=breaks)


def reservation_changes(
    place: Place,
    old: Collection[str | int],
    new: Collection[str | int],
    used: Collection[str | int],
    breaks: tuple[Party, ...] = PARTIES,
) -> Iterator[Change]:
    rule = Rule.RESERVATION_DROPPED
    for name in (each for each in old if each not in new):
        if name in used:
            message = f"uses the reserved `{name}`"
            yield place.change(rule, message, spell_value(name), "used", breaks=breaks)
        else:
            yield place.change(rule, f"no longer reserves `{name}`", spell_value(name))


def stability_changes(
    place: Place, old: bool, new: bool, breaks: tuple[Party, ...] = PARTIES
) -> Iterator[Change]:
    """Marking a part unstable is a break, since the next release could then change it freely."""
    if new and not old:
        yield place.change(Rule.MADE_UNSTABLE, "is now unstable", breaks=breaks)
    elif old and not new:
        yield place.change(Rule.MADE_STABLE, "is no longer unstable")

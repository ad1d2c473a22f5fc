"""Which breaks `--accept` is meant for."""

import sys

from ...errors import WiresmithError, printable, quoted
from ..findings import Finding

ALL = "all"


def choose(breaks: list[Finding], selectors: list[str]) -> list[Finding]:
    if not selectors and len(breaks) > 1:
        several = f"there are {len(breaks)} breaks; choose those to accept:{_listed(breaks)}"
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise WiresmithError(f"{several}\nadd --only ID_OR_PATH for each, or --only {ALL}")
        question = f"Which are meant? Give ids or paths, or {ALL}: "
        print(several, question, sep="\n", end="", file=sys.stderr, flush=True)
        if not (selectors := sys.stdin.readline().replace(",", " ").split()):
            raise WiresmithError("no break was chosen, so none is accepted")
    named = [_named(breaks, each) for each in selectors if each != ALL]
    if not selectors or ALL in selectors:
        return breaks
    return [each for each in breaks if each in named]


def _named(breaks: list[Finding], selector: str) -> Finding:
    found = [each for each in breaks if selector in (each.id, each.path)]
    if len(found) > 1:
        # The same change has the same id in every spec.
        what = "an id" if len({each.id for each in found}) > 1 else "one --spec or --channel"
        raise WiresmithError(f"{quoted(selector)} has several breaks; give {what}:{_listed(found)}")
    if not found:
        others = f"the failing breaks are:{_listed(breaks)}" if breaks else "nothing fails"
        raise WiresmithError(f"no failing break has the id or path {quoted(selector)}; {others}")
    return found[0]


def _listed(breaks: list[Finding]) -> str:
    lines = (f"{f.id}  {f.path} {f.message} [{f.rule.id}]" for f in breaks)
    return "".join(f"\n  {printable(line)}" for line in lines)

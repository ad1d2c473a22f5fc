"""The user's spec, as every command loads it: with its notices shown. Baselines load silently."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from operator import call
from typing import TYPE_CHECKING

from ..errors import Problem, counted, first_few, printable
from ..inputs import Loaded, Observer, Options, load
from ..model.spec import Direction, Spec

if TYPE_CHECKING:
    from ..importer.read.documents import Notice

_VERBS: dict[Direction, str] = {"command": "receives", "event": "sends"}


def import_options(arguments: Namespace) -> Options:
    return Options(
        arguments.channel,
        arguments.swap,
        arguments.event_pointers or (),
        arguments.command_pointers or (),
        arguments.allow_refs or (),
    )


def load_with_notices(arguments: Namespace, observe: Observer = call, gate: bool = False) -> Loaded:
    loaded = load(arguments.spec, import_options(arguments), observe, split=gate)
    if arguments.spec.is_file():
        show_by_cause(() if gate else loaded.notices)  # The gate calls `show_new`.
    else:
        for notice in loaded.spec.notices:
            print(notice.under(loaded.spec.folder, "notice: "), file=sys.stderr)
    return loaded


def traffic(*specs: Spec) -> str:
    """What the server does, so that a user can see if a document was read the wrong way round."""
    parts = []
    for direction, verb in _VERBS.items():
        names = [name for spec in specs for name in spec.messages[direction]]
        parts.append(f"{verb} {first_few(names, 3) or 'nothing'}")
    return "; it ".join(parts)


def show_new(loaded: Loaded, baseline: Loaded | None, name: str) -> None:
    """Counts a document's notices, and lists up to five: of more, only what the baseline lacks."""
    known = {(each.place.path, each.text) for each in (baseline.notices if baseline else ())}
    new = sorted({e.problem for e in loaded.notices if (e.place.path, e.text) not in known})
    every = sorted({each.problem for each in loaded.notices})
    count, shown = counted(len(every), "import notice"), new[:5] if every[5:] else every
    head = f"{printable(name)}: {count} of parts not compared as written, {len(new)} new"
    hint = "`wiresmith import FILE --spec NEW_DIR`, with the same pointers, lists them all"
    print(head, *(each.under("") for each in shown), hint, sep="\n  ", file=sys.stderr)


def show_by_cause(notices: Iterable["Notice"]) -> int:
    """Says how many it showed."""
    groups: dict[str, set[Problem]] = {}
    for notice in notices:
        groups.setdefault(notice.cause, set()).add(notice.problem)
    for cause, problems in sorted(groups.items(), key=lambda group: min(group[1])):
        print(f"{counted(len(problems), 'notice')}: {printable(cause)}", file=sys.stderr)
        for problem in sorted(problems):
            print(f"  {problem.under('')}", file=sys.stderr)
    return sum(map(len, groups.values()))

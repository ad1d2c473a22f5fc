"""Lets one run at a time use an output folder, and stops one spec from overwriting another's files.

A manifest names its protocol, which tells most specs apart. It cannot name the spec's folder, since
a spec gives the same bytes wherever it lies. That is kept in the user's cache, and settles the
other two cases: a protocol that was renamed, and two specs with one name.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import WiresmithError, printable, quoted
from .cache import cache_folder
from .writer import Plan, stop_at, write_atomically

_QUIET_WAIT_S = 5


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Read the spec while holding the lock, or a run that waited would write an outdated one."""
    with ExitStack() as stack:
        # A read-only cache must not stop a run.
        with suppress(OSError):
            lock = FileLock(_record(out).with_suffix(".lock"))
            try:
                stack.enter_context(lock.acquire(timeout=_QUIET_WAIT_S))
            except Timeout:
                print(f"{printable(out)}: waiting for another run", file=sys.stderr)
                stack.enter_context(lock.acquire())
        yield


def refuse_other_owners(plans: Sequence[Plan], spec: Path) -> None:
    stop_at(
        f"{plan.folder}: holds {owner}; choose another --out, or pass --replace to replace them"
        for plan in plans
        if (owner := _other_owner(plan, spec))
    )


def record_owner(plans: Sequence[Plan], spec: Path) -> None:
    with suppress(OSError, WiresmithError):
        for plan in plans:
            write_atomically(_record(plan.folder), os.fsencode(os.path.realpath(spec)))


def _other_owner(plan: Plan, spec: Path) -> str | None:
    if not plan.old or not (plan.stale or plan.left_over):
        return None
    was_site, is_site = ("index.html" in each.digests for each in (plan.old, plan.new))
    if was_site != is_site:
        return "the files of a site" if was_site else "other generated files"
    last = ""
    with suppress(OSError):
        last = os.fsdecode(_record(plan.folder).read_bytes())
    if last == os.path.realpath(spec):
        return None
    if plan.old.protocol not in ("", plan.new.protocol):
        return f"the files of the protocol {quoted(plan.old.protocol)}"
    return f"the files of the spec in '{last}'" if os.path.exists(last) else None


def _record(folder: Path) -> Path:
    return cache_folder() / "outputs" / sha256(os.fsencode(os.path.realpath(folder))).hexdigest()

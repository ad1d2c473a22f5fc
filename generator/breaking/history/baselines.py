"""Chooses the specs to compare with.

With no `--against`, the nearest baseline is where the change began: the target of a pull request,
the default branch's tip before a push to it, or else the merge base with that branch. The release
tags follow. If a baseline turns out to be the commit under test, an earlier commit is used.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import WiresmithError, printable
from ...inputs import file_reader, records_of
from ...loader import read_sources
from .accepted import read_accepted_files
from .commits import Baseline, History, Specs
from .git import UNSHALLOW, Git
from .runners import Job, current_job

# No ref holds two dots, or starts or ends with a dot or a slash. So `../old` and `A...` are none.
_RANGE = re.compile(r"(.*[^./])\.\.([^./].*)?")


def end_of_range(against: list[str]) -> str:
    """The B of `--against A..B`, or empty if there is no range."""
    ranges = [found for each in against if (found := _RANGE.fullmatch(each))]
    if not ranges or os.path.exists(ranges[0][0]):
        return ""
    if len(against) > 1:
        raise WiresmithError(
            f"'{printable(ranges[0][0])}' names both sides; give no other --against"
        )
    return ranges[0][2] or "HEAD"


def find_baselines(specs: Specs, against: list[str], tags: list[str]) -> list[Baseline]:
    """The nearest first, or those of `against` in its order. `specs.load` gives each one's spec."""
    if specs.tip:
        return [specs.history.at(*specs.history.git.resolve(against[0].rpartition("..")[0]))]
    found = [_named(specs, name) for name in dict.fromkeys(against)]
    patterns = list(filter(None, tags or ([] if against else ["v*"])))
    if against and not patterns:
        return found
    history = _history(specs)
    if not history.git.output("rev-list", "--max-count=1", "--all"):
        return found or [Baseline("this repository, which has no commit")]
    start = None if against else history.at(*start_of_change(history.git))
    releases = list(_releases(history, patterns)) if patterns else []
    if start:
        found.append(_nearest(history, start, releases))
    for age, release in enumerate(releases):
        if all(release.sources != each.sources for each in found):
            found.append(replace(release, superseded=age > 0))
    return found


def _nearest(history: History, start: Baseline, releases: list[Baseline]) -> Baseline:
    earlier = history.earlier_if_head(start)
    # If the spec's last change has been released since, it is no longer the change under test.
    if earlier is not start and releases and releases[0].sources == start.sources:
        between = f"{earlier.commit}..{releases[0].commit}"
        if not earlier.commit or history.git.ask("rev-list", "-1", between, "--"):
            return releases[0]
    return history.last_loadable(earlier)


def _history(specs: Specs, against: str = "") -> History:
    try:
        return specs.history
    except WiresmithError as error:
        what = f"'{printable(against)}' is not a folder, and " if against else ""
        raise WiresmithError(
            f"{what}no repository can be read at '{specs.folder}'; "
            f"name a folder with --against\n{error}"
        ) from None


def _named(specs: Specs, against: str) -> Baseline:
    other = Path(os.path.expanduser(against))
    # A file with no suffix, such as a binary called `main`, must not hide the branch.
    if not (other.is_dir() or (other.is_file() and other.suffix)):
        history = _history(specs, against)
        commit, label = _resolve(history.git, against)
        named = history.at(commit, label)
        found = history.earlier_if_head(named)
        # A commit that the user chose is not swapped for another because it does not load.
        return found if found is named and label == against else history.last_loadable(found)
    kind = "folder" if other.is_dir() else "file"
    if Git(specs.folder).commit(against):
        raise WiresmithError(
            f"'{against}' is both a {kind} and a git ref; write './{against}' for the {kind}, "
            f"or '{against}~0' for the ref"
        )
    if other.samefile(specs.folder / specs.document):
        raise WiresmithError(f"'{printable(against)}' is the spec itself; name an earlier one")
    if other.is_file():
        sources = specs.files(other, file_reader(other.parent))
        records = read_accepted_files(records_of(other))
        return Baseline(against, against, sources, records, document=other)
    if not (sources := read_sources(other)):
        raise WiresmithError(f"the baseline folder '{printable(against)}' holds no .yaml file")
    return Baseline(against, against, sources, read_accepted_files(other))


def _resolve(git: Git, against: str) -> tuple[str, str]:
    """A commit, and what to call it."""
    commit, ref = git.resolve(against.removesuffix("..."))
    # Against the default branch's tip, all that it has gained since would look removed here.
    if against.endswith("...") or ref in git.default_branch():
        return _merge_base(git, [ref], ref)
    return commit, ref


def start_of_change(git: Git) -> tuple[str, str]:
    job, head = current_job(), git.commit("HEAD")
    # A job may check out other repositories too, and its variables say nothing about those.
    if not (git.commit(job.commit) or (job.target and git.commit(job.base))):
        job = Job()
    if job.target:
        return _target(git, job)
    declared = f"origin/{job.default_branch}"
    default = [declared] if git.commit(declared) else git.default_branch()
    # What a topic branch pushed earlier was never merged, so nobody depends on it.
    is_default = job.branch == job.default_branch or f"origin/{job.branch}" in default
    if job.before and is_default and not job.is_tag:
        if before := git.commit(job.before):
            return before, f"the commit before the push ({before[:7]})"
        remedy = UNSHALLOW if git.shallow else f"run `git fetch origin {printable(job.before)}`"
        raise WiresmithError(f"this clone lacks the commit before the push; {remedy}")
    if default:
        # The local branch may be ahead of the remote one, so use it too, unless we are on it.
        current = git.ask("branch", "--show-current")
        refs = [ref for ref in default if ref != current] or default
        return _merge_base(git, refs, refs[0])
    if job.is_tag:
        return head, f"HEAD ({head[:7]})"
    remedy = UNSHALLOW if git.shallow else "fetch it, or name a ref with --against"
    raise WiresmithError(f"git has no default branch (main or master) here; {remedy}")


def _target(git: Git, job: Job) -> tuple[str, str]:
    # Since the job began, the target may have moved on, or may have merged this request.
    known = [ref for ref in (job.base, f"origin/{job.target}") if git.commit(ref)]
    target = printable(job.target)
    if not known:
        remedy = UNSHALLOW if git.shallow else "fetch that branch"
        raise WiresmithError(f"this clone lacks the pull request's target, {target}; {remedy}")
    if refs := [ref for ref in known if git.merge_base([ref]) != git.commit("HEAD")]:
        return _merge_base(git, refs, target)
    raise WiresmithError(
        f"HEAD is already part of the pull request's target, {target}; "
        "check out the pull request's own commit"
    )


def _merge_base(git: Git, refs: list[str], name: str) -> tuple[str, str]:
    commit = git.merge_base(refs)
    # In a shallow clone of one branch, the merge base would be that branch's own tip.
    if git.shallow and commit in ("", git.commit("HEAD")):
        raise WiresmithError(f"this clone is too shallow to find the merge base; {UNSHALLOW}")
    if not commit:
        raise WiresmithError(f"HEAD shares no commit with {name}; name a ref with --against")
    return commit, f"the merge base with {name} ({commit[:7]})"


def _releases(history: History, patterns: list[str]) -> Iterator[Baseline]:
    git = history.git
    if git.shallow:
        raise WiresmithError(
            f"this clone is too shallow to find the release tags; {UNSHALLOW}, or pass --tags ''"
        )
    for name, commit in git.tags(patterns).items():
        release = history.last_loadable(history.at(commit, name))
        if release.sources and not history.is_under_test(release):
            yield release

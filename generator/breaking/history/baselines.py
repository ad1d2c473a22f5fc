"""Chooses the specs to compare with.

With no `--against`, the nearest baseline is where the change began: the target of a pull request,
the tip before a push, or else the merge base with the default branch. The release tags follow.
If a baseline turns out to be the commit under test, an earlier commit is used.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from ...errors import WiresmithError, printable
from ...inputs import file_reader, records_of
from ...loader import read_sources
from .accepted import read_accepted_files
from .commits import Baseline, History, Specs
from .git import UNSHALLOW, Git
from .runners import Job, current_job


def find_baselines(specs: Specs, against: list[str], tags: list[str]) -> list[Baseline]:
    """The nearest first, or those of `against` in its order. `specs.load` gives each one's spec."""
    found = [_named(specs, name) for name in dict.fromkeys(against)]
    patterns = list(filter(None, tags or ([] if against else ["v*"])))
    if against and not patterns:
        return found
    history = _history(specs)
    if not history.git.output("rev-list", "--max-count=1", "--all"):
        return found or [Baseline("this repository, which has no commit")]
    if not against:
        nearest = history.at(*_start_of_change(history.git))
        found.append(history.last_loadable(history.earlier_if_head(nearest)))
    for release in _releases(history, patterns) if patterns else []:
        if all(release.sources != each.sources for each in found):
            found.append(release)
    return found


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
    ref = against.removesuffix("...")
    # A checkout in CI has other branches only as remote ones.
    if not git.commit(ref) and git.commit(f"origin/{ref}"):
        ref = f"origin/{ref}"
    if not (commit := git.commit(ref)):
        remedy = UNSHALLOW if git.shallow else "check its spelling, or run `git fetch --tags`"
        raise WiresmithError(
            f"'{printable(ref)}' is neither a folder nor a commit that git has; {remedy}"
        )
    # Against the default branch's tip, all that it has gained since would look removed here.
    if against.endswith("...") or ref in git.default_branch():
        return _merge_base(git, [ref], ref)
    return commit, ref


def _start_of_change(git: Git) -> tuple[str, str]:
    job, head = current_job(), git.commit("HEAD")
    # A job may check out other repositories too, and its variables say nothing about those.
    if not (git.commit(job.commit) or (job.target and git.commit(job.base))):
        job = Job()
    if job.target:
        return _target(git, job)
    if job.before and not job.is_tag:
        if before := git.commit(job.before):
            return before, f"the commit before the push ({before[:7]})"
        # A rebased topic branch loses that commit, so there the merge base is used instead.
        if job.branch == job.default_branch:
            remedy = UNSHALLOW if git.shallow else f"run `git fetch origin {printable(job.before)}`"
            raise WiresmithError(f"this clone lacks the commit before the push; {remedy}")
    declared = f"origin/{job.default_branch}"
    default = [declared] if git.commit(declared) else git.default_branch()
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
    head = git.commit("HEAD")
    for name, commit in git.tags(patterns).items():
        release = history.last_loadable(history.at(commit, name))
        if release.sources and (commit, release.sources) != (head, history.specs.sources):
            yield release

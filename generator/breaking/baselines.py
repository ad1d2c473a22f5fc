"""The specs to compare with, read from folders or from git. Nothing here touches a work tree."""

import io
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..errors import WiresmithError
from ..loader import is_spec_file, read_sources
from .accepted import is_accepted_file, read_accepted_files

_UNSHALLOW = "run `git fetch --unshallow --tags` (on GitHub Actions, check out with fetch-depth: 0)"


@dataclass(frozen=True)
class Baseline:
    label: str
    sources: dict[str, bytes]
    """Empty if there was no spec yet."""
    accepted_files: dict[str, bytes]


def read_baseline(spec: Path, against: str | None) -> Baseline:
    """With None, the merge base with the default branch."""
    git = _Git(spec)
    if against is not None and (folder := Path(os.path.expanduser(against))).is_dir():
        if git.commit(against):
            raise WiresmithError(
                f"'{against}' is both a folder and a git ref; write './{against}' for the folder, "
                f"or '{against}~0' for the ref"
            )
        return Baseline(against, read_sources(folder), read_accepted_files(folder))
    if not git.ask("rev-parse", "--git-dir"):
        what = f"'{against}' is not a folder, and " if against else ""
        raise WiresmithError(
            f"{what}git finds no repository at '{spec}'; name a folder with --against"
        )
    commit, label = git.resolve(against)
    files = git.files(commit, lambda name: is_spec_file(name) or is_accepted_file(name))
    sources = {name: content for name, content in files.items() if is_spec_file(name)}
    return Baseline(label, sources, {n: c for n, c in files.items() if n not in sources})


@dataclass(frozen=True)
class _Git:
    """Runs in the spec's folder, where git takes paths as relative to it."""

    folder: Path

    def run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        # A hook inherits these, and they would make git take the spec's folder for the top.
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {key: value for key, value in os.environ.items() if key not in inherited}
        return subprocess.run(
            ["git", *arguments], cwd=self.folder, env=environment, input=stdin, capture_output=True
        )

    def ask(self, *arguments: str) -> str:
        """The answer, or nothing if git has none."""
        try:
            done = self.run(*arguments)
        except FileNotFoundError:
            return ""
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.run(*arguments, stdin=stdin)
        if done.returncode:
            raise WiresmithError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def commit(self, ref: str) -> str:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    @property
    def shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def resolve(self, against: str | None) -> tuple[str, str]:
        """A commit, and what to call it."""
        default = self.default_branch()
        if against is None:
            if not default:
                remedy = _UNSHALLOW if self.shallow else "fetch it, or name a ref with --against"
                raise WiresmithError(f"git has no default branch (main or master) here; {remedy}")
            # The local branch may be ahead of the remote one, but is no baseline for itself.
            current = self.ask("branch", "--show-current")
            return self.merge_base([ref for ref in default if ref != current] or default)
        ref = against.removesuffix("...")
        if not (commit := self.commit(ref)):
            remedy = _UNSHALLOW if self.shallow else "check its spelling, or run `git fetch --tags`"
            raise WiresmithError(f"'{ref}' is neither a folder nor a commit that git has; {remedy}")
        # The default branch moves on, and what it has gained is no loss of this branch's.
        return self.merge_base([ref]) if ref != against or ref in default else (commit, against)

    def default_branch(self) -> list[str]:
        """Its remote and local refs, as far as they exist."""
        told = self.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
        # A clone of a local repository points origin/HEAD at whatever was checked out there.
        trusted = told and told != self.ask("branch", "--show-current")
        for name in [told, "main", "master"] if trusted else ["main", "master", told]:
            if name and (found := [ref for ref in (f"origin/{name}", name) if self.commit(ref)]):
                return found
        return []

    def merge_base(self, refs: list[str]) -> tuple[str, str]:
        commit = self.ask("merge-base", "HEAD", *map(self.commit, refs))
        # In a shallow clone of one branch, the merge base would be that branch's own tip.
        if self.shallow and commit in ("", self.commit("HEAD")):
            raise WiresmithError(f"this clone is too shallow to find the merge base; {_UNSHALLOW}")
        if not commit:
            raise WiresmithError(f"HEAD shares no commit with {refs[0]}; name a ref with --against")
        return commit, f"the merge base with {refs[0]} ({commit[:7]})"

    def files(self, commit: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
        listing = self.output("ls-tree", "-r", "-z", "--name-only", commit).split(b"\0")
        names = [name for name in map(os.fsdecode, listing) if wanted(name)]
        requests = b"".join(os.fsencode(f"{commit}:./{name}\n") for name in names)
        stream = io.BytesIO(self.output("cat-file", "--batch", "--follow-symlinks", stdin=requests))
        files = {}
        for name in names:
            match stream.readline().split():
                case [_, b"blob", size]:
                    files[name] = stream.read(int(size) + 1)[:-1]
                case _:
                    raise WiresmithError(f"git cannot read '{name}' at {commit[:7]} as a file")
        return files

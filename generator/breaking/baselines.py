"""The specs to compare with, read from folders or from git. Nothing here touches a work tree."""

import io
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..errors import WiresmithError, printable
from ..loader import is_spec_file, read_sources
from .accepted import is_accepted_file, read_accepted_files

_DECLARES_PROTOCOL = re.compile(rb"""^(\xef\xbb\xbf)?["']?protocol["']? *:""", re.MULTILINE)
_UNSHALLOW = "run `git fetch --unshallow --tags` (on GitHub Actions, check out with fetch-depth: 0)"


@dataclass(frozen=True)
class Baseline:
    label: str
    location: str
    """What stands before a file's name in a message: a folder, or git's `commit:folder`."""
    sources: dict[str, bytes]
    """Empty if there was no spec yet."""
    accepted_files: dict[str, bytes]


def read_baseline(spec: Path, against: str | None, protocol_file: str) -> Baseline:
    """With None, the merge base with the default branch."""
    git = _Git(spec)
    if against is not None and (folder := Path(os.path.expanduser(against))).is_dir():
        if git.commit(against):
            raise WiresmithError(
                f"'{against}' is both a folder and a git ref; write './{against}' for the folder, "
                f"or '{against}~0' for the ref"
            )
        return Baseline(against, against, read_sources(folder), read_accepted_files(folder))
    try:
        top = Path(os.fsdecode(git.output("rev-parse", "--show-toplevel").removesuffix(b"\n")))
    except WiresmithError as error:
        what = f"'{printable(against)}' is not a folder, and " if against else ""
        raise WiresmithError(
            f"{what}no repository can be read at '{spec}'; name a folder with --against\n{error}"
        ) from None
    inside = git.ask("rev-parse", "--show-prefix")
    git = _Git(top)
    if against is None and not git.output("rev-list", "--max-count=1", "--all"):
        return Baseline("this repository, which has no commit", "", {}, {})
    commit, label = git.resolve(against)
    files = git.files(commit, inside)
    if not any(map(is_spec_file, files)):
        former = _former_folder(git, commit, protocol_file)
        if former is not None:
            inside, label = former, f"{label}, where the spec was in {former or './'}"
            files = git.files(commit, inside)
    sources = {name: content for name, content in files.items() if is_spec_file(name)}
    others = {name: content for name, content in files.items() if name not in sources}
    return Baseline(label, f"{commit[:7]}:{inside or '.'}", sources, others)


def _former_folder(git: "_Git", commit: str, protocol_file: str) -> str | None:
    """Where a spec was that is there no more. To call it new would let every break through."""
    listing = git.output("diff-index", "-z", "--name-only", "--diff-filter=D", commit, "--")
    gone = [name for name in map(os.fsdecode, listing.split(b"\0")) if is_spec_file(name)]
    contents = git.read([f"{commit}:{name}" for name in gone])
    folders = [
        name.removesuffix(protocol_file)
        if f"/{name}".endswith(f"/{protocol_file}")
        else name.removesuffix(PurePosixPath(name).name)
        for name, (_, content) in zip(gone, contents, strict=True)
        if _DECLARES_PROTOCOL.search(content)
    ]
    if len(folders) > 1:
        raise WiresmithError(
            f"the spec's folder is not in {commit[:7]}, and may have been any of "
            f"{', '.join(folders)}; check that commit out elsewhere, and name the right folder "
            "with --against"
        )
    return next(iter(folders), None)


@dataclass(frozen=True)
class _Git:
    folder: Path

    def run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        # A hook inherits these, and they would make git take the spec's folder for the top.
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {key: value for key, value in os.environ.items() if key not in inherited}
        command = ["git", *arguments]
        try:
            return subprocess.run(
                command, cwd=self.folder, env=environment, input=stdin, capture_output=True
            )
        except FileNotFoundError:
            return subprocess.CompletedProcess(command, 127, b"", b"git is not installed")

    def ask(self, *arguments: str) -> str:
        """The answer, or nothing if git has none."""
        done = self.run(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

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
        # A checkout in CI has other branches only as remote ones.
        if not self.commit(ref) and self.commit(f"origin/{ref}"):
            ref = f"origin/{ref}"
        if not (commit := self.commit(ref)):
            remedy = _UNSHALLOW if self.shallow else "check its spelling, or run `git fetch --tags`"
            raise WiresmithError(
                f"'{printable(ref)}' is neither a folder nor a commit that git has; {remedy}"
            )
        # The default branch moves on, and what it has gained is no loss of this branch's.
        if against.endswith("...") or ref in default:
            return self.merge_base([ref])
        return commit, ref

    def default_branch(self) -> list[str]:
        """Its remote and local refs, as far as they exist."""
        told = self.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
        # A clone of a local repository points origin/HEAD at whatever was checked out there.
        if current := self.ask("branch", "--show-current"):
            trusted = told != current
        else:
            trusted = self.commit(f"origin/{told}") != self.commit("HEAD")
        # In a clone of one branch it is that branch, which is no baseline for itself.
        fetches_all = "*" in self.ask("config", "--get-all", "remote.origin.fetch")
        told = told if fetches_all else ""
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

    def read(self, objects: list[str]) -> Iterator[tuple[str, bytes]]:
        """The kind and content of each, through links. A link to nothing is of another kind."""
        if broken := [name for name in objects if "\n" in name]:
            raise WiresmithError(f"git cannot read {broken[0]!r}, whose name holds a line break")
        requests = b"".join(os.fsencode(f"{name}\n") for name in objects)
        batch = "--batch=%(objecttype) %(objectsize)"
        stream = io.BytesIO(self.output("cat-file", batch, "--follow-symlinks", stdin=requests))
        for _ in objects:
            kind, _, size = os.fsdecode(stream.readline()).strip().rpartition(" ")
            yield kind, stream.read(int(size) + 1)[:-1] if size.isdigit() else b""

    def files(self, commit: str, folder: str) -> dict[str, bytes]:
        """Follows links to folders and enters each once, as the loader does on disk."""
        files, entered, prefixes = {}, set(), [""]
        for prefix in prefixes:
            request = os.fsencode(f"{commit}:{folder}{prefix}\n")
            found = self.output("cat-file", "--batch-check", "--follow-symlinks", stdin=request)
            tree, kind = os.fsdecode(found).split()[:2]
            if tree == "symlink":
                raise _out_of_reach(f"{folder}{prefix}", "a link out of the repository", commit)
            if kind != "tree" or tree in entered:
                continue
            entered.add(tree)
            names = []
            for entry in self.output("ls-tree", "-r", "-t", "-z", tree).split(b"\0")[:-1]:
                about, _, name = os.fsdecode(entry).partition("\t")
                mode, _, object_id = about.split()
                name = prefix + name
                if mode == "040000":
                    entered.add(object_id)
                elif is_spec_file(name) or is_accepted_file(name):
                    names.append(name)
                elif mode == "120000" and is_spec_file(f"{name}/any.yaml"):
                    prefixes.append(f"{name}/")
                elif mode == "160000" and is_spec_file(f"{name}/any.yaml"):
                    raise _out_of_reach(folder + name, "a submodule", commit)
            contents = self.read([f"{commit}:{folder}{name}" for name in names])
            for name, (kind, content) in zip(names, contents, strict=True):
                if kind != "blob":
                    raise _out_of_reach(folder + name, "no file that git holds", commit)
                files[name] = content
        return files


def _out_of_reach(path: str, what: str, commit: str) -> WiresmithError:
    return WiresmithError(
        f"'{path}' is {what} at {commit[:7]}; name a folder that holds the baseline with --against"
    )

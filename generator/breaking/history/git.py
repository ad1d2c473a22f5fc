"""Runs git. Nothing here writes to a repository, or reaches a remote."""

import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import WiresmithError, printable
from ...loader import is_spec_file
from .accepted import is_accepted_file

UNSHALLOW = (
    "run `git fetch --unshallow --tags` "
    "(on GitHub Actions, check out with fetch-depth: 0; on GitLab, set GIT_DEPTH: 0)"
)
# The modes that `ls-tree` prints.
_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"


@dataclass(frozen=True)
class Git:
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
        """The output, or "" if the command fails. `output` raises instead."""
        done = self.run(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.run(*arguments, stdin=stdin)
        if done.returncode:
            raise WiresmithError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def commit(self, ref: str) -> str:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def resolve(self, ref: str) -> tuple[str, str]:
        """The commit that a user names, and git's name for it."""
        # A checkout in CI has other branches only as remote ones.
        for name in (ref, f"origin/{ref}"):
            if commit := self.commit(name):
                return commit, name
        remedy = UNSHALLOW if self.shallow else "check its spelling, or run `git fetch --tags`"
        raise WiresmithError(
            f"'{printable(ref)}' is neither a folder nor a commit that git has; {remedy}"
        )

    @property
    def shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def default_branch(self) -> list[str]:
        """Its remote and local refs, as far as they exist."""
        declared = self.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
        # A clone of a local repository points origin/HEAD at whatever was checked out there.
        if current := self.ask("branch", "--show-current"):
            trusted = declared != current
        else:
            trusted = self.commit(f"origin/{declared}") != self.commit("HEAD")
        # In a single-branch clone, origin/HEAD is just the cloned branch.
        fetches_all = "*" in self.ask("config", "--get-all", "remote.origin.fetch")
        declared = declared if fetches_all else ""
        for name in [declared, "main", "master"] if trusted else ["main", "master", declared]:
            if name and (found := [ref for ref in (f"origin/{name}", name) if self.commit(ref)]):
                return found
        return []

    def heads(self) -> list[str]:
        """HEAD, and during a merge the commits that are being merged into it."""
        file = self.folder / self.ask("rev-parse", "--git-path", "MERGE_HEAD")
        merging = file.read_text("ascii").split() if file.is_file() else []
        # The pre-merge-commit hook runs before that file is written, and gets these instead.
        merging += [key.removeprefix("GITHEAD_") for key in os.environ if key[:8] == "GITHEAD_"]
        return list(filter(None, map(self.commit, ["HEAD", *merging])))

    def merge_base(self, refs: list[str]) -> str:
        """The newest commit that the work tree's history shares with any of them."""
        heads = self.heads()
        bases = [base for ref in refs if (base := self.ask("merge-base", self.commit(ref), *heads))]
        return self.ask("rev-list", "--max-count=1", "--topo-order", *bases, "--") if bases else ""

    def tags(self, patterns: list[str]) -> dict[str, str]:
        """The matching tags in HEAD's history, each with its commit, the nearest first."""
        heads = self.heads()
        merged = [f"--merged={head}" for head in heads]
        form = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
        listing = self.output("tag", "--list", "--no-column", form, *merged, "--", *patterns)
        rows = [line.split(b" ") for line in listing.splitlines()]
        found = {os.fsdecode(name): (peeled or own).decode() for name, own, peeled in rows}
        if len(found) < 2:
            return found
        history = self.ask("rev-list", "--topo-order", *heads, "--").split()
        age = {commit: index for index, commit in enumerate(history)}
        return dict(sorted(found.items(), key=lambda tag: age.get(tag[1], len(age))))

    def last_change(self, commit: str, names: list[str]) -> str:
        """Along first parents, the newest commit that may have changed a spec at these paths."""
        paths = [f":(literal){name}" for name in names]
        listing = self.output("ls-tree", "-r", "-z", commit, "--", *paths)
        if any(entry.startswith(_LINK.encode()) for entry in listing.split(b"\0")):
            # A link may lead to a file anywhere.
            paths += [":(icase)*.yaml", ":(icase)*.yml"]
        return self.ask("rev-list", "--max-count=1", "--first-parent", commit, "--", *paths)

    def changes(self, commits: str, names: list[str], limit: int) -> list[str]:
        """Along first parents, the last commits of a range to change these paths, oldest first."""
        options = ("--first-parent", "--reverse", f"--max-count={limit}")
        paths = (f":(literal){name}" for name in names)
        return self.ask("rev-list", *options, commits, "--", *paths).split()

    def would_store(self, path: str, content: bytes, blob: bytes) -> bool:
        """Whether git's filters for this path turn the content into that blob."""
        filtered = self.run("hash-object", "--stdin", f"--path={path}", stdin=content).stdout
        return filtered == self.output("hash-object", "--stdin", stdin=blob)

    def grep(self, commit: str, pattern: str, suffixes: list[str]) -> list[str]:
        """The files with such a suffix in which a line matches."""
        kinds = (f":(icase)*.{each}" for each in suffixes)
        found = self.ask("grep", "-lzE", "--no-color", "-e", pattern, commit, "--", *kinds)
        return [hit.partition(":")[2] for hit in found.split("\0") if hit]

    def read(self, objects: list[str]) -> Iterator[tuple[str, bytes]]:
        """The kind and content of each `commit:path`, following links. A file's kind is "blob"."""
        if broken := [name for name in objects if "\n" in name]:
            raise WiresmithError(f"git cannot read {broken[0]!r}, whose name holds a line break")
        requests = b"".join(os.fsencode(f"{name}\n") for name in objects)
        batch = "--batch=%(objecttype) %(objectsize)"
        stream = io.BytesIO(self.output("cat-file", batch, "--follow-symlinks", stdin=requests))
        for _ in objects:
            kind, _, size = os.fsdecode(stream.readline()).strip().rpartition(" ")
            yield kind, stream.read(int(size) + 1)[:-1] if size.isdigit() else b""

    def files(self, commit: str, folder: str) -> dict[str, bytes]:
        """The spec files and accepted breaks under the folder, by their paths inside it.

        `ls-tree -r` does not enter a link to a folder, so each such link is listed in its turn.
        `git archive` would not do: it leaves out whatever is marked `export-ignore`.
        """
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
                if mode == _FOLDER:
                    entered.add(object_id)
                elif is_spec_file(name) or is_accepted_file(name):
                    names.append(name)
                elif mode == _LINK and is_spec_file(f"{name}/any.yaml"):
                    prefixes.append(f"{name}/")
                elif mode == _SUBMODULE and is_spec_file(f"{name}/any.yaml"):
                    raise _out_of_reach(folder + name, "a submodule", commit)
            contents = self.read([f"{commit}:{folder}{name}" for name in names])
            for name, (kind, content) in zip(names, contents, strict=True):
                if kind != "blob":
                    raise _out_of_reach(
                        folder + name, "a link to no file in the repository", commit
                    )
                files[name] = content
        return files


def _out_of_reach(path: str, what: str, commit: str) -> WiresmithError:
    return WiresmithError(
        f"'{path}' is {what} at {commit[:7]}; "
        "check that commit out elsewhere, and name its spec folder with --against"
    )

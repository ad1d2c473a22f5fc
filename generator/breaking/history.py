"""The spec as it was at a commit: in whichever folder it lay, and whether or not it loaded."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ..errors import WiresmithError
from ..loader import Documents, is_spec_file, load_sources
from ..model.spec import Spec
from .git import UNSHALLOW, Git

MAX_UNLOADABLE = 100


@dataclass(frozen=True)
class Baseline:
    label: str
    location: str
    """What stands before a file's name in a message: a folder, or git's `commit:folder`."""
    sources: dict[str, bytes]
    """Empty if there was no spec yet."""
    accepted_files: dict[str, bytes]
    commit: str | None = None


class Specs:
    """Loads each distinct spec once."""

    def __init__(self, spec: Spec, sources: dict[str, bytes]) -> None:
        self.current, self.sources = spec, sources
        self._loaded = {frozenset(sources.items()): spec}
        self._documents: Documents = {}

    def load(self, baseline: Baseline) -> Spec:
        key = frozenset(baseline.sources.items())
        if key not in self._loaded:
            try:
                self._loaded[key] = load_sources(
                    baseline.sources, baseline.location, self._documents
                )
            except WiresmithError as error:
                raise WiresmithError(
                    f"the baseline, {baseline.label}, does not load; "
                    f"name another with --against\n{error}"
                ) from None
        return self._loaded[key]

    def loads(self, baseline: Baseline) -> bool:
        try:
            self.load(baseline)
        except WiresmithError:
            return False
        return True


@dataclass(frozen=True)
class History:
    git: Git
    folder: str
    """The spec's, from the top of the repository: empty, or with a final slash."""
    specs: Specs

    def at(self, commit: str, label: str) -> Baseline:
        here = self._read(commit, self.folder, label)
        return here if here.sources else self._elsewhere(commit, label) or here

    def other_than_itself(self, baseline: Baseline) -> Baseline:
        """If it is HEAD and the spec is not edited, the spec before its last change."""
        if baseline.sources != self.specs.sources or baseline.commit != self.git.commit("HEAD"):
            return baseline
        for earlier in self._earlier(baseline, "the commit before the spec's last change"):
            if earlier.sources != baseline.sources:
                return earlier
        return Baseline("the history before the first commit", "", {}, {})

    def loadable(self, baseline: Baseline) -> Baseline:
        """It, or else the last commit before it whose spec loads."""
        if not baseline.sources or self.specs.loads(baseline):
            return baseline
        label = f"the last commit that loads before {baseline.label}"
        for count, earlier in enumerate(self._earlier(baseline, label)):
            if not earlier.sources:
                break
            if self.specs.loads(earlier):
                return earlier
            if count == MAX_UNLOADABLE:
                return baseline
        return replace(baseline, label=f"{baseline.label}, where none has ever loaded", sources={})

    def _earlier(self, baseline: Baseline, label: str) -> Iterator[Baseline]:
        while baseline.commit:
            folder = baseline.location.partition(":")[2]
            change = self.git.last_change(baseline.commit, folder)
            if not (parent := change and self.git.commit(f"{change}~1")):
                if self.git.shallow:
                    raise WiresmithError(f"this clone is too shallow to hold {label}; {UNSHALLOW}")
                return
            baseline = self.at(parent, f"{label} ({parent[:7]})")
            yield baseline

    def _read(self, commit: str, folder: str, label: str) -> Baseline:
        files = self.git.files(commit, folder)
        sources = {name: content for name, content in files.items() if is_spec_file(name)}
        others = {name: content for name, content in files.items() if name not in sources}
        return Baseline(label, f"{commit[:7]}:{folder or '.'}", sources, others, commit)

    def _elsewhere(self, commit: str, label: str) -> Baseline | None:
        """The spec before it was moved or copied. To call it new would let every break through."""
        ours = self.specs.current.protocol.position.file
        ranked: dict[int, dict[str, Baseline]] = {}
        for file in self.git.protocol_files(commit):
            folder = file.removesuffix(
                ours if f"/{file}".endswith(f"/{ours}") else PurePosixPath(file).name
            )
            gone = not (self.git.folder / file).exists()
            try:
                found = self._read(
                    commit, folder, f"{label}, where the spec was in {folder or './'}"
                )
            except WiresmithError:
                if gone:
                    raise
                continue
            if rank := self._likeness(found, gone):
                ranked.setdefault(rank, {})[folder or "./"] = found
        if not ranked:
            return None
        best = ranked[max(ranked)]
        if len(best) > 1:
            raise WiresmithError(
                f"the spec's folder is not in {label}, and may have been any of "
                f"{', '.join(best)}; check that commit out elsewhere, and name the right folder "
                "with --against"
            )
        return next(iter(best.values()))

    def _likeness(self, found: Baseline, gone: bool) -> int:
        """Moved, copied, moved and renamed, unreadable: from 4 down. Another protocol is 0."""
        with suppress(WiresmithError):
            old, new = self.specs.load(found), self.specs.current
            if old.protocol.name == new.protocol.name:
                return 4 if gone else 3
            types, kept = _types(old), _types(old) & _types(new)
            return 2 if gone and 2 * len(kept) > len(types) else 0
        return 1 if gone else 0


def _types(spec: Spec) -> set[str]:
    return {name for messages in spec.messages.values() for name in messages}

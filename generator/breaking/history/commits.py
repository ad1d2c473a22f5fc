"""Reads the spec as it was at a commit, even if its folder has moved since."""

import codecs
import errno
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from ...errors import WiresmithError, printable, quoted
from ...inputs import (
    Loaded,
    Options,
    Read,
    absent_pointers,
    load_document,
    recording,
    records_folder,
)
from ...loader import Documents, is_spec_file, load_sources
from ...model.spec import Spec
from .accepted import is_accepted_file, read_accepted_files
from .git import UNSHALLOW, Git

MAX_UNLOADABLE = 100
MAX_REPLAYED = 200


@dataclass(frozen=True, eq=False)
class Baseline:
    label: str
    location: str = ""
    """What stands before a file's name in a message: a folder, or git's `commit:folder`."""
    sources: dict[str, bytes] = field(default_factory=dict)
    """Empty if there was no spec yet."""
    accepted_files: dict[str, bytes] = field(default_factory=dict)
    commit: str | None = None
    document: Path | None = None
    """For a document, where it would lie in the work tree."""
    superseded: bool = False
    """A release that is older than the latest."""
    moved: bool = False
    """The spec was in another place than today's."""

    @property
    def paths(self) -> list[str]:
        """The paths in the repository that the spec is read from."""
        document = self.document.name if self.document else ""
        return _paths(self.location.partition(":")[2], document, self.sources)


def _paths(folder: str, document: str, sources: Iterable[str]) -> list[str]:
    names = [*sources, records_folder(document)] if document else ["."]
    paths = [posixpath.normpath(posixpath.join(folder, name)) for name in names]
    return [path for path in paths if not path.startswith(("/", "../"))]


def _reader(sources: dict[str, bytes]) -> Read:
    def read(name: str) -> bytes:
        if name not in sources:
            raise _missing(name)
        return sources[name]

    return read


class _NothingToCompare(WiresmithError):
    """A baseline has none of a direction's pointers. Passing over it would pass every break."""


class Specs:
    """The spec under test, and a loader that loads each distinct baseline once."""

    def __init__(
        self,
        path: Path,
        spec: Loaded | str,
        options: Options,
        dropped: Callable[[str], Options] = lambda commit: Options(),
    ) -> None:
        """`spec` is the work tree's, or a git ref to read it at. Then `path` need not exist.

        `dropped` gives the options that the settings had at a commit, and no longer have.
        """
        is_file = path.is_file() if path.exists() else path.suffix in (".json", ".yaml", ".yml")
        self.document = path.name if is_file else ""
        self.folder = path.parent if is_file else path
        self.records = path.with_name(records_folder(path.name)) if is_file else path
        self._options, self._dropped = options, cache(dropped)
        self.sources: dict[str, bytes] = {}
        self._loaded: dict[frozenset[tuple[str, bytes]], Loaded] = {}
        self._parsed: Documents = {}
        self.tip: Baseline | None = None
        """The commit under test, if that is not the work tree."""
        if isinstance(spec, str):
            self.tip = self.history.in_place(*self.history.git.resolve(spec))
            if not self.tip.sources:
                raise WiresmithError(
                    f"{printable(spec)} has no spec at '{printable(path)}'; "
                    "give its path there with --spec"
                )
            spec = self._load(self.tip)
        self.current, self.sources = spec, spec.sources
        self._loaded[frozenset(self.sources.items())] = spec

    def accepted_files(self) -> dict[str, bytes]:
        return self.tip.accepted_files if self.tip else read_accepted_files(self.records)

    @cached_property
    def history(self) -> "History":
        """Opened on first use, since comparing two folders needs no repository."""
        return History(self)

    def files(self, document: Path, read: Read, commit: str | None = None) -> dict[str, bytes]:
        """A document and the files that it refers to, found by importing it."""
        sources = {document.name: read(document.name)}
        with suppress(WiresmithError):
            loaded = self._load_document(document, recording(read, sources), commit)
            self._loaded.setdefault(frozenset(sources.items()), loaded)
        return sources

    def options_at(self, commit: str | None) -> Options:
        """Today's, with the pointers that went with their schemas. Those are removed messages."""
        options = self._options
        if not (commit and self.sources):
            return options
        if not self.document:
            # The spec was a document then, and the settings for that went with it.
            return options if options != Options() else self._dropped(commit)
        if not options.has_pointers:
            return options
        dropped = replace(self._dropped(commit), allow_refs=options.allow_refs)
        gone = absent_pointers(self.folder / self.document, _reader(self.sources), dropped)
        events = [*options.events, *(each for each in dropped.events if each in gone)]
        commands = [*options.commands, *(each for each in dropped.commands if each in gone)]
        return replace(options, events=events, commands=commands)

    def _load_document(self, document: Path, read: Read, commit: str | None) -> Loaded:
        """A pointer that leads nowhere in a baseline is taken for messages that came later."""
        options = self.options_at(commit)
        absent = absent_pointers(document, read, options)
        for pointers in (options.events, options.commands):
            if pointers and set(pointers).issubset(absent):
                raise _NothingToCompare(
                    f"it has no schema at {quoted(pointers[0])}; if that was renamed, keep the old "
                    "name as a $ref to the new one, and point at both"
                )
        events = [each for each in options.events if each not in absent]
        commands = [each for each in options.commands if each not in absent]
        options = replace(options, events=events, commands=commands)
        return load_document(document, read, options, split=True)

    def _load(self, baseline: Baseline) -> Loaded:
        if not baseline.document:
            spec = load_sources(baseline.sources, baseline.location, self._parsed)
            return Loaded(spec, baseline.sources)
        return self._load_document(baseline.document, _reader(baseline.sources), baseline.commit)

    def load(self, baseline: Baseline) -> Loaded:
        key = frozenset(baseline.sources.items())
        if key not in self._loaded:
            try:
                self._loaded[key] = self._load(baseline)
            except WiresmithError as error:
                raise WiresmithError(
                    f"the baseline, {baseline.label}, does not load; "
                    f"name another with --against\n{error}"
                ) from error
        return self._loaded[key]

    def is_broken(self, baseline: Baseline) -> bool:
        """Whether it fails to load by a fault of its own, so that an earlier one may stand in."""
        try:
            self.load(baseline)
        except WiresmithError as error:
            return not isinstance(error.__cause__, _NothingToCompare)
        return False


class History:
    """The repository that holds the spec."""

    def __init__(self, specs: Specs) -> None:
        real = specs.folder.resolve()
        inside = Git(next(filter(Path.is_dir, (real, *real.parents))))
        missing = "".join(f"{part}/" for part in real.relative_to(inside.folder).parts)
        top = os.fsdecode(inside.output("rev-parse", "--show-toplevel").removesuffix(b"\n"))
        self.git, self.specs = Git(Path(top)), specs
        self.folder = inside.ask("rev-parse", "--show-prefix") + missing
        """The spec's folder, from the top of the repository: empty, or with a final slash."""
        self._files = cache(self.git.files)
        self._if_loadable = cache(self._read_if_loadable)

    def since(self, baseline: Baseline) -> list[Baseline]:
        """The later commits that changed the spec and load, oldest first."""
        paths = [*_paths(self.folder, self.specs.document, self.specs.sources), *baseline.paths]
        tip = self.specs.tip.commit if self.specs.tip else "HEAD"
        commits = self.git.changes(f"{baseline.commit}..{tip}", paths, MAX_REPLAYED)
        return list(filter(None, map(self._if_loadable, commits)))

    def _read_if_loadable(self, commit: str) -> Baseline | None:
        with suppress(WiresmithError):
            if (found := self.at(commit, commit)).sources:
                self.specs.load(found)
                return found
        return None

    def in_place(self, commit: str, label: str) -> Baseline:
        return self._read(commit, self.folder, label, self.specs.document)

    def at(self, commit: str, label: str) -> Baseline:
        """The spec at that commit, wherever it was."""
        here = self.in_place(commit, label)
        if here.sources:
            return here
        # A team may have imported its document for good, or have gone the other way.
        was_document = bool(self.specs.document)
        found = self._elsewhere(commit, label, was_document)
        return found or self._elsewhere(commit, label, not was_document) or here

    def is_under_test(self, baseline: Baseline) -> bool:
        """Whether it is HEAD, and the spec has not been edited since."""
        ours, theirs = self.specs.sources, baseline.sources
        if ours.keys() != theirs.keys() or baseline.commit != self.git.commit("HEAD"):
            return False
        return all(
            _plain(ours[name]) == _plain(blob)
            or self.git.would_store(self.folder + name, ours[name], blob)
            for name, blob in theirs.items()
        )

    def earlier_if_head(self, baseline: Baseline) -> Baseline:
        """The baseline, or, if it is HEAD with no edits, the spec before its last change."""
        if not self.is_under_test(baseline):
            return baseline
        for earlier in self._earlier(baseline, "the commit before the spec's last change"):
            if earlier.sources != baseline.sources:
                return earlier
        return Baseline("")  # Before the first commit. The report has its own words for that.

    def last_loadable(self, baseline: Baseline) -> Baseline:
        """The baseline, or else the last commit before it whose spec loads."""
        if not baseline.sources or not self.specs.is_broken(baseline):
            return baseline
        head = self.in_place(self.git.commit("HEAD"), "HEAD")
        if self.is_under_test(head) and self.specs.is_broken(head):
            raise WiresmithError(
                "a git filter stores the spec in a form that does not load; "
                "check the baseline out elsewhere, and name its spec with --against"
            )
        label = f"the last commit that loads before {baseline.label}"
        for count, earlier in enumerate(self._earlier(baseline, label)):
            if not earlier.sources:
                break
            if not self.specs.is_broken(earlier):
                return earlier
            if count == MAX_UNLOADABLE:
                return baseline
        return replace(
            baseline, label=f"{baseline.label} (no spec loads there or before)", sources={}
        )

    def _earlier(self, baseline: Baseline, label: str) -> Iterator[Baseline]:
        while baseline.commit:
            change = self.git.last_change(baseline.commit, baseline.paths)
            if not (parent := change and self.git.commit(f"{change}~1")):
                if self.git.shallow:
                    raise WiresmithError(f"this clone is too shallow to hold {label}; {UNSHALLOW}")
                return
            baseline = self.at(parent, f"{label} ({parent[:7]})")
            yield baseline

    def _read(self, commit: str, folder: str, label: str, document: str) -> Baseline:
        """One folder at a commit. `document` is the file in it, if the spec is one."""
        place = Path(os.path.relpath(self.git.folder / folder / document)) if document else None
        if place:
            sources = self._document_sources(commit, folder, place)
            files = self._files(commit, f"{folder}{records_folder(document)}/")
        else:
            files = self._files(commit, folder)
            sources = {name: content for name, content in files.items() if is_spec_file(name)}
        records = {name: content for name, content in files.items() if is_accepted_file(name)}
        return Baseline(label, f"{commit[:7]}:{folder or '.'}", sources, records, commit, place)

    def _document_sources(self, commit: str, folder: str, document: Path) -> dict[str, bytes]:
        def read(name: str) -> bytes:
            path = posixpath.normpath(posixpath.join(folder, name))
            [(kind, content)] = self.git.read([f"{commit}:{path}"])
            if kind == "symlink":
                raise WiresmithError(f"'{path}' is a link out of the repository at {commit[:7]}")
            if kind != "blob":
                raise _missing(name)
            return content

        try:
            return self.specs.files(document, read, commit)
        except FileNotFoundError:
            return {}

    def _elsewhere(self, commit: str, label: str, is_document: bool) -> Baseline | None:
        """Finds a spec that has moved or been copied. Taking it for new would pass every break."""
        same_kind = is_document == bool(self.specs.document)
        ours = self.specs.document or self.specs.current.spec.protocol.position.file
        ranked: dict[int, dict[str, Baseline]] = {}
        for file in self._main_files(commit, is_document):
            folder = file.removesuffix(
                ours if f"/{file}".endswith(f"/{ours}") else PurePosixPath(file).name
            )
            if self.specs.tip:
                gone = not self.git.ask("cat-file", "-t", f"{self.specs.tip.commit}:{file}")
            else:
                gone = not (self.git.folder / file).exists()
            document = file.removeprefix(folder) if is_document else ""
            where = folder + document or "./"
            try:
                found = self._read(
                    commit, folder, f"{label}, where the spec was in {where}", document
                )
            except WiresmithError:
                if gone and same_kind:
                    raise
                continue
            rank = self._likeness(found, gone)
            if rank and (same_kind or (rank > 1 and self._is_comparable(found))):
                ranked.setdefault(rank, {})[where] = replace(found, moved=True)
        if not ranked:
            return None
        best = ranked[max(ranked)]
        if len(best) > 1:
            raise WiresmithError(
                f"the spec's folder does not exist in {label}, and the spec may be any of "
                f"{', '.join(best)}; check that commit out elsewhere, and name the right folder "
                "with --against"
            )
        return next(iter(best.values()))

    def _is_comparable(self, found: Baseline) -> bool:
        """A folder has no channels to compare with those of a document that clash."""
        return not (self.specs.current.clashes or self.specs.load(found).clashes)

    def _main_files(self, commit: str, is_document: bool) -> list[str]:
        """The documents of our kind, or else the YAML files with a top-level key `protocol`."""
        if is_document:
            asyncapi = "asyncapi[\"']? *: *[\"']?[23][.]"
            schemas = "(openapi|[$]defs|definitions|oneOf|anyOf|properties)[\"']? *:"
            pattern = schemas if self.specs.options_at(commit).has_pointers else asyncapi
            return self.git.grep(commit, pattern, ["yaml", "yml", "json"])
        found = self.git.grep(commit, "^(\ufeff)?[\"']?protocol[\"']? *:", ["yaml", "yml"])
        return list(filter(is_spec_file, found))

    def _likeness(self, found: Baseline, gone: bool) -> int:
        """How surely this is our spec. `gone` says that it is no longer in the work tree.

        4: same name, moved. 3: same name, copied. 2: moved and renamed, with most messages kept.
        1: moved, and does not load. 0: another protocol.
        """
        with suppress(WiresmithError):
            old, new = self.specs.load(found).spec, self.specs.current.spec
            if old.protocol.name == new.protocol.name:
                return 4 if gone else 3
            types, kept = _types(old), _types(old) & _types(new)
            return 2 if gone and 2 * len(kept) > len(types) else 0
        return 1 if gone else 0


def _plain(content: bytes) -> bytes:
    """Without what an editor or a checkout may add on Windows."""
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _missing(name: str) -> OSError:
    return FileNotFoundError(errno.ENOENT, "No such file or directory", name)


def _types(spec: Spec) -> set[str]:
    return {name for messages in spec.messages.values() for name in messages}

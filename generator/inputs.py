"""What `--spec` and `--against` name: a folder of YAML, or a document to import on the spot."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .errors import Position
from .loader import load_sources, read_sources
from .model.spec import Direction, Spec

if TYPE_CHECKING:
    from .importer import Imported
    from .importer.read.documents import Notice

Read: TypeAlias = Callable[[str], bytes]
Observer: TypeAlias = Callable[[Callable[[], Any]], Any]
"""Makes a read and gives its result. `generate --watch` learns from it what to look at."""


@dataclass(frozen=True)
class Options:
    """How to read a document."""

    channel: str | None = None
    swap: bool = False
    events: Sequence[str] = ()
    commands: Sequence[str] = ()
    allow_refs: Sequence[Path] = ()

    @property
    def has_pointers(self) -> bool:
        return bool(self.events or self.commands)


@dataclass(frozen=True, eq=False)
class Loaded:
    spec: Spec
    sources: dict[str, bytes]
    """The files that were read, by their paths from the folder of the spec or document."""
    locate: Callable[[Position], Position] = field(default=lambda position: position)
    """From a position in the model to the one that a user should see."""
    notices: Sequence["Notice"] = ()
    """A document's. Those of a folder are in its `spec`."""
    optional_tags: Collection[tuple[Direction, str]] = ()
    """The messages whose document, unlike `spec`, does not require their tag."""
    clashes: bool = False
    """The document needs a spec for each channel, and `spec` is only the first of them."""
    by_channel: Callable[[], Mapping[str, "Loaded"]] = dict
    """Each channel of an AsyncAPI document on its own."""


def folder_of(path: Path) -> Path:
    return path.parent if path.is_file() else path


def records_folder(document: str) -> str:
    """The name of the folder, beside a document, that holds its accepted breaks."""
    return f"{Path(document).stem}.wiresmith"


def records_of(path: Path) -> Path:
    return path.with_name(records_folder(path.name)) if path.is_file() else path


def file_reader(folder: Path) -> Read:
    from .importer.read.documents import read_file

    return lambda name: read_file(os.path.normpath(folder / name))


def load(path: Path, options: Options, observe: Observer = call, split: bool = False) -> Loaded:
    if not observe(path.is_file):
        sources = observe(partial(read_sources, path))
        return Loaded(load_sources(sources, path.as_posix()), sources)
    read = file_reader(path.parent)
    return load_document(path, lambda name: observe(partial(read, name)), options, split)


def load_document(path: Path, read: Read, options: Options, split: bool = False) -> Loaded:
    """`read` takes a path from the document's folder. Without `split`, channels must not clash."""
    from .importer import import_channels, import_document
    from .importer.unchecked import with_unchecked

    sources: dict[str, bytes] = {}
    file, read_file = path.as_posix(), _from_here(path, recording(read, sources))

    def loaded(imported: "Imported") -> Loaded:
        spec, notices = with_unchecked(imported), [*imported.found]
        tags = {(each.direction, each.type) for each in imported.messages if each.optional_tag}
        return Loaded(spec, sources, imported.source_of, notices, tags)

    def channel(name: str) -> Loaded:
        return load_document(path, read, replace(options, channel=name))

    if not split:
        return loaded(import_document(file, read_file, **vars(options)))
    found = import_channels(file, read_file, **vars(options))
    if whole := found.get(None):
        names = whole.channels
        return replace(loaded(whole), by_channel=cache(lambda: {n: channel(n) for n in names}))
    parts = {str(name): loaded(each) for name, each in found.items()}
    notices = [notice for each in parts.values() for notice in each.notices]
    first = next(iter(parts.values()))
    return replace(first, notices=notices, clashes=True, by_channel=lambda: parts)


def absent_pointers(path: Path, read: Read, options: Options) -> list[str]:
    """Those of `--events` and `--commands` that lead to no schema in this document."""
    from .importer.read.documents import DocumentError, Notices, open_document
    from .importer.read.pointers import read_schemas

    if not (pointers := [*options.events, *options.commands]):
        return []
    root = open_document(path.as_posix(), _from_here(path, read), Notices(), options.allow_refs)
    absent = []
    for pointer in pointers:
        try:
            read_schemas(root, Notices(), [pointer], [])
        except DocumentError:
            absent.append(pointer)
    return absent


def _from_here(document: Path, read: Read) -> Read:
    """The importer names a file by its path from the working folder."""
    return lambda file: read(Path(os.path.relpath(file, document.parent)).as_posix())


def recording(read: Read, sources: dict[str, bytes]) -> Read:
    def recorded(name: str) -> bytes:
        sources[name] = read(name)
        return sources[name]

    return recorded

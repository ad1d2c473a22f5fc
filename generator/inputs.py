"""What `--spec` and `--against` name: a folder of YAML, or a document to import on the spot."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import Position, SpecError, WiresmithError
from .loader import load_sources, read_sources
from .model.spec import Spec


@dataclass(frozen=True)
class Options:
    """How to read a document."""

    channel: str | None = None
    swap: bool = False
    events: Sequence[str] = ()
    commands: Sequence[str] = ()


@dataclass(frozen=True)
class Loaded:
    spec: Spec
    sources: dict[str, bytes]
    """The files that were read, by their paths from `spec.folder`."""
    locate: Callable[[Position], Position] = field(default=lambda position: position)
    """From a position in the model to one in `sources`."""


def folder_of(path: Path) -> Path:
    return path.parent if path.is_file() else path


def records_folder(document: str) -> str:
    """Beside a document, what holds its accepted breaks as a spec's folder would."""
    return f"{Path(document).stem}.wiresmith"


def records_of(path: Path) -> Path:
    return path.with_name(records_folder(path.name)) if path.is_file() else path


def file_reader(folder: Path) -> Callable[[str], bytes]:
    def read(name: str) -> bytes:
        path = folder / name
        # A pipe or a device may never end.
        if path.exists() and not path.is_file():
            raise OSError(0, "it is not a file", str(path))
        return path.read_bytes()

    return read


def load(path: Path, options: Options) -> Loaded:
    if path.is_file():
        return load_document(path.name, file_reader(path.parent), path.parent.as_posix(), options)
    sources = read_sources(path)
    return Loaded(load_sources(sources, path.as_posix()), sources)


def load_document(name: str, read: Callable[[str], bytes], folder: str, options: Options) -> Loaded:
    """`folder` only labels errors and notices."""
    from .importer import import_document
    from .importer.unchecked import with_unchecked

    sources: dict[str, bytes] = {}
    try:
        imported = import_document(name, recording(read, sources), **vars(options))
    except SpecError as error:
        raise SpecError(folder, error.problems) from None
    spec = replace(with_unchecked(imported), folder=folder, notices=tuple(imported.notices))
    return Loaded(spec, sources, imported.source_of)


def files_wanted(document: Path, options: Options) -> list[str]:
    """Those that its import asks for, whether or not they are there and it succeeds."""
    names, read = [], file_reader(document.parent)

    def noting(name: str) -> bytes:
        names.append(name)
        return read(name)

    with suppress(WiresmithError, OSError):
        load_document(document.name, noting, "", options)
    return names


def recording(read: Callable[[str], bytes], sources: dict[str, bytes]) -> Callable[[str], bytes]:
    def recorded(name: str) -> bytes:
        sources[name] = read(name)
        return sources[name]

    return recorded

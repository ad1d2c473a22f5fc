"""What `--spec` and `--against` name: a folder of YAML, or a document to import on the spot."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any, TypeAlias

from .errors import Position, WiresmithError, printable
from .loader import load_sources, read_sources
from .model.spec import Spec

Read: TypeAlias = Callable[[str], bytes]
Observer: TypeAlias = Callable[[Callable[[], Any]], Any]
"""Makes a read and gives its result. `generate --watch` learns from it what to look at."""


@dataclass(frozen=True)
class Options:
    """How to read a document."""

    channel: str | None = None
    swap: bool = False


@dataclass(frozen=True)
class Loaded:
    spec: Spec
    sources: dict[str, bytes]
    """The files that were read, by their paths from the folder of the spec or document."""
    locate: Callable[[Position], Position] = field(default=lambda position: position)
    """From a position in the model to the one that a user should see."""


def folder_of(path: Path) -> Path:
    return path.parent if path.is_file() else path


def records_folder(document: str) -> str:
    """The name of the folder, beside an AsyncAPI document, that holds its accepted breaks."""
    return f"{Path(document).stem}.wiresmith"


def records_of(path: Path) -> Path:
    return path.with_name(records_folder(path.name)) if path.is_file() else path


def file_reader(folder: Path) -> Read:
    from .importer.read.documents import read_file

    return lambda name: read_file(os.path.normpath(folder / name))


def load(path: Path, options: Options, observe: Observer = call) -> Loaded:
    if not observe(path.is_file):
        sources = observe(partial(read_sources, path))
        return Loaded(load_sources(sources, path.as_posix()), sources)
    from .importer.read.documents import Notices, open_document, read_file

    read = file_reader(path.parent)
    try:
        return load_document(path, lambda name: observe(partial(read, name)), options)
    except WiresmithError:
        # The importer's advice would name flags that only `import` has.
        if "asyncapi" in open_document(path.as_posix(), read_file, Notices()):
            raise
        raise WiresmithError(
            f"'{printable(path)}' is not a folder or an AsyncAPI document; name a spec's folder, "
            "or make one from JSON Schema or OpenAPI with `wiresmith import`"
        ) from None


def load_document(path: Path, read: Read, options: Options) -> Loaded:
    """`read` takes a path from the document's folder."""
    from .importer import import_document
    from .importer.unchecked import with_unchecked

    sources: dict[str, bytes] = {}
    read = recording(read, sources)
    imported = import_document(
        path.as_posix(),
        lambda file: read(Path(os.path.relpath(file, path.parent)).as_posix()),
        **vars(options),
    )
    spec = replace(with_unchecked(imported), notices=tuple(imported.notices))
    return Loaded(spec, sources, imported.source_of)


def recording(read: Read, sources: dict[str, bytes]) -> Read:
    def recorded(name: str) -> bytes:
        sources[name] = read(name)
        return sources[name]

    return recorded

"""Which files make up a spec, and their bytes."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...errors import WiresmithError, printable

MAX_SPEC_BYTES = 32 * 2**20


def is_spec_file(relative_path: str) -> bool:
    hidden = "/." in f"/{relative_path}"
    return relative_path.lower().endswith((".yaml", ".yml")) and not hidden


def read_sources(folder: Path) -> dict[str, bytes]:
    sources = {}
    room = MAX_SPEC_BYTES
    try:
        if not folder.is_dir():
            reason = "is not a folder" if folder.exists() else "does not exist"
            if not folder.exists() and folder == Path(Path.cwd().name):
                reason += " here; you are inside a folder of that name, so run this one level up"
            raise WiresmithError(f"the spec folder '{printable(folder)}' {reason}")
        for name, path in _files_under(folder):
            if not is_spec_file(name):
                continue
            if not os.path.isfile(path):
                raise _cannot_read(path, "it is not a file, or a link to one")
            room -= os.path.getsize(path)
            if room < 0:
                raise _too_large(str(folder))
            with open(path, "rb", buffering=0) as file:
                sources[name] = file.read()
    except OSError as error:
        raise _cannot_read(error.filename, error.strerror) from error
    return sources


def spec_files(sources: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    """The sources that count, in page order."""
    files = {name: sources[name] for name in sorted(sources) if is_spec_file(name)}
    if not files:
        message = f"the spec folder '{printable(folder)}' holds no .yaml or .yml file"
        raise WiresmithError(message)
    if sum(map(len, files.values())) > MAX_SPEC_BYTES:
        raise _too_large(folder)
    for name in files:
        try:
            name.encode(errors="surrogateescape").decode()
        except UnicodeError as error:
            message = f"the name of {name!a} in '{printable(folder)}' is not UTF-8; rename the file"
            raise WiresmithError(message) from error
    return files


def _files_under(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name in the spec, and its path. Follows links, but enters each folder once."""

    def fail(error: OSError) -> None:
        raise error

    entered = set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        real = os.path.realpath(parent)
        if real in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from ((prefix + name, os.path.join(parent, name)) for name in sorted(files))


def _cannot_read(path: object, reason: str | None) -> WiresmithError:
    return WiresmithError(f"cannot read '{printable(path)}': {reason}")


def _too_large(folder: str) -> WiresmithError:
    limit = f"{MAX_SPEC_BYTES >> 20} MiB"
    return WiresmithError(f"the spec in '{printable(folder)}' is over the limit of {limit}")

"""`wiresmith import`."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from ..casing import ascii_words
from ..errors import WiresmithError, counted, printable
from ..importer import import_channels
from ..importer.read.documents import read_file
from .loading import import_options, show_by_cause, traffic
from .starting import write_spec


def run(arguments: Namespace) -> int:
    spec: Path = arguments.spec
    if spec.is_file():
        raise WiresmithError(f"'{printable(spec)}' is a file; name a new folder with --spec")
    options = import_options(arguments)
    found = import_channels(arguments.file.as_posix(), read_file, **vars(options))
    parts = dict(zip(_folders(spec, found), found.values(), strict=True))
    contents = {
        folder / name: text.encode()
        for folder, imported in parts.items()
        for name, text in imported.files.items()
    }
    write_spec(spec, contents, list(parts))
    sys.stdout.flush()
    count = show_by_cause(notice for each in parts.values() for notice in each.found)
    events, commands = (
        counted(sum(len(each.spec.messages[way]) for each in parts.values()), way)
        for way in ("event", "command")
    )
    notices = f", with {counted(count, 'notice')}" if count else ""
    print(f"Imported {events} and {commands}{notices}.")
    if None not in found:
        print("The channels clash, so each has a spec of its own.")
    for folder, imported in parts.items():
        where = "The" if None in found else f"In {folder}, the"
        print(printable(f"{where} server {traffic(imported.spec)}."))
    swap = "without" if options.swap else "with"
    print(f"If it is the other way round, delete the spec and import again {swap} --swap.")
    print(printable(f"Next: wiresmith generate --spec {shlex.quote(str(next(iter(parts))))}"))
    return 0


def _folders(spec: Path, channels: Iterable[str | None]) -> list[Path]:
    """A channel's name may be a path or an address, so only its letters and digits are kept."""
    folders: list[Path] = []
    for channel in channels:
        name = ascii_words(channel or "", "-")[:60] or "root"
        folder = spec if channel is None else spec / name
        while folder in folders:
            folder = folder.with_name(f"{folder.name}_")
        folders.append(folder)
    return folders

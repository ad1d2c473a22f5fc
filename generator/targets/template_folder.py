"""Reads a folder of templates, and nothing outside it."""

import os
from pathlib import Path

from ..errors import WiresmithError, printable

SUFFIX = ".jinja"
MAX_FOLDER_BYTES = 16 * 2**20
# Emacs's locks and macOS's metadata, whose names end as the real file's does.
_COMPANIONS = (".#", "._")


def read_folder(folder: Path) -> dict[str, bytes]:
    """Each file by its path in the folder, sorted."""

    def fail(error: OSError) -> None:
        raise error

    sources, room, top = {}, MAX_FOLDER_BYTES, os.path.realpath(folder)
    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(parent, n) for n in folders + files if not n.startswith(_COMPANIONS)):
            if not Path(os.path.realpath(path)).is_relative_to(top):
                raise _refused(path, "this link leads out of the folder of templates")
            if path.is_dir() and not path.is_symlink():
                continue
            if not path.is_file():
                raise _refused(path, "not a file, or a link to one")
            if (room := room - path.stat().st_size) < 0:
                raise _refused(folder, f"over the limit of {MAX_FOLDER_BYTES >> 20} MiB")
            sources[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(sources.items()))


def _refused(path: Path, reason: str) -> WiresmithError:
    return WiresmithError(f"{printable(path)}: {reason}")

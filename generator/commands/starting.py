"""The step that `init` and `import` share: a new spec, written whole or not at all."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path

from ..errors import WiresmithError, printable
from ..loader import read_sources
from ..output.writer import write_atomically

_SCHEMA = "spec.schema.json"


def write_spec(spec: Path, contents: Mapping[Path, bytes]) -> None:
    """Adds the schema that editors check the files with."""
    contents = {**contents, spec / _SCHEMA: (files("wiresmith") / _SCHEMA).read_bytes()}
    # A second protocol beside somebody's own would spoil their spec without overwriting a file.
    taken = [file for file in contents if os.path.lexists(file)]
    if taken := taken or [spec / name for name in (read_sources(spec) if spec.exists() else ())]:
        raise WiresmithError(f"{printable(min(taken))} is already there, so nothing was written")
    with ExitStack() as undo:
        for file, content in sorted(contents.items()):
            for folder in reversed(file.parents):
                if not os.path.lexists(folder):
                    undo.callback(_remove, folder)
            undo.callback(_remove, file)
            write_atomically(file, content)
        undo.pop_all()
    for file in sorted(contents):
        print(f"wrote {printable(file)}")


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()

"""The step that `init` and `import` share: a new spec, written whole or not at all."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path

from ..errors import WiresmithError, printable
from ..loader import read_sources
from ..output.ownership import locked
from ..output.writer import write_atomically

_SCHEMA = "spec.schema.json"
_PROTOCOL = re.compile(b"^protocol:", re.MULTILINE)


def write_spec(spec: Path, contents: Mapping[Path, bytes], parts: Sequence[Path] = ()) -> None:
    """Adds the schema that editors check the files with: to `spec`, or to each of its `parts`."""
    schema = (files("wiresmith") / _SCHEMA).read_bytes()
    contents = {**contents, **{folder / _SCHEMA: schema for folder in parts or [spec]}}
    with locked(spec), ExitStack() as undo:
        # A second protocol beside somebody's own would spoil their spec without overwriting a file.
        taken = [file for file in contents if os.path.lexists(file)]
        if taken := taken or [spec / n for n in (read_sources(spec) if spec.exists() else ())]:
            first = printable(min(taken))
            raise WiresmithError(f"{first} is already there, so nothing was written")
        # A new folder is filled under a hidden name, so that a killed run leaves no part of it.
        is_new = not os.path.lexists(spec)
        stage = spec.parent / f".wiresmith-{os.urandom(8).hex()}.tmp" if is_new else spec
        # A folder that is there cannot be swapped. Its files do not load until the last is written.
        for file in sorted(contents, key=lambda file: bool(_PROTOCOL.search(contents[file]))):
            target = stage / file.relative_to(spec) if file.is_relative_to(spec) else file
            for folder in reversed(target.parents):
                if not os.path.lexists(folder):
                    undo.callback(_remove, folder)
            undo.callback(_remove, target)
            write_atomically(target, contents[file])
        if is_new:
            stage.rename(spec)
        undo.pop_all()
    for file in sorted(contents):
        print(f"wrote {printable(file)}")


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()

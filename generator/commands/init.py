"""`wiresmith init`."""

import os
import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from ..errors import WiresmithError
from ..loader import read_sources
from ..writer import write_atomically


def run(arguments: Namespace) -> int:
    spec: Path = arguments.folder / "spec"
    starters = [*(files("wiresmith.templates") / "init").iterdir()]
    starters.append(files("wiresmith") / "spec.schema.json")
    # A second protocol beside somebody's own would spoil their spec without overwriting a file.
    taken = [each.name for each in starters if os.path.lexists(spec / each.name)]
    if taken := taken or list(read_sources(spec) if spec.exists() else ()):
        raise WiresmithError(f"{spec / min(taken)} is already there, so nothing was written")
    for starter in sorted(starters, key=lambda each: each.name):
        write_atomically(spec / starter.name, starter.read_bytes())
        print(f"wrote {spec / starter.name}")
    move = "" if arguments.folder == Path() else f"cd {shlex.quote(str(arguments.folder))} && "
    print(f"Next: {move}wiresmith generate")
    return 0

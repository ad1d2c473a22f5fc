"""`wiresmith init`."""

import os
import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from ..errors import WiresmithError, printable
from ..loader import read_sources
from ..settings import find_settings
from ..writer import write_atomically


def run(arguments: Namespace) -> int:
    spec: Path = arguments.folder / "spec"
    starters = [*(files("wiresmith.templates") / "init").iterdir()]
    starters.append(files("wiresmith") / "spec.schema.json")
    # A second protocol beside somebody's own would spoil their spec without overwriting a file.
    taken = [each.name for each in starters if os.path.lexists(spec / each.name)]
    if taken := taken or list(read_sources(spec) if spec.exists() else ()):
        there = printable(spec / min(taken))
        raise WiresmithError(f"{there} is already there, so nothing was written")
    contents = {spec / starter.name: starter.read_bytes() for starter in starters}
    # Inside another project, `generate` would otherwise follow that project's settings.
    outer = find_settings(arguments.folder)
    if outer and outer.file.parent.resolve() != arguments.folder.resolve():
        contents[arguments.folder / "wiresmith.toml"] = b'spec = "spec"\n'
    for file, content in sorted(contents.items()):
        write_atomically(file, content)
        print(f"wrote {printable(file)}")
    move = "" if arguments.folder == Path() else f"cd {shlex.quote(str(arguments.folder))} && "
    print(printable(f"Next: {move}wiresmith generate"))
    return 0

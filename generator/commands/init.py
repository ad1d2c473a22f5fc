"""`wiresmith init`."""

import shlex
from argparse import Namespace
from importlib.resources import files
from pathlib import Path

from ..errors import printable
from .settings import find_settings
from .starting import write_spec


def run(arguments: Namespace) -> int:
    spec: Path = arguments.folder / "spec"
    starters = (files("wiresmith.templates") / "init").iterdir()
    contents = {spec / starter.name: starter.read_bytes() for starter in starters}
    # Inside another project, `generate` would otherwise follow that project's settings.
    outer = find_settings(arguments.folder)
    if outer and outer.file.parent.resolve() != arguments.folder.resolve():
        contents[arguments.folder / "wiresmith.toml"] = b'spec = "spec"\n'
    write_spec(spec, contents)
    move = "" if arguments.folder == Path() else f"cd {shlex.quote(str(arguments.folder))} && "
    print(printable(f"Next: {move}wiresmith generate"))
    return 0

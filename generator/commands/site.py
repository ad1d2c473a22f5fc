"""`wiresmith site`."""

import os
from argparse import Namespace
from pathlib import Path

from ..errors import printable
from ..output import writer
from ..output.ownership import locked
from ..targets.docs.website import build
from .cli import parse
from .loading import load_with_notices
from .packages import read_packages
from .writing import write

DEFAULT_OUT = Path("build/site")


def run(arguments: Namespace) -> int:
    out: Path = arguments.out or arguments.project / DEFAULT_OUT
    mermaid = arguments.mermaid and arguments.mermaid.read_text("utf-8", errors="replace")
    packages = read_packages(arguments.settings)
    with locked(out):
        spec = load_with_notices(arguments).spec
        files = build(spec, mermaid, packages, _generated(arguments))
        if not arguments.out:
            files[".gitignore"] = "*\n"
        write(writer.plan(out.parent, {out.name: files}, spec.protocol.name), arguments)
    print(f"{printable(out)}: built")
    return 0


def _generated(arguments: Namespace) -> str:
    """Where `generate` writes, as a reader in the project's folder would type it."""
    out = parse(["generate"]).out
    return printable(Path(os.path.relpath(out, arguments.project)).as_posix())

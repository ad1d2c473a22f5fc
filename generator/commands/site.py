"""`wiresmith site`."""

from argparse import Namespace
from pathlib import Path

from ..errors import printable
from ..output import writer
from ..output.ownership import locked
from ..targets.docs.website import build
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
        files = build(spec, mermaid, packages)
        if not arguments.out:
            files[".gitignore"] = "*\n"
        write(writer.plan(out.parent, {out.name: files}, spec.protocol.name), arguments)
    print(f"{printable(out)}: built")
    return 0

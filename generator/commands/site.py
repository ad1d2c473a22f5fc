"""`wiresmith site`."""

from argparse import Namespace
from pathlib import Path

from .. import writer
from ..emitters.docs.website import build
from ..errors import WiresmithError
from ..loader import load_spec

DEFAULT_OUT = Path("build/site")


def run(arguments: Namespace) -> int:
    out: Path = arguments.out or DEFAULT_OUT
    # The writer would take another target's files for stale pages, and delete them.
    if (out / writer.MANIFEST).exists() and not (out / "index.html").exists():
        raise WiresmithError(f"{out}: holds other generated files; choose another folder")
    mermaid = arguments.mermaid and arguments.mermaid.read_text("utf-8", errors="replace")
    files = build(load_spec(arguments.spec), mermaid)
    if not arguments.out:
        files[".gitignore"] = "*\n"
    writer.apply(writer.plan(out.parent, {out.name: files}))
    print(f"{out}: built")
    return 0

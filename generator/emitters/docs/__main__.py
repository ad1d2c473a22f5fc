"""Builds a spec's docs into a static site."""

import argparse
import sys
from pathlib import Path

from ... import writer
from ...errors import WiresmithError
from ...loader import load_spec
from .website import build

DEFAULT_OUT = Path("build/site")


def run(arguments: argparse.Namespace) -> int:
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


def main() -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("--spec", type=Path, default="spec", metavar="DIR", help="default: spec")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"default: {DEFAULT_OUT}")
    parser.add_argument(
        "--mermaid", type=Path, metavar="FILE", help="a mermaid.min.js for the site to carry"
    )
    try:
        return run(parser.parse_args())
    except (WiresmithError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())

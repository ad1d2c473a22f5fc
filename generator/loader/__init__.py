"""From a folder of YAML to the model: read, parse, check the syntax, build, check the meaning.

`reading` finds the files. `parsing` turns each into nodes with positions. `syntax` checks
those against spec.schema.json. `building` makes the model from them, and then runs the checks that
need the whole spec: `structure`, `framing`, `replies`, `lifecycle`, `values` and `conversations`.

One run shows every problem, so no stage stops at an error. It reports the error, drops the faulty
part and goes on. To keep later stages from reporting what only follows from that:

- A node that lost an entry or an item is marked `damaged`.
- A type that cannot be built becomes `any`, and its shape is listed as `incomplete`.
- The report remembers the words in dropped text, and never calls such a name unknown.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from ..errors import SpecError
from ..model.spec import Spec
from .building import build_spec
from .read.dialect import SpecComposer
from .read.files import is_spec_file, read_sources, spec_files
from .read.nodes import Node
from .read.syntax import check_syntax
from .report import Report

__all__ = ["Documents", "is_spec_file", "load_sources", "load_spec", "read_sources"]


def load_spec(folder: Path) -> Spec:
    return load_sources(read_sources(folder), folder.as_posix())


Documents: TypeAlias = dict[tuple[str, bytes], Node]
"""Parsed files, by name and content."""


def load_sources(sources: Mapping[str, bytes], folder: str, known: Documents | None = None) -> Spec:
    """`sources` holds files by their POSIX paths inside the spec. `folder` only labels errors.

    Versions of a spec share most files, so loads that share `known` parse each only once.
    """
    report = Report()
    composer = SpecComposer(report)
    known = {} if known is None else known
    documents = {}
    for file, content in spec_files(sources, folder).items():
        before = len(report.problems), composer.aliased
        document = known.get((file, content)) or check_syntax(composer.parse(file, content), report)
        # A file's problems must be reported, and its aliases counted, in every load.
        if (len(report.problems), composer.aliased) == before:
            known[file, content] = document
        documents[file] = document
    spec = build_spec(documents, folder, report)
    if report.problems:
        raise SpecError(folder, report.problems)
    return spec

"""From a folder of YAML to the model, in three stages. `building.py` runs the last two.

1. `read/` makes nodes with positions from each file, and checks them against spec.schema.json.
2. `define/` lays the nodes over a file of `presets/`, if the spec names one. From them it makes
   the protocol, messages, shapes and types.
3. `resolve/` does what needs them all, such as following a path into a frame.

To add a key to the language:

1. Describe it in spec.schema.json. That gives it its errors and spelling hints, and later stages
   see only values of the right kind. An absent key reads as an empty node.
2. Give it a field in `model/`.
3. Read it where that class is made: `define/protocol.py`, `define/pages.py` for a message or a
   shape, or `define/definitions.py` for a field or a type. If it names other parts of the spec,
   read it in a step of `resolve/` instead, as `resolve/replies.py` does.

One run shows every problem, so no stage stops at an error. It reports the error, drops the faulty
part and goes on. To keep later stages from reporting what only follows from that:

- A node that lost an entry or an item is marked `damaged`.
- A type that cannot be built becomes `any`, and its shape is listed as `incomplete`.
- The report remembers the words in dropped text, and never calls such a name unknown.

Only a misspelt preset ends the load after `read/`, since the layout of every frame is then unknown.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from ..errors import SpecError
from ..model.spec import Spec
from .building import build_spec
from .define.presets import lost_its_preset
from .read.composer import MAX_ALIASED_VALUES
from .read.dialect import SpecComposer
from .read.files import is_spec_file, read_sources, spec_files
from .read.nodes import Node
from .read.syntax import check_syntax
from .report import Report

__all__ = ["Documents", "is_spec_file", "load_sources", "load_spec", "read_sources"]


def load_spec(folder: Path) -> Spec:
    return load_sources(read_sources(folder), folder.as_posix())


Documents: TypeAlias = dict[tuple[str, bytes], tuple[Node, int]]
"""Faultless files by name and content: the document, and how many values its aliases repeat."""


def load_sources(sources: Mapping[str, bytes], folder: str, known: Documents | None = None) -> Spec:
    """`sources` holds files by their POSIX paths inside the spec. `folder` only labels errors.

    Versions of a spec share most files, so loads that share `known` parse each only once.
    """
    report = Report()
    composer = SpecComposer(report)
    known = {} if known is None else known
    documents = {}
    for file, content in spec_files(sources, folder).items():
        document, aliased = known.get((file, content), (None, 0))
        # A file that takes the spec past the limit is parsed again, to point at the alias.
        if document and composer.aliased + aliased <= MAX_ALIASED_VALUES:
            composer.aliased += aliased
        else:
            problems, before = len(report.problems), composer.aliased
            document = check_syntax(composer.parse(file, content), report)
            if len(report.problems) == problems:
                known[file, content] = document, composer.aliased - before
        documents[file] = document
    if lost_its_preset(documents, report):
        raise SpecError(folder, report.problems)
    spec = build_spec(documents, folder, report)
    if report.problems:
        raise SpecError(folder, report.problems)
    return spec

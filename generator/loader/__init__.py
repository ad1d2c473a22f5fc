"""From a folder of YAML to the model: read, parse, check the syntax, build, check the meaning.

Each stage reports what is wrong and hands on what is sound, so one run shows every problem.
"""

from collections.abc import Mapping
from pathlib import Path

from ..errors import SpecError
from ..model.spec import Spec
from .building import build_spec
from .parsing import Parser
from .reading import is_spec_file, read_sources, spec_files
from .report import Report
from .syntax import check_syntax

__all__ = ["is_spec_file", "load_sources", "load_spec", "read_sources"]


def load_spec(folder: Path) -> Spec:
    return load_sources(read_sources(folder), folder.as_posix())


def load_sources(sources: Mapping[str, bytes], folder: str) -> Spec:
    """`sources` holds files by their POSIX paths inside the spec. `folder` only labels errors."""
    report = Report()
    parser = Parser(report)
    documents = {
        file: check_syntax(parser.parse(file, content), report)
        for file, content in spec_files(sources, folder).items()
    }
    spec = build_spec(documents, folder, report)
    if report.problems:
        raise SpecError(folder, report.problems)
    return spec

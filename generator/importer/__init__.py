"""AsyncAPI, OpenAPI and JSON Schema documents, turned into the spec language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import Position, Problem
from ..model.spec import Spec


@dataclass(frozen=True)
class Imported:
    files: Mapping[str, str]
    """The spec's files, by their paths inside its folder."""
    spec: Spec
    """What those files load as. Its positions point into them."""
    notices: Sequence[Problem]
    """What was widened or mended, each at its place in the source."""
    source_of: Callable[[Position], Position]
    """For a position in `files`, the place in the source that it came from."""


def import_document(
    file: str,
    read: Callable[[str], bytes],
    *,
    events: Sequence[str] = (),
    commands: Sequence[str] = (),
    channel: str | None = None,
    swap: bool = False,
) -> Imported:
    """`read` gives the bytes of `file`, and of each file that it refers to."""
    raise NotImplementedError

"""What `generate` needs of an output."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ..errors import Problem
from ..model.spec import Spec

Files: TypeAlias = dict[str, str]
"""The text of each file, by its path inside the target's folder."""


@dataclass(frozen=True)
class Package:
    """What a project's settings say of one output. All of it is users' text."""

    name: str | None = None
    license: str | None = None
    repository: str | None = None
    authors: tuple[str, ...] = ()
    header: str | None = None
    logo: Path | None = None
    templates: Path | None = None
    """The folder of a target that the project wrote itself."""


UNSET = Package()


@dataclass(frozen=True)
class Target:
    emit: Callable[[Spec, Package], Files]
    """A pure function. It is called only with a spec that has no `problems`."""
    problems: Callable[[Spec], Iterable[Problem]] = lambda _: ()
    """What keeps a valid spec from becoming this output, such as two names that clash in it."""
    start: Callable[[Spec, Package], Callable[[], Files]] | None = None
    """`emit` in two halves, between which another process works and other targets are written."""

"""What `generate` needs of an output."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ..errors import Problem
from ..model.spec import Spec

Files: TypeAlias = dict[str, str]
"""The text of each file, by its path inside the target's folder."""


@dataclass(frozen=True)
class Target:
    emit: Callable[[Spec], Files]
    """A pure function. It is called only with a spec that has no `problems`."""
    problems: Callable[[Spec], Iterable[Problem]] = lambda _: ()
    """What keeps a valid spec from becoming this output, such as two names that clash in it."""
    start: Callable[[Spec], Callable[[], Files]] | None = None
    """`emit` in two halves, between which another process works and other targets are written."""

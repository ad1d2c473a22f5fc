"""The one table of what can be generated. A target is named after its folder in the output."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import SpecError

if TYPE_CHECKING:
    from ..model.spec import Spec

# Each module has `emit(spec) -> {path: text}`. It is imported only when its target is wanted,
# because the libraries behind some of them take longer to load than other targets take to run.
TARGETS = {
    "schema": ".schema",
    "python": ".python",
    "docs": ".docs",
    "typescript": ".typescript",
    "asyncapi": ".asyncapi",
}


def render(spec: "Spec", targets: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each target, the text of its files, by their paths inside its folder."""
    emitters = {name: import_module(TARGETS[name], __package__) for name in targets}
    # An output with names of its own has `problems(spec)`, which finds those that clash.
    checks = [each.problems for each in emitters.values() if hasattr(each, "problems")]
    if problems := [problem for check in checks for problem in check(spec)]:
        raise SpecError(spec.folder, problems)
    # An emitter with `start(spec)` hands its slow part to the worker, and is finished last.
    started = {name: each.start(spec) for name, each in emitters.items() if hasattr(each, "start")}
    files = {name: each.emit(spec) for name, each in emitters.items() if name not in started}
    return {name: started[name]() if name in started else files[name] for name in emitters}

"""The one table of what can be generated. A target is named after its folder in the output."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import SpecError

if TYPE_CHECKING:
    from ..model.spec import Spec
    from .target import Files, Package, Target

# Each folder is imported only when its target is wanted, because the libraries behind some of
# them take longer to load than other targets take to run.
DEFAULT_TARGETS = ("schema", "python", "docs", "typescript", "asyncapi")
TARGETS = (*DEFAULT_TARGETS, "model", "vectors", "msgspec")


def render(
    spec: "Spec", names: Iterable[str], packages: Mapping[str, "Package"] | None = None
) -> dict[str, "Files"]:
    from .headers import with_header
    from .target import UNSET

    of = {name: (packages or {}).get(name, UNSET) for name in names}
    targets: dict[str, Target] = {
        name: import_module(".own" if package.templates else f".{name}", __package__).TARGET
        for name, package in of.items()
    }
    if problems := [problem for each in targets.values() for problem in each.problems(spec)]:
        raise SpecError(spec.folder, problems)
    started = {name: each.start(spec, of[name]) for name, each in targets.items() if each.start}
    files = {n: each.emit(spec, of[n]) for n, each in targets.items() if n not in started}
    files |= {name: finish() for name, finish in started.items()}
    return {name: with_header(files[name], of[name].header) for name in targets}

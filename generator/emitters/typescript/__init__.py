"""TypeScript: an npm package. Each module here writes some of its files."""

from ...model.spec import Spec
from ..classes import class_clashes
from . import declarations

problems = class_clashes


def emit(spec: Spec) -> dict[str, str]:
    return {
        **declarations.emit(spec),
    }

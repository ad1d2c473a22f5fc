"""TypeScript: an npm package. Each module here writes some of its files."""

from ...model.spec import Spec
from ..classes import class_clashes
from . import client, codec, declarations, package

problems = class_clashes


def emit(spec: Spec) -> dict[str, str]:
    return {
        **declarations.emit(spec),
        **codec.emit(spec),
        **client.emit(spec),
        **package.emit(spec),
    }

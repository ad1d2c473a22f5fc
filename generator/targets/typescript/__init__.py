"""TypeScript: an npm package. Each module here writes some of its files."""

from ...model.spec import Spec
from ..target import UNSET, Package, Target
from . import client, codec, declarations, package
from .names import problems


def emit(spec: Spec, settings: Package = UNSET) -> dict[str, str]:
    return {
        **declarations.emit(spec),
        **codec.emit(spec),
        **client.emit(spec),
        **package.emit(spec),
    }


TARGET = Target(emit, problems)

"""The reference gateway: Pinecall's command-to-event semantics, in memory."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.base.language_model import ModelRequest as ModelRequest
    from .core.base.language_model import Said as Said
    from .core.base.language_model import UseTool as UseTool
    from .core.base.phases import Phase as Phase
    from .core.base.refusals import Impossible as Impossible
    from .core.base.refusals import Refusal as Refusal
    from .core.calls.folding import fold as fold
    from .server.thread import ServedGateway as ServedGateway
    from .simulator.app import App as App
    from .simulator.call import SimulatedCall as SimulatedCall
    from .simulator.frames import Frames as Frames
    from .simulator.gateway import Gateway as Gateway
    from .simulator.link import Link as Link
else:
    # Every pytest run imports this package for its plugin, so nothing loads until it is used.
    _HOMES = {
        "App": ".simulator.app",
        "Frames": ".simulator.frames",
        "Gateway": ".simulator.gateway",
        "Impossible": ".core.base.refusals",
        "Link": ".simulator.link",
        "ModelRequest": ".core.base.language_model",
        "Phase": ".core.base.phases",
        "Refusal": ".core.base.refusals",
        "Said": ".core.base.language_model",
        "ServedGateway": ".server.thread",
        "SimulatedCall": ".simulator.call",
        "UseTool": ".core.base.language_model",
        "fold": ".core.calls.folding",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

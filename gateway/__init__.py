"""The reference gateway: Pinecall's command-to-event semantics, in memory."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.folding import fold as fold
    from .core.language_model import ModelRequest as ModelRequest
    from .core.language_model import Said as Said
    from .core.language_model import UseTool as UseTool
    from .core.phases import Phase as Phase
    from .core.refusals import Impossible as Impossible
    from .core.refusals import Refusal as Refusal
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
        "Impossible": ".core.refusals",
        "Link": ".simulator.link",
        "ModelRequest": ".core.language_model",
        "Phase": ".core.phases",
        "Refusal": ".core.refusals",
        "Said": ".core.language_model",
        "ServedGateway": ".server.thread",
        "SimulatedCall": ".simulator.call",
        "UseTool": ".core.language_model",
        "fold": ".core.folding",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

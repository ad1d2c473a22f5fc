"""The reference gateway: Pinecall's command-to-event semantics, in memory."""

from .core.cast import ModelRequest, Said, UseTool
from .core.life import Phase
from .core.refusals import Impossible, Refusal
from .simulator.app import App
from .simulator.call import SimulatedCall
from .simulator.frames import Frames
from .simulator.gateway import Gateway

__all__ = [
    "App",
    "Frames",
    "Gateway",
    "Impossible",
    "ModelRequest",
    "Phase",
    "Refusal",
    "Said",
    "SimulatedCall",
    "UseTool",
]

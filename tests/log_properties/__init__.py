"""The protocol's sentences, as properties of one call's frames. Nothing here imports a gateway.

Each public function of the modules below is a property. It takes a `Log`, and yields the frames
at which its sentence is broken.
"""

import inspect

from . import commands, ending, line, model, replies, tools, voice
from .log import Log

PROPERTIES = {
    name: function
    for module in (commands, ending, line, model, replies, tools, voice)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}


def violations(frames):
    """Yields (property, frame) for each broken sentence. `Log` says which frames it takes."""
    log = Log(frames)
    for name, broken_at in PROPERTIES.items():
        for frame in broken_at(log):
            yield name, frames[frame.index]


def require_none(frames):
    """Fails at the first violation, and shows the frames around it."""
    for name, culprit in violations(frames):
        at = next(index for index, frame in enumerate(frames) if frame is culprit)
        lines = [
            f"{'>' if frame is culprit else ' '} {frame.get('ts', ''):<14} {frame['type']} "
            f"{frame['data']!s:.170}"
            for frame in frames[max(0, at - 25) : at + 20]
        ]
        raise AssertionError("\n".join([f"not true: {name}", *lines]))

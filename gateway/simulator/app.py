"""An app's socket, in process."""

import json
from collections.abc import Mapping
from typing import Any

from ..core.base.logs import Entry
from ..core.state import SharedState
from .call import SimulatedCall
from .frames import Frames
from .link import Link


class App(Link):
    def __init__(self, shared: SharedState) -> None:
        self.entries: list[Entry] = []
        """All that the socket has received."""
        super().__init__(shared, self.entries.append, lambda code, reason: None)
        self.agent = ""
        """The default agent for `send`: the last one registered."""

    @property
    def received(self) -> Frames:
        return Frames.decode(self.entries)

    def register(self, agent: str, **fields: Any) -> Frames:
        self.agent = agent
        return self.send("agent.register", **{"routes": [], **fields})

    def configure(self, **config: Any) -> Frames:
        return self.send("agent.configure", config=config)

    def send(self, type_: str, call: SimulatedCall | str | None = None, /, **data: Any) -> Frames:
        """Sends a command, and returns the frames that came back. Write `from` as `from_`."""
        call_id = call.id if isinstance(call, SimulatedCall) else call
        agent = call.agent if isinstance(call, SimulatedCall) else self.agent
        payload = {name.removesuffix("_"): value for name, value in data.items()}
        return self.send_frame({"type": type_, "agent": agent, "call": call_id, "data": payload})

    def send_frame(self, frame: Mapping[str, Any] | str | bytes) -> Frames:
        """Like `send`, for a whole frame or any text, valid or not."""
        before = len(self.entries)
        self.send_text(frame if isinstance(frame, str | bytes) else json.dumps(frame))
        return Frames.decode(self.entries[before:])

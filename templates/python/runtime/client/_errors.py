"""What a client raises or reports, beside `WireError` and `TimeoutError`."""

from typing import Any


class Closed(ConnectionError):
    """The connection has ended. `__cause__` is its own error, if it had one."""


class EventsLost(Exception):
    """The queue was full, and its oldest events were dropped. Reported, never raised."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count
        """How many, since the last report."""

    def __str__(self) -> str:
        return f"the queue of unread events is full: dropped the oldest {self.count:,}"


class BaseRefused(Exception):
    """The generated `Refused` gives these attributes their types."""

    def __init__(self, command: str, code: Any, frame: Any) -> None:
        super().__init__(command, code, frame)
        self.command, self.code, self.frame = command, code, frame

    def __str__(self) -> str:
        return f"{self.command} was refused with {self.code!r:.80}"

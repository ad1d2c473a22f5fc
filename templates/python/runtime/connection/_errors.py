"""What either side raises or reports, beside `WireError`, `Closed` and `TimeoutError`."""

from typing import Any


class EventsLost(Exception):
    """A full queue dropped frames here. Iteration can go on with those that followed."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count

    def __str__(self) -> str:
        return f"the queue of unread frames was full: dropped the oldest {self.count:,}"


class Refused(Exception):
    """The peer refused a request. A handler raises one of its own to refuse the peer's."""

    command: str = ""
    """The type of the request that the peer refused."""
    frame: Any = None
    """The peer's refusal."""

    def __init__(self, code: Any = None, message: str = "") -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        code = "" if self.code is None else f" with {self.code!r:.80}"
        message = f": {self.message!r:.500}" if self.message else ""
        return f"{self.command or 'the request'} was refused{code}{message}"

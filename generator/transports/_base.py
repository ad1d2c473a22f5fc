"""What every transport offers and raises."""

from collections.abc import AsyncIterator, Awaitable
from typing import Protocol

# asyncio reads into a new 256 KiB buffer each time. glibc maps and unmaps such a block, which takes
# a fifth of a small call's time, until the process has once freed a larger one: see mallopt(3).
bytes(2**19)


class Transport(Protocol):
    """What `websockets` gives. Iteration ends on a normal close, and raises on any other."""

    def send(self, message: str | bytes, /) -> Awaitable[object]: ...
    def __aiter__(self) -> AsyncIterator[str | bytes]: ...


class Closed(ConnectionError):
    """The connection has ended. `__cause__` is its own error, if it had one."""

    def __init__(self, reason: str = "", code: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code
        """A WebSocket's close code, or a child's exit status."""

    def __str__(self) -> str:
        code = "" if self.code is None else f" with code {self.code}"
        return f"the connection is closed{code}" + (
            f": {self.reason}" if self.reason else ""
        )

"""What carries frames: a WebSocket, a child process, or this process's stdin and stdout."""

from ._base import Closed, Transport
from ._framing import Framing
from ._processes import child, stdio
from ._sockets import adapt, websocket

__all__ = ["Closed", "Transport", "adapt", "websocket"]
# Only with stdio.
__all__ += ["Framing", "child", "stdio"]

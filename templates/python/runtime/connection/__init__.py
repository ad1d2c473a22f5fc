"""The runtime of both `Client` and `Server`. Programs import from `client` or `server`."""

from ._errors import EventsLost, Refused
from ._frames import ABSENT, FillIn, Frames, with_extra
from ._ids import TextIds
from ._peer import Peer, Stream
from ._role import Exchange, FollowUp, Layout, Role
from ._session import OnError, Session

__all__ = [
    "ABSENT",
    "EventsLost",
    "Exchange",
    "FillIn",
    "FollowUp",
    "Frames",
    "Layout",
    "OnError",
    "Peer",
    "Refused",
    "Role",
    "Session",
    # Only with streams.
    "Stream",
    "TextIds",
    "with_extra",
]

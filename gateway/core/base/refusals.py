"""The exceptions for a refused command, and for a mistake in a test."""

from typing import ClassVar, Literal

from pinecall_wire import ErrorEvent, RefusalCode

_MAX_MESSAGE_CHARS = 500


class Refusal(Exception):
    """The peer's mistake. Over a socket it becomes an `error` entry."""

    code: ClassVar[RefusalCode | Literal["unknown_command"]]

    def as_event(self, command: str | None, id_: str | None) -> ErrorEvent:
        message = str(self)[:_MAX_MESSAGE_CHARS]
        return ErrorEvent(
            code=self.code, message=message, command=command, id=id_, recoverable=True
        )


class UnknownCommand(Refusal):
    code = "unknown_command"


class BadShape(Refusal):
    code = "bad_shape"


class NoSession(Refusal):
    code = "no_session"


class NoCode(Refusal):
    code = "no_code"


class Refused(Refusal):
    code = "refused"


class RoomVerbFailed(Refusal):
    code = "room_verb_failed"


class Impossible(Exception):
    """A test's mistake: it asked the simulator for something that cannot happen."""

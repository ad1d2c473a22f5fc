"""Stands in for the generated module, so that its siblings can be type-checked here."""

from collections.abc import Mapping

from .messages import BinaryInfo, CommandInfo, EventInfo, Lifecycle, Reading, Replies

EVENT_READING: Reading
COMMAND_READING: Reading
EVENTS: Mapping[str, EventInfo]
COMMANDS: Mapping[str, CommandInfo]
BINARY_MESSAGES: Mapping[str, BinaryInfo]
REPLIES: Replies
EVENT_REPLIES: Replies
LIFECYCLE: Lifecycle | None

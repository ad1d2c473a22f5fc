"""What readers of a call's log see in place of personal data.

A state field declared `pii` is hidden by its key, and so is a tool's `pii` argument. Such an
argument's value is also remembered, and hidden wherever the app repeats it as a whole word. What
was said is never hidden.
"""

from collections.abc import Collection, Iterator
from typing import Any

import pinecall_wire as wire

MASK = "***"
_SHORTEST_SECRET = 3
_APP_VALUES: dict[type, tuple[str, ...]] = {
    wire.CallAttached: ("state",),
    wire.CallStarted: ("state",),
    wire.Custom: ("data",),
    wire.StateChanged: ("state",),
    wire.ToolCall: ("arguments",),
    wire.ToolResult: ("output", "error", "summary"),
}


class Mask:
    def __init__(self) -> None:
        self._secrets: list[str] = []
        self.personal_arguments: dict[str, set[str]] = {}
        """By `call_id`, as of the model's decision: the config may change before it is logged."""

    def redact(self, payload: wire.WireModel, config: wire.AgentConfig) -> wire.WireModel | None:
        """A copy of the payload for readers, or None if it has nothing to hide."""
        if (fields := _APP_VALUES.get(type(payload))) is None:
            return None
        keys = _personal_keys(payload, config)
        if isinstance(payload, wire.ToolCall):
            keys |= self.personal_arguments.pop(payload.call_id, set())
            self._learn([payload.arguments.get(key) for key in keys])
        if not (keys or self._secrets):
            return None
        values = {name: getattr(payload, name) for name in fields}
        hidden = {name: self._hide(each, keys) for name, each in values.items() if each is not None}
        if isinstance(payload, wire.CallAttached):
            hidden["started"] = self.redact(payload.started, config) or payload.started
        return payload.model_copy(update=hidden)

    def _learn(self, value: Any) -> None:
        found = {text for text in _scalar_texts(value) if len(text) >= _SHORTEST_SECRET}
        # Longest first, so that a first name does not spoil the match of the full one.
        self._secrets = sorted(found.union(self._secrets), key=lambda text: (-len(text), text))

    def _hide(self, value: Any, keys: Collection[str] = ()) -> Any:
        if isinstance(value, dict):
            return {key: MASK if key in keys else self._hide(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._hide(each) for each in value]
        if isinstance(value, str):
            for secret in self._secrets:
                value = _mask_word(value, secret)
            return value
        return MASK if any(text in self._secrets for text in _scalar_texts(value)) else value


def _personal_keys(payload: wire.WireModel, config: wire.AgentConfig) -> set[str]:
    if type(payload) is wire.ToolCall:
        called = (tool for tool in config.tools or () if tool.name == payload.name)
        return {name for tool in called for name in tool.pii or ()}
    if type(payload) in (wire.StateChanged, wire.CallAttached, wire.CallStarted):
        return {field.name for field in config.state_fields or () if field.visibility == "pii"}
    return set()


def _scalar_texts(value: Any) -> Iterator[str]:
    """The strings and numbers in a JSON value, as text."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _scalar_texts(each)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _mask_word(text: str, secret: str) -> str:
    first, *rest = text.split(secret)
    parts = [first]
    for after in rest:
        inside_a_word = parts[-1][-1:].isalnum() or after[:1].isalnum()
        parts += [secret if inside_a_word else MASK, after]
    return "".join(parts)

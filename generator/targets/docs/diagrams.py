"""Mermaid diagrams."""

import re
from collections.abc import Iterable

from ...markdown import visible
from ...model.conversations import ExampleConversation
from ...model.spec import Spec

# Mermaid draws nothing past its own limits of edges and text. The page lists every name in full.
_MOST_NAMES = 12
_MOST_ARROWS = 100
_MOST_CHARACTERS = 40_000
_LONGEST_NAME = 80
# A label is read as Mermaid, as Markdown and as HTML. What any of them acts on is escaped.
_MARKUP = re.compile(r"[^\w.-]|(?<![^\W_])[_.-]|[_.-](?![^\W_])|(?<=www)\.")
# Maths, icons and line breaks are found after entities are read; a zero-width space stops that.
_STILL_MARKUP = re.compile(r"\$(?=\$)|:(?=fa-)|\\(?=n)")


def life(spec: Spec) -> str:
    """One arrow for all the events that lead from one state to another."""
    lifecycle = spec.protocol.lifecycle
    assert lifecycle is not None
    events: dict[tuple[str, str], list[str]] = {}
    for source, event, target in lifecycle.transitions(spec.messages["event"].values()):
        events.setdefault((source, target), []).append(event.type)
    nodes = {state: f"state{number}" for number, state in enumerate(lifecycle.states, 1)}
    lines = ["flowchart TD", f'start((" ")) --> {nodes[lifecycle.start]}']
    lines += (f'{node}(["{_label(state)}"])' for state, node in nodes.items())
    lines += (
        f'{nodes[source]} -->|"{"<br>".join(_labels(types))}"| {nodes[target]}'
        for (source, target), types in events.items()
    )
    text = "\n    ".join(lines)
    fits = len(events) <= _MOST_ARROWS and len(text) <= _MOST_CHARACTERS
    return f"```mermaid\n{text}\n```" if events and fits else ""


def sequence(conversation: ExampleConversation) -> str:
    """The server stands after the first client, so that arrows to a second cross no line."""
    clients = dict.fromkeys(step.client for step in conversation.steps)
    nodes = {client: f"client{number}" for number, client in enumerate(clients, 1)}
    first, *others = (f"participant {node} as {_label(name)}" for name, node in nodes.items())
    lines = ["sequenceDiagram", "autonumber", first, "participant server as Server", *others]
    for step in conversation.steps:
        node = nodes[step.client]
        arrow = f"{node}->>server" if step.direction == "command" else f"server-->>{node}"
        lines.append(f"{arrow}: {_label(step.type)}")
    text = "\n    ".join(lines)
    return f"```mermaid\n{text}\n```" if len(text) <= _MOST_CHARACTERS else ""


def _labels(names: Iterable[str]) -> list[str]:
    labels = [_label(name) for name in names]
    if len(labels) > _MOST_NAMES:
        labels[_MOST_NAMES - 1 :] = [f"and {len(labels) - _MOST_NAMES + 1} more"]
    return labels


def _label(name: str) -> str:
    text = visible(name)
    if len(text) > _LONGEST_NAME:
        text = f"{text[:_LONGEST_NAME]}…"
    text = _STILL_MARKUP.sub("\\g<0>\u200b", text)
    return _MARKUP.sub(lambda found: f"#{ord(found[0])};", text)

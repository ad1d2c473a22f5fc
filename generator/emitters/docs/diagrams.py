"""Mermaid diagrams."""

import re
from collections.abc import Iterable

from ...markdown import visible
from ...model.spec import Message

# Mermaid draws nothing past its own limits of edges and text. The page lists every name in full.
_MOST_NAMES = 12
_LONGEST_NAME = 80
# A label is read as Mermaid, as Markdown and as HTML. Only what is plain in all three is left be.
_MARKUP = re.compile(r"[^\w.-]|(?<![^\W_])[_.-]|[_.-](?![^\W_])|(?<=www)\.")
# Maths, icons and line breaks are found after entities are read; a space of no width parts them.
_STILL_MARKUP = re.compile(r"\$(?=\$)|:(?=fa-)|\\(?=n)")


def outcomes(command: Message) -> str:
    """Every arrow leaves the command, since a spec gives its events no order."""
    arrows = [
        f'command -->|lands as| event{number}["{label}"]'
        for number, label in enumerate(_labels(command.lands_as), 1)
    ]
    if command.refusals:
        codes = "<br>".join(_labels(map(str, command.refusals)))
        arrows.append(f'command -.->|if refused| refusals["{codes}"]')
    if not arrows:
        return ""
    lines = ["flowchart LR", f'command(["{_label(command.type)}"])', *arrows]
    return "```mermaid\n" + "\n    ".join(lines) + "\n```"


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

"""What the docs need of example conversations, besides their diagrams."""

import json

from ...markdown import printable
from ...model.conversations import ExampleConversation
from ...model.spec import Direction, Spec
from ...model.types import Json

_WIDTH = 80


def shown_in(spec: Spec) -> dict[tuple[Direction, str], list[ExampleConversation]]:
    found: dict[tuple[Direction, str], list[ExampleConversation]] = {}
    for page in spec.pages:
        for conversation in page.conversations:
            for key in {(step.direction, step.type) for step in conversation.steps}:
                found.setdefault(key, []).append(conversation)
    return found


def dense_json(frame: Json) -> str:
    """A block with several fields to a line, so that a whole conversation stays short."""
    # JSON text holds no raw line feed, so each one here follows a comma between two values.
    first, *rest = json.dumps(frame, ensure_ascii=False, separators=(",\n", ": ")).split("\n")
    lines = [first]
    for piece in rest:
        if len(lines[-1]) + len(piece) >= _WIDTH or piece.partition('": ')[2].startswith("{"):
            lines.append("")
        lines[-1] += f" {piece}"
    return "\n".join(("```json", *map(printable, lines), "```"))

"""The manual's diagram of a call's life is drawn from the gateway's own table."""

import re

from pinecall_gateway.core.life import TRANSITIONS, Phase
from pinecall_wire import EVENTS
from support.specs import ROOT


def diagram():
    types = {event.model: type_ for type_, event in EVENTS.items()}
    moves = [
        (before, after, types[payload])
        for payload, phases in TRANSITIONS.items()
        for before, after in phases.items()
    ]
    left = {before for before, _, _ in moves}
    lines = [
        "stateDiagram-v2",
        f"[*] --> {Phase.NEW}",
        *(f"{before} --> {after}: {type_}" for before, after, type_ in moves),
        *(f"{phase} --> [*]" for phase in Phase if phase not in left),
    ]
    return "```mermaid\n" + "\n    ".join(lines) + "\n```"


def test_the_manual_draws_the_table_of_transitions():
    manual = (ROOT / "docs" / "gateway.md").read_text("utf-8")
    drawn = re.findall(r"```mermaid\nstateDiagram.*?```", manual, re.DOTALL)
    if drawn != [diagram()]:
        # Printed, because pytest would put a mark before each line of a message.
        print(diagram())
    assert drawn == [diagram()], "put the diagram printed below into docs/gateway.md"

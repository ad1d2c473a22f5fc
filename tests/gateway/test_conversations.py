"""Seeded walks through one call, judged only by the properties of its frames."""

import pytest
from log_properties import require_none
from log_properties.log import Log

from support.gateway_conversations import converse

GOALS = {
    "a tool's result": lambda frame: frame.has("tool.result", error=None) and frame["output"],
    "a tool's timeout": lambda frame: frame.has("tool.result", output=None) and frame["error"],
    "a paced reply cut": lambda frame: frame.has("turn.agent", interrupted=True) and frame["text"],
    "a hold during a reply": lambda frame: frame.has("call.line", held=True) and frame.call.playing,
    "a muted reply": lambda frame: frame.type == "turn.agent" and frame.call.muted,
    "a takeover of a reply": lambda frame: frame.type == ">takeover" and frame.call.playing,
    "attention given": lambda frame: frame.has("attention.answered", ok=True),
    "attention not given": lambda frame: frame.has("attention.answered", ok=False),
    "a hand-over with a tool running": lambda frame: (
        frame.type == "call.attached" and frame.call.running
    ),
    "a word that takes time": lambda frame: frame["start"] and frame.waited == 0.25,
    "a cold transfer": lambda frame: frame.has(
        "call.ended", reason="transferred", ended_by="supervisor"
    ),
    "a warm transfer": lambda frame: frame.has("call.transferred", ok=True, mode="warm"),
    "the model hanging up": lambda frame: frame.has("tool.call", name="end_call"),
}


@pytest.mark.parametrize("walks", [80, pytest.param(2000, marks=pytest.mark.slow)])
def test_every_property_holds_on_walks_that_reach_each_goal(walks):
    missed = dict(GOALS)
    for seed in range(walks):
        frames = converse(seed)
        require_none(frames)
        for frame in Log(frames).frames if missed else ():
            missed = {name: reached for name, reached in missed.items() if not reached(frame)}
    assert list(missed) == []

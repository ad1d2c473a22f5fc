"""The gateway takes what the schema allows, but for rules that the reference states in words.

Each draw is sent as it was drawn. Only ids that must exist are supplied: the socket registers
the drawn agent, and a `dev.answer` names a request that is waiting.
"""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from pinecall_gateway import Gateway
from pinecall_wire import COMMANDS, strategies
from support.specs import pinecall_spec

REFERENCE = Path(__file__).parents[2] / "generated/docs"
AGENT_SCOPED = sorted(type_ for type_, command in COMMANDS.items() if command.scope == "agent")
LINE = {"channel": "phone", "number": "+12025550100"}


class Rule(NamedTuple):
    sentence: str
    """The reference's words."""
    message: str
    """A pattern for the message of the `bad_shape`."""
    broken_by: Callable[[dict], bool]
    """Whether a payload breaks it."""


def setting(data, name):
    return data.get("config", {}).get(name) or {}


def arguments(tool):
    properties = tool["parameters"].get("properties")
    return set(properties) if isinstance(properties, dict) else set()


def any_tool(is_wrong):
    return lambda data: any(map(is_wrong, setting(data, "tools")))


def repeats_a_name(field):
    return lambda data: len({e["name"] for e in setting(data, field)}) < len(setting(data, field))


def has_a_late_static_block(data):
    return "dynamic static" in " ".join(block["region"] for block in setting(data, "prompt"))


def is_too_eager(data):
    eager, usual = map(setting(data, "turn").get, ("eager_eot_threshold", "eot_threshold"))
    return None not in (eager, usual) and eager > usual


def remembers_and_forgets(data):
    keep, drop = map(setting(data, "memory").get, ("remember", "forget"))
    return any(item in (drop or ()) for item in keep or ())


RULES = [
    Rule("each under a name of its own", "tools: has .* more than once", repeats_a_name("tools")),
    Rule("No name may repeat", "prompt: has .* more than once", repeats_a_name("prompt")),
    Rule("static blocks come before the dynamic ones", "prompt: move", has_a_late_static_block),
    Rule("It cannot exceed `eot_threshold`", "eager_eot_threshold: must not", is_too_eager),
    Rule("No item may be in both lists", "memory: has .* in both", remembers_and_forgets),
    Rule(
        "None of its `properties` may be named `say`",
        "parameters: the name 'say'",
        any_tool(lambda tool: "say" in arguments(tool)),
    ),
    Rule(
        "each a key of the `properties` of `parameters`",
        "pii: .* is not among",
        any_tool(lambda tool: not arguments(tool).issuperset(tool.get("pii") or ())),
    ),
    Rule(
        "An `irreversible` tool must have one",
        "confirm: is required",
        any_tool(lambda t: t.get("side_effect") == "irreversible" and not t.get("confirm")),
    ),
]


def send(frame):
    """What a new gateway answers."""
    gateway = Gateway()
    app = gateway.connect()
    if frame["type"] not in ("agent.register", "ping"):
        app.register(frame["agent"], routes=[LINE], answers_dev=True)
    if frame["type"] == "dev.answer":
        gateway.ask_dev(frame["agent"], "goldens.roster")
        frame = frame | {"data": frame["data"] | {"id": app.received.last("dev.request").id}}
    return app.send_frame(frame)


def require_the_right_answer(frame, broken):
    answer = send(frame)
    if not broken:
        assert "error" not in answer.types
        assert answer.types[:1] == list(COMMANDS[frame["type"]].lands_as)
        return
    assert answer.types == ["error"]
    error = answer.last("error")
    assert error.code == "bad_shape"
    assert any(re.search(rule.message, error.message) for rule in broken), error.message


@pytest.mark.parametrize("type_", AGENT_SCOPED)
@pytest.mark.parametrize("draws", [80, pytest.param(500, marks=pytest.mark.slow)])
def test_valid_draws_are_accepted_unless_they_break_a_stated_rule(type_, draws):
    outcomes = Counter()  # By the rules that a draw breaks.

    @seed(0)
    @settings(
        max_examples=draws,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(strategies.commands(type_))
    def judge(frame):
        broken = tuple(rule for rule in RULES if rule.broken_by(frame["data"]))
        require_the_right_answer(frame, broken)
        outcomes[broken] += 1

    judge()
    assert outcomes.total() == draws
    assert outcomes[()] / outcomes.total() >= 0.8


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("json", "{"),
        ("frame", "[]"),
        ("type", '{"type": "pign", "agent": "a", "call": null, "data": {}}'),
        ("payload", '{"type": "ping", "agent": "a", "call": null, "data": {"a": 1}}'),
    ],
)
def test_a_malformed_frame_gets_the_code_that_the_spec_gives(kind, text):
    stated = pinecall_spec().protocol.replies["command"].refusal.malformed[kind]
    app = Gateway().connect()
    app.send_text(text)
    assert app.received.last("error").code == stated


@pytest.mark.parametrize("sentence", [rule.sentence for rule in RULES])
def test_the_reference_states_each_rule(sentence):
    words = " ".join(page.read_text("utf-8") for page in REFERENCE.glob("*.md")).split()
    assert sentence in " ".join(words)

"""Makes the rules that a plan calls for, and draws from them outside a test."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import hypothesis.strategies
from hypothesis.errors import Unsatisfiable

from ..model.spec import Direction, Spec
from ..model.types import Json, Type
from .plan import Call, Named, Planner
from .rules import _containers, _records, _scalars, _text
from .rules._rules import Rule, whole

# By the names that a plan calls them.
_CLASSES = vars(_containers) | vars(_records) | vars(_scalars) | vars(_text)


def frame_rules(spec: Spec, direction: Direction) -> dict[str, Rule]:
    """The rule for each message's whole frame."""
    frames = {key: spec.frame_type(each) for key, each in spec.messages[direction].items()}
    rule_of = rule_maker(spec, spec.reached_from(*frames.values()))
    return {key: rule_of(type_) for key, type_ in frames.items()}


def rule_maker(spec: Spec, names: Iterable[str]) -> Callable[[Type], Rule]:
    """Makes the rule of any type that reaches only these shapes."""
    planner = Planner(spec)
    shapes: dict[str, Rule] = {}
    classes = _CLASSES | {"Ref": partial(_containers.Ref, shapes=shapes)}
    for name in names:
        shapes[name] = _built(planner.rule(spec.shapes[name].type), classes)
    return lambda type_: _built(planner.rule(type_), classes)


def _built(plan: object, classes: Mapping[str, Callable[..., object]]) -> Any:
    if isinstance(plan, Call):
        return classes[plan.name](
            *(_built(each, classes) for each in plan.arguments), **plan.keywords
        )
    return plan.value if isinstance(plan, Named) else plan


def warm_up() -> None:
    """Hypothesis lists the characters of text, which takes seconds on a machine's first run."""
    hypothesis.strategies.text().validate()


def draw(rule: Rule, count: int, seed: int) -> list[Json]:
    """Up to `count` valid values."""
    drawn: list[Json] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(whole(rule.value))
    def collect(value: Json) -> None:
        drawn.append(value)

    # Every value may take more data than Hypothesis allows a test case.
    with suppress(Unsatisfiable):
        collect()
    return drawn

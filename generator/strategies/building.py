"""Makes the rules that a plan calls for, and draws from them outside a test."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import hypothesis.strategies
from hypothesis.errors import Unsatisfiable

from ..model.spec import Direction, Spec
from ..model.types import Json, Ref
from .plan import Call, Named, Planner
from .rules import _containers, _records, _scalars, _text
from .rules._rules import Rule, whole

# By the names that a plan calls them.
_CLASSES = vars(_containers) | vars(_records) | vars(_scalars) | vars(_text)


def frame_rules(spec: Spec, direction: Direction) -> dict[str, Rule]:
    """The rule for each message's whole frame."""
    planner = Planner(spec)

    class Shape(_containers.Ref):
        """A generated package looks shapes up in its one table. Here each spec has its own."""

        @cached_property
        def target(self) -> Rule:
            rule: Rule = _built(planner.rule(spec.resolve(Ref(self._name))), classes)
            return rule

    classes = _CLASSES | {"Ref": cache(Shape)}
    messages = spec.messages[direction].items()
    return {key: _built(planner.rule(spec.frame_type(each)), classes) for key, each in messages}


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

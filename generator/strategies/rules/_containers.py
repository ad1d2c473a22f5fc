"""Rules that hold other rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from hypothesis import strategies as st

from ._rules import (
    ABSENT,
    COIN,
    MOST_ITEMS,
    Budget,
    Edit,
    Flaw,
    Rule,
    choose,
    part,
    wrong_types,
)
from ._scalars import Listed, Number
from ._text import Text

SHAPES: dict[str, Rule] = {}
"""Those of a generated package, which has only one spec."""
_KEYS = st.text()


class Ref(Rule):
    """A shape, looked up on first use, so that shapes can name each other in any order."""

    def __init__(self, name: str, shapes: Mapping[str, Rule] = SHAPES) -> None:
        self._name, self._shapes = name, shapes

    @cached_property
    def target(self) -> Rule:
        rule: Rule = self
        while isinstance(rule, Ref):
            rule = self._shapes[rule._name]
        return rule

    @property
    def nests(self) -> bool:
        return self.target.nests

    @property
    def too_large(self) -> str | None:
        return self.target.too_large

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return self.target.value(draw, budget)

    def simplest(self) -> Any:
        return self.target.simplest()

    def may_admit(self, value: Any) -> bool:
        return self.target.may_admit(value)

    def edits(self, valid: Any) -> Iterator[Edit]:
        return self.target.edits(valid)


class TooLarge(Rule):
    """A type that is too large to draw. Its parent leaves it out, or is too large as well."""

    nests = True

    def __init__(self, rule: Rule, reason: str) -> None:
        self._rule, self._reason = rule, reason

    @property
    def too_large(self) -> str:
        return self._reason

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        return self.simplest()

    def simplest(self) -> Any:
        raise ValueError(f"the simplest value {self._reason}")

    def may_admit(self, value: Any) -> bool:
        return self._rule.may_admit(value)

    def edits(self, valid: Any) -> Iterator[Edit]:
        return self._rule.edits(valid)


class Either(Rule):
    """A union. The first member has the smallest simplest value, so it ends recursion."""

    def __init__(self, *members: Rule) -> None:
        self._members = members

    @cached_property
    def nests(self) -> bool:
        return any(member.nests for member in self._members)

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        if not self.nests:
            return self._any_member(draw, budget)
        return (
            draw(self._part) if budget.remains else self._members[0].value(draw, budget)
        )

    def simplest(self) -> Any:
        return self._members[0].simplest()

    def may_admit(self, value: Any) -> bool:
        return any(member.may_admit(value) for member in self._members)

    def edits(self, valid: Any) -> Iterator[Edit]:
        # Members may overlap, so what one refuses another may take.
        member = next(each for each in self._members if each.may_admit(valid))
        others = [each for each in self._members if each is not member]
        containers = [each for each in others if each.nests]
        for edit in member.edits(valid):
            rivals = containers if edit.path else others
            edited = rivals and edit.applied_to(valid)
            if not any(rival.may_admit(edited) for rival in rivals):
                yield edit

    def _any_member(self, draw: st.DrawFn, budget: Budget) -> Any:
        return choose(draw, self._drawable).value(draw, budget)

    @cached_property
    def _drawable(self) -> list[Rule]:
        return [member for member in self._members if not member.too_large]

    @cached_property
    def _part(self) -> st.SearchStrategy[Any]:
        return part(self._any_member)


class ListOf(Rule):
    """A list. `fill` is false if `max_items` items would be too many values to draw."""

    nests = True

    def __init__(
        self,
        item: Rule,
        min_items: int = 0,
        max_items: int | None = None,
        fill: bool = True,
    ) -> None:
        self._item, self._min, self._max = item, min_items, max_items
        too_far = max_items is None or max_items > max(MOST_ITEMS, min_items)
        self._drawable_max = max_items if fill and not too_far else None

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        items: list[Any] = []
        while len(items) < min(self._min, 8) and budget.remains:
            budget.values -= 1
            items.append(self._item.value(draw, budget))
        budget.values -= self._min - len(items)
        items = self._padded(items, self._min)
        while len(items) != self._max and budget.remains:
            if (item := self._item.optional_value(draw, budget)) is ABSENT:
                break
            items.append(item)
        if self._drawable_max and not self._item.too_large and budget.stretch(draw):
            return self._padded(items, self._drawable_max)
        return items

    def simplest(self) -> Any:
        return self._padded([], self._min)

    def may_admit(self, value: Any) -> bool:
        if not isinstance(value, list) or len(value) < self._min:
            return False
        fits = self._max is None or len(value) <= self._max
        return fits and all(map(self._item.may_admit, value))

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(list)
        if self._min:
            yield Edit(Flaw.PAST_LIMIT, valid[: self._min - 1])
        if self._drawable_max is not None and not self._item.too_large:
            filler = [self._item.simplest()] * (self._drawable_max + 1 - len(valid))
            yield Edit(Flaw.PAST_LIMIT, valid + filler)
        for index, item in enumerate(valid):
            # The middle of a long list is padding, and would crowd out all other edits.
            if index < 8 or index == len(valid) - 1:
                yield from (edit.under(index) for edit in self._item.edits(item))

    def _padded(self, items: list[Any], length: int) -> list[Any]:
        if not self._item.nests:
            return items + [self._item.simplest()] * (length - len(items))
        return items + [self._item.simplest() for _ in range(length - len(items))]


class TupleOf(Rule):
    """A list that begins with `items`. `rest` is the list of any that may follow them."""

    nests = True

    def __init__(self, rest: ListOf | None, *items: Rule) -> None:
        self._rest, self._items = rest, items

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        budget.values -= len(self._items)
        items = [each.value(draw, budget) for each in self._items]
        return items + self._rest.value(draw, budget) if self._rest else items

    def simplest(self) -> Any:
        return [each.simplest() for each in self._items]

    def may_admit(self, value: Any) -> bool:
        if not isinstance(value, list) or len(value) < len(self._items):
            return False
        further = value[len(self._items) :]
        return all(each.may_admit(value[i]) for i, each in enumerate(self._items)) and (
            self._rest.may_admit(further) if self._rest else not further
        )

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(list)
        if count := len(self._items):
            yield Edit(Flaw.MISSING, valid[: count - 1])
        for index, rule in enumerate(self._items):
            yield from (edit.under(index) for edit in rule.edits(valid[index]))
        if not self._rest:
            yield Edit(Flaw.PAST_LIMIT, [*valid, None])
            return
        for flaw, value, path in self._rest.edits(valid[count:]):
            if path:
                yield Edit(flaw, value, (count + int(path[0]), *path[1:]))


class MapOf(Rule):
    nests = True

    def __init__(self, item: Rule) -> None:
        self._item = item

    def value(self, draw: st.DrawFn, budget: Budget) -> Any:
        entries: list[tuple[str, Any]] = []
        while (
            budget.remains and not self._item.too_large and (entry := draw(self._entry))
        ):
            entries.append(entry)
        return dict(entries)

    def simplest(self) -> Any:
        return {}

    def may_admit(self, value: Any) -> bool:
        return isinstance(value, dict) and all(
            map(self._item.may_admit, value.values())
        )

    def edits(self, valid: Any) -> Iterator[Edit]:
        yield from wrong_types(dict)
        for key, item in valid.items():
            yield from (edit.under(key) for edit in self._item.edits(item))

    def _entry_or_end(self, draw: st.DrawFn, budget: Budget) -> tuple[str, Any] | None:
        budget.values -= 2
        return (draw(_KEYS), self._item.value(draw, budget)) if draw(COIN) else None

    @cached_property
    def _entry(self) -> st.SearchStrategy[Any]:
        return part(self._entry_or_end)


class Anything(Either):
    nests = True

    def __init__(self) -> None:
        scalars = Listed(None), Listed(False, True), Number(), Text()
        super().__init__(*scalars, ListOf(self), MapOf(self))

    def may_admit(self, value: Any) -> bool:
        return True

    def edits(self, valid: Any) -> Iterator[Edit]:
        return iter(())

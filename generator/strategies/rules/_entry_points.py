"""The public strategies: one for each shape, and those for valid and invalid frames."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from hypothesis import assume, note
from hypothesis import strategies as st

from ._containers import SHAPES, Ref
from ._records import Record, hint
from ._rules import Budget, Edit, Flaw, Rule, choose, index_below, whole

_PLACE = st.binary(min_size=2, max_size=2)


class Shape:
    """Call it for a strategy. Keywords pin fields to a value, a strategy or `ABSENT`."""

    def __init__(self, name: str, rule: Rule) -> None:
        self._name = name
        SHAPES[name] = rule

    def __call__(self, /, **pins: object) -> st.SearchStrategy[Any]:
        _refuse_too_large(Ref(self._name), self._name)
        return whole(_pinned(Ref(self._name), self._name, pins).value)

    def __repr__(self) -> str:
        return f"<call this for a strategy of {self._name}>"


class FrameRules:
    """The frames of one direction: each type's rule for its whole frame, smallest first.

    A frame is the message that its `tag` names, or else one of those that are `untagged`.
    `stated_tags` holds the tag of each type that is not its own tag.
    """

    def __init__(
        self,
        noun: str,
        rules: Mapping[str, Rule],
        tag: str,
        untagged: tuple[str, ...] = (),
        stated_tags: Mapping[str, str | int] | None = None,
    ) -> None:
        self._noun, self._rules, self._tag, self.untagged = noun, rules, tag, untagged
        tagged = (each for each in rules if each not in untagged)
        self._tags = {(stated_tags or {}).get(each, each) for each in tagged}

    def valid(self, /, *types: str, **pins: object) -> st.SearchStrategy[Any]:
        """Valid frames of these types, or of every type that has the pinned fields.

        Keywords pin a field of the frame to a value, a strategy or `ABSENT`.
        """
        chosen = self.chosen(types, pins)
        return whole(
            lambda draw, budget: self._frame(draw, budget, *choose(draw, chosen))
        )

    def invalid(self, /, *types: str, **pins: object) -> st.SearchStrategy[Any]:
        """Valid frames with one edit that the schema refuses. Pinned fields are not edited."""
        chosen = self.chosen(types, pins)

        def edited(draw: st.DrawFn, budget: Budget) -> Any:
            # These come first, since Hypothesis often leaves a case's last draws at zero.
            flaws = list(Flaw)
            wanted = draw(index_below(len(flaws)))
            place = int.from_bytes(draw(_PLACE))
            type_, rule = choose(draw, chosen)
            frame = self._frame(draw, budget, type_, rule)
            found: dict[Flaw, list[Edit]] = {}
            for edit in rule.edits(frame):
                if self._invalidates(edit, type_, frame):
                    found.setdefault(edit.flaw, []).append(edit)
            # Other messages may take every edit of this one.
            assume(found)
            edits = (
                found.get(flaws[wanted]) or list(found.values())[wanted % len(found)]
            )
            edit = edits[place % len(edits)]
            note(f"Invalid at {list(edit.path)}: {edit.flaw.value}")
            # Edits share their values, and a test may edit what it is given.
            return copy.deepcopy(edit.applied_to(frame))

        return whole(edited)

    def _frame(self, draw: st.DrawFn, budget: Budget, type_: str, rule: Rule) -> Any:
        frame = rule.value(draw, budget)
        if type_ in self.untagged:
            assume(not self._names_a_message(frame))
        return frame

    def may_be_misread(self, type_: str, frame: Any) -> bool:
        """Whether another message may take a frame that was drawn for an untagged one."""
        earlier = self.untagged[: self.untagged.index(type_)]
        return self._names_a_message(frame) or any(
            self._rules[each].may_admit(frame) for each in earlier
        )

    def _names_a_message(self, frame: Any) -> bool:
        tag = frame.get(self._tag) if isinstance(frame, dict) else None
        return type(tag) in (str, int, float) and tag in self._tags

    def _invalidates(self, edit: Edit, type_: str, frame: Any) -> bool:
        """Whether the edited frame is invalid as every other message too."""
        if type_ not in self.untagged and edit.path != (self._tag,):
            # The tag still selects this message, unless the frame is no object at all.
            return bool(edit.path)
        edited = edit.applied_to(frame)
        rivals = (self._rules[each] for each in self.untagged if each != type_)
        return not self._names_a_message(edited) and not any(
            rival.may_admit(edited) for rival in rivals
        )

    def chosen(
        self, types: tuple[str, ...], pins: Mapping[str, object]
    ) -> list[tuple[str, Rule]]:
        """The types to draw from, each with its pinned rule. Raises for a bad type or pin."""
        if not self._rules:
            raise ValueError(f"the protocol has no {self._noun}s")
        for type_ in types:
            if not isinstance(type_, str) or type_ not in self._rules:
                advice = hint(type_, self._rules)
                raise ValueError(f"unknown {self._noun} type {type_!r}{advice}")
        owner = f"the {self._noun} frame"
        drawable = [t for t, rule in self._rules.items() if not rule.too_large]
        fitting = [t for t in drawable if _has_fields(self._rules[t], pins)]
        wanted = dict.fromkeys(types or fitting or drawable or self._rules)
        for type_ in wanted:
            _refuse_too_large(self._rules[type_], f"the {self._noun} {type_!r}")
        return [
            (type_, _pinned(rule, owner, pins))
            for type_, rule in self._rules.items()
            if type_ in wanted
        ]


def _refuse_too_large(rule: Rule, owner: str) -> None:
    if rule.too_large:
        raise ValueError(f"cannot draw {owner}: its simplest value {rule.too_large}")


def _has_fields(rule: Rule, pins: Mapping[str, object]) -> bool:
    target = rule.target
    return not pins or (
        isinstance(target, Record) and pins.keys() <= target.pins.keys()
    )


def _pinned(rule: Rule, owner: str, pins: Mapping[str, object]) -> Rule:
    if not pins:
        return rule
    if not isinstance(rule.target, Record):
        raise TypeError(f"{owner} has no fields of its own to pin")
    return rule.target.pinned(owner, pins)

"""The callables that tests use."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any, TypeAlias

from hypothesis import note
from hypothesis import strategies as st

from ._containers import SHAPES, Ref
from ._records import Field, Record, hint
from ._rules import Fault, Flaw, Fuel, Rule, choose, index_below, whole
from ._scalars import Listed

Frame: TypeAlias = dict[str, Any]
_PLACE = st.binary(min_size=2, max_size=2)


class Shape:
    """Call it for a strategy. Keywords pin fields to a value, a strategy or `ABSENT`."""

    def __init__(self, name: str, rule: Rule) -> None:
        self._name = name
        SHAPES[name] = rule

    def __call__(self, /, **pins: object) -> st.SearchStrategy[Any]:
        rule = Ref(self._name).target
        if isinstance(rule, Record):
            rule = rule.pinned(self._name, pins)
        elif pins:
            raise TypeError(f"{self._name} has no fields of its own to pin")
        return whole(rule.value)

    def __repr__(self) -> str:
        return f"<call this for a strategy of {self._name}>"


class Frames:
    """The frames of one direction. `payloads` names each type's shape, smallest first."""

    def __init__(
        self, noun: str, envelope: Record, payloads: Mapping[str, str]
    ) -> None:
        self._noun, self._envelope, self._payloads = noun, envelope, payloads

    def valid(self, /, *types: str, **pins: object) -> st.SearchStrategy[Frame]:
        """Valid frames of these types, or of every type.

        Keywords pin `data` or a field of the envelope to a value, a strategy or `ABSENT`.
        """
        records = self._records(types, pins)
        return whole(lambda draw, fuel: choose(draw, records).value(draw, fuel))

    def invalid(self, /, *types: str, **pins: object) -> st.SearchStrategy[Frame]:
        """Valid frames with one edit that the schema refuses. What is pinned is spared."""
        records = self._records(types, pins)

        def spoiled(draw: st.DrawFn, fuel: Fuel) -> Any:
            # These come first, since Hypothesis often leaves a case's last draws at zero.
            flaws = list(Flaw)
            wanted = draw(index_below(len(flaws)))
            place = int.from_bytes(draw(_PLACE))
            record = choose(draw, records)
            frame = record.value(draw, fuel)
            found: dict[Flaw, list[Fault]] = {}
            for fault in filter(self._spoils_a_frame, record.faults(frame)):
                found.setdefault(fault.flaw, []).append(fault)
            faults = (
                found.get(flaws[wanted]) or list(found.values())[wanted % len(found)]
            )
            fault = faults[place % len(faults)]
            note(f"Invalid at {list(fault.path)}: {fault.flaw.value}")
            # Faults share their values, and a test may edit what it is given.
            return copy.deepcopy(fault.applied_to(frame))

        return whole(spoiled)

    def _spoils_a_frame(self, fault: Fault) -> bool:
        if fault.path == ("type",) and fault.flaw is Flaw.UNLISTED:
            return fault.value not in self._payloads
        return bool(fault.path)

    def _records(
        self, types: tuple[str, ...], pins: Mapping[str, object]
    ) -> list[Record]:
        if not self._payloads:
            raise ValueError(f"the protocol has no {self._noun}s")
        for type_ in types:
            if not isinstance(type_, str) or type_ not in self._payloads:
                advice = hint(type_, self._payloads)
                raise ValueError(f"unknown {self._noun} type {type_!r}{advice}")
        records = []
        for type_ in (each for each in self._payloads if each in types or not types):
            data = Field("data", Ref(self._payloads[type_]))
            rest = Record(*self._envelope.fields.values(), data)
            rest = rest.pinned(f"the {self._noun} frame", pins)
            records.append(Record(Field("type", Listed(type_)), *rest.fields.values()))
        return records

"""Picks the member of a union that has no tag, in linear time and with one member's errors.

Members may overlap, so several may each read the same nested value. Every verdict is therefore
remembered until the outermost union is done.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from pydantic_core import PydanticCustomError, ValidationError
from pydantic_core import core_schema as core

from .errors import is_wrong_kind
from .leniency import EXACT, attempts
from .validators import Deferred

# Results and errors, by the ids of union, value and context. Each entry also holds its value, so
# that Python cannot reuse that id.
_VERDICTS: ContextVar[dict[tuple[int, int, int], tuple[Any, Any]] | None]
_VERDICTS = ContextVar("verdicts", default=None)


class FirstFit:
    def __init__(self, members: Sequence[Any]) -> None:
        self._members = [Deferred(each) for each in members]

    def read(self, value: Any, compiled: Any, info: core.ValidationInfo) -> Any:
        if isinstance(value, str | int | float):
            try:
                return compiled(value)
            except ValidationError:
                pass
        verdicts, token = _VERDICTS.get(), None
        if verdicts is None:
            token = _VERDICTS.set(verdicts := {})
        try:
            for context in attempts(info.context):
                key = id(self), id(value), id(context)
                if key not in verdicts:
                    verdicts[key] = value, self._verdict(value, context)
                verdict = verdicts[key][1]
                if not isinstance(verdict, Exception):
                    return verdict
            raise verdict.with_traceback(None)
        finally:
            if token:
                _VERDICTS.reset(token)

    def _verdict(self, value: Any, context: object) -> Any:
        errors = []
        for member in self._members:
            try:
                return member.validate(
                    value, context=context, strict=context is EXACT or None
                )
            except ValidationError as error:
                errors.append(error.with_traceback(None))
        return _nearest(errors)


def _nearest(errors: list[ValidationError]) -> Exception:
    """The errors of the member that was meant: its kind and constants fit, and it got furthest."""
    ranked, kinds = [], []
    for error in errors:
        found = error.errors(
            include_url=False, include_context=False, include_input=False
        )
        if not found[0]["loc"] and is_wrong_kind(found[0]):
            is_model = found[0]["type"] == "model_type"
            message = found[0]["msg"].removeprefix("Input should be ")
            kinds.append("an object" if is_model else message)
            continue
        other = any(e["type"] == "literal_error" and len(e["loc"]) == 1 for e in found)
        depth = max(len(each["loc"]) for each in found)
        ranked.append(((other, -depth, len(found)), error))
    if ranked:
        return min(ranked, key=lambda each: each[0])[1]
    expected = {"expected": " or ".join(dict.fromkeys(kinds))}
    return PydanticCustomError("union_type", "Input should be {expected}", expected)

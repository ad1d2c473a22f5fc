"""Checks defaults and examples against their types, and `returns` against the result's message."""

from contextlib import suppress

from ...errors import Problem, quoted
from ...model.exchanges import Result
from ...model.spec import Direction, Spec, opposite
from ...model.types import AnyType, MapType, NullType, ObjectType, Type
from ...values.explaining import Explainer
from ...values.faults import shown
from ...values.samples import MAX_SHOWN_SIZE, NoSample, Samples
from ..define.definitions import ValueCheck
from ..define.expressions import union_of
from ..report import Report


def check_values(spec: Spec, value_checks: list[ValueCheck], report: Report) -> None:
    # The values are few and small: to walk them costs less than to compile a schema for each.
    explainer = Explainer(spec)
    for check in value_checks:
        faults = explainer.faults(check.type, check.node.plain())
        if not faults or not check.node.is_whole:
            continue
        # A value such as 1.10 may be meant as text. Quotes are advised where they would mend it.
        faulty = (check.node.at(fault.path) for fault in faults)
        unquoted = {node for node in faulty if node.text and not isinstance(node.scalar, str)}
        despite_quotes = explainer.faults(check.type, check.node.plain(as_text=unquoted))
        beyond_quotes = {fault.path for fault in despite_quotes}
        for fault in faults:
            node, message = check.node.at(fault.path), f"invalid {check.what}: {fault}"
            if fault.kind == "key":
                report.add(check.node.at(fault.path[:-1]).key(str(fault.path[-1])), message)
            elif node in unquoted and fault.path not in beyond_quotes:
                report.add(node.position, f"{message}; if it is text, quote it")
            else:
                report.add(node.position, message)


def check_results(spec: Spec, report: Report) -> None:
    for direction, replies in spec.protocol.replies.items():
        if replies.result:
            _check_returns(spec, direction, replies.result, report)


def _check_returns(spec: Spec, direction: Direction, result: Result, report: Report) -> None:
    """Gives a notice for each request that may return a value which the result's message refuses.

    It tries the smallest value of each alternative of `returns`, so it raises no false alarm.
    """
    answers = opposite(direction)
    frame = spec.frame_type(spec.messages[answers][result.message])
    carrier = union_of(spec.types_at(frame, result.value))
    if AnyType() in spec.alternatives(carrier):
        return
    samples, explainer = Samples(spec, MAX_SHOWN_SIZE), Explainer(spec)
    where = quoted(".".join(result.value)) if result.value else "the frame"
    for request in spec.messages[direction].values():
        for type_ in spec.alternatives(request.returns) if request.returns else ():
            # Null may travel as an absent field. `any` leaves the details to the result.
            if isinstance(type_, NullType | AnyType):
                continue
            with suppress(NoSample):
                value = samples.smallest(type_)
                faults = explainer.faults(carrier, value)
                if faults and not (_is_loose_object(type_) and _holds_objects(spec, carrier)):
                    message = (
                        f"{quoted(request.type)} may return {shown(value)}, which {where} of the "
                        f"{answers} {quoted(result.message)} cannot hold: {faults[0]}"
                    )
                    report.notices.append(Problem(request.position, message))
                    break


def _is_loose_object(type_: Type) -> bool:
    return isinstance(type_, MapType) or (isinstance(type_, ObjectType) and type_.open)


def _holds_objects(spec: Spec, type_: Type) -> bool:
    return any(isinstance(each, MapType | ObjectType) for each in spec.alternatives(type_))

"""`protocol.lifecycle`, and the `during` and `enters` that name its states."""

from collections.abc import Iterable
from dataclasses import replace

from ...errors import quoted
from ...model.lifecycle import Lifecycle
from ...model.spec import Spec
from ...model.types import ConstType, EnumType, NullType, NumberType, StringType
from ..define.definitions import Definitions
from ..define.scalars import prose
from ..read.nodes import Node
from ..report import Report

MAX_STATES = 200


def with_lifecycle(spec: Spec, protocol: Node, types: Definitions) -> Spec:
    report, node = types.report, protocol["lifecycle"]
    messages = [entry.node for entry in types.entries if entry.kind]
    if "lifecycle" not in protocol:
        if not protocol.damaged:
            _refuse_order(messages, report)
        return spec
    states = {name: prose(doc, report) for name, _, doc in node["states"].pairs()}
    if not states:
        return spec
    if len(states) > MAX_STATES:
        report.add(node.key("states"), f"'states' is over the limit of {MAX_STATES}")
        return spec
    before = len(report.problems)
    for name, position, _ in node["states"].pairs():
        if not (name.strip() and name.isprintable()):
            report.add(position, "a state's name must be one line of visible text")
    for message in messages:
        for named in (*message["during"], *([message["enters"]] if "enters" in message else ())):
            if named.text not in states:
                report.unknown(named.position, "state", named.text, states)
    lifecycle = Lifecycle(node.position, states, node["per"].text if "per" in node else None)
    # An event that was misspelt or dropped may have been the only way to a state.
    whole = not any(each.damaged for message in messages for each in (message, message["during"]))
    if whole and len(report.problems) == before:
        _check_reachable(spec, lifecycle, node["states"], report)
    if "per" in node:
        _check_per(spec, node["per"], types)
    return replace(spec, protocol=replace(spec.protocol, lifecycle=lifecycle))


def _refuse_order(messages: Iterable[Node], report: Report) -> None:
    for message in messages:
        for key in filter(message.__contains__, ("during", "enters")):
            report.add(
                message.key(key),
                f"'{key}' needs states; list them in 'protocol' with "
                "lifecycle: {states: {NAME: DOC}}",
            )


def _check_reachable(spec: Spec, lifecycle: Lifecycle, states: Node, report: Report) -> None:
    events = spec.messages["event"].values()
    reachable = lifecycle.reachable(events)
    entered = {event.enters for event in events}
    for name, position, _ in states.pairs():
        if name not in reachable and not report.was_dropped(name):
            why = (
                f"no events lead to it from the start, {quoted(lifecycle.start)}"
                if name in entered
                else "no event has it under 'enters'"
            )
            report.add(position, f"state {quoted(name)} cannot be reached: {why}")


def _check_per(spec: Spec, per: Node, types: Definitions) -> None:
    report, name = types.report, per.text
    for direction, envelope in spec.envelopes.items():
        fields = {field.name: field.type for field in envelope}
        ordered = any(each.during for each in spec.messages[direction].values())
        if name not in fields:
            if (direction == "event" or ordered) and not report.was_dropped(name):
                hint = report.suggestion(name, fields) or f"; add it to 'envelopes.{direction}'"
                message = f"the {direction} envelope has no field {quoted(name)}{hint}"
                report.add_final(per.position, message)
        elif not types.incomplete and not all(
            isinstance(each, StringType | NumberType | EnumType | ConstType | NullType)
            for each in spec.alternatives(fields[name])
        ):
            message = f"{quoted(name)} must be text or a number in the {direction} envelope"
            report.add(per.position, f"{message}, to tell lives apart")

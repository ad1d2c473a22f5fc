"""Fits a rule's advice to the case: whom it breaks, who reads, and what its author can write."""

from dataclasses import replace

from ..model.spec import Spec
from ..model.types import ObjectType
from .changes import is_document
from .findings import Finding
from .rules import BESIDE, READERS_FIRST, Rule

_NARROWINGS = (
    *(Rule.FIELD_MADE_REQUIRED, Rule.CHOICE_CHANGED),
    *(Rule.TYPE_NARROWED, Rule.LIMIT_TIGHTENED, Rule.ORDER_TIGHTENED),
)
_REMOVALS = (Rule.FIELD_REMOVED, Rule.MESSAGE_REMOVED, Rule.ENUM_VALUE_REMOVED)

# A document has none of the spec's keys that the rules' own advice names.
_IN_A_DOCUMENT = {
    Rule.TAG_CHANGED: "Keep the tag, and add a message with the new one.",
    Rule.LAYOUT_CHANGED: "Keep the layout, and serve the new one as a new protocol.",
    Rule.CONNECTION_CHANGED: "Keep the connection, and serve the new one as a new protocol.",
    Rule.REPLIES_CHANGED: "Keep the replies as they were: apps find their answers by them.",
    Rule.LIKELY_RENAMED: "Keep the old name. If the two fields are unrelated, accept the break.",
    Rule.CHOICE_CHANGED: f"Keep the choice as it was, and add a new message. {BESIDE}",
    Rule.CLOSED_CHANGED: "Keep it closed, or accept this once readers pass over unknown keys.",
    Rule.ENUM_VALUE_ADDED: READERS_FIRST.format("the new value"),
    Rule.SHAPE_RENAMED: "Keep the schema's name: code knows it by that.",
    Rule.CODE_NAME_GONE: "Keep the name: code knows it by that.",
}


def advised(finding: Finding, old: Spec, new: Spec) -> Finding:
    advice = finding.own_advice or _advice(finding, new)
    is_read = any(each.startswith(("event ", "result ")) for each in finding.reaches)
    closed = (each.closed for each in old.types.values() if isinstance(each, ObjectType))
    if not is_read or ("event" in old.protocol.tolerant and not any(closed)):
        advice = advice.removesuffix(f" {BESIDE}")
    return replace(finding, own_advice=advice)


def _advice(finding: Finding, new: Spec) -> str:
    rule = finding.rule
    if rule is Rule.FIELD_ADDED and finding.breaks == ("readers",):
        return READERS_FIRST.format("it")
    if rule is Rule.FIELD_ADDED and finding.identity.after.startswith("optional"):
        return "Its key may be in use already. Choose another, or accept the break if it is not."
    if rule in _NARROWINGS and finding.breaks == ("logs",):
        return "Keep it as it was, or migrate the stored events and then accept the break."
    if rule in _REMOVALS and (is_document(new) or not finding.may_reserve):
        mark = "" if rule is Rule.ENUM_VALUE_REMOVED else ", and mark it `deprecated`"
        return f"Keep it{mark}. If it must go, accept the break."
    if rule is Rule.LIKELY_RENAMED and not finding.may_reserve:
        return _IN_A_DOCUMENT[rule]
    if rule is Rule.PROTOCOL_CHANGED and finding.path == "protocol.package":
        return "Keep the name: code imports the package by it."
    return _IN_A_DOCUMENT.get(rule, rule.advice) if is_document(new) else rule.advice

"""A message's `topic`, and the `{parameters}` that topics and addresses hold."""

import re

from ...errors import quoted
from ...model.connection import PLACEHOLDER, topic_levels
from ..read.nodes import Node
from ..report import Report
from .scalars import distinct, prose


def read_topics(node: Node, report: Report) -> tuple[str, ...]:
    topics = {prose(node, report): node} if node.text else distinct(node, report)
    for topic, written in topics.items():
        if flaw := parameter_flaw(topic) or topic_flaw(topic):
            report.add(written.position, flaw)
    return tuple(topics)


def parameter_flaw(text: str) -> str:
    names = PLACEHOLDER.findall(text)
    if re.search("[{}]", PLACEHOLDER.sub("", text)):
        return f"{quoted(text)} has a stray brace; write a parameter as {{name}}"
    for name in names:
        if not re.fullmatch("[A-Za-z0-9_-]+", name):
            return f"{quoted(name)} cannot name a parameter; use ASCII letters, digits, _ and -"
        if names.count(name) > 1:
            return f"the parameter {quoted(name)} stands here twice; give each its own name"
    return ""


def topic_flaw(topic: str) -> str:
    if not (topic.strip() and topic.isprintable()):
        return "a topic must be one line of visible text"
    for level in topic_levels(topic):
        if level in ("+", "#", "*", ">"):
            return f"{quoted(level)} is a subscriber's wildcard; for a level, write {{name}}"
        if level.count("{") > 1:
            return f"{quoted(level)} is one level of the topic, so give it only one parameter"
    return ""

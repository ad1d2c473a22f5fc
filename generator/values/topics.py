"""Which messages travel on a topic.

A broker may have a topic for each of a million devices, so no cache holds them all. Topics are
therefore looked up by their fixed levels, and only the patterns found there are tried.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..model.connection import PLACEHOLDER, topic_levels, topic_pattern, topic_separator
from ..model.spec import Message


class _Layout(NamedTuple):
    separator: str
    levels: int
    fixed: tuple[int, ...]
    """The indexes of the levels that hold no parameter."""


class Topics:
    def __init__(self, messages: Iterable[Message]) -> None:
        self._layouts: dict[_Layout, dict[tuple[str, ...], list[tuple[re.Pattern[str], str]]]] = {}
        for message in messages:
            for topic in message.topics:
                levels = topic_levels(topic)
                fixed = {at: each for at, each in enumerate(levels) if not PLACEHOLDER.search(each)}
                layout = _Layout(topic_separator(topic), len(levels), tuple(fixed))
                alike = self._layouts.setdefault(layout, {}).setdefault(tuple(fixed.values()), [])
                alike.append((re.compile(topic_pattern(topic)), message.type))

    def types_on(self, topic: str) -> frozenset[str]:
        found = []
        for (separator, count, fixed), by_levels in self._layouts.items():
            if len(levels := topic.split(separator, count)) == count:
                alike = by_levels.get(tuple([levels[at] for at in fixed]), ())
                found += [type_ for pattern, type_ in alike if pattern.fullmatch(topic)]
        return frozenset(found)

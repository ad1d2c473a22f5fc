"""The topics of a broker. Frames on different topics never meet, so each is searched apart."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from ...model.connection import PLACEHOLDER, topic_pattern
from ...model.spec import Direction, Message, Spec
from ..changes import OLD, Side
from .automata import string_in_difference


def is_among(name: str | None, topics: Iterable[str]) -> bool:
    return name is not None and any(re.fullmatch(topic_pattern(each), name) for each in topics)


def _name(topics: Sequence[str], but: Sequence[str] = ()) -> str | None:
    """A name that all the topics match, and none of the others."""
    fixed = [each for each in topics if not PLACEHOLDER.search(each)]
    plain = fixed[0] if fixed else PLACEHOLDER.sub("other", topics[0])
    if all(is_among(plain, [each]) for each in topics) and not is_among(plain, but):
        return plain
    required, excluded = ([*map(topic_pattern, each)] for each in (topics, but))
    return None if fixed else string_in_difference(required, excluded, 0, None, set())


def name_outside(topic: str, others: Sequence[str]) -> str | None:
    return _name([topic], others)


def names_to_try(specs: Sequence[Spec], direction: Direction) -> list[str | None]:
    """A name of each topic, and one wherever two overlap. None stands for all other names."""
    stated = (
        t for spec in specs for each in spec.messages[direction].values() for t in each.topics
    )
    topics = list({topic_pattern(each): each for each in stated}.values())
    common = {pair: name for pair in combinations(topics, 2) if (name := _name(pair))}
    alone = (
        name_outside(each, [t for pair in common if each in pair for t in pair if t != each])
        for each in topics
    )
    return list(dict.fromkeys([None, *alone, *common.values()]))


def messages_on(
    name: str | None, writer: Side, written: Mapping[str, Message], read: Mapping[str, Message]
) -> tuple[dict[str, Message], dict[str, Message]]:
    """The writer's and the reader's messages there, those that have the topic first.

    A changed topic is a finding of its own, and must hide no other. So the reader keeps every
    message that is written here. A first topic is taken to be where the message always was.
    """
    news = read if writer == OLD else written

    def topics(message: Message) -> tuple[str, ...]:
        return message.topics or news.get(message.type, message).topics

    def is_here(message: Message) -> bool:
        return not topics(message) or is_among(name, topics(message))

    def ordered(messages: Iterable[Message]) -> dict[str, Message]:
        return {each.type: each for each in sorted(messages, key=lambda each: not topics(each))}

    ours = ordered(filter(is_here, written.values()))
    return ours, ordered(each for each in read.values() if each.type in ours or is_here(each))

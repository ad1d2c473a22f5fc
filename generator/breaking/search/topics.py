"""The topics of a broker. Frames on different topics never meet, so each is searched apart."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from ...model.connection import PLACEHOLDER, topic_pattern
from ...model.spec import Direction, Message, Spec
from .automata import string_in_difference


def _matches(topic: str, name: str) -> bool:
    return bool(re.fullmatch(topic_pattern(topic), name))


def _name(topics: Sequence[str], but: Sequence[str] = ()) -> str | None:
    """A name that all the topics match, and none of the others."""
    fixed = [each for each in topics if not PLACEHOLDER.search(each)]
    plain = fixed[0] if fixed else PLACEHOLDER.sub("other", topics[0])
    if all(_matches(each, plain) for each in topics) and not any(_matches(t, plain) for t in but):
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
    name: str | None, written: Mapping[str, Message], read: Mapping[str, Message]
) -> tuple[dict[str, Message], dict[str, Message]]:
    """The writer's and the reader's messages there, those that have the topic first.

    A changed topic is a finding of its own, and must hide no other. So the reader keeps every
    message that is written here, and a side that states no topic is taken to use the other's.
    """

    def is_here(message: Message, others: Mapping[str, Message]) -> bool:
        topics = message.topics or others.get(message.type, message).topics
        return not topics or (name is not None and any(_matches(each, name) for each in topics))

    def ordered(messages: list[Message]) -> dict[str, Message]:
        return {each.type: each for each in sorted(messages, key=lambda each: not each.topics)}

    ours = ordered([each for each in written.values() if is_here(each, read)])
    return ours, ordered([m for m in read.values() if m.type in ours or is_here(m, written)])

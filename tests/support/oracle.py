"""JSON Schema's verdict, from a validator that shares nothing with the product."""

import functools
import itertools

import regress
from jsonschema import Draft202012Validator, ValidationError, validators

from wiresmith.model.reading import EXACT, Reading
from wiresmith.values.readers import type_schema


@functools.cache
def ecma_regex(pattern):
    return regress.Regex(pattern, "u")


def _pattern(validator, pattern, instance, schema):
    if isinstance(instance, str) and ecma_regex(pattern).find(instance) is None:
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


EcmaValidator = validators.extend(Draft202012Validator, {"pattern": _pattern})


def schema_validator(schema):
    # With `$schema` present, jsonschema goes back to its stock class at a reference.
    return EcmaValidator({key: value for key, value in schema.items() if key != "$schema"})


PASSED_OVER = "(passed over)"


class ReaderOracle:
    """Which message a frame is, by the manual's words and without the dispatcher."""

    def __init__(self, spec, direction, reading):
        def validator(type_, way):
            return schema_validator(type_schema(spec, type_, way))

        self.messages, self.reading = [*spec.messages[direction].values()], reading
        self.ways = [EXACT, Reading(former_names=reading.former_names), reading]
        self.spec, self.key = spec, spec.framings[direction].tag
        self.unknown = validator(spec.framings[direction].unknown_frame, reading)
        self.validators = {
            (each.type, way): validator(spec.frame_type(each), way)
            for each in self.messages
            for way in self.ways
        }

    def read_as(self, frame, topic=None):
        """The message's type, `PASSED_OVER`, or None if the frame is refused."""
        if topic is None or not any(each.topics for each in self.messages):
            topic, ranks = None, [self.messages]
        else:
            on_topic = [e for e in self.messages if any(has_name(t, topic) for t in e.topics)]
            ranks = [on_topic, [each for each in self.messages if not each.topics]]
        tag = frame.get(self.key) if isinstance(frame, dict) else None
        for each in itertools.chain(*ranks):
            if not each.whole_frame and each.tag == tag and not isinstance(tag, bool):
                return each.type if self.fits(each, self.reading, frame) else None
        for rank, way in itertools.product(ranks, self.ways):
            if fitting := [e for e in rank if e.whole_frame and self.fits(e, way, frame)]:
                places = {frozenset(each.topics) for each in fitting if each.topics}
                is_unclear = topic is None and fitting[0].topics and len(places) > 1
                return None if is_unclear else fitting[0].type
        if is_listed(self.spec, itertools.chain(*ranks), self.key, tag):
            return None
        is_unknown = self.unknown.is_valid(frame)
        if topic is not None and all(each.whole_frame for each in ranks[0]):
            is_unknown = not ranks[0]
        return PASSED_OVER if self.reading.tolerant and is_unknown else None

    def fits(self, message, reading, frame):
        return self.validators[message.type, reading].is_valid(frame)


def is_listed(spec, messages, key, tag):
    """Whether a whole frame has the tag as a `const`, or in an `enum`."""
    frames = [spec.frame_type(each) for each in messages if each.whole_frame]
    types = [a for f in frames for t in spec.types_at(f, (key,)) for a in spec.alternatives(t)]
    values = [getattr(v, "value", None) for t in types for v in getattr(t, "values", [t])]
    return type(tag) in (str, int, float) and tag in values


def has_name(topic, name):
    """For a topic in which each parameter is a whole level."""
    separator = "/" if "/" in topic else "."
    levels, given = topic.split(separator), name.split(separator)
    return len(levels) == len(given) and all(
        level == each or (level.startswith("{") and each)
        for level, each in zip(levels, given, strict=True)
    )

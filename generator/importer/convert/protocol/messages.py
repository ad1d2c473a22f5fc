"""The source's messages as the spec's: each is a tag and a payload, or else a whole `frame`.

`lay_out` first splits a message whose tag lists several values, and merges those that repeat each
other. A message that is alone with its tag and fits the layout is then written as a payload. Any
other keeps its whole frame, under a name that is still free.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....casing import ascii_words, portable, readable_case, snake_case
from ....errors import quoted
from ....loader.define.names import MAX_NAME_LENGTH
from ....model.framing import Framing
from ....model.types import AnyType, ConstType, StringType
from ...draft import DEPRECATED, DraftMessage, DraftShape
from ...read.documents import ChannelClash, Notices, Place
from ...read.sources import Source, SourceMessage, unaccented
from ..types.comparing import overlapping, wire_without
from ..types.unions import const_of, note_optional_tag
from ..types.unsupported import unwritable
from .layout import Payloads, Tag, fits, tag_values
from .message_types import MessageTypes, is_type, words

_MAX_FILE_NAME = 60


@dataclass(eq=False)
class Candidate:
    """A message that is not yet laid out."""

    source: SourceMessage
    frame: DraftShape
    tag: Tag | None = None
    """The value of its tag."""
    union: DraftShape | None = None
    """The union that is its message's frame, if it is only a member of that."""
    is_part: bool = False
    """Whether its source lists other values of the tag too."""
    draft: DraftMessage | None = None

    @property
    def name(self) -> str:
        return self.frame.resolved.name or self.source.name

    def note(self, text: str) -> None:
        self.frame.draft.notices.mistake(self.source.place, text)


def candidates_of(message: SourceMessage, frame: DraftShape) -> list[Candidate]:
    """A union of objects is a message for each."""
    members = frame.alternatives
    if members[1:] and all(each.object for each in members):
        return [Candidate(message, each, union=frame.resolved) for each in members]
    return [Candidate(message, frame)]


def check_examples(candidates: Sequence[Candidate], notices: Notices) -> None:
    """An example belongs to each member of its message that takes it."""
    taken: dict[Place, bool] = {}
    for each in candidates:
        for example in each.source.examples:
            taken[example] = taken.get(example) or _takes(each.frame, example)
    for example in (each for each, is_taken in taken.items() if not is_taken):
        text = "this example does not fit its schema, or has keys that are not declared there"
        text = f"this example {reason}" if (reason := unwritable(example.value)) else text
        notices.mistake(example, f"{text}; it is left out")


def _takes(frame: DraftShape, example: Place) -> bool:
    return not unwritable(example.value) and frame.accepts(example.value)


def lay_out(candidates: Sequence[Candidate], layout: Framing, source: Source) -> list[Candidate]:
    """One direction's messages, each with its draft. Those that are one message share it."""
    split = _split(candidates, layout.tag)
    kept = {each: same for group in _by_tag(split).values() for each, same in _repeats(group)}
    distinct = [each for each in split if kept[each] is each]
    _check_channels(_by_tag(distinct), source)
    _note_overlaps(distinct)
    joined: dict[Tag | None, Candidate] = {
        tag: _joined(group)
        for tag, group in _by_tag(distinct).items()
        if tag is not None and group[1:] and all(_is_one_message(group[0], e) for e in group[1:])
    }
    _draft_all(list(dict.fromkeys(joined.get(each.tag, each) for each in distinct)), layout)
    for each in split:
        each.draft = joined.get(each.tag, same := kept[each]).draft
        if each.draft and each.tag not in joined and _is_reportable_repeat(each, same):
            text = f"{quoted(each.name)} has the tag and the fields of {quoted(same.name)}"
            each.note(f"{text}, so both are {quoted(each.draft.type)}")
            each.draft.comments.append(f"The source has this again as {each.name}.")
    return split


def _by_tag(candidates: Iterable[Candidate]) -> dict[Tag | None, list[Candidate]]:
    groups: dict[Tag | None, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.tag, []).append(each)
    return groups


def _draft_all(messages: Sequence[Candidate], layout: Framing) -> None:
    """Those that keep their tag take their names first."""
    sharing, payloads = _by_tag(messages), Payloads(layout)
    types = MessageTypes(
        {each: _offered_names(each, not sharing[each.tag][1:]) for each in messages}
    )
    # A tag that named a message would hide each frame without one that lists its value.
    listed = {value for each in sharing.get(None, ()) for value in _listed(each.frame, layout.tag)}
    for each in sorted(messages, key=lambda each: not is_type(each.tag)):
        if each.tag is None or sharing[each.tag][1:] or each.tag in listed:
            continue
        if _is_wire_tag(each.tag, layout) and each.frame.object and fits(layout, each.frame):
            each.draft = _tagged(each, types.take(each), layout, payloads)
    any_tagged = any(each.draft for each in messages)
    for each in (each for each in messages if each.draft is None):
        first = sharing[each.tag][0]
        each.draft = _whole_frame(each, types.take(each))
        if each.tag is not None and first.draft and first is not each:
            each.note(
                f"{quoted(layout.tag)} is {quoted(str(each.tag))} in {quoted(first.draft.type)} "
                "too, so each has a 'frame', and a frame is the first of them that it fits"
            )
            each.draft.comments.append(f"Its {layout.tag} is also that of {first.draft.type}.")
        elif each.tag is None and any_tagged and _has_free_tag(each.frame, layout.tag):
            each.note(f"a frame whose {quoted(layout.tag)} names another message is never this one")


def _is_one_message(one: Candidate, other: Candidate) -> bool:
    """Whether both are members of the payload of one AsyncAPI message, or of one inner union."""
    union = one.source.union
    return one.source is other.source or bool(
        one.source.channels and union and union == other.source.union
    )


def _joined(members: Sequence[Candidate]) -> Candidate:
    first = members[0]
    if first.union and len(first.union.alternatives) == len(members):
        return Candidate(first.source, first.union, first.tag)
    frame = first.frame.draft.union((each.frame for each in members), first.source.union)
    return Candidate(first.source, frame, first.tag)


def _note_overlaps(candidates: Sequence[Candidate]) -> None:
    """`oneOf` refuses a frame that fits two members, and a spec reads it as the first."""
    unions: dict[Place, list[Candidate]] = {}
    for each in candidates:
        if (union := each.source.union) and "oneOf" in union:
            unions.setdefault(union, []).append(each)
    for union, members in unions.items():
        uses = Counter(each.tag for each in members)
        unsure = [each for each in members if each.tag is None or uses[each.tag] > 1]
        sure = [each for each in members if each.tag is not None and uses[each.tag] == 1]
        ordered = unsure + sure
        pairs = overlapping([each.frame for each in ordered], len(unsure))
        if any(ordered[one].source is not ordered[other].source for one, other in pairs):
            text = "a frame that fits several members of 'oneOf' is taken"
            members[0].frame.draft.notices.widened(union["oneOf"], text)


def _is_reportable_repeat(repeat: Candidate, first: Candidate) -> bool:
    """False for the same message on another channel, and for a tag that lists its siblings'."""
    apart = repeat.source.channels != first.source.channels
    return repeat.tag is not None and repeat.name != first.name and not (apart or repeat.is_part)


def _listed(frame: DraftShape, tag: str) -> list[Any]:
    fields = (each.at(tag) for each in frame.alternatives)
    return [v for field in fields if field for each in field.alternatives for v in each.values]


def _has_free_tag(frame: DraftShape, tag: str) -> bool:
    field = frame.at(tag)
    return field is not None and isinstance(field.resolved.type, StringType | AnyType)


def _split(candidates: Sequence[Candidate], tag: str) -> list[Candidate]:
    """A message whose tag lists several values is a message for each.

    But where messages with different fields list the same values, as on a common base, the list is
    of all their tags. Each then has the value that it is named after, or else they stay whole.
    """
    listing: dict[frozenset[Tag], list[Candidate]] = {}
    # On a topic, a payload is a whole frame.
    chosen: dict[Candidate, list[Tag]] = {each: [] for each in candidates if each.source.topics}
    for each in (each for each in candidates if each not in chosen):
        if (values := tag_values(each.frame, tag))[1:]:
            listing.setdefault(frozenset(values), []).append(each)
    for group in listing.values():
        if len({_wire(each.frame, without=tag) for each in group}) == 1:
            continue
        values = sorted(tag_values(group[0].frame, tag), key=lambda value: -len(str(value)))
        own = {each: [v for v in values if _is_named_after(each, v)][:1] for each in group}
        is_clear = len({value for each in own.values() for value in each}) == len(group)
        chosen |= own if is_clear else {each: [] for each in group}
        for each in group if is_clear else ():
            text = f"{quoted(tag)} lists the tags of other messages too"
            each.note(f"{text}, and the spec takes only {quoted(str(own[each][0]))} here")
    return [
        part
        for each in candidates
        for part in _by_tag_value(each, tag, chosen.get(each, tag_values(each.frame, tag)))
    ]


def _by_tag_value(whole: Candidate, tag: str, values: Sequence[Tag]) -> Iterator[Candidate]:
    if not (values and tag_values(whole.frame, tag)[1:]):
        yield replace(whole, tag=values[0] if values else None)
        return
    found, field = whole.frame.resolved, whole.frame.fields[tag]
    for value in values:
        const = found.draft.add(ConstType(value), found.draft.shapes[field.type].place)
        name = found.name and found.name + readable_case(str(value))
        name = found.name if _is_named_after(whole, value) else name
        frame = replace(found, name=name)
        frame.change_field(tag, type=const.ref)
        yield Candidate(whole.source, frame, value, is_part=True)


def _is_named_after(candidate: Candidate, value: Tag | None) -> bool:
    """`UserJoined` and `JoinedEvent` are both named after `joined`."""
    name = candidate.name if candidate.union else candidate.source.name
    own, tag = (f"_{snake_case(words(each))}_" for each in (name, str(value)))
    return re.sub("(message|event|command|request)_$", "", own).endswith(tag) or own.endswith(tag)


def _wire(frame: DraftShape, without: str | None = None) -> Hashable:
    return wire_without(frame, without), frame.is_open, frame.resolved.closed


def _repeats(group: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each message, and the one that stands for it: itself, unless it only repeats another."""
    firsts: dict[object, Candidate] = {}
    for each in sorted(group, key=lambda each: not _is_named_after(each, each.tag)):
        same = each.frame.resolved if each.tag is None else _wire(each.frame)
        yield each, firsts.setdefault((same, each.source.topics), each)


def _check_channels(sharing: Mapping[Tag | None, list[Candidate]], source: Source) -> None:
    """On one connection a tag has one meaning, so messages that share it need one channel."""
    for tag, group in sharing.items():
        channels = [each.source.channels for each in group]
        if tag is not None and all(channels) and not set(channels[0]).intersection(*channels):
            first, second, *_ = dict.fromkeys(name for each in channels for name in each)
            every = dict.fromkeys(name for each in source.messages for name in each.channels)
            raise ChannelClash(
                group[-1].source.place,
                f"the {group[0].source.direction} {quoted(str(tag))} is not the same on the "
                f"channels {quoted(first)} and {quoted(second)}",
                list(every),
            )


def _is_wire_tag(tag: Tag, layout: Framing) -> bool:
    """Whether a message's `tag` can hold it."""
    if isinstance(tag, int):
        return layout.integer_tags and abs(tag) < 2**53
    return not layout.integer_tags and 0 < len(tag) <= MAX_NAME_LENGTH and tag.isprintable()


def _offered_names(candidate: Candidate, is_alone: bool) -> list[str]:
    """What the document calls the message, the best first. `is_alone` is about its tag."""
    source, frame, tag = candidate.source, candidate.frame.resolved, candidate.tag
    own = candidate.name if candidate.union else source.name
    # FastStream puts the handler's name after the topic.
    channel = "".join(source.channels[:1]).partition(":")[0].strip("/")
    consts = ((key, const_of(frame.at(key))) for key in frame.fields)
    return [
        tag if is_alone and isinstance(tag, str) else "",
        f"{own} {tag}" if candidate.is_part and own and isinstance(tag, int) else own,
        channel if own else "",
        source.place["title"].text,
        frame.name,
        frame.title,
        *(f"{key} {value}" for key, value in consts if value is not None),
        channel,
    ]


def file_of(group: str, direction: str) -> str:
    """The stem of the file for a tag or a channel."""
    stem = ascii_words(snake_case(unaccented(group)), "-")[:_MAX_FILE_NAME]
    return f"{stem}-messages" if portable(stem) != stem else stem or f"{direction}s"


def _new_draft(source: SourceMessage, type_: str, frame: DraftShape) -> DraftMessage:
    found = frame.resolved
    draft = DraftMessage(source.direction, type_, source.place, doc=source.doc or found.doc)
    draft.file, draft.schema = file_of(source.group, source.direction), found.place
    if deprecated := found.keys.get("deprecated") or (source.deprecated and DEPRECATED):
        draft.keys["deprecated"] = deprecated
    return draft


def _whole_frame(candidate: Candidate, type_: str) -> DraftMessage:
    draft = _new_draft(candidate.source, type_, candidate.frame)
    draft.frame = candidate.frame
    if topics := candidate.source.topics:
        draft.keys["topic"] = list(topics) if topics[1:] else topics[0]
    if examples := _examples(candidate):
        draft.keys["examples"] = examples
    return draft


def _tagged(candidate: Candidate, type_: str, layout: Framing, payloads: Payloads) -> DraftMessage:
    found = candidate.frame.resolved
    draft = _new_draft(candidate.source, type_, found)
    if candidate.tag != type_:
        draft.keys["tag"] = candidate.tag
    if (field := found.fields[layout.tag]).optional:
        shape, source = found.draft.shapes[field.type], candidate.source
        draft.optional_tag = note_optional_tag(shape, layout.tag, source.place, source.union)
    payloads.fill(draft, found, [*_examples(candidate), *found.keys.get("examples", ())])
    if layout.payload is not None:
        draft.comments += found.comments
    elif found.name and draft.payload and draft.payload.fields:
        # Generators put a channel's name before the message's, which the spec has no use for.
        own = candidate.source.name
        draft.keys["name"] = own if own and found.name.endswith(f"_{own}") else found.name
    return draft


def _examples(candidate: Candidate) -> list[Any]:
    return [each.value for each in candidate.source.examples if _takes(candidate.frame, each)]

"""The source's messages as the spec's: each is a tag and a payload, or else a whole `frame`.

`lay_out` first splits a message whose tag lists several values, and merges those that repeat each
other. A message that is alone with its tag and fits the layout is then written as a payload. Any
other keeps its whole frame, under a name that is still free.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....casing import readable_case, snake_case
from ....errors import quoted
from ....loader.define.names import MAX_NAME_LENGTH, MESSAGE_TYPE
from ...draft import Definition, DraftMessage, all_fields, alternatives, const_of, is_open, resolved
from ...read.documents import DocumentError, Notices, Place
from ...read.sources import Source, SourceMessage
from ..types.comparing import accepts, may_overlap, unwritable
from .layout import Layout, Trimmer, tag_values, wire_of_fields

_MAX_FILE_NAME = 60


@dataclass(eq=False)
class Candidate:
    """A message that is not yet laid out."""

    source: SourceMessage
    frame: Definition
    tag: str | None = None
    """The value of its tag."""
    union: Definition | None = None
    """The union that is its message's frame, if it is only a member of that."""
    is_part: bool = False
    """Whether its source lists other values of the tag too."""
    draft: DraftMessage | None = None

    @property
    def name(self) -> str:
        return resolved(self.frame).name or self.source.name


def candidates_of(message: SourceMessage, frame: Definition) -> list[Candidate]:
    """A union of objects is a message for each."""
    members = alternatives(frame)
    if members[1:] and all(each.kind == "fields" for each in members):
        return [Candidate(message, each, union=resolved(frame)) for each in members]
    return [Candidate(message, frame)]


def check_examples(candidates: Sequence[Candidate], notices: Notices) -> None:
    """An example belongs to each member of its message that takes it."""
    taken: dict[Place, bool] = {}
    for each in candidates:
        for example in each.source.examples:
            taken[example] = taken.get(example) or _takes(each.frame, example)
    for example in (each for each, fits in taken.items() if not fits):
        text = "this example does not fit its schema, or has keys that are not declared there"
        text = f"this example {reason}" if (reason := unwritable(example.value)) else text
        notices.mistake(example, f"{text}; it is left out")


def _takes(frame: Definition, example: Place) -> bool:
    return not unwritable(example.value) and accepts(frame, example.value)


def lay_out(
    candidates: Sequence[Candidate], layout: Layout, source: Source, notices: Notices
) -> list[Candidate]:
    """One direction's messages, each with its draft. Those that are one message share it."""
    split = [each for whole in candidates for each in _by_tag_value(whole, layout.tag)]
    by_tag: dict[str | None, list[Candidate]] = {}
    for each in split:
        by_tag.setdefault(each.tag, []).append(each)
    kept = {each: same for group in by_tag.values() for each, same in _repeats(group)}
    distinct = [each for each in split if kept[each] is each]
    sharing = {tag: [each for each in group if kept[each] is each] for tag, group in by_tag.items()}
    _check_channels(sharing, source)
    _note_overlaps(distinct, notices)
    for tag, (first, *others) in sharing.items():
        if tag is not None and others and all(_is_one_message(first, each) for each in others):
            joined = _joined([first, *others])
            kept |= dict.fromkeys([*by_tag[tag], joined], joined)
            distinct = [
                joined if each is first else each for each in distinct if each not in others
            ]
            sharing[tag] = [joined]

    types: set[str] = set()
    trimmer = Trimmer(layout)
    untagged = [each.frame for each in sharing.get(None, ())]
    # A tag that named a message would hide each frame without one that lists its value.
    listed = {value for each in untagged for value in _listed(each, layout.tag)}
    for each in distinct:
        if each.tag is None or sharing[each.tag][1:] or each.tag in listed:
            continue
        is_free = _is_type(each.tag) and _code_name(each.tag) not in types
        if is_free and resolved(each.frame).kind == "fields" and layout.fits(each.frame):
            types.add(_code_name(each.tag))
            each.draft = _tagged(each, layout, trimmer, notices)
    any_tagged = bool(types)
    for each in distinct:
        if each.draft is not None:
            continue
        alone = each.tag is not None and not sharing[each.tag][1:]
        each.draft = _whole_frame(each, _free_type(each.tag if alone else None, each, types))
        if each.tag is not None and (first := sharing[each.tag][0]) is not each:
            other = first.draft.type if first.draft else first.name
            notices.mistake(
                each.source.place,
                f"{quoted(layout.tag)} is {quoted(each.tag)} in {quoted(other)} too, so each "
                "has a 'frame', and a frame is the first of them that it fits",
            )
            each.draft.comments.append(f"Its {layout.tag} is also that of {other}.")
        elif each.tag is None and any_tagged and _has_free_tag(each.frame, layout.tag):
            text = f"a frame whose {quoted(layout.tag)} names another message is never this one"
            notices.mistake(each.source.place, text)
    for each in split:
        each.draft = (same := kept[each]).draft
        if (
            each.draft
            and each.tag
            and same in by_tag[each.tag]
            and _is_reportable_repeat(each, same)
        ):
            text = f"{quoted(each.name)} has the tag and the fields of {quoted(same.name)}"
            notices.mistake(each.source.place, f"{text}, so both are {quoted(each.draft.type)}")
            each.draft.comments.append(f"The source has this again as {each.name}.")
    return split


def _is_one_message(one: Candidate, other: Candidate) -> bool:
    """Whether both are members of the payload of one AsyncAPI message, or of one inner union."""
    union = one.source.union
    return one.source is other.source or bool(
        one.source.channels and union and union == other.source.union
    )


def _joined(members: Sequence[Candidate]) -> Candidate:
    first = members[0]
    if first.union and len(alternatives(first.union)) == len(members):
        return Candidate(first.source, first.union, first.tag)
    frame = Definition("union", first.source.union, members=[each.frame for each in members])
    return Candidate(first.source, frame, first.tag)


def _note_overlaps(candidates: Sequence[Candidate], notices: Notices) -> None:
    """`oneOf` refuses a frame that fits two members, and a spec reads it as the first."""
    unions: dict[Place, list[Candidate]] = {}
    for each in candidates:
        if (union := each.source.union) and "oneOf" in union:
            unions.setdefault(union, []).append(each)
    for union, members in unions.items():
        uses = Counter(each.tag for each in members)
        unsure = [each for each in members if each.tag is None or uses[each.tag] > 1]
        pairs = (
            (one, other) for one in unsure for other in members if one.source is not other.source
        )
        if any(may_overlap(one.frame, other.frame) for one, other in pairs):
            notices.widened(union["oneOf"], "a frame that fits several members of 'oneOf' is taken")


def _is_reportable_repeat(repeat: Candidate, first: Candidate) -> bool:
    """False for the same message on another channel, and for a tag that lists its siblings'."""
    apart = repeat.source.channels != first.source.channels
    return not apart and repeat.name != first.name and not repeat.is_part


def _listed(frame: Definition, tag: str) -> list[Any]:
    fields = (all_fields(each).get(tag) for each in alternatives(frame))
    return [v for field in fields if field for each in alternatives(field) for v in each.values]


def _has_free_tag(frame: Definition, tag: str) -> bool:
    field = all_fields(frame).get(tag)
    return field is not None and resolved(field).kind in ("string", "any")


def _by_tag_value(whole: Candidate, tag: str) -> Iterator[Candidate]:
    """A message whose tag lists several values is a message for each."""
    values = tag_values(whole.frame, tag)
    if len(values) < 2:
        yield replace(whole, tag=values[0] if values else None)
        return
    found, field = resolved(whole.frame), all_fields(whole.frame)[tag]
    for value in values:
        const = Definition("const", field.place, values={value: ""}, optional=field.optional)
        name = found.name and found.name + readable_case(value)
        name = found.name if _is_named_after(whole, value) else name
        frame = replace(found, name=name, fields=found.fields | {tag: const})
        yield Candidate(whole.source, frame, value, is_part=True)


def _is_named_after(candidate: Candidate, value: str) -> bool:
    return snake_case(candidate.source.name).endswith(snake_case(value))


def _repeats(group: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each message, and the one that stands for it: itself, unless it only repeats another."""
    firsts: dict[object, Candidate] = {}
    for each in sorted(group, key=lambda each: not _is_named_after(each, each.tag or "")):
        found = resolved(each.frame)
        key = found if each.tag is None else (wire_of_fields(all_fields(found)), is_open(found))
        yield each, firsts.setdefault(key, each)


def _check_channels(sharing: Mapping[str | None, list[Candidate]], source: Source) -> None:
    """On one connection a tag has one meaning, so messages that share it need one channel."""
    for tag, group in sharing.items():
        channels = [each.source.channels for each in group]
        if tag is not None and all(channels) and not set(channels[0]).intersection(*channels):
            first, second, *_ = dict.fromkeys(name for each in channels for name in each)
            every = dict.fromkeys(name for each in source.messages for name in each.channels)
            raise DocumentError(
                group[-1].source.place,
                f"the {group[0].source.direction} {quoted(tag)} is not the same on the channels "
                f"{quoted(first)} and {quoted(second)}; import one at a time with --channel, "
                f"from: {', '.join(map(quoted, every))}",
            )


def _is_type(text: str) -> bool:
    return bool(MESSAGE_TYPE.fullmatch(text)) and len(text) <= MAX_NAME_LENGTH


def _code_name(type_: str) -> str:
    """Equal for two types that would get one class or one file."""
    return readable_case(type_).lower()


def _free_type(wanted: str | None, candidate: Candidate, taken: set[str]) -> str:
    if wanted is None or not _is_type(wanted):
        wanted = candidate.name if candidate.union else candidate.source.name
    if not wanted:
        consts = ((key, const_of(each)) for key, each in all_fields(candidate.frame).items())
        wanted = next((f"{key} {value}" for key, value in consts if value is not None), "")
    if not _is_type(wanted):
        wanted = "_".join(re.findall("[A-Za-z0-9]+", wanted))[: MAX_NAME_LENGTH - 8] or "message"
    name, count = wanted, 1
    while _code_name(name) in taken:
        count += 1
        name = f"{wanted[: MAX_NAME_LENGTH - 8]}_{count}"
    taken.add(_code_name(name))
    return name


def file_of(group: str, direction: str) -> str:
    """The stem of the file for a tag or a channel."""
    stem = "-".join(re.findall("[a-z0-9]+", snake_case(group)))[:_MAX_FILE_NAME]
    # Windows opens a device for these names.
    return re.sub(r"^(con|prn|aux|nul|com\d|lpt\d)$", r"\1-messages", stem) or f"{direction}s"


def _new_draft(source: SourceMessage, type_: str, frame: Definition) -> DraftMessage:
    found = resolved(frame)
    draft = DraftMessage(source.direction, type_, source.place, doc=source.doc or found.doc)
    draft.file = file_of(source.group, source.direction)
    if deprecated := found.keys.get("deprecated") or (source.deprecated and "Do not use it."):
        draft.keys["deprecated"] = deprecated
    return draft


def _whole_frame(candidate: Candidate, type_: str) -> DraftMessage:
    draft = _new_draft(candidate.source, type_, candidate.frame)
    draft.frame = candidate.frame
    if examples := _examples(candidate):
        draft.keys["examples"] = examples
    return draft


def _tagged(
    candidate: Candidate, layout: Layout, trimmer: Trimmer, notices: Notices
) -> DraftMessage:
    assert candidate.tag is not None
    found, fields = resolved(candidate.frame), all_fields(candidate.frame)
    draft = _new_draft(candidate.source, candidate.tag, found)
    if (tag := fields[layout.tag]).optional:
        text = f"the tag {quoted(layout.tag)} is not required here, and the spec requires it"
        notices.mistake(tag.place or candidate.source.place, text)
    if layout.payload is None:
        draft.payload = trimmer.payload(found)
        # Generators put a channel's name before the message's, which the spec has no use for.
        own = candidate.source.name
        name = own if (found.name or "").endswith(f"_{own}") else found.name
        if name and all_fields(draft.payload):
            draft.keys["name"] = name
    else:
        draft.comments += found.comments
        if layout.payload in fields:
            draft.payload = replace(fields[layout.payload], optional=False)
    frames = [*_examples(candidate), *found.keys.get("examples", ())]
    add_examples(draft, [each for each in frames if accepts(found, each)], layout)
    return draft


def add_examples(draft: DraftMessage, frames: Sequence[Any], layout: Layout) -> None:
    """Splits whole frames into payloads and an envelope."""
    head, payloads = {layout.tag, *layout.envelope}, []
    for frame in frames:
        flat = {key: value for key, value in frame.items() if key not in head}
        payload = flat if layout.payload is None else frame.get(layout.payload, {})
        if payload not in payloads:
            payloads.append(payload)
    if any(each != {} for each in payloads):
        draft.keys["examples"] = payloads
    for frame in frames[:1]:
        envelope = {
            key: frame[key]
            for key, field in layout.envelope.items()
            if key in frame and resolved(field).kind != "const"
        }
        draft.keys |= {"example_envelope": envelope} if envelope else {}


def _examples(candidate: Candidate) -> list[Any]:
    return [each.value for each in candidate.source.examples if _takes(candidate.frame, each)]

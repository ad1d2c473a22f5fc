"""Compares two inputs, either of which may be a document. Channels that clash go one by one."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

from ..errors import WiresmithError, first_few, quoted
from ..inputs import Loaded
from ..model.spec import DIRECTIONS, Direction, Spec
from ..model.types import ObjectType
from .advice import advised
from .changes import Place, is_document, shared_messages
from .diff.alignment import Renames, aligned, rename_findings, renamed_messages
from .diff.messages import label, parties_of
from .findings import Finding, by_cause, by_edit, merged
from .rules import Rule
from .verdicts import compare

_OTHER_KEYS = ("additionalProperties", "patternProperties", "unevaluatedProperties")
_RETYPED = Rule.TYPE_WIDENED, Rule.TYPE_NARROWED, Rule.TYPE_CHANGED


def compare_loaded(old: Loaded, new: Loaded) -> list[Finding]:
    """Each finding has the position that a user should see."""
    found = _compare(old, new)
    if _file(old) == _file(new) or not all(map(_is_named_after_file, (old, new))):
        return found
    names = ("protocol.name", "protocol.package")
    return [e for e in found if not (e.rule is Rule.PROTOCOL_CHANGED and e.path.endswith(names))]


def _file(loaded: Loaded) -> str:
    return next(iter(loaded.sources))


def _is_named_after_file(loaded: Loaded) -> bool:
    """A document with no title is, and a file's name is no change."""
    # The import puts `protocol-` before a name that starts with a digit.
    name = re.sub(r"^protocol-(?=\d)", "", loaded.spec.protocol.name)
    stem = re.sub(r"(\.[a-z]+)+$", "", _file(loaded).lower())
    name, stem, file = (re.sub(r"[\W_]", "", each.lower()) for each in (name, stem, _file(loaded)))
    return is_document(loaded.spec) and file.startswith(name) and name.startswith(stem)


def _compare(old: Loaded, new: Loaded) -> list[Finding]:
    if old.clashes or new.clashes:
        return list(_by_channel(old, new))
    renames = _renamed_frames(old.spec, new.spec)
    spec = aligned(old.spec, new.spec, renames) if renames else new.spec
    found = [*compare(old.spec, spec), *rename_findings(new.spec, renames)]
    # Where a document gives other keys a type, senders are meant to use them.
    if any(each.place.key in _OTHER_KEYS and each.place.value for each in old.notices):
        found += compare(old.spec, spec, undeclared_keys=True)
    if is_document(old.spec) and is_document(new.spec):
        found += (advised(each, old.spec, spec) for each in _tag_findings(old, new))
    found = [replace(each, position=new.locate(each.position)) for each in merged(found)]
    if is_document(old.spec) and is_document(new.spec):
        found = [_with_notices(each, old, new) for each in _without_import_effects(found, old, new)]
        found = _on_one_line(found, old.spec, spec)
    return by_edit(by_cause(found), new.spec.shapes.keys() - old.spec.shapes.keys())


def _tag_findings(old: Loaded, new: Loaded) -> Iterator[Finding]:
    """A spec requires every tag, but pydantic exports one that has a default as optional."""
    renames = renamed_messages(old.spec, new.spec)
    for way in DIRECTIONS:
        for type_, message in new.spec.messages[way].items():
            former, is_optional = (
                renames.get((way, type_), type_),
                (way, type_) in new.optional_tags,
            )
            was = old.spec.messages[way].get(former)
            if not was or is_optional == ((way, former) in old.optional_tags):
                continue
            before, after = ("required", "optional") if is_optional else ("optional", "required")
            rule = Rule.FIELD_MADE_OPTIONAL if is_optional else Rule.FIELD_MADE_REQUIRED
            place = Place.named(f"{way}s.{former}", message.position, unstable=was.unstable)
            breaks = tuple(
                p for p in parties_of([was], old.spec) if (p == "readers") == is_optional
            )
            change = place.change(
                rule, f"has a tag that is now {after}", before, after, None, breaks
            )
            yield change.unproved([label(way, former)])


def _without_import_effects(found: list[Finding], old: Loaded, new: Loaded) -> Iterator[Finding]:
    """Leaves out what comes only of how a document becomes a spec."""
    from ..importer.unchecked import required_payloads

    (was, lost), (now, gained) = (required_payloads(e.spec, e.notices) for e in (old, new))
    payloads = {f"protocol.frames.{each.payload}" for each in new.spec.framings.values()}
    turns = Rule.FIELD_MADE_OPTIONAL, Rule.FIELD_MADE_REQUIRED
    relaxed = any(each.path == "protocol.readers" and each.breaks for each in found)
    for each in found:
        digests = {each.identity.before, each.identity.after}
        is_marked = each.rule is Rule.UNDECIDED and digests - lost - gained == {""} != digests
        is_artefact = is_marked or (each.rule in turns and each.path in payloads)
        # Both documents require the payload, though a spec cannot where it may be empty.
        if is_artefact and each.reaches and {*each.reaches} <= {label(*key) for key in was & now}:
            continue
        # One `additionalProperties` gives both the protocol's `readers` and each object's `open`.
        if not (relaxed and each.message == "is now open" and each.breaks == ("readers",)):
            yield each


def _on_one_line(found: list[Finding], old: Spec, new: Spec) -> list[Finding]:
    """An export repeats a base's fields in each heir. A change to the same field of every message
    is taken for one to their base, so its findings get one position, which `by_cause` goes by."""
    alike: dict[Hashable, list[Finding]] = {}
    for each in found:
        # Where two shapes became one, each has the same finding at that one.
        if each.rule in _RETYPED and each.path.startswith("shapes.") and each.member is None:
            each = replace(each, member=each.path)
        change = each.member, each.rule, each.identity.before, each.identity.after
        alike.setdefault(change if each.member else each.identity, []).append(each)
    for way in DIRECTIONS:
        types = [message.type for _, message in shared_messages((old, new), way)]
        for group in alike.values() if len(types) > 2 else ():
            if {e.path for e in group} == {f"{way}s.{t}.{group[0].member}" for t in types}:
                group[:] = [replace(each, position=group[0].position) for each in group]
    return [each for group in alike.values() for each in group]


def _renamed_frames(old: Spec, new: Spec) -> Renames:
    """The import names an untagged message by its title, or else by counting. Neither is on the
    wire, so between two documents such a message is known by its keys."""
    found: dict[tuple[Direction, str], str] = {}
    for way in DIRECTIONS if is_document(old) and is_document(new) else ():
        olds, news = _by_keys(old, way), _by_keys(new, way)
        pairs = {news[keys]: olds[keys] for keys in news if keys in olds}
        kept = new.messages[way].keys() - pairs.keys()
        # Two names that only trade places have traded meanings, which must still show.
        if kept.isdisjoint(pairs.values()) and pairs.keys() != {*pairs.values()}:
            found |= {(way, now): was for now, was in pairs.items() if now != was}
    return found


def _by_keys(spec: Spec, direction: Direction) -> dict[Hashable, str]:
    """The untagged messages whose keys and constants no other has."""
    types: dict[Hashable, list[str]] = {}
    for type_, message in spec.messages[direction].items():
        frame = spec.resolve(spec.frame_type(message))
        if message.whole_frame and not message.topics and isinstance(frame, ObjectType):
            keys = frozenset((each.name, spec.constant(each.type)) for each in frame.fields)
            types.setdefault(keys, []).append(type_)
    return {keys: each[0] for keys, each in types.items() if len(each) == 1}


def _with_notices(finding: Finding, old: Loaded, new: Loaded) -> Finding:
    """What no field or message holds has no line to look at. The notices say what it is."""
    if (finding.rule, finding.path) != (Rule.UNDECIDED, "protocol"):
        return finding
    was, now = ({n.text: n for n in e.notices if n.kind == "widened"} for e in (old, new))
    said = []
    for verb, ours, theirs in (("now has", now, was), ("no longer has", was, now)):
        names = [
            f"`{notice.place.key}`" if text.startswith(quoted(notice.place.key)) else f"({text})"
            for text, notice in sorted(ours.items())
            if text not in theirs
        ]
        said += [f"{verb} {first_few(names, 5)}"] if names else []
    message = f"{'; it '.join(said)}. The import cannot express that, so it cannot be compared"
    return replace(finding, message=message) if said else finding


def _by_channel(old: Loaded, new: Loaded) -> Iterator[Finding]:
    was, now = old.by_channel(), new.by_channel()
    if not (was and now):
        raise WiresmithError(
            "one side has channels that clash, and the other has no channels; "
            "choose the one to compare with --channel"
        )
    # AsyncAPI 3 names a channel by a key that is not on the wire, and so may change freely.
    added = {_address(part): name for name, part in now.items() if name not in was}
    now = dict(now)
    for name, part in was.items():
        if name not in now and (address := _address(part)) and address in added:
            now[name] = now.pop(added.pop(address))
    top = new.locate(new.spec.protocol.position)
    for name in {**was, **now}:
        path = f"channels.{name}"
        if name not in was:
            yield Place.named(path, top).finding(Rule.MESSAGE_ADDED, "is a new channel")
        elif name not in now:
            spec = was[name].spec
            messages = [each for page in spec.pages for each in page.messages]
            yield replace(
                Place.named(path, top).finding(Rule.MESSAGE_REMOVED, "is gone"),
                own_advice="Keep the channel. If it must go, accept the break.",
                breaks=parties_of(messages, spec),
                reaches=tuple(label(each.direction, each.type) for each in messages),
            )
        else:
            yield from (_under(path, each) for each in _compare(was[name], now[name]))


def _under(path: str, finding: Finding) -> Finding:
    identity = finding.identity._replace(place=f"{path}.{finding.identity.place}")
    parts = tuple(_under(path, each) for each in finding.parts)
    now, *former = (f"{path}.{each}" for each in (finding.path, *finding.former_paths))
    return replace(finding, identity=identity, path=now, former_paths=(*former,), parts=parts)


def _address(channel: Loaded) -> tuple[str, ...]:
    """That of its connection, and its topics. Nothing if it states neither."""
    connection, pages = channel.spec.protocol.connection, channel.spec.pages
    topics = {topic for page in pages for each in page.messages for topic in each.topics}
    return tuple(filter(None, (connection.address if connection else "", *sorted(topics))))

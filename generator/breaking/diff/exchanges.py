"""Changes to what follows a request: its result, stream, cancel and refusal codes.

A change to what all the requests of a direction share is reported once, at `protocol.replies`.
The type of a result is the walk's to compare.
"""

from collections.abc import Iterable, Iterator

from ...model.exchanges import MALFORMATIONS, Code, FollowUp, Refusal, Replies, Result
from ...model.spec import DIRECTIONS, Direction, Message, Spec, opposite
from ..changes import NEW, OLD, Change, Place, shared_messages
from ..findings import Finding, Party
from ..rules import Rule
from ..spelling import spell, spell_value
from .messages import RESULT_OF, label
from .metadata import restated

_SpecPair = tuple[Spec, Spec]
_RequestPair = tuple[Message, Message]


def exchange_findings(old: Spec, new: Spec) -> Iterator[Finding]:
    specs = old, new
    for direction in DIRECTIONS:
        asking = old.messages["command"] if direction == "command" else old.exchanges["event"]
        for change in _shared_changes(specs, direction):
            yield _finding(change, direction, asking if change.breaks else ())
        for pair in shared_messages(specs, direction):
            path = f"{direction}s.{pair[NEW].type}"
            place = Place.named(path, pair[NEW].position, unstable=pair[OLD].unstable)
            for change in (*_own_changes(specs, place, pair), *_code_changes(specs, place, pair)):
                yield _finding(change, direction, [pair[NEW].type])


def _finding(change: Change, direction: Direction, requests: Iterable[str]) -> Finding:
    is_answer = direction == "event" and "senders" in change.breaks
    kind = RESULT_OF[direction] if is_answer else direction
    return change.unproved(label(kind, each) for each in requests)


def _matchers(direction: Direction, part: str) -> tuple[Party, ...]:
    """Who breaks if the part changes. Senders write each part or ask for it, except for the cancel
    of an event, which apps only read."""
    return ("readers",) if (direction, part) == ("event", "cancel") else ("senders",)


def _replies(spec: Spec, direction: Direction) -> Replies:
    return spec.protocol.replies.get(direction) or Replies(spec.protocol.position)


def _part(spec: Spec, request: Message, part: str) -> FollowUp | None:
    found: FollowUp | None = getattr(
        spec.exchanges[request.direction].get(request.type), part, None
    )
    return found


def _facts(follow_up: FollowUp | None, key: str = "message") -> dict[str, str]:
    """What it states, by its keys in a spec. `key` is the one that names its message."""
    if follow_up is None:
        return {}
    found = {key: follow_up.message, "id": ".".join(follow_up.id or ())}
    if isinstance(follow_up, Result):
        found["value"] = ".".join(follow_up.value) or "the whole frame"
    if isinstance(follow_up, Refusal):
        found |= {"code": ".".join(follow_up.code or ()), "message": ".".join(follow_up.text or ())}
    return found


def _settings(replies: Replies, direction: Direction, by_kind: bool) -> dict[str, str]:
    answer = opposite(direction)
    parts = {
        "result": _facts(replies.result, answer),
        "refusal": _facts(replies.refusal, answer),
        "cancel": _facts(replies.cancel),
    }
    found = {f"{part}.{key}": text for part, facts in parts.items() for key, text in facts.items()}
    for kind, code in replies.refusal.malformed.items() if replies.refusal else ():
        found[f"refusal.malformed.{kind}" if by_kind else "refusal.malformed"] = spell_value(code)
    return {"id": replies.id or "", **found}


def _shared_changes(specs: _SpecPair, direction: Direction) -> Iterator[Change]:
    replies = [_replies(spec, direction) for spec in specs]
    refusals = [each.refusal for each in replies if each.refusal]
    by_kind = any(len({*map(each.malformed.get, MALFORMATIONS)}) > 1 for each in refusals)
    olds, news = (_settings(each, direction, by_kind) for each in replies)
    path = "protocol.replies" if direction == "command" else "protocol.replies.event"
    for key in olds | news:
        part, place = key.partition(".")[0], Place.named(f"{path}.{key}", replies[NEW].position)
        before, after, breaks = olds.get(key, ""), news.get(key, ""), _matchers(direction, part)
        if before != after and not _only_moved(specs, direction, part):
            yield from restated(place, Rule.REPLIES_CHANGED, "value", before, after, breaks)

    was, now = ({*each.refusal.always} if each.refusal else set() for each in replies)
    place = Place.named(f"{path}.refusal.always", replies[NEW].position)
    pairs = [p for p in shared_messages(specs, direction) if _part(specs[OLD], p[OLD], "refusal")]
    for code in was - now:
        if any(code not in _codes(specs[NEW], new) for _, new in pairs):
            message = f"no longer has the code `{code}`"
            yield place.change(
                Rule.REFUSAL_REMOVED, message, spell_value(code), breaks=("senders",)
            )
    for code in now - was:
        if any(code not in _codes(specs[OLD], old) for old, _ in pairs):
            message = f"now has the code `{code}`"
            yield place.change(Rule.REFUSALS_CHANGED, message, after=spell_value(code))


def _only_moved(specs: _SpecPair, direction: Direction, part: str) -> bool:
    """Whether the requests have all that they had, and the spec just says so in another place."""
    if part == "id":
        matched = [getattr(_replies(spec, direction).refusal, "id", None) for spec in specs]
        return not any(matched) and _only_moved(specs, direction, "result")
    parts = [
        (_part(specs[OLD], old, part), _part(specs[NEW], new, part))
        for old, new in shared_messages(specs, direction)
    ]
    shared = [getattr(_replies(spec, direction), part) for spec in specs]
    users = [(a, b) for a, b in parts if (a and a is shared[OLD]) or (b and b is shared[NEW])]
    return shared[OLD] != shared[NEW] and bool(users) and all(a == b for a, b in users)


def _own_changes(specs: _SpecPair, place: Place, pair: _RequestPair) -> Iterator[Change]:
    old, new = pair
    direction = new.direction
    # Whether a plain command gets the shared parts follows from its fields and its `returns`.
    plain = direction == "command" and not any(map(_part, specs, pair, ["item"] * 2))
    for part in ("result", "item", "end", "cancel"):
        was, now = _part(specs[OLD], old, part), _part(specs[NEW], new, part)
        shared = [getattr(_replies(spec, direction), part, None) for spec in specs]
        own = (was and was is not shared[OLD]) or (now and now is not shared[NEW])
        if was == now or not (own or not (plain or (was and now))):
            continue
        # Such a command was only presumed to get the shared result, while `lands_as` said more.
        if was and was is shared[OLD] and not old.returns and part == "result":
            answer = now or _part(specs[NEW], new, "item")
            was = None if answer and answer.message in old.lands_as else was
        at, before, after = place.at(part, part, new.position), _spelled(was), _spelled(now)
        if was:
            withdrawn = (direction, part, now) == ("event", "cancel", None)
            breaks = () if withdrawn else _matchers(direction, part)
            yield from restated(at, Rule.EXCHANGE_CHANGED, "value", before, after, breaks)
        elif (
            now
            and direction == "event"
            and part != "cancel"
            and not _could_send(specs[OLD], old, now)
        ):
            message = f"is now awaited from the app, as `{after}`"
            yield at.change(Rule.ANSWER_REQUIRED, message, after=after, breaks=("readers",))
        elif now:
            yield at.change(Rule.EXCHANGE_STATED, f"is now stated, as `{after}`", after=after)
    if old.returns is None and new.returns is not None:
        after = spell(new.returns)
        yield place.change(Rule.RETURNS_STATED, f"now returns `{after}`", after=after)


def _could_send(old: Spec, event: Message, answer: FollowUp) -> bool:
    """Whether old apps may well have answered so, and their spec only did not say it."""
    has_id = not answer.request_id or old.types_at(old.frame_type(event), answer.request_id)
    unstated = answer.message in old.messages["command"].keys() - old.reply_types["command"]
    return bool(has_id) and unstated


def _spelled(follow_up: FollowUp | None) -> str:
    if follow_up is None:
        return ""
    facts = _facts(follow_up)
    if isinstance(follow_up, Result) and not follow_up.value:
        del facts["value"]
    if follow_up.request_id != follow_up.id:
        facts["request_id"] = ".".join(follow_up.request_id or ())
    return "{" + ", ".join(f"{key}: {text}" for key, text in facts.items() if text) + "}"


def _codes(spec: Spec, request: Message) -> set[Code]:
    """A message may list codes even where no message is named that carries them."""
    exchange = spec.exchanges[request.direction].get(request.type)
    return {*(exchange.codes if exchange else request.refusals)}


def _code_changes(specs: _SpecPair, place: Place, pair: _RequestPair) -> Iterator[Change]:
    old, new = pair
    for code in old.refusals.keys() - _codes(specs[NEW], new):
        message = f"is no longer refused with `{code}`"
        yield place.change(Rule.REFUSAL_REMOVED, message, spell_value(code), breaks=("senders",))
    if new.refusals.keys() - _codes(specs[OLD], old):
        before, after = (", ".join(sorted(map(str, each.refusals))) for each in pair)
        yield from restated(place, Rule.REFUSALS_CHANGED, "set of refusals", before, after)

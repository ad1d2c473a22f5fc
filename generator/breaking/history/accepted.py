"""Breaks that were meant, each recorded with its reason in a file of the spec's folder.

A file for each keeps two branches that accept different breaks from conflicting.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath

from ...errors import WiresmithError
from ...output.writer import write_atomically
from ..findings import Finding, Identity

FOLDER = "accepted-breaks"
FORMAT = 2

_ENUM_RULES = ("enum-value-added", "enum-value-removed")
_ENUM_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s|]+')


@dataclass(frozen=True)
class Acceptance:
    identity: Identity
    breaks: frozenset[str]
    reason: str
    repeat: int
    """How often this same change was accepted before, and then undone. It keeps a second
    acceptance distinct from the first."""
    reaches: frozenset[str] | None = None
    """The messages that it covers. None in format 1, which covers every message."""
    file: str = field(default="", compare=False)

    def covers(self, finding: Finding) -> bool:
        """Whether it names every party and message that the finding breaks."""
        reached = self.reaches is None or self.reaches.issuperset(finding.broken_messages)
        return reached and self.breaks.issuperset(finding.breaks)


def reason_for(finding: Finding, records: Iterable[Acceptance]) -> str:
    """The reason for which it was accepted, or empty if the records do not cover it."""
    return "; ".join(dict.fromkeys(each.reason for each in covering(finding, records)))


def covering(finding: Finding, records: Iterable[Acceptance]) -> list[Acceptance]:
    """The records that together excuse it, or none."""
    if not finding.parts:
        return _covering(finding, finding.identity, records)
    # One record may stand for all parts, under the name of any. Earlier releases wrote one each.
    records = list(records)
    places = {each.identity.place for each in records}
    named = [each.identity for each in finding.parts if each.identity.place in places]
    needed = [
        [each for name in named for each in _covering(part, name, records)]
        for part in [each for each in finding.parts if each.breaks] or finding.parts
    ]
    return [each for found in needed for each in found] if all(needed) else []


def _covering(
    finding: Finding, wanted: Identity, records: Iterable[Acceptance]
) -> list[Acceptance]:
    near = [r for r in records if r.identity[:2] == wanted[:2] and r.covers(finding)]
    if exact := [each for each in near if each.identity == wanted]:
        return exact
    if wanted.rule not in _ENUM_RULES:
        return []
    # Each value is a change of its own, so these add up even where there is no history to replay.
    by_value = {value: each for each in near for value in _enum_values(each.identity)}
    values = _enum_values(wanted)
    return [by_value[value] for value in values] if by_value.keys() >= set(values) else []


def _enum_values(identity: Identity) -> list[str]:
    return _ENUM_VALUE.findall(identity.before + identity.after)


def is_accepted_file(relative_path: str) -> bool:
    path = PurePosixPath(relative_path)
    return str(path.parent) == FOLDER and path.suffix == ".json" and not path.name.startswith(".")


def read_accepted_files(spec: Path) -> dict[str, bytes]:
    names = (f"{FOLDER}/{path.name}" for path in sorted((spec / FOLDER).glob("*.json")))
    return {name: (spec / name).read_bytes() for name in names if is_accepted_file(name)}


def parse(files: Mapping[str, bytes], folder: Path) -> list[Acceptance]:
    return [_parse_one(content, f"{folder.as_posix()}/{name}") for name, content in files.items()]


def parse_baseline(files: Mapping[str, bytes], ours: Mapping[str, bytes]) -> Iterator[Acceptance]:
    """A baseline's records. A damaged one cannot be fixed in history, so today's file of the same
    name is read instead. If there is none, it covers nothing anyway, and is skipped."""
    for name, content in files.items():
        for each in (content, ours.get(name, b"")):
            with suppress(WiresmithError):
                yield _parse_one(each, name)
                break


def _parse_one(content: bytes, where: str) -> Acceptance:
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise WiresmithError(f"{where}: not JSON: {error}") from None
    match stored:
        case {"format": int(version)} if version > FORMAT:
            raise WiresmithError(f"{where}: format {version} needs a newer wiresmith")
        case {
            "format": 1 | 2 as version,
            "reason": str(reason),
            "rule": str(rule),
            "place": str(place),
            "before": str(before),
            "after": str(after),
            "breaks": list(breaks),
            "repeat": int(repeat),
        } if reason.strip() and (version == 1 or isinstance(stored.get("reaches"), list)):
            identity = Identity(rule, place, before, after)
            reaches = None if version == 1 else frozenset(map(str, stored["reaches"]))
            parties = frozenset(map(str, breaks))
            return Acceptance(identity, parties, reason, repeat, reaches, where)
    raise WiresmithError(
        f"{where}: not an accepted break with a reason; delete it, and run --accept again"
    )


def in_force(ours: Iterable[Acceptance], baselines: Iterable[Acceptance]) -> list[Acceptance]:
    """The records that are newer than the baseline. Its own were for earlier changes."""
    earlier = {(each.identity, each.repeat) for each in baselines}
    return [each for each in ours if (each.identity, each.repeat) not in earlier]


def record(spec: Path, finding: Finding, reason: str, baselines: Iterable[Acceptance]) -> Path:
    earlier = [each.repeat for each in baselines if each.identity == finding.identity]
    repeat = max(earlier, default=-1) + 1
    words = re.sub(r"[^a-z0-9]+", "-", f"{finding.identity.place} {finding.identity.rule}".lower())
    digest = sha256(json.dumps([finding.identity, repeat]).encode()).hexdigest()[:8]
    path = spec / FOLDER / f"{words[:80]}-{digest}.json"
    breaks: list[str] = [*finding.breaks]
    reaches = finding.broken_messages
    # Another channel of the document may have had the same change accepted, for its own messages.
    there = _parse_one(path.read_bytes(), str(path)) if path.exists() else None
    if there and (others := sorted((there.reaches or frozenset()).difference(reaches))):
        breaks += sorted(there.breaks.difference(breaks))
        reaches += others
        reason = "; ".join(dict.fromkeys([there.reason, reason]))
    stored = {
        "format": FORMAT,
        "reason": reason,
        **finding.identity._asdict(),
        "breaks": breaks,
        "reaches": reaches,
        "repeat": repeat,
    }
    write_atomically(path, f"{json.dumps(stored, indent=2, ensure_ascii=False)}\n".encode())
    return path

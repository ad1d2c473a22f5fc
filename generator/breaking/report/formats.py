"""The findings as text, JSON, Markdown or GitHub annotations."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ... import markdown
from ...errors import Position
from ...model.types import Json
from ..findings import Finding
from .policy import Policy, bump_for

_MAX_MESSAGES_NAMED = 6
_MAX_WITNESS_CHARS = 600
# Each finding is in one of these groups: its name in the summary, and its heading in Markdown.
_GROUPS = {
    "breaking": ("breaking", "Breaking"),
    "accepted": ("accepted", "Accepted breaks"),
    "unstable": ("unstable", "Breaks in unstable parts"),
    "allowed": ("allowed", "Allowed breaks"),
    "code": ("breaking only code", "Breaks only in code"),
    "safe": ("safe", "Safe"),
}


@dataclass(frozen=True)
class Report:
    folder: Path
    versions: tuple[str, str]
    """The first baseline's, and the spec's."""
    compared: list[str]
    without_spec: list[str]
    findings: list[Finding]
    policy: Policy
    version_faults: list[tuple[Position, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Plain sentences that follow the summary. They never fail the check."""

    @property
    def groups(self) -> dict[str, list[Finding]]:
        """Those that are not empty, in the order of `_GROUPS`."""
        groups: dict[str, list[Finding]] = {name: [] for name in _GROUPS}
        for each in self.findings:
            groups[self._group_of(each)].append(each)
        return {name: group for name, group in groups.items() if group}

    def _group_of(self, finding: Finding) -> str:
        if self.policy.fails(finding):
            return "breaking"
        if finding.accepted or finding.unstable:
            return "accepted" if finding.accepted else "unstable"
        return "allowed" if finding.breaks else "code" if finding.breaks_code else "safe"

    def summary(self) -> Iterator[str]:
        for label in self.without_spec:
            yield f"There is no spec yet in {label}, so there is nothing to compare with."
        if self.compared:
            counts = ", ".join(
                f"{len(each)} {_GROUPS[name][0]}" for name, each in self.groups.items()
            )
            outcome = (
                f"{counts}. Version bump: {bump_for(self.findings)}" if counts else "no changes"
            )
            *others, last = self.compared
            named = f"{', '.join(others)} and {last}" if others else last
            yield f"Against {named}: {outcome}."
        yield from (fault for _, fault in self.version_faults)
        yield from self.notes


def _reach(finding: Finding) -> str:
    messages = finding.broken_messages
    named, more = messages[:_MAX_MESSAGES_NAMED], messages[_MAX_MESSAGES_NAMED:]
    return ", ".join(named) + (f" and {len(more)} more" if more else "")


def _witnesses(finding: Finding) -> dict[str, str]:
    """Compact frames by the parties that they break, cut short if they are very long."""
    parties: dict[str, list[str]] = {}
    for party, frame in finding.witnesses.items():
        text = json.dumps(frame, ensure_ascii=False)
        if len(text) > _MAX_WITNESS_CHARS:
            text = f"{text[:_MAX_WITNESS_CHARS]}... (whole in --format json)"
        parties.setdefault(text, []).append(party)
    return {" and ".join(names): text for text, names in parties.items()}


def _why_denied(finding: Finding) -> str:
    if finding.breaks_code:
        return "breaks code that uses the generated package"
    return "breaks nobody, but this project denies the rule"


def _readings(finding: Finding) -> Iterator[str]:
    for party, (writer, reader) in finding.readings.items():
        yield f"for {party}, written: {writer}; read: {reader}"


def _details(finding: Finding) -> Iterator[str]:
    if not finding.breaks:
        yield _why_denied(finding)
        return
    yield f"breaks {', '.join(finding.breaks)}, in {_reach(finding)}"
    for parties, frame in _witnesses(finding).items():
        yield f"witness for {parties}: {frame}"
    yield from (f"readings {each}" for each in _readings(finding))
    yield f"instead: {finding.rule.advice}"


def _headline(finding: Finding) -> str:
    return f"{finding.path} {finding.message}"


def as_text(report: Report) -> str:
    lines = []
    for name, group in report.groups.items():
        for finding in group:
            line = f"{_headline(finding)} [{finding.rule.id}]"
            if name == "breaking":
                lines.append(f"{finding.position.under(report.folder.as_posix())}: {line}")
                lines += [*(f"    {each}" for each in _details(finding)), ""]
            elif name == "safe":
                lines.append(f"safe: {line}")
            else:
                whom = ", ".join(finding.breaks) or "code that uses the generated package"
                lines.append(f"{name}: {line}: {finding.accepted or f'breaks {whom}'}")
    lines += report.summary()
    if "breaking" in report.groups:
        lines.append('If these breaks are meant, run again with --accept "the reason".')
    return "\n".join(map(markdown.printable, lines))


def as_json(report: Report) -> str:
    def of(finding: Finding) -> Json:
        return {
            "id": finding.id,
            "rule": finding.rule.id,
            "path": finding.path,
            "file": (report.folder / finding.position.file).as_posix(),
            "line": finding.position.line,
            "message": _headline(finding),
            "breaks": [*finding.breaks],
            "witnesses": {**finding.witnesses},
            "readings": {party: each._asdict() for party, each in finding.readings.items()},
            "reaches": [*finding.reaches],
            "advice": finding.rule.advice if finding.breaks else None,
            "accepted": finding.accepted or None,
            "unstable": finding.unstable,
            "breaks_code": finding.breaks_code,
            "fails": report.policy.fails(finding),
        }

    findings = list(map(of, report.findings))
    summary = " ".join(replace(report, notes=[]).summary())
    # Not indented: the witness of a long list would grow to many times its size.
    bump = bump_for(report.findings)
    return json.dumps(
        {"findings": findings, "bump": bump, "summary": summary, "notes": report.notes}
    )


def as_markdown(report: Report) -> str:
    def inline(text: str) -> str:
        return markdown.inline(markdown.printable(text))

    def item(finding: Finding) -> Iterator[str]:
        yield f"- {markdown.code(finding.path)} {inline(finding.message)}"
        if finding.breaks:
            reach = inline(_reach(finding))
            yield f"  - Breaks **{', '.join(finding.breaks)}**, in {reach}"
        elif report.policy.fails(finding):
            yield f"  - It {_why_denied(finding)}"
        if finding.accepted:
            yield f"  - Accepted: {inline(finding.accepted)}"
        elif finding.breaks:
            for parties, frame in _witnesses(finding).items():
                # A page would show two spaces as one, and the frame would be another.
                exact = markdown.printable(frame).replace("  ", r" \u0020")
                yield f"  - Witness for {parties}: {markdown.code(exact)}"
            yield from (f"  - Readings {inline(each)}" for each in _readings(finding))
            yield f"  - Instead: {finding.rule.advice}"

    blocks = ["## Wire changes", *map(inline, report.summary())]
    if report.findings:
        was, now = map(markdown.code, report.versions)
        blocks.append(f"The version was {was}, and is {now}.")
    for name, group in report.groups.items():
        items = "\n".join(line for each in group for line in item(each))
        blocks += [f"### {_GROUPS[name][1]}", items]
    return "\n\n".join(blocks)


def as_annotations(report: Report) -> str:
    def escaped(text: str, characters: str = "%\r\n") -> str:
        return "".join(f"%{ord(char):02X}" if char in characters else char for char in text)

    def annotation(level: str, at: Position, title: str, headline: str, *notes: str) -> str:
        path = markdown.printable((report.folder / at.file).as_posix())
        # GitHub keeps ten annotations of a level for each step, and logs only their messages.
        located = f"{path}:{at.line}:{at.column}: {headline}"
        body = escaped("\n".join(map(markdown.printable, [located, *notes])))
        file = escaped(path, "%\r\n:,")
        return f"::{level} file={file},line={at.line},col={at.column},title={title}::{body}"

    lines = [annotation("error", at, "version", fault) for at, fault in report.version_faults]
    for finding in report.findings:
        broken = finding.breaks or finding.breaks_code
        level = "error" if report.policy.fails(finding) else "warning" if broken else "notice"
        details = [*_details(finding)] if level != "notice" else []
        notes = [finding.accepted] if finding.accepted else details
        lines.append(
            annotation(level, finding.position, finding.rule.id, _headline(finding), *notes)
        )
    return "\n".join([*lines, *map(markdown.printable, report.summary())])


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "github": as_annotations,
}

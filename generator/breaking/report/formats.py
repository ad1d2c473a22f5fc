"""A run's reports as text, JSON, Markdown or GitHub annotations."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from textwrap import shorten
from typing import get_args

from ... import markdown
from ...errors import Position, counted, first_few
from ...model.types import Json
from ..findings import Finding, grouped
from .contents import GROUPS, Report
from .policy import Bump

_MAX_NAMED = 6
_MAX_WITNESS_CHARS = 600
_MAX_NOTE_CHARS = 4000
_MAX_UNFOLDED = 6
"""A group of more findings is folded."""
_MAX_COMMENT_BYTES = 65_000
"""GitHub takes 65,536 characters in a comment. The rest is for whoever posts it."""
_IN_JSON = "--format json has them all"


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


def _reach(finding: Finding, most: int = _MAX_NAMED) -> str:
    return first_few(finding.broken_messages, most)


def _details(finding: Finding) -> Iterator[str]:
    if not finding.breaks:
        yield _why_denied(finding)
        return
    yield f"breaks {', '.join(finding.breaks)}, in {_reach(finding)}"
    for parties, frame in _witnesses(finding).items():
        yield f"witness for {parties}: {frame}"
    yield from (f"readings {each}" for each in _readings(finding))
    yield f"instead: {finding.advice}"


def _headline(finding: Finding) -> str:
    return f"{finding.path} {finding.message}"


def _alike(group: list[Finding]) -> Iterable[list[Finding]]:
    """Findings that share a witness and a piece of advice. In a long group, wordings may vary."""
    is_long = len(group) > _MAX_UNFOLDED
    return grouped(
        group, lambda each: (each.rule, each.breaks, each.advice, is_long or each.message)
    ).values()


def _named(reports: list[Report], lines_of: Callable[[Report], Iterable[str]]) -> Iterator[str]:
    """Where there are several reports, each line says whose it is."""
    for report in reports:
        yield from (f"{report.name}: {line}" if reports[1:] else line for line in lines_of(report))


def _closing(reports: list[Report], warn: bool = True) -> Iterator[str]:
    yield from _named(reports, lambda report: [*report.summary(), *report.notes])
    yield from reports[0].warnings if warn else ()


def _failing_text(group: list[Finding], folder: Path) -> Iterator[str]:
    def located(finding: Finding) -> str:
        return f"{finding.position.under(folder.as_posix())}: {_headline(finding)}"

    for first, *others in _alike(group):
        yield f"{located(first)} [{first.rule.id}]"
        yield from (f"    {each}" for each in _details(first))
        if others:
            yield f"    and {len(others):,} more like it:"
        for each in others[:_MAX_NAMED]:
            elsewhere = each.broken_messages not in ([], first.broken_messages)
            yield f"    {located(each)}{f', in {_reach(each, 2)}' if elsewhere else ''}"
        if rest := others[_MAX_NAMED:]:
            yield f"    and at {first_few((each.path for each in rest), 3)}"
        yield ""


def _passing_text(name: str, group: list[Finding], folded: bool) -> Iterator[str]:
    if folded and name in ("safe", "ignored"):
        rules = Counter(each.rule.id for each in group).most_common()
        yield f"{name}: {', '.join(f'{count:,} {rule}' for rule, count in rules)}"
        return
    causes = grouped(group, lambda each: each.accepted or (each.rule if folded else each.identity))
    for same in causes.values():
        first, paths = same[0], first_few((each.path for each in same), 3)
        whom = ", ".join(first.breaks) or "code that uses the generated package"
        if same[1:]:
            cause = first.accepted or f"[{first.rule.id}]"
            yield f"{name}: {counted(len(same), 'change')}, at {paths}: {cause}"
        elif first.accepted or first.breaks or first.breaks_code:
            why = first.accepted or f"breaks {whom}"
            yield f"{name}: {_headline(first)} [{first.rule.id}]: {why}"
        else:
            yield f"{name}: {_headline(first)} [{first.rule.id}]"


def as_text(reports: list[Report]) -> str:
    lines, any_folded = [], False
    for report in reports:
        lines += [f"== {report.name}"] if reports[1:] and report.findings else []
        for since, groups in report.sections():
            lines += [f"-- Only against {since}"] if since else []
            for name, group in groups.items():
                folded = len(group) > _MAX_UNFOLDED
                any_folded |= folded
                if name == "breaking":
                    lines += _failing_text(group, report.folder)
                else:
                    lines += _passing_text(name, group, folded)
    lines += _closing(reports)
    if any_folded:
        lines.append(f"Like findings are folded here; {_IN_JSON}.")
    if any("breaking" in report.groups and not report.until for report in reports):
        lines.append('If these breaks are meant, run again with --accept "the reason".')
    return "\n".join(map(markdown.printable, lines))


def as_json(reports: list[Report]) -> str:
    def of(report: Report, whole: Finding) -> Json:
        finding = report.shown(whole)
        return {
            "id": finding.id,
            "spec": report.name,
            "rule": finding.rule.id,
            "path": finding.path,
            "file": (report.folder / finding.position.file).as_posix(),
            "line": finding.position.line,
            "message": _headline(finding),
            "breaks": [*finding.breaks],
            "witnesses": {**finding.witnesses},
            "readings": {party: each._asdict() for party, each in finding.readings.items()},
            "reaches": [*finding.reaches],
            "advice": finding.advice if finding.breaks else None,
            "accepted": finding.accepted or None,
            "unstable": finding.unstable,
            "ignored": report.group_of(whole) == "ignored",
            "since": finding.since or None,
            "breaks_code": finding.breaks_code,
            "fails": report.policy.fails(whole),
        }

    run = {
        "findings": [of(report, each) for report in reports for each in report.findings],
        "bump": min((each.bump for each in reports), key=get_args(Bump).index),
        "fails": any(each.fails for each in reports),
        "summary": " ".join(_named(reports, Report.summary)),
        "notes": [*reports[0].warnings, *_named(reports, lambda report: report.notes)],
        "specs": [{"spec": each.name, "bump": each.bump, "fails": each.fails} for each in reports],
    }
    # Not indented: the witness of a long list would grow to many times its size.
    return json.dumps(run)


def _inline(text: str) -> str:
    return markdown.inline(markdown.printable(text))


def _item(finding: Finding, name: str, explained: bool) -> Iterator[str]:
    yield f"- {markdown.code(finding.path)} {_inline(finding.message)}"
    if finding.breaks:
        yield f"  - Breaks **{', '.join(finding.breaks)}**, in {_inline(_reach(finding))}"
    elif name == "breaking":
        yield f"  - It {_why_denied(finding)}"
    if explained and finding.breaks and name not in ("accepted", "ignored"):
        for parties, frame in _witnesses(finding).items():
            # A page would show two spaces as one, and the frame would be another.
            exact = markdown.printable(frame).replace("  ", r" \u0020")
            yield f"  - Witness for {parties}: {markdown.code(exact)}"
        yield from (f"  - Readings {_inline(each)}" for each in _readings(finding))
        yield f"  - Instead: {_inline(finding.advice)}"


def _group_blocks(name: str, group: list[Finding], most: int) -> Iterator[str]:
    for reason, same in grouped(group[:most], lambda each: each.accepted).items():
        if reason:
            yield f"Accepted: {_inline(reason)}"
        for first, *others in _alike(same):
            shown = "\n".join(_item(first, name, explained=True))
            rest = "\n".join(line for each in others for line in _item(each, name, explained=False))
            if len(others) >= _MAX_UNFOLDED:
                title = f"{len(others):,} more like it ({first.rule.id})"
                rest = f"\n<details><summary>{title}</summary>\n\n{rest}\n\n</details>"
            yield f"{shown}\n{rest}".rstrip()
    if group[most:]:
        yield f"{len(group) - most:,} more do not fit in a comment; {_IN_JSON}."


def _markdown_blocks(reports: list[Report], most: int) -> Iterator[str]:
    yield "## Wire changes"
    yield from (_inline(shorten(each, _MAX_NOTE_CHARS)) for each in _closing(reports))
    for report in (each for each in reports if each.findings):
        if reports[1:]:
            yield f"## {_inline(report.name)}"
        was, now = map(markdown.code, report.versions)
        yield f"The version was {was}, and is {now}."
        for since, groups in report.sections():
            older = f", only against {_inline(since)}" if since else ""
            for name, group in groups.items():
                yield f"### {GROUPS[name][1]}{older}"
                yield from _group_blocks(name, group, most)


def as_markdown(reports: list[Report]) -> str:
    """Lists every finding. Only if a comment cannot hold them are the longest groups cut short."""
    most = max(len(each.findings) for each in reports)
    while True:
        page = "\n\n".join(_markdown_blocks(reports, most))
        if not most or len(page.encode(errors="replace")) <= _MAX_COMMENT_BYTES:
            return page
        most = most * 4 // 5


def _from_checkout(file: Path) -> Path:
    """GitHub places an annotation by its path in the repository, wherever that is checked out."""
    real = file.resolve()
    tops = [each for each in real.parents if (each / ".git").exists()]
    return real.relative_to(tops[0]) if tops else file


def _annotations(report: Report) -> Iterator[str]:
    def escaped(text: str, characters: str = "%\r\n") -> str:
        return "".join(f"%{ord(char):02X}" if char in characters else char for char in text)

    def annotation(level: str, at: Position, title: str, headline: str, *notes: str) -> str:
        path = markdown.printable(_from_checkout(report.folder / at.file).as_posix())
        # GitHub keeps ten annotations of a level for each step, and logs only their messages.
        located = f"{path}:{at.line}:{at.column}: {headline}"
        body = escaped("\n".join(map(markdown.printable, [located, *notes])))
        file = escaped(path, "%\r\n:,")
        return f"::{level} file={file},line={at.line},col={at.column},title={title}::{body}"

    yield from (annotation("error", at, "version", fault) for at, fault in report.version_faults)
    for whole in sorted(report.findings, key=lambda each: bool(each.since)):
        finding = report.policy.heeded(whole)
        broken = finding.breaks or finding.breaks_code
        level = "error" if report.policy.fails(finding) else "warning" if broken else "notice"
        details = [*_details(finding)] if level != "notice" else []
        notes = [finding.accepted] if finding.accepted else details
        notes += ["ignored"] if report.group_of(whole) == "ignored" else []
        notes += [f"only against {finding.since}"] if finding.since else []
        yield annotation(level, finding.position, finding.rule.id, _headline(finding), *notes)


def as_annotations(reports: list[Report]) -> str:
    warnings = (markdown.printable(each).replace("%", "%25") for each in reports[0].warnings)
    lines = [f"::warning title=settings::{each}" for each in warnings]
    lines += [line for report in reports for line in _annotations(report)]
    return "\n".join([*lines, *map(markdown.printable, _closing(reports, warn=False))])


FORMATS: dict[str, Callable[[list[Report]], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "github": as_annotations,
}

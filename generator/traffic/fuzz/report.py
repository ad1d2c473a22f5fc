"""A run's result as text and as JUnit XML. What a server wrote passes through `hide`."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...errors import printable
from ...model.spec import Spec
from .cases import as_text
from .results import Failure, Result
from .selection import rule_for

_SHOWN_CHARACTERS = 600
_SHOWN_FRAMES = 10
_NOTHING = (
    "no command was accepted, so little was tested; does the server need --setup or --header?"
)
_REPLAYED = {
    True: "",
    False: "; it did not happen again, and is not shrunk",
    None: "; it was not played again, and is not shrunk",
}
# What XML cannot hold and `printable` lets through.
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


class Report:
    def __init__(self, spec: Spec, result: Result, hide: Callable[[str], str]) -> None:
        self._spec, self._result, self._hide = spec, result, hide
        self._commands = result.commands

    def text(self) -> str:
        blocks = [self._failure(each) for each in self._result.failures]
        return "\n\n".join(map("\n".join, [*blocks, self._summary()]))

    def junit(self) -> str:
        result, tally = self._result, self._result.tally
        name = printable(f"fuzz.{self._spec.protocol.name}")
        suite = Element("testsuite", name=name, time=f"{result.seconds:.3f}", errors="0")
        SubElement(SubElement(suite, "properties"), "property", name="seed", value=str(result.seed))
        for command in ("", *self._commands):
            case = SubElement(suite, "testcase", classname=name, name=command or "(connection)")
            if failures := [each for each in result.failures if command in each.commands]:
                first = failures[0].finding
                element = SubElement(
                    case,
                    "failure",
                    type=first.kind,
                    message=self._safe(first.text).split("\\u000a")[0],
                )
                element.text = "\n\n".join("\n".join(self._failure(each)) for each in failures)
            elif not command and result.accepted_nothing:
                SubElement(case, "failure", type="nothing accepted", message=_NOTHING)
            elif command and tally.accepted[command] <= 0:
                SubElement(case, "skipped", message="never accepted")
        for key, tag in {"tests": "testcase", "failures": "failure", "skipped": "skipped"}.items():
            suite.set(key, str(len(list(suite.iter(tag)))))
        SubElement(suite, "system-out").text = "\n".join(self._summary())
        root = Element("testsuites")
        root.append(suite)
        indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'

    def _safe(self, text: str) -> str:
        return self._escaped(self._hide(text))

    def _escaped(self, text: str) -> str:
        # The escapes are JSON's, so that a frame can be sent as it is shown.
        def escaped(found: re.Match[str]) -> str:
            character = found[0]
            is_plain = printable(character) == character and not _NOT_XML.match(character)
            return character if is_plain else f"\\u{ord(character):04x}"

        return re.sub(r"[^ -~]", escaped, text)

    def _failure(self, failure: Failure) -> Iterator[str]:
        finding = failure.finding
        # A child's stderr stands on indented lines.
        lines = self._hide(finding.text).split("\n  ")
        yield f"FAIL {finding.kind}: " + "\n  ".join(map(self._escaped, lines))
        again = _REPLAYED[failure.reproduced]
        what = "send these after any setup" if failure.frames else "nothing but any setup was sent"
        yield f"  seed {self._result.seed}{again}; {what}{':' * bool(failure.frames)}"
        frames = failure.frames if failure.reproduced else failure.frames[-_SHOWN_FRAMES:]
        if len(frames) < len(failure.frames):
            yield f"  ({len(failure.frames) - len(frames)} earlier frames are left out)"
        yield from (f"    {self._safe(as_text(frame))}" for frame in frames)
        if finding.event is not None:
            # Hidden first, or the cut could leave a part of a secret.
            whole = self._safe(finding.event[: 100 * _SHOWN_CHARACTERS])
            yield "  the server sent:"
            yield f"    {whole[:_SHOWN_CHARACTERS]}{'...' * (len(whole) > _SHOWN_CHARACTERS)}"
        if others := [each for each in failure.commands if each and each != finding.command]:
            yield f"  also on: {self._safe(', '.join(others))}"
        rule = rule_for(finding._replace(command="") if others else finding)
        yield f"  to let it pass: --ignore {self._safe(shlex.quote(rule))}"

    def _summary(self) -> Iterator[str]:
        result, tally, messages = self._result, self._result.tally, self._spec.messages
        width = max(map(len, ["command", *self._commands]))
        yield f"{'command':{width}}  valid  accepted  invalid  refusals of valid ones"
        for name in self._commands:
            codes = ((code, n) for (each, code), n in tally.refusals.items() if each == name)
            counts = f"{tally.sent[name, True]:5}  {tally.accepted[name]:8}"
            row = f"{name:{width}}  {counts}  {tally.sent[name, False]:7}  {self._counted(codes)}"
            yield row.rstrip()
        lifecycle = self._spec.protocol.lifecycle
        states = list(lifecycle.states)[1:] if lifecycle else []
        lists = {
            "refusals of invalid frames": self._counted((+tally.invalid_refused).items()),
            "invalid frames taken, as tolerant readers may": self._counted(tally.tolerated.items()),
            "requests answered": self._counted(tally.answers.items()),
            "cancelled": self._counted(tally.cancels.items()),
            "refusals by closing": self._counted(result.closes.items()),
            "events seen": self._counted(tally.events.items()) or "none",
            "events never seen": ", ".join(e for e in messages["event"] if not tally.events[e]),
            "states never reached": ", ".join(each for each in states if each not in tally.states),
            "commands never sent": ", ".join(c for c in self._commands if not tally.sent[c, True]),
            "commands never accepted": ", ".join(
                each for each in self._commands if tally.accepted[each] <= 0
            ),
            "findings ignored": self._counted(result.ignored.items()),
            "frames held back, as like one that failed": f"{result.muted:,}" * bool(result.muted),
        }
        yield ""
        yield from (f"{title}: {text}" for title, text in lists.items() if text)
        yield from (f"note: {self._safe(note)}" for note in result.notes)
        if result.accepted_nothing:
            yield f"FAIL {_NOTHING}"
        count = len(result.failures)
        yield (
            f"{'passed' if result.passed else 'failed'}: {count} failure{'s' * (count != 1)}, "
            f"{len(+tally.accepted)} of {len(self._commands)} commands accepted, "
            f"{tally.sent.total():,} frames in {result.seconds:.1f} s, seed {result.seed}"
        )

    def _counted(self, counts: Iterable[tuple[str, int]]) -> str:
        return ", ".join(f"{self._safe(name)[:80]} ({count})" for name, count in sorted(counts))

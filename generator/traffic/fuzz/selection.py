"""What a run leaves out: by `--only` and `--ignore`, and by what it has found already."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import get_args

from ...conversation.checker import Kind
from ...errors import WiresmithError, first_few, quoted
from ...model.spec import Spec
from ...values.wording import nearest
from .cases import Case
from .judging import DIED, UNANSWERED, Finding

# The others are faults of a client.
_OF_SERVER = {*get_args(Kind), DIED, UNANSWERED} - {"invalid command", "invalid event accepted"}
KINDS = sorted(each.replace(" ", "-") for each in _OF_SERVER)


class Selection:
    """`ignore` holds `KIND` or `KIND:TYPE`. Raises `WiresmithError` for a name that is unknown."""

    def __init__(self, spec: Spec, only: Sequence[str] = (), ignore: Sequence[str] = ()) -> None:
        replies = spec.reply_types["command"]
        commands = [each for each in spec.messages["command"] if each not in replies]
        for name in only:
            _check("--only", name, commands, "command")
        for rule in ignore:
            kind, colon, name = rule.partition(":")
            _check("--ignore", kind, KINDS, "kind")
            if colon:
                _check("--ignore", name, commands, "command")
        self.commands = [each for each in commands if each in only or not only]
        self.ignore = list(ignore)

    def ignoring(self, finding: Finding) -> str | None:
        """The first rule that covers the finding."""
        rule = rule_for(finding)
        return next((each for each in self.ignore if each in (rule, rule.partition(":")[0])), None)


def rule_for(finding: Finding) -> str:
    """What to give `--ignore`."""
    return finding.kind.replace(" ", "-") + f":{finding.command}" * bool(finding.command)


def _check(flag: str, word: str, known: Collection[str], noun: str) -> None:
    if word not in known:
        close = nearest(word, known)
        hint = f"did you mean {quoted(close)}?" if close else f"choose from {first_few(known, 12)}"
        raise WiresmithError(f"{flag}: there is no {noun} {quoted(word)}; {hint}")


class Mutes:
    """Kinds of frame that are no longer sent, since they would show a known fault again.

    A finding mutes the place that its frame tested in its command, and a second one mutes that
    edit in all commands. Time-outs and restarts are charged to all of a command's valid or invalid
    frames, which are muted once they have cost `budget` seconds.
    """

    def __init__(self, budget: float) -> None:
        self._budget = budget
        self._findings: Counter[Hashable] = Counter()
        self._seconds: dict[tuple[str, bool], float] = {}

    def add(self, command: str, case: Case, seconds: float) -> None:
        key = command, not case.edit
        self._findings.update([key, (command, _tested(case)), _tested(case)])
        self._seconds[key] = self._seconds.get(key, 0) + seconds

    def covers(self, command: str, case: Case) -> bool:
        key, count = (command, not case.edit), self._findings
        if count[key] > 2 and self._seconds[key] > self._budget:
            return True
        is_common = bool(case.edit) and count[_tested(case)] > 1
        return is_common or (case.focus is not None and count[command, _tested(case)] > 0)


def _tested(case: Case) -> Hashable:
    return case.focus, case.edit and case.edit.flaw

"""Runs the judges, writes `call.score` and seals the call's log."""

from contextlib import suppress

import pinecall_wire as wire

from ..state import Call


def seal(call: Call) -> None:
    call.cancel_timers()
    call.write(_score(call))
    shared = call.shared
    del call.owner_calls[call.id]
    del shared.calls[call.id]
    call.log.watchers = []
    shared.sealed[call.id] = call.log
    if len(shared.sealed) > shared.keep_sealed:
        shared.sealed.popitem(last=False)


def _score(call: Call) -> wire.CallScore:
    panel = call.shared.judges
    frames = [entry.frame for entry in call.log.entries] if panel else []
    turns = [f.seq for f in frames if isinstance(f.data, wire.UserTurnEnded | wire.AgentTurnEnded)]
    rows = []
    for judge in panel:
        with suppress(Exception):
            verdict = judge.decide(frames.copy())
            rows.append(
                wire.Judgment(
                    name=judge.name,
                    verdict=verdict,
                    criteria=judge.criteria,
                    reason=f"the simulated judge said {verdict}",
                    evidence=wire.JudgmentEvidence(seqs=turns),
                )
            )
    verdicts = [row.verdict for row in rows]
    evals = sum(verdict in ("held", "broken", "classified") for verdict in verdicts)
    score = wire.CallScore(
        judges=rows,
        panel=[judge.name for judge in panel],
        judge_calls=evals + verdicts.count("na"),
        evals=evals,
    )
    if "held" in verdicts or "broken" in verdicts:
        score.passed = "broken" not in verdicts
    if not evals:
        score.not_judged = "no judge answered" if panel else "no judges are installed"
    return score

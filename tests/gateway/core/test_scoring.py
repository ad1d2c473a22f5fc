import pytest

from pinecall_gateway import Gateway, Impossible
from support.gateway_logs import data


def test_with_no_judges_the_score_says_why_nothing_judged(call):
    call.hang_up()
    assert data(call.log, "call.score") == [
        {
            "not_judged": "no judges are installed",
            "judges": [],
            "panel": [],
            "judge_calls": 0,
            "evals": 0,
        }
    ]


@pytest.mark.parametrize(
    ("verdicts", "figures"),
    [
        ("held", {"passed": True, "evals": 1, "judge_calls": 1}),
        ("broken", {"passed": False, "evals": 1, "judge_calls": 1}),
        ("held broken held", {"passed": False, "evals": 3, "judge_calls": 3}),
        ("na held classified deferred skipped", {"passed": True, "evals": 2, "judge_calls": 3}),
        ("classified", {"evals": 1, "judge_calls": 1}),
        ("na deferred skipped", {"not_judged": "no judge answered", "evals": 0, "judge_calls": 1}),
    ],
)
def test_passed_and_evals_follow_from_the_verdicts(gateway, call, verdicts, figures):
    panel = {f"judge{9 - index}": verdict for index, verdict in enumerate(verdicts.split())}
    for name, verdict in panel.items():
        gateway.add_judge(name, verdict, "Is it kind?")
    call.say("Hi")
    call.hang_up()
    evidence = {"seqs": [frame.seq for frame in call.log.of("turn.user", "turn.agent")]}
    rows = [
        {
            "name": name,
            "verdict": verdict,
            "criteria": "Is it kind?",
            "reason": f"the simulated judge said {verdict}",
            "evidence": evidence,
        }
        for name, verdict in panel.items()
    ]
    assert data(call.log, "call.score") == [dict(figures, judges=rows, panel=list(panel))]


def test_a_judge_that_raised_is_on_the_panel_and_has_no_row(gateway, call):
    seen = []
    gateway.add_judge("faulty", lambda frames: frames.clear() or frames[0])
    gateway.add_judge("sound", lambda frames: seen.extend(frames) or "held")
    call.hang_up()
    score = call.log.last("call.score")
    assert score.panel == ["faulty", "sound"]
    assert [(row.name, row.criteria) for row in score.judges] == [("sound", "")]
    assert seen == call.log[:-1]


@pytest.mark.parametrize(
    ("judge", "why"),
    [(lambda _: 1 / 0, "division by zero"), (lambda _: True, "True is not one of")],
)
def test_why_a_judge_gave_no_verdict_is_logged(gateway, call, caplog, judge, why):
    gateway.add_judge("faulty", judge)
    call.hang_up()
    assert call.log.last("call.score").judges == []
    assert "'faulty'" in caplog.text and why in caplog.text


def test_only_the_newest_sealed_logs_are_kept_and_every_live_one():
    gateway = Gateway(keep_sealed=2)
    gateway.connect("clinic")
    live, oldest, *newest = (gateway.ring("clinic", "whatsapp") for _ in range(4))
    for call in (oldest, *newest):
        call.hang_up()
    for call in (live, *newest):
        assert gateway.call_log(call.id) == call.log
    with pytest.raises(Impossible, match="there is no log of a call"):
        gateway.call_log(oldest.id)


def test_a_parked_call_that_ended_is_handed_to_nobody(gateway, app, call):
    app.drop()
    call.hang_up()
    assert call.log.types[-1] == "call.score"
    assert gateway.connect("clinic").received.types == ["agent.registered"]

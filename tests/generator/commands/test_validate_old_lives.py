"""`validate --order` on an event that comes long after its life's end."""

import json

import pytest

from support.jobs import JOBS
from wiresmith.commands.cli import main
from wiresmith.conversation import order


@pytest.fixture
def validate(tmp_path, capsys):
    def run(lives, late):
        events = [("finished", each) for each in lives] + [("progress", each) for each in late]
        (tmp_path / "jobs.yaml").write_text(JOBS)
        log = tmp_path / "log.jsonl"
        log.write_text("".join(json.dumps({"type": t, "job": j}) + "\n" for t, j in events))
        status = main(["validate", "--order", "--spec", str(tmp_path), str(log)])
        return status, capsys.readouterr().out

    return run


def test_it_is_found_11000_lives_later(validate):
    status, output = validate([f"j{n}" for n in range(11_001)], ["j0", "another"])
    assert status == 1
    assert ":11002: progress: may come only during" in output
    assert "job 'j0' is done since finished\n" in output
    assert output.endswith(" 1 bad.\n")


def test_past_the_limit_the_summary_says_what_was_not_checked(validate, monkeypatch):
    monkeypatch.setattr(order, "MAX_FINISHED_LIVES", 2)
    monkeypatch.setattr(order, "MAX_OLD_LIVES", 5)
    _, output = validate([f"j{n}" for n in range(13)], ["j4", "j5"])
    assert "'j5'" in output and "'j4'" not in output
    assert "1 bad, 5 lives ended too long ago to be checked for later events" in output

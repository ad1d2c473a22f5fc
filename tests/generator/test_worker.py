"""The worker changes how long a run takes, and nothing else."""

import pytest

from support.specs import load_text
from wiresmith import worker
from wiresmith.targets.python import emit


def spec(pages):
    shapes = "shapes: {S%d: {doc: é, fields: {s: {enum: [a, b]}}}}"
    return load_text("events: {a: {}}", **{f"page{n}": shapes % n for n in range(pages)})


@pytest.fixture
def uncached(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_cores", lambda: 2)
    folders = (str(tmp_path / str(number)) for number in range(9))

    def emit_uncached(spec):
        monkeypatch.setenv("WIRESMITH_CACHE_DIR", next(folders))
        return emit(spec)

    return emit_uncached


def test_it_writes_the_same_bytes_and_then_ends(uncached, monkeypatch):
    expected = [uncached(spec(0)), uncached(spec(4))]
    monkeypatch.setattr(worker, "write_models", lambda _: pytest.fail("written in this process"))
    with worker.running():
        process = worker._worker._process
        assert [uncached(spec(0)), uncached(spec(4))] == expected
        # What it sees when its parent is killed.
        process.stdin.close()
        assert process.wait(30) == 0


def test_many_jobs_are_shared(uncached, monkeypatch):
    expected, here, write_models = uncached(spec(7)), [], worker.write_models
    monkeypatch.setattr(worker, "_MIN_JOBS_TO_SHARE", 8)
    monkeypatch.setattr(worker, "write_models", lambda job: here.append(job) or write_models(job))
    with worker.running():
        assert uncached(spec(7)) == expected
    assert len(here) == 2


def test_the_jobs_of_a_dead_worker_are_done_here(uncached):
    with worker.running():
        worker._worker._process.kill()
        files = uncached(spec(4))
    assert files == uncached(spec(4))


def test_it_is_stopped_on_ctrl_c(uncached):
    with pytest.raises(KeyboardInterrupt), worker.running():
        process = worker._worker._process
        worker.submit([worker.Job(schema={"title": "a" * 10**6}, options={})] * 3)
        raise KeyboardInterrupt
    assert process.returncode is not None

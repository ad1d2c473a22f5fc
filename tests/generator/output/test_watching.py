import shutil
import signal
import subprocess
import sys
import threading

import pytest

from support.specs import HEADER
from wiresmith.inputs import Options, load
from wiresmith.output import watching


@pytest.fixture
def watcher(tmp_path, request):
    only = getattr(request, "param", "schema")
    (tmp_path / "spec").mkdir()
    save(tmp_path, "first")
    command = [sys.executable, "-m", "wiresmith", "generate", "--watch", "--only", only]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # Under a shell's `&`, SIGINT is inherited as ignored.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, **options) as process:
        # A watcher that misses a save would otherwise hang the test.
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        yield process
        watchdog.cancel()
        process.kill()


def save(folder, event, type_="string"):
    """As editors do: a new file, renamed into place."""
    draft = folder / "spec" / ".draft"
    draft.write_text(f"{HEADER}events: {{{event}: {{fields: {{a: {{type: {type_}}}}}}}}}")
    draft.replace(folder / "spec" / "wire.yaml")


def next_run(watcher):
    output = ""
    for line in watcher.stdout:
        if line.startswith("Watching"):
            return output
        output += line
    pytest.fail(f"the watcher ended:\n{output}")


def test_it_follows_saves_through_errors_until_interrupted(watcher, tmp_path):
    def events():
        return [path.stem for path in (tmp_path / "generated" / "schema" / "events").iterdir()]

    next_run(watcher)
    assert events() == ["first"]

    save(tmp_path, "second", "strng")
    assert "unknown type 'strng'" in next_run(watcher)
    assert events() == ["first"]

    (tmp_path / "spec").rename(tmp_path / "away")
    assert "does not exist" in next_run(watcher)

    (tmp_path / "new" / "spec").mkdir(parents=True)
    save(tmp_path / "new", "third")
    shutil.move(tmp_path / "new" / "spec", tmp_path)
    next_run(watcher)
    assert events() == ["third"]

    watcher.send_signal(signal.SIGINT)
    assert (watcher.stdout.read(), watcher.wait()) == ("", 130)


def test_it_follows_the_settings(watcher, tmp_path):
    def settle(text):
        (tmp_path / "draft").write_text(text)
        (tmp_path / "draft").replace(tmp_path / "wiresmith.toml")
        return next_run(watcher)

    next_run(watcher)
    assert "wiresmith.toml:1:9: unknown key 'heder'" in settle('package.heder = "a"')
    assert "there is no file" in settle('package.logo = "logo.svg"\ngenerate.out = "other"')
    (tmp_path / "logo.svg").touch()
    next_run(watcher)
    assert (tmp_path / "other/schema/event.json").exists()


@pytest.mark.parametrize("watcher", ["go"], indirect=True)
def test_it_follows_the_templates(watcher, tmp_path):
    assert "unknown target 'go'" in next_run(watcher)
    (tmp_path / "go").mkdir()
    saves = {"wiresmith.toml": 'targets.go.templates = "go"', "go/a.txt.jinja": "one"}
    for name, text in [*saves.items(), ("go/a.txt.jinja", "two")]:
        (tmp_path / "draft").write_text(text)
        (tmp_path / "draft").replace(tmp_path / name)
        next_run(watcher)
    assert (tmp_path / "generated/go/a.txt").read_text() == "two"


def sees_a_change(watch, monkeypatch):
    """Whether the wait ends within a few looks."""
    pauses = iter(range(5))
    monkeypatch.setattr(watching.time, "sleep", lambda _: next(pauses))
    try:
        watch.wait_for_change()
    except StopIteration:
        return False
    return True


def test_a_save_that_undoes_the_one_which_a_run_read_starts_another_run(tmp_path, monkeypatch):
    (tmp_path / "spec").mkdir()
    save(tmp_path, "first")
    watch = watching.Watch()
    save(tmp_path, "second")
    load(tmp_path / "spec", Options(), watch.read)
    assert not sees_a_change(watch, monkeypatch)
    save(tmp_path, "first")
    assert sees_a_change(watch, monkeypatch)


def test_it_follows_the_references_of_a_document(tmp_path, monkeypatch):
    (tmp_path / "text.yaml").write_text("{type: object}")
    (tmp_path / "chat.yaml").write_text(
        "asyncapi: 2.6.0\ninfo: {title: chat, version: '1'}\n"
        "channels: {room: {publish: {message: {name: say, payload: {$ref: text.yaml}}}}}"
    )
    watch = watching.Watch()
    load(tmp_path / "chat.yaml", Options(), watch.read)
    assert not sees_a_change(watch, monkeypatch)
    (tmp_path / "text.yaml").write_text("{type: object, description: Text.}")
    assert sees_a_change(watch, monkeypatch)

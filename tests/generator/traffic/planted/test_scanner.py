"""`wiresmith fuzz` on streams, cancels and the server's own requests, in step with the server."""

import json
import re

import pytest

from support import lockstep
from wiresmith.commands.cli import main

from .printer import FRAME, PARAMS, Printer, refusal
from .scanner import FAULTY, Lenient, Patient, Scanner
from .server import SPEC
from .test_fuzzer import failures

SCANNER = (SPEC.parent / "scanner_spec/scanner.yaml").read_text("utf-8")
TOLERANT = SCANNER.replace(
    "  preset:", "  readers: {event: tolerant, command: tolerant}\n  preset:"
)
pytestmark = pytest.mark.slow


@pytest.fixture
def fuzz(tmp_path, capsys, monkeypatch):
    """Gives the exit status, the report, and the frames that each connection got."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec").mkdir()

    def run(server, spec=SCANNER):
        connections = []

        def accept(connection):
            scanner, frames = server(), []
            connections.append(frames)

            def receive(text):
                frames.append(json.loads(text))
                try:
                    for frame in scanner.receive(frames[-1]):
                        connection.send(json.dumps(frame))
                except RuntimeError:
                    connection.close(1011)

            return receive

        (tmp_path / "spec/scanner.yaml").write_text(spec)
        with lockstep.serving(accept) as url:
            flags = ["--seed=0", "--examples=15", "--max-time=600", "--timeout=0.2"]
            status = main(["fuzz", url, *flags])
        return status, capsys.readouterr().out, connections

    return run


def differs(server, frames):
    """Whether these frames make it do what the correct server does not."""
    try:
        return [*map(server().receive, frames)] != [*map(Scanner().receive, frames)]
    except RuntimeError:
        return True


@pytest.mark.parametrize("server", [Scanner, Patient])
def test_a_server_that_follows_json_rpc_to_the_letter_passes(fuzz, server):
    status, report, connections = fuzz(server)
    assert status == 0, report
    assert "6 of 6 commands accepted" in report
    assert re.search(r"refusals of invalid frames: .*-32600", report)
    answers = [each for frames in connections for each in frames if "method" not in each]
    assert {"copies": 9} in (results := [each.get("result") for each in answers])
    assert {"copies": "wrong"} in results
    assert -32010 in [each["error"]["code"] for each in answers if "error" in each]


def test_the_standards_other_codes_pass_where_the_spec_gives_only_that_for_params(fuzz):
    class Standard(Printer):
        def receive(self, frame):
            if FRAME(frame):
                return self.answer(frame)
            is_unknown = isinstance(method := frame.get("method"), str) and method not in PARAMS
            return [refusal(frame["id"], -32601) if is_unknown else refusal(None, -32600)]

    status, report, _ = fuzz(Standard, (SPEC / "printer.yaml").read_text("utf-8"))
    assert status == 0 and "-32600" in report, report


@pytest.mark.parametrize("server", FAULTY)
def test_a_planted_fault_is_found_and_the_printed_frames_show_it(fuzz, server):
    status, report, _ = fuzz(server)
    assert status == 1, report
    reported = list(failures(report))
    assert server.kind in [kind.replace("-", " ") for kind, _ in reported], report
    assert all(differs(server, frames) for _, frames in reported), report


def test_a_lenient_server_fails_only_where_readers_are_strict(fuzz):
    status, report, _ = fuzz(Lenient)
    assert status == 1 and re.search("FAIL invalid.command.accepted", report), report
    status, report, _ = fuzz(Lenient, TOLERANT)
    assert status == 0, report
    assert re.search(r"tolerant.*: mail/send \(\d+\)", report), report


def test_a_request_that_the_spec_lacks_is_refused_and_the_server_goes_on(fuzz):
    class Newer(Scanner):
        def send(self, id, params):
            return [each | {"method": "user/unheard"} for each in super().send(id, params)]

    _, report, connections = fuzz(Newer, TOLERANT)
    codes = {each["error"]["code"] for frames in connections for each in frames if "error" in each}
    assert codes == {-32601} and "0 failures" in report, report


def test_a_finding_does_not_end_the_connection(fuzz):
    went_on = []

    class Wrong(Scanner):
        struck = False

        def start(self, id, params):
            went_on.append(self.struck)
            self.struck = True
            frames = super().start(id, params)
            return [frames[0] | {"result": 1}, *frames[1:]]

    assert fuzz(Wrong)[0] == 1
    assert any(went_on)

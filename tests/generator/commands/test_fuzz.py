"""`wiresmith fuzz` in process, against small servers on loopback."""

import json
import re
import socket
import time
import uuid
from itertools import count
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from support import lockstep
from wiresmith.commands.cli import main

SPEC = """
protocol:
  name: loans
  version: 1.0.0
  frames: {flat: true}
  envelopes: {command: {n: integer}}
  replies:
    id: n
    %s
    refusal: {event: refused, id: n, code: code, malformed: bad}
commands:
  open: {fields: {}, lands_as: [opened], refusals: {locked: No key.}}
  renew:
    fields: {loan: string, days: {type: integer, minimum: 1, maximum: 30}}
    refusals: {locked: No key., unknown: No such loan.}
events:
  done: {fields: {n: integer}}
  refused: {fields: {n: integer | null, code: string}}
  opened: {fields: {id: string}}
"""
RESULT = "result: {event: done, id: n, value: n}"
KEY = "s3cr3t-0123456789-abcdefghij-klmnopqrst-uvwxyz-ABCDEFGHIJ-KLMNOPQRST-UVWXYZ-9876543210"


class Library:
    """Gives out ids that cannot be guessed. Subclasses have faults."""

    results, longest = True, 30

    def __init__(self, connection):
        self.connection, self.loans = connection, set()

    def send(self, type_, **fields):
        self.connection.send(json.dumps({"type": type_, **fields}))

    def is_valid(self, frame):
        if frame.get("type") == "open":
            return frame.keys() == {"type", "n"}
        return (
            frame.get("type") == "renew"
            and frame.keys() == {"type", "n", "loan", "days"}
            and type(frame["loan"]) is str
            and type(frame["days"]) is int
            and 1 <= frame["days"] <= self.longest
        )

    def answer(self, frame):
        code = getattr(self, frame["type"])(frame) if self.is_valid(frame) else "bad"
        if code:
            self.send("refused", n=frame["n"], code=code)
        elif self.results:
            self.send("done", n=frame["n"])

    def open(self, frame):
        self.loans.add(loan := uuid.uuid4().hex)
        self.send("opened", id=loan)

    def renew(self, frame):
        return None if frame["loan"] in self.loans else "unknown"


def serving(library=Library, **options):
    def accept(connection):
        server = library(connection)
        return lambda text: server.answer(json.loads(text))

    return lockstep.serving(accept, **options)


@pytest.fixture
def fuzz(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec").mkdir()

    def run(url, *flags, results=True, spec=None):
        (tmp_path / "spec/loans.yaml").write_text(spec or SPEC % (RESULT * results))
        settings = "[fuzz]\nseed = 1\nexamples = 5\nmax-time = 600\ntimeout = 60\n"
        (tmp_path / "wiresmith.toml").write_text(settings)
        status = main(["fuzz", url, *flags])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def addresses(monkeypatch):
    """Where connections were tried. Any but 127.0.0.1 fails before a name is looked up."""
    tried, look_up = [], socket.getaddrinfo

    def guarded(host, port, *arguments, **options):
        tried.append((host, port))
        if host != "127.0.0.1":
            raise OSError("stopped by the test")
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
    return tried


def frames(output):
    to_send = output.partition("  the server sent")[0]
    return [json.loads(each) for each in re.findall(r"^    (\{.*)", to_send, re.M)]


@pytest.mark.parametrize("results", [True, False])
def test_a_correct_server_passes_and_its_ids_are_reused(fuzz, results):
    with serving(type("Correct", (Library,), {"results": results})) as url:
        status, output = fuzz(url, results=results)
    assert status == 0, output
    assert "2 of 2 commands accepted" in output
    assert re.search(r"events seen: .*opened \(\d+\)", output)


def test_a_fault_behind_the_servers_own_id_is_shrunk_and_written_as_junit(fuzz):
    class Faulty(Library):
        def renew(self, frame):
            return super().renew(frame) or ("oops" if frame["days"] > 17 else None)

    with serving(Faulty) as url:
        status, output = fuzz(url, "--junit", "out/fuzz.xml")
    assert status == 1
    assert "FAIL undeclared refusal" in output and "seed 1" in output
    assert [(each["type"], each.get("days")) for each in frames(output)] == [
        ("open", None),
        ("renew", 18),
    ]
    suite = ElementTree.parse("out/fuzz.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert '"days":18' in suite.find("testcase[@name='renew']/failure").text


def test_an_invalid_command_taken_in_silence_is_found(fuzz):
    class Lenient(Library):
        results, longest = False, 31

        def renew(self, frame):
            return None

    with serving(Lenient) as url:
        status, output = fuzz(url, "--timeout", "0.4", results=False)
    assert status == 1
    assert "FAIL invalid command accepted" in output
    assert [each["days"] for each in frames(output)] == [31]


@pytest.mark.parametrize(("readers", "expected"), [("tolerant", 1), ("{command: tolerant}", 0)])
def test_only_a_tolerant_reader_of_commands_may_take_an_invalid_one(fuzz, readers, expected):
    class Lenient(Library):
        longest = 31

    spec = (SPEC % RESULT).replace("  frames:", f"  readers: {readers}\n  frames:")
    with serving(Lenient) as url:
        status, output = fuzz(url, "--examples", "0", spec=spec)
    assert status == expected, output
    assert ("as tolerant readers may: renew" in output) == (status == 0)


def test_a_fuzzer_that_is_held_up_past_its_time_out_still_reads_the_reply(fuzz, monkeypatch):
    # Ten seconds pass between any two looks at the clock.
    clock = SimpleNamespace(**vars(time) | {"monotonic": count(step=10).__next__})
    monkeypatch.setattr("wiresmith.traffic.fuzz.session.time", clock)
    with serving() as url:
        status, output = fuzz(url, "--timeout", "1", "--examples", "0")
    assert status == 0, output


@pytest.mark.slow
def test_a_close_in_place_of_a_reply_fails(fuzz):
    class Closing(Library):
        def renew(self, frame):
            return self.connection.close() if frame["days"] == 30 else "unknown"

    with serving(Closing) as url:
        status, output = fuzz(url)
    assert status == 1
    assert "FAIL connection died" in output
    assert [each["days"] for each in frames(output)] == [30]


@pytest.mark.slow
@pytest.mark.timed
def test_an_orderly_close_after_a_reply_is_no_failure(fuzz):
    class Leaving(Library):
        def answer(self, frame):
            super().answer(frame)
            if self.is_valid(frame) and frame.get("days") == 30:
                self.connection.close()

    # Out of step, so that the next command may cross the close.
    with serving(Leaving, in_step=False) as url:
        status, output = fuzz(url)
    assert status == 0, output


@pytest.mark.slow
@pytest.mark.timed
@pytest.mark.parametrize("lenient", [False, True])
def test_with_no_replies_an_event_shows_that_an_invalid_command_was_taken(fuzz, lenient):
    class Mute(Library):
        def answer(self, frame):
            is_open = isinstance(frame, dict) and frame.get("type") == "open"
            if is_open and (lenient or self.is_valid(frame)):
                # Late enough to come after the next command, which must not be blamed.
                time.sleep(0 if lenient else 0.03)
                self.open(frame)

    spec = re.sub(r"  replies:\n(    .*\n)+|,? +refusals: {.*?}", "", SPEC)
    with serving(Mute, in_step=lenient) as url:
        status, output = fuzz(url, "--max-time", "600" if lenient else "3", spec=spec)
    assert (status, "FAIL invalid command accepted" in output) == (lenient, lenient), output


def test_a_server_that_turns_the_connection_away_is_exit_2(fuzz):
    with serving(lambda connection: connection.close(1008, "wrong key")) as url:
        status, output = fuzz(url)
    assert status == 2
    assert "1008" in output and "wrong key" in output


def test_a_run_with_nothing_accepted_fails_though_its_setup_was(fuzz, tmp_path):
    class Locked(Library):
        def open(self, frame):
            return None if frame["n"] == 1 else "locked"

    (tmp_path / "setup.jsonl").write_bytes(b'\xef\xbb\xbf{"type": "open", "n": 1}\r\n')
    with serving(Locked) as url:
        status, output = fuzz(url, "--setup", "setup.jsonl", "--junit", "fuzz.xml")
    assert status == 1
    assert "FAIL no command was accepted" in output
    assert ElementTree.parse("fuzz.xml").find(".//failure").get("type") == "nothing accepted"


def test_secrets_that_the_server_echoes_are_hidden(fuzz, tmp_path):
    class Echoing(Library):
        def open(self, frame):
            request = self.connection.request
            self.send("opened", id=[request.headers["X-Key"], request.headers["Authorization"]])

        def renew(self, frame):
            self.connection.close(1011, self.connection.request.path)

    with serving(Echoing) as url:
        url = url.replace("//", "//ada:hunter22@") + "/?token=tk%2B77441"
        status, output = fuzz(url, "--header", f"X-Key: {KEY}", "--junit", "f.xml", "--examples=0")
    assert status == 1
    for text in (output, (tmp_path / "f.xml").read_text("utf-8")):
        assert "invalid event" in text and "connection died" in text and "[hidden]" in text
        for part in (KEY[:6], KEY[-6:], "hunter22", "YWRhOmh1", "77441"):
            assert part not in text


@pytest.mark.parametrize(
    "arguments",
    [
        ["ws://127.0.0.1:1", "--header", "hunter22"],
        ["ws://127.0.0.1:1", "--header", "Key:hunter22\r\nOther: x"],
        ["ws://127.0.0.1:1", "--header", "Authorization:", "Bearer", "hunter22"],
        ["http://ada:hunter22@127.0.0.1"],
        ["ws://ada:hunter22@127.0.0.1:port"],
        ["ws://127.0.0.1:1", "--rate", "0"],
        ["ws://127.0.0.1:1", "--timeout", "nan"],
    ],
)
def test_bad_usage_connects_to_nothing_and_shows_no_secret(fuzz, monkeypatch, arguments):
    monkeypatch.setattr(socket, "create_connection", lambda *_, **__: pytest.fail("connected"))
    status, output = fuzz(*arguments)
    assert status == 2
    assert output and "hunter22" not in output


@pytest.mark.parametrize("host", ["server.invalid", "localhost.invalid", "localhost@a.invalid"])
def test_another_host_needs_allow_remote(fuzz, addresses, host):
    url = f"ws://{host.replace('@', ':x@')}:9"
    status, output = fuzz(url)
    assert (status, addresses) == (2, [])
    assert "--allow-remote" in output
    assert fuzz(url, "--allow-remote")[0] == 2
    assert addresses == [(host.rpartition("@")[2], 9)]


def test_neither_a_redirect_nor_a_proxy_leads_elsewhere(fuzz, addresses, monkeypatch):
    def redirect(connection, request):
        response = connection.respond(307, "")
        response.headers["Location"] = "ws://server.invalid/"
        return response

    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    for name in ("ws_proxy", "http_proxy", "https_proxy"):
        monkeypatch.setenv(name, "http://proxy.invalid:9")
    with serving(process_request=redirect) as url:
        status, output = fuzz(url)
    assert status == 2
    assert "redirects are not followed" in output
    assert addresses == [("127.0.0.1", int(url.rpartition(":")[2]))]


def test_an_unreachable_server_is_exit_2(fuzz):
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        status, output = fuzz(f"ws://127.0.0.1:{idle.getsockname()[1]}")
    assert status == 2
    assert "cannot connect" in output


def test_a_bad_setup_names_its_line(fuzz, tmp_path, addresses):
    (tmp_path / "setup.jsonl").write_text('{"type": "open", "n": 1}\n{"type": "opne", "n": 2}\n')
    status, output = fuzz("ws://127.0.0.1:1", "--setup", "setup.jsonl")
    assert (status, addresses) == (2, [])
    assert "setup.jsonl:2:" in output


def recorded(fuzz, *flags):
    """The size of each frame that a correct server gets."""
    sizes = []

    class Recording(Library):
        def answer(self, frame):
            sizes.append(len(json.dumps(frame, ensure_ascii=False, separators=",:").encode()))
            super().answer(frame)

    with serving(Recording) as url:
        status, output = fuzz(url, *flags)
    assert status == 0, output
    return sizes


def test_no_frame_is_larger_than_max_frame(fuzz):
    assert max(recorded(fuzz)) > 60_000
    assert 256 < max(recorded(fuzz, "--max-frame", "400")) <= 400


def test_rate_caps_the_frames_sent(fuzz):
    # A slow machine only sends fewer. Without the flag, this run sends over 100 frames.
    began = time.monotonic()
    sent = len(recorded(fuzz, "--rate", "40", "--max-time", "1"))
    assert 0 < sent <= 2 + 40 * (time.monotonic() - began)


class Miscoding(Library):
    """Has one fault for each command."""

    def open(self, frame):
        return "oops"

    def renew(self, frame):
        return "oops" if frame["days"] == 30 else None


def test_only_sends_no_other_command(fuzz):
    with serving(Miscoding) as url:
        status, output = fuzz(url, "--only", "renew", "--ignore", "undeclared-refusal:renew")
    assert status == 0, output
    assert "1 of 1 commands accepted" in output and not re.search("^open", output, re.M)


def test_what_is_ignored_is_counted_and_hides_no_other_command(fuzz):
    with serving(Miscoding) as url:
        status, output = fuzz(url, "--ignore", "undeclared-refusal:open", "--ignore", "no-reply")
    assert status == 1
    assert [each["days"] for each in frames(output)] == [30]
    assert re.search(r"ignored: no-reply \(0\), undeclared-refusal:open \([1-9]", output)
    assert "--ignore undeclared-refusal:renew\n" in output


@pytest.mark.parametrize(
    ("flag", "meant"),
    [
        ("--only=renwe", "renew"),
        ("--ignore=no-replies", "no-reply"),
        ("--ignore=no-reply:opne", "open"),
    ],
)
def test_a_misspelt_command_or_kind_is_an_error(fuzz, addresses, flag, meant):
    status, output = fuzz("ws://127.0.0.1:1", flag)
    assert (status, addresses) == (2, [])
    assert f"did you mean '{meant}'?" in output


def test_one_fault_on_two_commands_is_one_failure(fuzz):
    class Both(Miscoding):
        renew = Miscoding.open

    with serving(Both) as url:
        status, output = fuzz(url, "--junit", "fuzz.xml")
    assert (status, output.count("FAIL undeclared refusal")) == (1, 1)
    assert "also on: renew" in output and "--ignore undeclared-refusal\n" in output
    assert len(ElementTree.parse("fuzz.xml").findall(".//failure[@type='undeclared refusal']")) == 2


def test_a_command_that_always_ends_the_connection_does_not_hide_the_next(fuzz):
    class Crashing(Miscoding):
        def open(self, frame):
            self.connection.close(1011)

    with serving(Crashing) as url:
        output = fuzz(url)[1]
    assert re.findall("^FAIL (.*?):", output, re.M) == ["connection died", "undeclared refusal"]


@pytest.mark.parametrize(
    ("code", "malformed", "status"), [(4400, "", 0), (4500, "", 1), (4400, ", malformed: bad", 1)]
)
def test_a_close_that_blames_the_client_is_a_refusal_if_the_spec_has_no_other(
    fuzz, code, malformed, status
):
    class Strict(Library):
        def answer(self, frame):
            super().answer(frame) if self.is_valid(frame) else self.connection.close(code)

    spec = (SPEC % RESULT).replace(", malformed: bad", malformed)
    with serving(Strict) as url:
        seen, output = fuzz(url, "--examples", "0", spec=spec)
    assert (seen, "refusals by closing: 4400" in output) == (status, not status), output


def test_a_short_value_of_the_setup_is_hidden_in_errors_and_in_frames(fuzz, tmp_path):
    class Faulty(Library):
        def renew(self, frame):
            return "oops" if frame["days"] == 30 and frame["n"] != 1 else None

    outputs = []
    with serving(Faulty) as url:
        for days in (47, 30):
            setup = {"type": "renew", "n": 1, "loan": "q", "days": days}
            (tmp_path / "setup.jsonl").write_text(json.dumps(setup))
            outputs.append(fuzz(url, "--setup", "setup.jsonl")[1])
    assert "days: must be at most 30, got [hidden]" in outputs[0]
    assert '"days":[hidden]' in outputs[1] and '"days":30' not in outputs[1]


@pytest.mark.parametrize("flags", [[], ["--examples", "100000000", "--max-time", "40"]])
def test_progress_nears_the_end_whether_frames_or_time_run_out(fuzz, monkeypatch, flags):
    # A twentieth of a second passes between any two looks at the clock.
    clock = SimpleNamespace(monotonic=count(time.monotonic(), 0.05).__next__)
    monkeypatch.setattr("wiresmith.traffic.fuzz.search.exploring.time", clock)
    monkeypatch.setattr("wiresmith.commands.fuzz._SECONDS_BETWEEN_LINES", -1)
    with serving() as url:
        status, output = fuzz(url, *flags)
    shares = [int(each) for each in re.findall(r"frames sent, (\d+)% done", output)]
    assert status == 0, output
    assert shares == sorted(shares) and shares[0] < 10 and 90 < shares[-1] <= 100

"""Damaged captures, in every frame layout: a located finding each time, and never a traceback."""

import io
import json
import re
from argparse import Namespace
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.jobs import JOBS
from support.layouts import FLAT, RPC
from support.mutations import mutated
from support.specs import load_text, pinecall_spec
from wiresmith.commands import validate
from wiresmith.model.reading import EXACT
from wiresmith.model.spec import DIRECTIONS
from wiresmith.traffic.frames import parsed
from wiresmith.traffic.mock.answering import Mock
from wiresmith.values.dispatch import Dispatcher
from wiresmith.values.samples import Samples

LAYOUTS = {"rpc": RPC, "flat": FLAT, "jobs": JOBS, "pinecall": None}
INSERTS = st.binary(max_size=3) | st.sampled_from(
    [
        *(b"[", b"]", b"{", b"}", b'"', b",", b"\\", b"\n", b"\r", b"\0", b"\xff\xfe"),
        *(rb"\ud800", b"NaN", b"1e999", b"9" * 5000, b"[" * 2000, b"[" * 300 + b"]" * 300),
    ]
)
SPLICES = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), INSERTS), max_size=2)
FORMS = [
    lambda frames: "\n".join(map(json.dumps, frames)),
    lambda frames: "\n".join(json.dumps(each, indent=1) for each in frames),
    json.dumps,
]
FEW = settings(max_examples=settings().max_examples // 2, deadline=None)


@pytest.fixture(scope="module", params=LAYOUTS)
def spec(request):
    return load_text(text) if (text := LAYOUTS[request.param]) else pinecall_spec()


def damaged_frames(spec, directions):
    samples = Samples(spec)
    good = [f for d in directions for m in spec.messages[d].values() for f in samples.frames(m)]
    randoms = st.randoms(use_true_random=True)
    frames = st.sampled_from(good)
    return st.lists(frames | st.builds(mutated, frames, randoms), min_size=1, max_size=4)


def spliced(data, splices):
    for where, removed, inserted in splices:
        at = int(where * len(data))
        data = data[:at] + inserted + data[at + removed :]
    return data


def test_validate_locates_every_finding(spec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(validate, "load_with_notices", lambda _: SimpleNamespace(spec=spec))
    modes = [
        "strict",
        "commands",
        "plain",
        *(["order"] * 3 if spec.protocol.replies.get("command") else []),
    ]

    @FEW
    @given(
        damaged_frames(spec, DIRECTIONS), st.sampled_from(FORMS), SPLICES, st.sampled_from(modes)
    )
    def check(frames, form, splices, mode):
        (tmp_path / "log").write_bytes(spliced(form(frames).encode(), splices))
        flags = {each: each == mode for each in ("strict", "commands", "order", "from_start")}
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            status = validate.run(Namespace(files=["log"], command_pointers=None, **flags))
        *findings, summary = out.getvalue().splitlines()
        assert (status == 2) == err.getvalue().startswith("log:")
        assert any(re.match(r"log:\d+: ", each) for each in findings) == (" 0 bad" not in summary)
        for each in findings:
            hints = r"log: read as one|\d+ frames? would pass|Some frames could be from either"
            assert re.match(rf"log:\d+: |{hints}", each)
            assert each.isprintable() and "does not match its type" not in each

    check()


def test_the_mock_says_what_is_wrong_and_sends_only_valid_events(spec):
    mock, events = Mock(spec), Dispatcher(spec, "event", EXACT)

    @FEW
    @given(damaged_frames(spec, ["command"]), SPLICES)
    def check(frames, splices):
        connection = mock.connect()
        for frame in frames:
            text = spliced(json.dumps(frame).encode(), splices).decode(errors="replace")
            sent, notes = connection.receive(text)
            command, faults = parsed(text)
            assert notes or (not faults and mock.commands.is_message(command))
            for each in sent:
                event, faults = parsed(each.decode())
                assert not faults and events.is_message(event)

    check()

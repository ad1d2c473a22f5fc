"""The README's spec gives what it shows, and its commands run."""

import sys
from pathlib import Path

import pytest

from support.manual import blocks
from support.repositories import write
from support.specs import ROOT
from support.tutorial import Reader

README = ROOT / "README.md"
CLIENT = """\
import asyncio
from library_wire.client import Client

async def main():
    async with Client.spawn(["wiresmith", "mock", "--stdio"]) as client:
        {call}
        print((await anext(client)).type)

asyncio.run(main())
"""


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path, Path(sys.executable).parent)


@pytest.mark.slow
def test_the_spec_gives_the_method_and_the_break(reader):
    (spec,), (call,), (report,) = (blocks(README, each) for each in ("yaml", "python", "text"))
    write(reader.project / "spec/library.yaml", spec)
    write(reader.project / "client.py", CLIENT.format(call=call))
    reader.run("wiresmith generate && git init -b main && git add spec && git commit -m Start")
    assert "book.borrowed" in reader.run("PYTHONPATH=generated/python python client.py").split()

    write(reader.project / "spec/library.yaml", spec.replace("60", "30"))
    assert report in reader.run("wiresmith breaking  # fails")


@pytest.mark.slow
def test_the_commands_that_start_a_protocol(reader):
    _, commands = blocks(README, "sh")[1].split("\n", 1)  # test_install.py runs pip.
    reader.run(commands)
    assert "book.borrow" in (reader.project / "build/site/loans/index.html").read_text("utf-8")


def test_the_index_has_every_page():
    text = README.read_text("utf-8")
    assert [page for page in ROOT.glob("docs/*.md") if f"](docs/{page.name})" not in text] == []

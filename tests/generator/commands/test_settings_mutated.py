"""A damaged settings file is read, or refused with its place. Nothing else happens."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wiresmith.commands.cli import parse
from wiresmith.commands.packages import read_packages
from wiresmith.errors import WiresmithError

SETTINGS = """spec = "wire"
[generate]
out = "sdk"
only = ["schema", "docs"]
[breaking]
against = ["v1.0"]
format = "json"
check-version = true
[mock]
port = 80
[fuzz]
rate = 1.5
[package]
license = "MIT"
repository = "https://example.com/a"
authors = ["Acme"]
[targets.python]
name = "acme-notes"
[targets.go]
templates = "."
"""
FILES = {
    "wiresmith.toml": SETTINGS,
    "pyproject.toml": "[tool.wiresmith]\n" + re.sub(r"(?m)^\[", "[tool.wiresmith.", SETTINGS),
}
PIECES = [
    *"[]{}\"'=.,#~/\\\n\r\0\ufeff\udcff",
    *("[[", '"""', "\\u0000", "\\ud800", "nan", "-inf", "1e999", "1979-05-27", "true", '""'),
    *("9" * 5000, "0x" + "f" * 5000, "[" * 2000, "a." * 300, "x" * 5000, "{a=1}", "[]", "[[1]]"),
    *("spec", "tool", "wiresmith", "generate", "allow", "help", "swap"),
    *("package", "targets", "templates", "logo", "header"),
]
piece = st.sampled_from(PIECES) | st.text(max_size=3)
edits = st.lists(st.tuples(st.integers(0, 300), st.integers(0, 2), piece), min_size=1, max_size=3)


@pytest.mark.parametrize("name", FILES)
@settings(suppress_health_check=list(HealthCheck))
@given(edits=edits, command=st.sampled_from(["generate", "breaking", "mock"]))
def test_an_error_names_its_place(tmp_path, monkeypatch, name, edits, command):
    monkeypatch.chdir(tmp_path)
    tokens = re.findall(r"[\w-]+|\W", FILES[name])
    for at, length, text in edits:
        at %= len(tokens)
        tokens[at : at + length] = [text]
    (tmp_path / name).write_bytes("".join(tokens).encode(errors="surrogateescape"))
    try:
        read_packages(parse([command]).settings)
    except WiresmithError as error:
        for line in str(error).split("\n"):
            assert re.match(rf"{name}:\d+:\d+: \S", line)

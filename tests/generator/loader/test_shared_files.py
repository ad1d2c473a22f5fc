import pytest

from wiresmith.errors import SpecError
from wiresmith.loader import load_sources
from wiresmith.loader.read.composer import CHARACTERS_PER_VALUE

PROTOCOL = {"protocol.yaml": b"protocol: {name: demo, version: 1.0.0}\n"}


def repeating(name, values):
    """A file whose aliases repeat about this many values. A long text counts as many."""
    aliases = ", ".join(["*text"] * (values // (1 + 100_000 // CHARACTERS_PER_VALUE)))
    text = f"x-text: &text {'a' * 100_000}\nx-copies: [{aliases}]\n"
    return f"{text}events: {{{name}: {{fields: {{id: string}}}}}}\n".encode()


@pytest.mark.parametrize("kept", [["a.yaml"], ["b.yaml"], ["a.yaml", "b.yaml"]])
def test_kept_files_count_against_the_limit_on_aliases(kept):
    files = {f"{name}.yaml": repeating(name, 600_000) for name in "ab"}
    known = {}
    for file in kept:
        load_sources({**PROTOCOL, file: files[file]}, "spec", known)
    with pytest.raises(SpecError, match=r"b\.yaml:2:\d+: .*aliases repeat more") as fresh:
        load_sources(PROTOCOL | files, "spec")
    with pytest.raises(SpecError) as again:
        load_sources(PROTOCOL | files, "spec", known)
    assert again.value.problems == fresh.value.problems

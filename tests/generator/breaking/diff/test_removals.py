"""A field that goes may be a rename in disguise, or may have been deprecated."""

import json

import pytest

from support.repositories import Repository
from support.specs import HEADER, load_text
from wiresmith.breaking import compare

TOLERANT = "protocol: {name: demo, version: 1.0.0, readers: tolerant}\n"


def optional(name, more="type: string"):
    return f"fields: {{{name}: {{{more}, optional: true}}}}"


@pytest.mark.parametrize(
    ("way", "after", "expected"),
    [
        ("events", optional("y"), [("likely-renamed", "readers")]),
        ("events", optional("y", "type: string, max_length: 9"), [("likely-renamed", "readers")]),
        ("events", f"{optional('y')}, reserved: [x]", []),
        ("events", optional("y", "type: integer"), []),
        ("events", "fields: {}", []),
        ("commands", optional("y"), [("field-removed", "senders")]),
    ],
)
def test_a_likely_rename_fails_once_unless_the_name_is_reserved(way, after, expected):
    old, new = (load_text(f"{TOLERANT}{way}: {{m: {{{x}}}}}") for x in (optional("x"), after))
    assert [(each.rule.id, *each.breaks) for each in compare(old, new) if each.breaks] == expected


PLAIN, DEPRECATED, GONE = (
    f"{HEADER}commands: {{m: {{fields: {{{each}}}}}}}"
    for each in ("x: string", "x: {type: string, deprecated: Unused.}", "")
)


def test_a_deprecated_removal_fails_unless_it_is_allowed(tmp_path):
    repository = Repository.create(tmp_path / "r", DEPRECATED)
    repository.write(GONE)
    assert repository.rules() == (1, ["deprecated-removed"])
    assert "deprecated in the baseline" in repository.breaking().out
    for rule in ("deprecated-removed", "field-removed"):
        assert repository.breaking("--allow", rule).status == 0


def removed_after(folder, *releases):
    repository = Repository.create(folder / "r")
    for number, text in enumerate(releases):
        repository.commit(text)
        repository.git("tag", f"v1.{number}.0")
    repository.write(GONE)
    return repository


@pytest.mark.parametrize("allow", [(), ("--allow", "deprecated-removed")])
@pytest.mark.parametrize("notice", [DEPRECATED, DEPRECATED.replace("dep", "optional: true, dep")])
def test_it_is_one_plain_removal_if_a_release_had_not_deprecated_it(notice, allow, tmp_path):
    repository = removed_after(tmp_path, PLAIN, notice)
    assert repository.rules(*allow) == (1, ["field-removed"])
    [found] = json.loads(repository.breaking("--format", "json", *allow).out)["findings"]
    assert found["advice"].startswith("It was deprecated, but not yet in an older release.")
    assert repository.breaking("--accept", "Unused", "--only", found["id"], *allow).status == 0


def test_a_release_in_which_it_was_unstable_is_owed_no_notice(tmp_path):
    unstable = DEPRECATED.replace("deprecated: Unused.", "unstable: true")
    repository = removed_after(tmp_path, unstable, DEPRECATED)
    assert repository.rules("--allow", "deprecated-removed") == (0, ["deprecated-removed"])

"""Acceptances add up over a history, and excuse no more than they did step by step."""

import json
import random

import pytest

from support.repositories import Repository, breaking, painting, write
from support.specs import HEADER

NO_TAGS = ("--tags", "")
EDITS = ["limit", "values", "rename", "shape", "optional", "add", "unit", "type", "remove"]


def sending(fields, shape="Can"):
    shapes = f"shapes: {{{shape}: {{fields: {json.dumps(fields)}}}}}\n"
    return f"{HEADER}{shapes}commands: {{paint: {{data: {shape}}}}}\n"


def limited(maximum, name="n", **more):
    return {name: {"type": "integer", "maximum": maximum, **more}}


def history(path, first, *steps):
    """Tags the first spec, and lands each of the others with its breaks accepted."""
    repo = Repository.create(path / "repo", first)
    repo.git("tag", "v1")
    for number, text in enumerate(steps):
        repo.write(text)
        accept = ("--accept", f"Step {number}", "--only", "all")
        assert repo.breaking(*NO_TAGS, *accept).status == 0
        repo.commit()
    return repo


def painted(colors):
    return painting(colors).replace("commands", "events")


def test_two_branches_each_add_and_accept_a_value(tmp_path):
    repo = history(tmp_path, painted("red"))
    for color in ("blue", "green"):
        repo.git("checkout", "-b", color, "v1")
        repo.write(painted(f"red, {color}"))
        assert repo.breaking("--accept", f"Apps know {color}").status == 0
        repo.commit()
    repo.git("checkout", "main")
    repo.git("merge", "blue")
    repo.git("merge", "--no-commit", "-X", "ours", "green")
    repo.commit(painted("red, blue, green"))
    status, out, _ = repo.breaking("--against", "v1")
    assert status == 0 and "Apps know blue; Apps know green" in out
    write(repo.path / "copy" / "wire.yaml", painted("red"))
    assert breaking(repo.path, "--against", "copy").status == 0
    repo.write(painted("red, blue, green, pink"))
    assert [repo.breaking("--against", each).status for each in ("v1", "copy")] == [1, 1]


def test_safe_steps_and_renames_may_come_between(tmp_path):
    renamed = {"name": "count", "formerly": ["n"]}
    steps = [
        sending(limited(20)),
        sending(limited(20), "Tin"),
        sending(limited(5, **renamed), "Tin"),
        sending(limited(7, **renamed), "Pot"),
    ]
    repo = history(tmp_path, sending(limited(10)), *steps)
    status, out, _ = repo.breaking("--against", "v1")
    assert status == 0 and "Step 2" in out
    repo.write(sending(limited(4, **renamed), "Pot"))
    assert repo.breaking("--against", "v1").status == 1
    assert "1 breaking," in repo.breaking().out
    # One acceptance serves the nearest baseline and the release.
    assert repo.breaking("--accept", "Four").status == 0


def test_a_break_that_landed_unaccepted_is_not_excused_by_its_neighbours(tmp_path):
    repo = history(tmp_path, sending(limited(10)), sending(limited(8)))
    repo.commit(sending(limited(6)))
    repo.write(sending(limited(4)))
    assert repo.breaking(*NO_TAGS, "--accept", "Four").status == 0
    assert repo.breaking("--against", "v1").status == 1


def test_a_pull_request_may_land_as_several_commits(tmp_path):
    repo = history(tmp_path, sending(limited(10)), sending(limited(8)))
    repo.git("checkout", "-b", "topic")
    for text in (sending(limited(6)), "{", sending(limited(4))):
        repo.commit(text)
    assert repo.breaking(*NO_TAGS, "--accept", "Four").status == 0
    assert repo.breaking("--against", "v1").status == 0


def test_a_name_that_comes_back_is_a_new_break(tmp_path):
    steps = [limited(10), limited(5), {}, {"n": {"type": "string", "optional": True}}]
    repo = history(tmp_path, *map(sending, steps))
    assert repo.breaking("--against", "v1").status == 1


def test_a_name_that_the_release_never_had_may_come_back(tmp_path):
    steps = [{}, limited(5), {}, {"n": {"type": "string", "optional": True}}, {"n": "string"}]
    assert history(tmp_path, *map(sending, steps)).breaking("--against", "v1").status == 0


def test_denied_renames_in_code_add_up(tmp_path):
    repo = history(tmp_path, sending(limited(5)))
    for shape in ("Tin", "Pot"):
        repo.write(sending(limited(5), shape))
        assert repo.breaking("--deny-code-breaks").status == 1
        assert repo.breaking("--deny-code-breaks", "--accept", shape).status == 0
        repo.commit()


def holding(fields, key):
    return next(each for each in fields.values() if key in each)


def edit_fields(fields, edit, step, draw):
    name, number = draw.choice(sorted(fields)), holding(fields, "maximum")
    if edit == "limit":
        number["maximum"] = draw.randrange(10, 90)
    elif edit == "values":
        holding(fields, "enum")["enum"] = draw.sample("abcdef", 3)
    elif edit == "rename" and not name.endswith(str(step)):
        field = fields[f"{name}{step}"] = fields.pop(name)
        field["formerly"] = [*field.get("formerly", []), name]
    elif edit == "optional":
        fields[name]["optional"] = not fields[name].get("optional")
    elif edit == "unit":
        number["unit"] = draw.choice(["s", "ms", "us"])
    elif edit == "type":
        number["type"] = draw.choice(["integer", "integer | null", "number"])
    elif edit == "remove" and fields[name].get("type") == "string":
        del fields[name]
    elif edit == "add":
        fields.setdefault(f"new{step}", {"type": "string", "optional": draw.random() < 0.5})


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_if_each_step_passed_the_whole_passes_and_a_new_break_fails(tmp_path, seed):
    draw = random.Random(seed)
    fields = {**limited(50), "c": {"enum": ["a", "b", "c"]}, "s": {"type": "string"}}
    header = HEADER.replace("}", f", readers: {draw.choice(['strict', 'tolerant'])}}}")
    shape = "Can"

    def text():
        commands = sending(fields, shape).replace(HEADER, header)
        return commands + f"events: {{painted: {{data: {shape}}}}}\n"

    texts = [text()]
    for step in range(5):
        for edit in draw.choices(EDITS, k=2):
            edit_fields(fields, edit, step, draw)
            shape = f"Can{step}" if edit == "shape" else shape
        texts.append(text())
    repo = history(tmp_path, *texts)
    releases = [f"HEAD~{back}" for back in range(2, len(texts))]
    for release in releases:
        status, out, err = repo.breaking("--against", release)
        assert status == 0, out + err
    if seed % 2:
        holding(fields, "maximum")["maximum"] = 5
    else:
        holding(fields, "maximum")["minimum"] = 3
    repo.write(text())
    assert {repo.breaking("--against", each).status for each in releases} == {1}


def test_an_acceptance_covers_a_message_under_its_earlier_name(tmp_path):
    def renamed(maximum):
        return sending(limited(maximum)).replace("paint: {", "coat: {tag: paint, ")

    repo = history(tmp_path, sending(limited(10)), renamed(10), renamed(8))
    status, out, _ = repo.breaking("--against", "v1")
    assert status == 0 and "Step 1" in out
    repo.write(renamed(7))
    assert repo.breaking("--against", "v1").status == 1

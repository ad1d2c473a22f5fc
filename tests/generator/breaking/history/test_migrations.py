"""The gate stays on while a document becomes a folder of YAML, or a folder a document."""

import contextlib
import json
import shutil

import pytest

from support.repositories import Repository
from wiresmith.commands.cli import main


def schema(maximum):
    fields = {"type": {"const": "paint"}, "coats": {"type": "integer", "maximum": maximum}}
    return {"title": "shop", "type": "object", "properties": fields, "required": [*fields]}


def asyncapi(maximum, side="publish"):
    channels = {"/": {side: {"message": {"payload": schema(maximum)}}}}
    return {"asyncapi": "2.6.0", "info": {"title": "shop", "version": "1"}, "channels": channels}


KINDS = {
    "asyncapi": (asyncapi, "", []),
    "swapped": (lambda maximum: asyncapi(maximum, "subscribe"), "swap = true", ["--swap"]),
    "schema": (schema, 'commands = "#"', ["--commands", "#"]),
}


def use_document(repo, kind, maximum):
    document, settings, _ = KINDS[kind]
    shutil.rmtree(repo.path / "spec", ignore_errors=True)
    repo.write(json.dumps(document(maximum), indent=1), "api.json")
    repo.write(f'spec = "api.json"\n{settings}\n', "wiresmith.toml")


def use_folder(repo, kind, maximum):
    use_document(repo, kind, maximum)
    (repo.path / "wiresmith.toml").unlink()
    with contextlib.chdir(repo.path):
        assert main(["import", "api.json", *KINDS[kind][2]]) == 0
    (repo.path / "api.json").unlink()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("steps", [(use_document, use_folder), (use_folder, use_document)])
def test_a_break_does_not_pass_along_with_a_migration(tmp_path, kind, steps):
    repo, (before, after) = Repository.create(tmp_path / "repo"), steps
    before(repo, kind, 9)
    repo.commit()
    after(repo, kind, 9)
    assert repo.rules() == (0, [])
    after(repo, kind, 5)
    assert repo.rules() == (1, ["limit-tightened"])


def test_another_protocols_document_is_no_baseline(tmp_path):
    repo = Repository.create(tmp_path / "repo")
    repo.commit(json.dumps(asyncapi(9)).replace("shop", "vendor"), "vendor.json")
    use_folder(repo, "asyncapi", 5)
    assert "no spec yet" in repo.breaking().out


def test_accepted_breaks_that_were_left_behind_are_pointed_out(tmp_path):
    repo = Repository.create(tmp_path / "repo")
    use_document(repo, "asyncapi", 9)
    repo.commit()
    repo.git("tag", "v1")
    use_document(repo, "asyncapi", 5)
    assert repo.breaking("--accept", "Meant").status == 0
    repo.commit()
    use_folder(repo, "asyncapi", 5)
    status, out, _ = repo.breaking()
    assert status == 1 and "Move them to spec/accepted-breaks/." in out
    repo.git("mv", "api.wiresmith/accepted-breaks", "spec")
    status, out, _ = repo.breaking()
    assert status == 0 and "Move them" not in out

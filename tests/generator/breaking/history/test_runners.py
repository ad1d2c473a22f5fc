"""The action and the CI recipes, run in checkouts made as those runners make them."""

import json
import os
import re
import shutil
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from support.repositories import Repository, painting, write
from support.specs import ROOT

SIZE = "      size: {type: integer, optional: true}\n"
ZEROS = "0" * 40
ACTION = YAML(typ="safe").load((ROOT / "action.yml").read_text("utf-8"))
MANUAL = (ROOT / "docs" / "breaking.md").read_text("utf-8").partition("## In CI")[2]
WORKFLOW, RECIPE = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)[:2]
COMMENTING = (ROOT / "docs/comment-workflow.yml").read_text("utf-8")


@pytest.fixture
def origin(tmp_path):
    repo = Repository.create(tmp_path / "origin", painting())
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return repo


def tip(repo, ref="HEAD"):
    return repo.git("rev-parse", f"{ref}^{{commit}}")


def trial_merge(origin, target, ref):
    origin.git("switch", "--detach", target)
    origin.git("merge", "--no-ff", "-m", "Merge", ref)
    return tip(origin)


def checkout(origin, commit, *fetch):
    """Neither runner clones, so there is no origin/HEAD."""
    job = Repository.create(origin.path.with_name("job"), branch="master")
    job.git("remote", "add", "origin", origin.path.as_uri())
    job.git("fetch", "--no-tags", "origin", *fetch)
    job.git("checkout", "--detach", commit)
    return job


def shell(job, script, variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    told = [f"{key}={value}" for key, value in {**variables, "PATH": path}.items()]
    return job.run("env", *told, "bash", "-eo", "pipefail", "-c", script)


def github(origin, ref, before=ZEROS, target="", inputs=None, steps=slice(2, None), python=""):
    """actions/checkout with its defaults, then the action's steps after the installation."""
    event = {"repository": {"default_branch": "main"}, "before": before}
    if target:
        event["pull_request"] = {"base": {"sha": tip(origin, target)}}
        merge, ref = trial_merge(origin, target, ref), "refs/pull/1/merge"
        origin.git("update-ref", ref, merge)
    commit = tip(origin, ref)
    local = ref.replace("refs/heads", "refs/remotes/origin").replace(
        "refs/pull", "refs/remotes/pull"
    )
    job = checkout(origin, commit, "--depth=1", f"+{commit}:{local}")
    if ref.startswith("refs/heads/"):
        job.git("checkout", "-B", ref.removeprefix("refs/heads/"), local)
    write(file := origin.path.with_name("event.json"), json.dumps(event))
    (temp := origin.path.with_name("temp")).mkdir()
    variables = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_SHA": commit,
        "GITHUB_REF": ref,
        "GITHUB_BASE_REF": target,
        "GITHUB_EVENT_PATH": file,
        "GITHUB_WORKSPACE": job.path,
        "RUNNER_TEMP": temp,
        "GITHUB_OUTPUT": temp / "outputs",
        "GITHUB_STEP_SUMMARY": temp / "summary",
        "GITHUB_ACTION_PATH": ROOT,
    }
    given = {name: each["default"] for name, each in ACTION["inputs"].items()} | (inputs or {})
    context = {f"${{{{ inputs.{name} }}}}": value for name, value in given.items()}
    context["${{ github.event.before }}"] = before
    context["${{ steps.python.outputs.python-path }}"] = python or sys.executable
    for step in ACTION["runs"]["steps"][steps]:
        own = {key: context.get(value, value) for key, value in step["env"].items()}
        if (done := shell(job, step["run"], variables | own)).status:
            break
    return done


def outputs(origin):
    """The action's outputs, from what its last step set, and the step's summary."""
    temp, step = origin.path.with_name("temp"), ACTION["runs"]["steps"][-1]["id"]
    lines = (line.split("=", 1) for line in (temp / "outputs").read_text().splitlines())
    context = {f"${{{{ steps.{step}.outputs.{name} }}}}": value for name, value in lines}
    found = {name: context[each["value"]] for name, each in ACTION["outputs"].items()}
    return found, (temp / "summary").read_text("utf-8")


def gitlab(origin, ref, before=ZEROS, target="", merged=False):
    """The runner may fetch only the pipeline's commit, and checks it out detached."""
    commit, name = tip(origin, ref), ref.split("/", 2)[2]
    variables = {"GITLAB_CI": "true", "CI_COMMIT_SHA": commit, "CI_DEFAULT_BRANCH": "main"}
    variables["CI_COMMIT_BEFORE_SHA"] = ZEROS if target else before
    if target:
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = target
        variables["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = origin.git("merge-base", target, ref)
    else:
        variables["CI_COMMIT_TAG" if ref.startswith("refs/tags/") else "CI_COMMIT_BRANCH"] = name
    if merged:
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = tip(origin, target)
        variables["CI_COMMIT_SHA"] = commit = trial_merge(origin, target, ref)
    job = checkout(origin, commit, f"+{commit}:refs/pipelines/1")
    return shell(job, "\n".join(YAML(typ="safe").load(RECIPE)["wire"]["script"]), variables)


both = pytest.mark.parametrize("runner", [github, gitlab])
requests = pytest.mark.parametrize("runner", [github, gitlab, partial(gitlab, merged=True)])


def assert_breaks(done, rule):
    assert done.status == 1 and rule in done.out, done


@requests
def test_a_pull_request_is_compared_with_its_target(origin, runner):
    origin.git("switch", "-c", "release/1.0")
    origin.commit(painting(more=SIZE))
    origin.git("switch", "-c", "topic")
    origin.commit(painting())
    assert_breaks(runner(origin, "refs/heads/topic", target="release/1.0"), "field-removed")


@requests
@pytest.mark.slow
def test_what_the_target_and_its_releases_have_since_gained_is_no_loss(origin, runner):
    origin.git("switch", "-c", "topic")
    origin.commit("commands: {ping: {}}\n", "spec/more.yaml")
    origin.git("switch", "-c", "develop", "main")
    origin.commit(painting(more=SIZE))
    origin.git("tag", "v2")
    done = runner(origin, "refs/heads/topic", target="develop")
    assert done.status == 0 and "merge base with develop" in done.out, done


@both
def test_every_commit_of_a_push_counts(origin, runner):
    before = tip(origin)
    origin.commit(painting("red"))
    origin.commit(painting("red", SIZE))
    assert_breaks(runner(origin, "refs/heads/main", before), "enum-value-removed")


@both
@pytest.mark.parametrize("before", [ZEROS, "1" * 40], ids=["new", "rebased"])
@pytest.mark.slow
def test_a_branch_with_no_commit_before_is_compared_with_main(origin, runner, before):
    origin.git("switch", "-c", "topic")
    origin.commit(painting("red"))
    origin.commit(painting("red", SIZE))
    assert_breaks(runner(origin, "refs/heads/topic", before), "enum-value-removed")


@both
@pytest.mark.slow
def test_a_tag_is_compared_with_the_releases_before_it(origin, runner):
    origin.git("tag", "-a", "v1", "-m", "First")
    origin.commit(painting("red"))
    origin.commit(painting("red", SIZE))
    origin.git("tag", "v2")
    assert_breaks(runner(origin, "refs/tags/v2"), "enum-value-removed")


@pytest.mark.parametrize(("runner", "status"), [(github, 1), (gitlab, 2)])
def test_a_forced_push_to_main_does_not_pass(origin, runner, status):
    origin.commit(painting(more=SIZE))
    before = tip(origin)
    origin.git("reset", "--hard", "HEAD~1")
    done = runner(origin, "refs/heads/main", before)
    assert done.status == status
    assert "field-removed" in done.out or f"git fetch origin {before}" in done.err


def test_a_shallow_checkout_without_the_actions_fetch_gets_the_remedy(origin):
    before = tip(origin)
    origin.commit(painting("red"))
    done = github(origin, "refs/heads/main", before, steps=slice(3, None))
    assert done.status == 2 and "fetch-depth: 0" in done.err


def test_a_checkout_of_the_target_itself_is_refused(origin):
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_SHA": tip(origin), "GITHUB_BASE_REF": "main"}
    done = shell(origin.clone(), "wiresmith breaking", variables | {"GITHUB_EVENT_PATH": ""})
    assert done.status == 2 and "already part of" in done.err


def test_inputs_stay_text(origin):
    folder = "my $(echo wire) *"
    origin.git("mv", "spec", folder)
    origin.commit()
    origin.git("tag", "wire-1")
    origin.commit(painting("red"), f"{folder}/wire.yaml")
    origin.git("tag", "second")
    origin.commit(painting("red", SIZE), f"{folder}/wire.yaml")
    inputs = {"spec": folder, "against": "second\n", "tags": "other-*\nwire-*\n"}
    assert_breaks(github(origin, "refs/heads/main", inputs=inputs), "enum-value-removed")
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize(
    ("spec", "status", "verdict", "bump", "said"),
    [
        (painting("red"), 1, "fail", "major", "blue"),
        (painting(more=SIZE), 0, "pass", "minor", "size"),
        ("commands: [", 2, "error", "", "could not be compared"),
    ],
    ids=["fail", "pass", "error"],
)
@pytest.mark.slow
def test_the_action_has_outputs_and_a_summary(origin, spec, status, verdict, bump, said):
    before = tip(origin)
    origin.commit(spec)
    assert github(origin, "refs/heads/main", before).status == status
    found, summary = outputs(origin)
    assert (found["verdict"], found["bump"]) == (verdict, bump)
    assert summary.startswith("## Wire changes") and said in summary
    assert Path(found["report"]).read_text("utf-8") == summary


@pytest.mark.parametrize("specs", ["spec\nother", "other\nspec\n"])
@pytest.mark.slow
def test_the_action_gives_one_verdict_for_several_specs(origin, specs):
    other = partial(painting, header="protocol: {name: other, version: 1.0.0}\n")
    origin.commit(other(), "other/wire.yaml")
    before = tip(origin)
    origin.write(painting(more=SIZE))
    origin.commit(other("red"), "other/wire.yaml")
    done = github(origin, "refs/heads/main", before, inputs={"spec": specs})
    assert_breaks(done, "file=other/wire.yaml")
    found, summary = outputs(origin)
    assert (found["verdict"], found["bump"]) == ("fail", "major")
    assert "blue" in summary and "size" in summary


@pytest.mark.slow
def test_the_action_tells_its_python_where_libpython_is(origin, tmp_path):
    """In a container, setup-python's build is not at the path that it was linked for."""
    python = tmp_path / "tool cache/bin/python"
    write(
        python,
        f"""#!/bin/bash
        [[ :$LD_LIBRARY_PATH: == *':{tmp_path}/tool cache/lib:'* ]] || exit 127
        case "$1 $2" in
          "-m venv") mkdir -p "$3/bin"; ln -s "$0" "$3/bin/python" ;;
          "-m pip") ln -s "$0" "${{0%/*}}/wiresmith" ;;
          breaking*) exec '{sys.executable}' -m wiresmith "$@" ;;
          *) exec '{sys.executable}' "$@" ;;
        esac
        """,
    )
    python.chmod(0o755)
    before = tip(origin)
    origin.commit(painting("red"))
    done = github(origin, "refs/heads/main", before, steps=slice(1, None), python=python)
    assert_breaks(done, "enum-value-removed")


class Comments(BaseHTTPRequestHandler):
    """GitHub's API for the comments of pull request 7, with one comment on each page."""

    def do_GET(self):
        page = int(dict(re.findall(r"(\w+)=(\d+)", self.path)).get("page", 0))
        after = f'<http://{self.headers["Host"]}/issues/7/comments?page={page + 1}>; rel="next"'
        more = page + 1 < len(self.server.comments)
        self.answer(self.server.comments[page : page + 1], after if more else "")

    def do_POST(self):
        assert self.path == "/issues/7/comments"
        self.server.comments.append(comment(len(self.server.comments), self.body()))
        self.answer({})

    def do_PATCH(self):
        self.server.comments[int(self.path.removeprefix("/issues/comments/"))]["body"] = self.body()
        self.answer({})

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]

    def answer(self, value, link=""):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


def comment(number, body, login="github-actions[bot]"):
    return {"id": number, "body": body, "user": {"login": login}}


@pytest.mark.skipif(not shutil.which("gh"), reason="GitHub's gh is not on PATH")
@pytest.mark.slow
def test_the_recipe_keeps_one_comment_up_to_date(origin, tmp_path):
    step = YAML(typ="safe").load(COMMENTING)["jobs"]["breaking"]["steps"][-1]
    mark, report = step["env"]["MARK"], tmp_path / "report.md"
    others = [comment(0, "Coverage: 90%"), comment(1, f"{mark} pasted", login="a-reviewer")]

    def post(text):
        write(report, text)
        variables = step["env"] | {
            "ISSUES": f"http://127.0.0.1:{server.server_port}/issues",
            "NUMBER": 7,
            "REPORT": report,
            "RUNNER_TEMP": tmp_path,
            "GH_TOKEN": "unused",
            "GH_CONFIG_DIR": tmp_path,
            "GH_NO_UPDATE_NOTIFIER": 1,
            "DO_NOT_TRACK": 1,
            "no_proxy": "127.0.0.1",
        }
        assert shell(origin, step["run"], variables) == (0, "", "")
        *untouched, ours = server.comments
        assert untouched == others
        return ours["body"].removeprefix(f"{mark}\n")

    with HTTPServer(("127.0.0.1", 0), Comments) as server:
        server.comments = [dict(each) for each in others]
        threading.Thread(target=server.serve_forever).start()
        try:
            for text in ("First\n", '"$(echo a)" `echo b` {owner} ${{ c }} \\n é\n'):
                assert post(text) == text
        finally:
            server.shutdown()


def test_gitlab_starts_one_pipeline_for_each_push():
    recipe = YAML(typ="safe").load(RECIPE)

    def starts(**variables):
        def holds(term):
            name, _, wanted = term.removeprefix("$CI_").partition(" == ")
            return variables.get(name) == json.loads(wanted) if wanted else name in variables

        rules = recipe["workflow"]["rules"]
        first = next(r for r in rules if "if" not in r or all(map(holds, r["if"].split(" && "))))
        return first.get("when") != "never"

    push = {"PIPELINE_SOURCE": "push", "COMMIT_BRANCH": "topic"}
    assert starts(**push) and not starts(**push, OPEN_MERGE_REQUESTS="wire!1")
    assert starts(PIPELINE_SOURCE="merge_request_event", OPEN_MERGE_REQUESTS="wire!1")
    assert starts(PIPELINE_SOURCE="push", COMMIT_TAG="v1")
    # The rules hold for the project's other jobs too.
    assert starts(PIPELINE_SOURCE="schedule", COMMIT_BRANCH="main")
    assert "rules" not in recipe["wire"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_passes_the_action_and_the_workflows(origin):
    shutil.copy(ROOT / "action.yml", origin.path)
    for name, text in {"manual": WORKFLOW, "comment": COMMENTING}.items():
        origin.write(text.replace("OWNER/wiresmith@COMMIT", "./"), f".github/workflows/{name}.yml")
    # actionlint reads only an action's metadata, so its steps are also given as a workflow.
    inputs = {name: {"type": "string", **each} for name, each in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    origin.write(json.dumps(steps), ".github/workflows/steps.yml")
    assert origin.run("actionlint") == (0, "", "")

"""One table of scripted exchanges, scenes.txt, judges both languages in both roles."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from support.node import FOLDER, compiled, needs, node
from support.scenes import play
from support.specs import import_package, load_text

HERE = Path(__file__).parent
SPECS = ("rpc", "plain", "bare")
ROLES = ("client", "server")


@dataclass
class Step:
    line: int
    actions: list
    expected: list = field(default_factory=list)
    optional: list = field(default_factory=list)


@dataclass
class Scene:
    spec: str
    title: str
    options: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)

    def parse(self, text):
        verb, _, rest = text.partition(" ")
        given = yaml.load(f"[{rest}]", yaml.CSafeLoader)
        if self.spec == "rpc" and verb in ("hear", "sends", "gives"):
            given[-1]["jsonrpc"] = "2.0"
        return [verb, *given]

    def add(self, number, line):
        if line.startswith("with "):
            self.options = self.parse(line)[1]
        elif line.startswith("& "):
            self.steps[-1].actions.append(self.parse(line[2:]))
        elif line.startswith("    maybe "):
            self.steps[-1].optional.append(self.parse(line[10:]))
        elif line.startswith("    "):
            self.steps[-1].expected.append(self.parse(line[4:]))
        else:
            self.steps.append(Step(number, [self.parse(line)]))

    def script(self):
        """All that a player is told."""
        options = {key: value for key, value in self.options.items() if key != "only"}
        return {"options": options, "steps": [step.actions for step in self.steps]}


def read_scenes():
    scenes = []
    for number, line in enumerate((HERE / "scenes.txt").read_text("utf-8").splitlines(), 1):
        if line.startswith("= "):
            scenes.append(Scene(*line[2:].split(": ", 1)))
        elif line and not line.startswith("#"):
            scenes[-1].add(number, line)
    return scenes


SCENES = read_scenes()


def plays(language):
    return {
        f"{role}, {scene.spec}: {scene.title}": (scene, role)
        for scene in SCENES
        for role in ROLES
        if scene.options.get("only") in (None, role, language)
    }


def fits(wanted, seen):
    if isinstance(wanted, dict) and isinstance(seen, dict):
        return wanted.keys() == seen.keys() and all(fits(wanted[key], seen[key]) for key in seen)
    if isinstance(wanted, list) and isinstance(seen, list):
        if wanted[:1] == seen[:1] == ["reports"]:
            return all(word in seen[1] for word in wanted[1:])
        return len(wanted) == len(seen) and all(map(fits, wanted, seen))
    return wanted == "_" or (type(wanted), wanted) == (type(seen), seen)


def judge(scene, outcomes):
    for step, seen in zip(scene.steps, outcomes, strict=True):
        where = f"scenes.txt:{step.line} led to {seen}"
        missing = list(step.expected)
        for each in seen:
            # Frames are sent in the scene's order. All else may come in any.
            sends = [wanted for wanted in missing if wanted[0] == "sends"]
            candidates = sends[:1] if each[0] == "sends" else missing
            if found := next((wanted for wanted in candidates if fits(wanted, each)), None):
                missing.remove(found)
            else:
                again = each[0] == "reports" and "reports" in [w[0] for w in step.expected]
                assert again or any(fits(wanted, each) for wanted in step.optional), where
            assert each[0] != "sends" or "secret" not in json.dumps(each), where
        assert not missing, where


def check(scene, outcomes):
    *steps, left_behind = outcomes
    assert not left_behind
    judge(scene, steps)


@pytest.fixture(scope="module")
def specs():
    return {name: load_text((HERE / f"{name}.yaml").read_text("utf-8")) for name in SPECS}


@pytest.fixture(scope="module")
def packages(specs, tmp_path_factory):
    return {name: import_package(specs[name], tmp_path_factory.mktemp(name)) for name in SPECS}


@pytest.fixture(scope="module")
def played_by_node(specs, tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    folders = dict(zip(specs, compiled(specs.values(), root), strict=True))
    all_ = plays("typescript")
    scripts = [{"spec": folders[s.spec].name, "role": r, **s.script()} for s, r in all_.values()]
    printed = node(FOLDER / "scenes.js", cwd=root, input=json.dumps(scripts))
    return dict(zip(all_, json.loads(printed), strict=True))


@pytest.mark.parametrize(("scene", "role"), plays("python").values(), ids=plays("python"))
def test_python(packages, scene, role):
    check(scene, play(packages[scene.spec], role, **scene.script()))


@needs("esbuild")
@needs("zod")
@pytest.mark.parametrize(("name", "play"), plays("typescript").items(), ids=plays("typescript"))
def test_typescript(played_by_node, name, play):
    check(play[0], played_by_node[name])

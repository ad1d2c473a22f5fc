"""The generated package's strategies for commands, built in a temporary folder and imported."""

import sys
from collections.abc import Iterator
from importlib.resources import files
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis.strategies
from hypothesis.errors import Unsatisfiable

from ... import patterns
from ...model.spec import Message, Spec
from ...model.types import Json
from ...targets.python.runtime import runtime_module
from ...targets.python.strategies import RUNTIME
from ...targets.python.strategies_rules import RuleWriter
from .paths import Place


def warm_up() -> None:
    """Hypothesis lists the characters of text, which takes seconds on a machine's first run."""
    hypothesis.strategies.text().validate()


class Strategies:
    def __init__(self, spec: Spec) -> None:
        self._module = _imported(_table(spec))

    def can_draw(self, command: Message) -> bool:
        return not self._module.RULES[command.type].too_large

    def draw(self, command: Message, count: int, seed: int) -> list[Json]:
        """Up to `count` valid frames."""
        drawn: list[Json] = []

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(self._module.COMMANDS.valid(command.type))
        def collect(frame: Json) -> None:
            drawn.append(frame)

        try:
            collect()
        except Unsatisfiable:
            return []
        return drawn

    def edits(self, command: Message, frame: Json) -> Iterator["Edit"]:
        """Every edit that `invalid_commands` may make to this valid frame."""
        return map(Edit, self._module.RULES[command.type].faults(frame))


class Edit:
    """Makes a valid frame wrong in one way."""

    def __init__(self, fault: Any) -> None:
        self._fault = fault
        self.place: Place = fault.path
        self.flaw: str = fault.flaw.value
        self.key = (self.place, self.flaw, repr(fault.value))

    def applied_to(self, frame: Json) -> Json:
        edited: Json = self._fault.applied_to(frame)
        return edited


def _table(spec: Spec) -> str:
    writer = RuleWriter(spec)
    frames = {key: spec.frame_type(each) for key, each in spec.messages["command"].items()}
    shapes = [
        writer.call("Shape", ascii(name), writer.rule(spec.shapes[name].type))
        for name in spec.reached_from(*frames.values())
    ]
    rules = "".join(f"{key!a}: {writer.rule(type_)},\n" for key, type_ in frames.items())
    untagged = tuple(each.type for each in spec.untagged("command"))
    tag = spec.framings["command"].tag
    return "\n".join(
        [
            *(f"from .{module} import {', '.join(names)}" for module, names in RUNTIME.items()),
            *writer.take_definitions(),
            *shapes,
            f"RULES = {{\n{rules}}}",
            "COMMANDS = " + writer.call("Frames", "'command'", "RULES", tag=tag, untagged=untagged),
        ]
    )


def _imported(table: str) -> Any:
    """Each spec gets a package of its own, since the runtime keeps its shapes in a global."""
    sources = {
        "__init__": table,
        "_language": files(patterns).joinpath("language.py").read_text(encoding="utf-8"),
    }
    with TemporaryDirectory(prefix="wiresmith_fuzz_") as temporary:
        folder = Path(temporary)
        for name in {*sources, *RUNTIME}:
            source = sources.get(name) or runtime_module(f"strategies/{name}.py")
            (folder / f"{name}.py").write_text(source, encoding="utf-8")
        found = spec_from_file_location(folder.name, folder / "__init__.py")
        assert found and found.loader
        module = sys.modules[folder.name] = module_from_spec(found)
        try:
            found.loader.exec_module(module)
        finally:
            for name in [each for each in sys.modules if each.partition(".")[0] == folder.name]:
                del sys.modules[name]
    return module

"""Generated command strategies against hypothesis-jsonschema on the same schemas."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import Row, side_by_side
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis_jsonschema import from_schema
from large_spec import write_spec

from pinecall_wire import strategies as pinecall_strategies
from wiresmith.loader import load_spec
from wiresmith.model.types import ObjectType, Ref
from wiresmith.output import writer
from wiresmith.targets.python.names import package_name
from wiresmith.targets.table import render
from wiresmith.values.lowering import Schemas

EXAMPLES = 50
COMMANDS_TIMED = 32


class Run:
    """A test for each strategy, as a suite would have, that only counts its examples."""

    def __init__(self, strategies):
        self.strategies = strategies
        self.examples = 0

    def __call__(self):
        self.examples = 0
        for strategy in self.strategies:

            @settings(
                max_examples=EXAMPLES,
                derandomize=True,
                database=None,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(strategy)
            def count(frame):
                self.examples += 1

            count()


def compare(spec, strategies, label):
    schemas, envelope = Schemas(spec), ObjectType(spec.envelopes["command"])
    commands = list(spec.messages["command"].values())
    commands = commands[:: max(len(commands) // COMMANDS_TIMED, 1)]
    ours = Run([strategies.commands(command.type) for command in commands])
    peer = Run(
        [
            from_schema(schemas.standalone(schemas.of_frame(each), envelope, Ref(each.payload)))
            for each in commands
        ]
    )
    our_time, peer_time = side_by_side(ours, peer, rounds=2)
    times = our_time / ours.examples, peer_time / peer.examples
    return Row(f"command strategies{label}", *times, "frame", 10)


def measure():
    rows = [compare(load_spec(Path(__file__).parents[2] / "spec"), pinecall_strategies, "")]
    with tempfile.TemporaryDirectory() as name:
        write_spec(Path(name, "spec"), 10)
        large = load_spec(Path(name, "spec"))
        writer.apply(writer.plan(Path(name), render(large, ["python"])))
        sys.path.insert(0, str(Path(name, "python")))
        strategies = importlib.import_module(f"{package_name(large.protocol)}.strategies")
        rows.append(compare(large, strategies, ", large spec"))
    return rows, []

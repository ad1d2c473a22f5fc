"""Generated command strategies against hypothesis-jsonschema on the same schemas."""

import importlib
import sys
from pathlib import Path

from harness import Row, report, side_by_side
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis_jsonschema import from_schema

from wiresmith.emitters.schema import Schemas
from wiresmith.kinds import ObjectType, Ref
from wiresmith.loader import load_spec

EXAMPLES = 50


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


def measure(spec_folder: Path, generated_folder: Path) -> list[Row]:
    spec = load_spec(spec_folder)
    sys.path.insert(0, str(generated_folder / "python"))
    strategies = importlib.import_module(f"{spec.protocol.package}.strategies")
    schemas, envelope = Schemas(spec), ObjectType(spec.envelopes["command"])
    commands = spec.messages["command"].values()
    ours = Run([strategies.commands(command.type) for command in commands])
    peer = Run(
        [
            from_schema(schemas.standalone(schemas.of_frame(each), envelope, Ref(each.payload)))
            for each in commands
        ]
    )
    our_time, peer_time = side_by_side(ours, peer, rounds=2)
    name = "command strategies, against hypothesis-jsonschema"
    return [Row(name, our_time / ours.examples, peer_time / peer.examples, "frame", 10)]


if __name__ == "__main__":
    root = Path(__file__).parents[2]
    report(measure(root / "spec", root / "generated"))

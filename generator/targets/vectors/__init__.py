"""Test cases for a decoder in any language, as JSON Lines."""

import json

from ...model.spec import DIRECTIONS, Spec
from ..target import Files, Target
from .subjects import Subject, messages, results
from .varying import Variations


def emit(spec: Spec) -> Files:
    variations = Variations(spec)

    def file(subjects: list[Subject]) -> str:
        # In ASCII, so that no tool finds a line break inside a line.
        return "".join(f"{json.dumps(line)}\n" for line in variations.lines(subjects))

    files = {f"{each}s.jsonl": file(messages(spec, each)) for each in DIRECTIONS}
    for direction in DIRECTIONS:
        if subjects := results(spec, direction):
            files[f"results/{direction}s.jsonl"] = file(subjects)
    return files


TARGET = Target(lambda spec, _: emit(spec))

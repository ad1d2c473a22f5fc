"""Generates the strategies alone, which need no models."""

import importlib.util
import itertools
import sys

from wiresmith.targets.python import strategies
from wiresmith.targets.python.pruning import pruned
from wiresmith.targets.python.runtime import features, runtime_modules

_package_numbers = itertools.count()


def emit(spec):
    table = strategies.emit(spec)
    return table | pruned(runtime_modules(), features(spec), table)


def import_strategies(spec, folder):
    for path, text in emit(spec).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    name = f"strategies_{next(_package_numbers)}"
    found = importlib.util.spec_from_file_location(name, folder / "strategies/__init__.py")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module

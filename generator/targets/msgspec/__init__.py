"""The msgspec package: structs and a codec, which take and refuse what the pydantic ones do."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial

from ...errors import Problem, quoted
from ...model.reading import forgiving
from ...model.spec import Spec
from ...model.types import ObjectType, Type, parts
from ..classes import frame_class
from ..python import names
from ..python.datamodel import start_modules
from ..python.distribution import module_of, project_files
from ..python.formats import checked_format
from ..python.pruning import pruned
from ..python.registry import topic_patterns
from ..python.runtime import msgspec_modules
from ..python.source import docstring, imports, literal
from ..rendering import environment
from ..target import UNSET, Files, Package, Target
from .frames import definitions, unknown_frames, unknown_names, whole_type
from .models import Planner
from .rules import object_options, rule


def emit(spec: Spec, package: Package = UNSET) -> Files:
    return start(spec, package)()


def start(spec: Spec, package: Package) -> Callable[[], Files]:
    """Starts on the models, which take longest. The function returned gives all the files."""
    name = (
        module_of(package) or names.package_name(spec.protocol).removesuffix("_wire") + "_structs"
    )
    summary = f"Frames of the {spec.protocol.name} protocol as msgspec structs"
    project = project_files(spec, package, name, summary, ["msgspec>=0.23"])
    unknown = {each.definition.name: each for each in unknown_frames(spec)}
    defined = [*definitions(spec), *(each.definition for each in unknown.values())]
    planner = Planner(spec, defined, unknown)
    finish_models = start_modules({"models.py": planner.plan()}, "msgspec.Struct")

    templates = environment(
        "msgspec/package",
        docstring=docstring,
        literal=literal,
        imports_of=_imports_of,
        frame_class=partial(frame_class, spec),
        rule=partial(rule, spec),
        object_options=partial(object_options, spec),
        whole_type=partial(whole_type, spec),
    )
    classes = [each for each in defined if isinstance(each.type, ObjectType)]
    context = {
        "spec": spec,
        "classes": classes,
        "aliases": {e.name: e.type for e in defined if not isinstance(e.type, ObjectType)},
        "private_rules": planner.private_rules,
        "unknown": unknown,
        "unknown_names": partial(unknown_names, spec),
        "forgiving": partial(forgiving, spec.protocol),
        "topic_patterns": partial(topic_patterns, spec),
        "has_formats": any(_has_format(each.type) for each in defined),
        "has_open_objects": any(whole_type(spec, each).open for each in classes),
    }
    paths = "__init__.py", "frames.py", "rules.py"
    own = {path: templates.get_template(f"{path}.jinja").render(context) for path in paths}

    def finish() -> Files:
        files = own | finish_models() | {"py.typed": ""}
        files |= pruned(msgspec_modules(), {}, files)
        return project | {f"{name}/{path}": text for path, text in files.items()}

    return finish


def _imports_of(rules: str) -> str:
    used = {each.id for each in ast.walk(ast.parse(rules)) if isinstance(each, ast.Name)}
    formats = used & {"UUID", "date", "datetime"}
    return imports({".": ["models"], ".base": formats, ".checks": used - formats - {"models"}})


def _has_format(type_: Type) -> bool:
    return bool(checked_format(type_)) or any(map(_has_format, parts(type_)))


def problems(spec: Spec) -> Iterator[Problem]:
    if clashes := [*names.problems(spec)]:
        yield from clashes
        return
    types = [whole_type(spec, e) for e in definitions(spec) if isinstance(e.type, ObjectType)]
    types += [framing.unknown_frame for framing in spec.framings.values()]
    for position, key in sorted({(f.position, f.name) for each in types for f in each.fields}):
        if re.search(r'["\\\x00-\x1f]', key):
            reason = "it has a double quote, a backslash or a control character"
            yield Problem(position, f"msgspec cannot hold the key {quoted(key)}: {reason}")


TARGET = Target(emit, problems, start)

"""The Python package: pydantic models, the codec, the registries, the client and the strategies."""

from collections.abc import Callable, Mapping
from functools import partial

from ...model.formats import CHECKED_FORMATS
from ...model.reading import forgiving
from ...model.spec import DIRECTIONS, Spec
from ..classes import frame_class
from ..rendering import environment
from ..target import UNSET, Package, Target
from .client import emit as emit_client
from .datamodel import start_modules
from .distribution import import_name, project_files
from .formats import FORMAT_TYPES
from .inlining import not_inlined
from .layout import Module, lay_out
from .models import plan_module
from .names import layout_attributes, problems
from .registry import (
    entry,
    mapping,
    overload_ending,
    overload_imports,
    topic_patterns,
    unrecognized_classes,
)
from .runtime import runtime_module, transport_modules
from .source import bracketed, docstring, imports, literal
from .strategies import emit as emit_strategies

# These modules are the same for every spec, and are copied.
_FIXED = (
    *("base.py", "codec.py", "errors.py", "exactness.py", "format_text.py", "messages.py"),
    *("choosing.py", "leniency.py", "scalars.py", "unions.py", "validators.py"),
    *("assigning.py", "fields.py", "hooks.py", "models/__init__.py"),
    *("dispatch.py", "faults.py", "spelling.py"),
)
_FROM_THE_SPEC = ("__init__.py", "frames.py", "registry.py", "registry_types.py")


def emit(spec: Spec, package: Package = UNSET) -> dict[str, str]:
    return start(spec, package)()


def start(spec: Spec, package: Package) -> Callable[[], dict[str, str]]:
    """Starts on the models, which take longest. The function returned gives all the files."""
    name = import_name(spec, package)
    project = _project_files(spec, package, name)
    modules = lay_out(spec)
    homes = {each.name: home for home, module in modules.items() for each in module.definitions}
    by_call = not_inlined(modules)
    plans = {home: plan_module(spec, each, homes, by_call) for home, each in modules.items()}
    finish_models = start_modules({f"{name}/models/{k}.py": v for k, v in plans.items()})

    def finish() -> dict[str, str]:
        files = {f"{name}/{k}": text for k, text in _other_files(spec, modules, homes).items()}
        return project | files | finish_models()

    return finish


def _project_files(spec: Spec, package: Package, name: str) -> dict[str, str]:
    return project_files(
        spec,
        package,
        name,
        summary=f"Typed frames of the {spec.protocol.name} protocol",
        dependencies=["pydantic>=2.12,<3"],
        extras={"strategies": ["hypothesis>=6.148.7"], "websockets": ["websockets>=15"]},
        more=environment("python/package").get_template("modules.md.jinja").render(module=name),
    )


def _other_files(
    spec: Spec, modules: Mapping[str, Module], homes: Mapping[str, str]
) -> dict[str, str]:
    """All but the models. The templates write black's layout themselves, which is far quicker."""
    templates = environment(
        "python/package",
        docstring=docstring,
        imports=imports,
        literal=literal,
        bracketed=bracketed,
        frame_class=partial(frame_class, spec),
    )

    def render(template: str, **context: object) -> str:
        return templates.get_template(f"{template}.jinja").render(context)

    files = {path: runtime_module(path) for path in _FIXED} | transport_modules()
    files["formats.py"] = render("formats.py", formats=FORMAT_TYPES, checked=CHECKED_FORMATS)
    unrecognized = {direction: unrecognized_classes(spec, direction) for direction in DIRECTIONS}
    context = {
        "spec": spec,
        "modules": modules,
        "homes": homes,
        "entry": partial(entry, spec),
        "overload_ending": partial(overload_ending, spec, homes),
        "overload_imports": partial(overload_imports, spec, homes),
        "forgiving": forgiving,
        "mapping": mapping,
        "topic_patterns": partial(topic_patterns, spec),
        "layout_attributes": layout_attributes,
        "unrecognized": unrecognized,
        "unrecognized_names": sorted({n for each in unrecognized.values() for n in each.values()}),
    }
    for path in _FROM_THE_SPEC:
        files[path] = render(path, **context)
    return files | {"py.typed": "", **emit_client(spec, homes), **emit_strategies(spec)}


TARGET = Target(emit, problems, start)

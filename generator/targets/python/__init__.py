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
from .pruning import pruned
from .registry import (
    entry,
    mapping,
    overload_ending,
    overload_imports,
    topic_patterns,
    unrecognized_classes,
)
from .runtime import features, runtime_modules
from .source import bracketed, docstring, imports, literal
from .strategies import emit as emit_strategies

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
    plans = {f"models/{k}.py": plan_module(spec, v, homes, by_call) for k, v in modules.items()}
    finish_models = start_modules(plans)

    def finish() -> dict[str, str]:
        files = _other_files(spec, modules, homes)
        # The plans know what the models will import, so pruning need not wait for them.
        users = files | {path: imports(plan.imports) for path, plan in plans.items()}
        files |= pruned(_runtime(), features(spec), users) | finish_models()
        return project | {f"{name}/{path}": text for path, text in files.items()}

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


def _runtime() -> dict[str, str]:
    template = environment("python/package").get_template("formats.py.jinja")
    formats = template.render(formats=FORMAT_TYPES, checked=CHECKED_FORMATS)
    return runtime_modules() | {"formats.py": formats}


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
    files = {
        path: templates.get_template(f"{path}.jinja").render(context) for path in _FROM_THE_SPEC
    }
    return files | {"py.typed": "", **emit_client(spec, homes), **emit_strategies(spec)}


TARGET = Target(emit, problems, start)

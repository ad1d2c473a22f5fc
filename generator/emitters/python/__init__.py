"""The Python package: pydantic models, the codec, the registries, the client and the strategies."""

from functools import partial

from ...model.formats import CHECKED_FORMATS
from ...model.reading import forgiving
from ...model.spec import Spec
from ...model.types import ObjectType
from ...rendering import environment
from ..classes import class_name, frame_class
from .annotations import FORMAT_TYPES
from .apart import kept_apart
from .client import emit as emit_client
from .datamodel import write_module
from .distribution import distribution_name, distribution_version
from .formatting import format_python
from .layout import lay_out, returned_names
from .models import plan_module
from .names import layout_attributes, package_name, problems
from .runtime import runtime_module
from .source import docstring
from .strategies import emit as emit_strategies

__all__ = ["emit", "problems"]

# These say nothing of the spec, and are already in black's form.
_FIXED = (
    *("base.py", "codec.py", "errors.py", "exactness.py", "format_text.py", "messages.py"),
    *("choosing.py", "leniency.py", "scalars.py", "unions.py", "validators.py"),
    *("models/__init__.py",),
)
_FROM_THE_SPEC = ("__init__.py", "frames.py", "registry.py", "registry_types.py")


def emit(spec: Spec) -> dict[str, str]:
    templates = environment(
        "python/package",
        docstring=docstring,
        literal=repr,
        class_name=class_name,
        frame_class=partial(frame_class, spec),
    )
    modules = lay_out(spec)
    homes = {each.name: home for home, module in modules.items() for each in module.definitions}

    def render(template: str, **context: object) -> str:
        return templates.get_template(f"{template}.jinja").render(context)

    files = {path: runtime_module(path) for path in _FIXED}
    files["formats.py"] = render("formats.py", formats=FORMAT_TYPES, checked=CHECKED_FORMATS)
    context = {
        "spec": spec,
        "modules": modules,
        "homes": homes,
        "returns": returned_names(spec),
        "forgiving": forgiving,
        "is_object": lambda type_: isinstance(spec.resolve(type_), ObjectType),
        "event_attributes": layout_attributes(spec.framings["event"]),
    }
    for path in _FROM_THE_SPEC:
        files[path] = format_python(render(path, **context))
    apart = kept_apart(modules)
    for home, module in modules.items():
        source = write_module(plan_module(spec, module, homes, apart))
        files[f"models/{home}.py"] = format_python(source)
    files |= {"py.typed": "", **emit_client(spec, homes), **emit_strategies(spec)}
    protocol = spec.protocol
    return {
        **{f"{package_name(protocol)}/{path}": text for path, text in files.items()},
        "pyproject.toml": render(
            "pyproject.toml",
            protocol=protocol,
            package=package_name(protocol),
            distribution=distribution_name(protocol),
            version=distribution_version(protocol),
        ),
    }

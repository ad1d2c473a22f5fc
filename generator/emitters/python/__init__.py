"""The Python package: pydantic models, the codec, the registries and the strategies."""

import ast
from collections import defaultdict
from functools import partial

from ...model.formats import CHECKED_FORMATS
from ...model.reading import forgiving
from ...model.spec import Spec
from ...model.types import ObjectType
from ...rendering import environment
from ..classes import class_name, frame_class
from .annotations import FORMAT_TYPES
from .distribution import distribution_name, distribution_version
from .formatting import format_python
from .layout import Module, lay_out, returned_names
from .models import RUNTIME_NAMES, ModuleBody
from .names import layout_attributes, package_name, problems
from .runtime import runtime_module
from .source import docstring
from .strategies import emit as emit_strategies

__all__ = ["emit", "problems"]

# These say nothing of the spec, and are already in black's form.
_FIXED = (
    *("base.py", "codec.py", "errors.py", "exactness.py", "format_text.py", "messages.py"),
    *("unions.py", "models/__init__.py"),
)
_FROM_THE_SPEC = ("__init__.py", "frames.py", "registry.py", "registry_types.py")
_LIBRARY_NAMES = {
    "typing": ("Annotated", "Any", "Literal", "TypeAlias"),
    "pydantic": ("Field",),
    "typing_extensions": ("TypeAliasType",),
    "..base": ("WireModel",),
}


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
    for home, module in modules.items():
        writer = ModuleBody(spec, module.definitions)
        body = "\n".join(writer.statements())
        imports = _imports(module, body, homes, writer.local)
        source = render("models/module.py", titles=module.titles, imports=imports, body=body)
        files[f"models/{home}.py"] = format_python(source)
    files |= {"py.typed": "", **emit_strategies(spec)}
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


def _imports(
    module: Module, body: str, homes: dict[str, str], local: dict[str, str]
) -> dict[str, list[str]]:
    """Names to import, by module, in isort's order."""
    mentioned = _names_in(body)
    libraries = {
        library: [name for name in names if name in mentioned]
        for library, names in _LIBRARY_NAMES.items()
    }
    for source, names in RUNTIME_NAMES.items():
        libraries[source] = [
            name if local[name] == name else f"{name} as {local[name]}"
            for name in names
            if local[name] in mentioned
        ]
    siblings: dict[str, list[str]] = defaultdict(list)
    used = {name for definition in module.definitions for name in definition.uses}
    foreign = used - {definition.name for definition in module.definitions}
    for name in sorted(foreign, key=lambda name: (homes[name], name.lower(), name)):
        siblings[f".{homes[name]}"].append(name)
    return {source: names for source, names in (libraries | siblings).items() if names}


def _names_in(source: str) -> set[str]:
    names = set()
    # Unlike `ast.walk`, this passes over docstrings and what is below a name: half the nodes.
    pending: list[ast.AST] = [*ast.parse(source).body]
    for node in pending:
        match node:
            case ast.Name(id=name):
                names.add(name)
            case ast.Constant() | ast.Expr():
                pass
            case ast.Call(func=ast.Name(id="TypeAliasType"), args=[_, ast.Constant(str(quoted))]):
                names.add("TypeAliasType")
                pending.append(ast.parse(quoted, mode="eval"))
            case _:
                pending += ast.iter_child_nodes(node)
    return names

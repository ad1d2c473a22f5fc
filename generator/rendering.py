"""Jinja over the packaged templates."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined


def environment(folder: str, **filters: Callable[..., object]) -> Environment:
    """The templates of one output. Escaping differs by language, so it is a filter's job."""
    templates = Environment(
        loader=PackageLoader("wiresmith.templates", folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(filters)
    return templates

"""Jinja over the packaged templates."""

from collections.abc import Callable

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket


class _Compiled(BytecodeCache):
    """Spares each save under `--watch` compiling the templates. Jinja notices an edited one."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()


def environment(folder: str, **filters: Callable[..., object]) -> Environment:
    """The templates of one output. Escaping differs by language, so it is a filter's job."""
    templates = Environment(
        loader=PackageLoader("wiresmith.templates", folder),
        bytecode_cache=_COMPILED,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(filters)
    return templates

"""Jinja over the packaged templates."""

from base64 import b64decode, b64encode
from collections.abc import Callable

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from ..output.cache import lookup, store


class _Compiled(BytecodeCache):
    """Spares each run compiling the templates. Jinja notices an edited one, and another Python."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(b64decode(lookup("jinja2", bucket.key) or ""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        store("jinja2", bucket.key, b64encode(bucket.bytecode_to_string()).decode())


def environment(folder: str, **filters: Callable[..., object]) -> Environment:
    """The templates of one output. Escaping differs by language, so it is a filter's job."""
    templates = Environment(
        loader=PackageLoader("wiresmith.templates", folder),
        bytecode_cache=_Compiled(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(filters)
    return templates

"""A project's own target: its Jinja templates, rendered over `model.json` in a sandbox.

A template is given only plain data, and can load only what `read_folder` has read. It writes
nothing: its text goes to the writer, as any target's does.
"""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from traceback import walk_tb
from typing import Any

import msgspec
from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from ...errors import SpecError, WiresmithError, printable, quoted
from ...loader.read.text import decode
from ...model.spec import Spec
from ...output.manifest import INSIDE, MANIFEST
from ..classes import class_clashes
from ..model.document import document
from ..model.types import copied
from ..target import Files, Package, Target
from ..template_folder import SUFFIX, read_folder
from .filters import FILTERS, fail

MAX_OUTPUT_BYTES = 64 * 2**20
_TOO_LONG = f"the target's output is over the limit of {MAX_OUTPUT_BYTES >> 20} MiB"
_MAX_POWER_BITS = 4096


class _Undefined(StrictUndefined):
    # Or a list that holds one would be printed as `[Undefined]`.
    __repr__ = StrictUndefined.__str__


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """Refuses a huge result before the time and memory are spent on it."""
        for repeated, count in ((left, right), (right, left)):
            is_repeat = isinstance(repeated, str | list | tuple) and isinstance(count, int)
            if is_repeat and len(repeated) * count > MAX_OUTPUT_BYTES:
                fail(_TOO_LONG)
        is_power = operator == "**" and isinstance(left, int) and isinstance(right, int)
        if is_power and (left.bit_length() - 1) * right > _MAX_POWER_BITS:
            fail(f"the power is over the limit of 2 ** {_MAX_POWER_BITS}")
        return super().call_binop(context, operator, left, right)


def emit(spec: Spec, package: Package) -> Files:
    assert package.templates
    folder, sources = package.templates, read_folder(package.templates)
    settings = copied(package, "name license repository authors header")
    variables = msgspec.json.encode({**document(spec), "package": settings})
    files, room = {}, MAX_OUTPUT_BYTES
    for name in _outputs(folder, sources):
        # Each has its own copy of the variables, since a template can change them.
        sandbox = _sandbox(folder, sources, msgspec.json.decode(variables))
        try:
            content = _render(sandbox, name, room)
        except SpecError as error:
            raise WiresmithError(str(error)) from None
        except Exception as error:
            raise WiresmithError(_explained(error, folder, name, sources)) from None
        files[name.removesuffix(SUFFIX)] = content.decode()
        room -= len(content)
    return files


def _outputs(folder: Path, sources: Mapping[str, bytes]) -> list[str]:
    names = [name for name in sources if name.endswith(SUFFIX)]
    if not names:
        raise WiresmithError(f"{printable(folder)}: no file here is named *{SUFFIX}")
    taken = {MANIFEST, *(str(each) for name in names for each in PurePosixPath(name).parents)}
    for name in names:
        if (path := name.removesuffix(SUFFIX)) in taken or not INSIDE.fullmatch(path):
            reason = f"its output cannot be named {quoted(path)}; rename it"
            raise WiresmithError(f"{printable(folder / name)}: {reason}")
    return names


def _sandbox(folder: Path, sources: Mapping[str, bytes], variables: dict[str, Any]) -> _Sandbox:
    def load(name: str) -> tuple[str, str, None]:
        name = str(PurePosixPath(name))
        if name not in sources:
            raise TemplateNotFound(name, f"the folder of templates has no file {quoted(name)}")
        file = (folder / name).as_posix()
        return decode(file, sources[name]).text, file, None

    sandbox = _Sandbox(
        loader=FunctionLoader(load),
        undefined=_Undefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    # These two would give another output on each run.
    del sandbox.filters["random"], sandbox.globals["lipsum"]
    sandbox.filters.update(FILTERS)
    # As globals, so that an imported macro sees them too.
    sandbox.globals.update(variables, fail=fail)
    return sandbox


def _render(sandbox: _Sandbox, name: str, room: int) -> bytearray:
    content, chunks = bytearray(), sandbox.get_template(name).generate()
    for chunk in chunks:
        try:
            content += chunk.encode()
            if len(content) > room:
                fail(_TOO_LONG)
        except ValueError as error:
            # Raised again inside the template, the error gets the line that wrote this chunk.
            chunks.throw(error)  # type: ignore[attr-defined]
    return content


def _explained(error: Exception, folder: Path, name: str, sources: Mapping[str, bytes]) -> str:
    """Jinja rewrites a traceback, so that it has the templates' own files and lines."""
    files = {(folder / each).as_posix() for each in sources}
    frames = ((frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__))
    places = [f"{file}:{line}" for file, line in frames if file in files]
    first, *_ = places = places or [f"{(folder / name).as_posix()}:1"]
    reason = error.message if isinstance(error, TemplateSyntaxError) else str(error)
    if isinstance(error, RecursionError):
        reason = "nested too deeply; does a macro or an include call itself without end?"
    caller = "" if first == places[-1] else f" (reached from {first})"
    return printable(f"{places[-1]}: {reason or type(error).__name__}{caller}")


TARGET = Target(emit, class_clashes)

"""What a project's templates have beyond Jinja's own."""

import json
import re
from collections.abc import Callable
from typing import NoReturn

from jinja2 import Undefined

from ...casing import snake_case
from ...errors import printable
from ..model.names import pascal

# JSON allows these in a string, but some compilers refuse them, or read them as a line break.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]")


def fail(reason: str) -> NoReturn:
    raise ValueError(reason)


def literal(value: object) -> str:
    """As JSON, whose strings, numbers and booleans most languages read alike."""
    text = json.dumps(value, ensure_ascii=False, default=_not_json)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _not_json(value: object) -> NoReturn:
    # Jinja raises its own error, which names the value, when one that is undefined is made text.
    fail(str(value) if isinstance(value, Undefined) else "not a JSON value; is `| list` missing?")


def comment(text: object, mark: str = "//") -> str:
    """Each line after the mark, such that none can end the comment or swallow the next line."""
    safe = str(text).replace("\ufeff", "").expandtabs()
    safe = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", safe) if "*" in mark else safe
    lines = [f"{mark} {printable(line)}".rstrip() for line in safe.splitlines()]
    # C joins a line that ends in a backslash to the next, and Java reads `\u000a` as a line break.
    lines = [f"{line} ." if line.endswith("\\") else line for line in lines]
    return re.sub(r"\\+u", r"\\\\u", "\n".join(lines))


def _camel(name: object) -> str:
    joined = pascal(str(name))
    return joined[:1].lower() + joined[1:]


FILTERS: dict[str, Callable[..., str]] = {
    "snake": lambda name: snake_case(str(name)),
    "pascal": lambda name: pascal(str(name)),
    "camel": _camel,
    "literal": literal,
    "comment": comment,
}

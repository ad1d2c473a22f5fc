"""Black's layout for generated Python."""

from functools import lru_cache

from black import format_str
from black.mode import Mode, TargetVersion


@lru_cache(maxsize=4096)
def format_python(source: str) -> str:
    return format_str(source, mode=Mode({TargetVersion.PY311}))

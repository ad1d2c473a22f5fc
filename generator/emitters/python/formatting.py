"""Black's layout for generated Python."""

from ...cache import disk_cached

_OLDEST_PYTHON = "PY311"


def format_python(source: str) -> str:
    def run_black() -> str:
        from black import format_str
        from black.mode import Mode, TargetVersion

        return format_str(source, mode=Mode({TargetVersion[_OLDEST_PYTHON]}))

    return disk_cached("black", f"{_OLDEST_PYTHON}\n{source}", run_black)

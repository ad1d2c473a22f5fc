"""Text to YAML events, from either of ruamel's two parsers.

The C parser is many times faster, but refuses `:` and `?` in unquoted text inside `{ }` or `[ ]`,
which YAML 1.2 allows. The pure parser takes those, but refuses tabs that the C one takes. So the
pure one reads only the files that the C one refuses at such a character.
"""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, StreamMark


def read_events(text: str, pure: bool) -> Iterator[Any]:
    """Raises nothing but `MarkedYAMLError`."""
    mark = StreamMark("", 0, 0, 0)
    try:
        for event in YAML(typ="safe", pure=pure).parse(text):
            mark = event.end_mark
            yield event
    except MarkedYAMLError:
        raise
    # Odd escapes and directives raise anything from OverflowError to AssertionError.
    except Exception as error:
        problem = "an escape, tag or directive after this cannot be read"
        raise MarkedYAMLError(problem=problem, problem_mark=mark) from error


def needs_pure_parser(text: str, error: MarkedYAMLError) -> bool:
    return text.startswith((":", "?"), error.problem_mark.index)

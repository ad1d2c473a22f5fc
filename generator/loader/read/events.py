"""Text to YAML events, from either of ruamel's two parsers, and the wording of their errors.

The C parser is many times faster, but refuses two things that people write: `:` and `?` in unquoted
text inside `{ }` or `[ ]`, and an emoji spelt as two escapes, as in JSON. The pure parser takes
those, but refuses tabs that the C one takes. So it reads only files that the C one refuses there.
"""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, StreamMark
from ruamel.yaml.events import ScalarEvent

UNPAIRED_SURROGATE = "unpaired surrogate escape"
_ONLY_PURE_TAKES = re.compile(r"[:?]|(?<=\\u)[dD][89a-fA-F]")
# The parser's words, what the text near it holds, and the usual cause.
_HINTS = (
    ("expected ','", r"[\w>)]\[\]", 'inside { } or [ ], quote a list type: "T[]"'),
    ("", r"^ *\t", "indent with spaces, not tabs"),
    ("'\\t'", "", "replace the tab with a space"),
    ("", "^```", "remove the Markdown fence"),
    ("", "\xa0", "replace the no-break space (U+00A0) with a plain one"),
    ("mapping values", "", "check the indentation, and quote text that holds ': '"),
    (UNPAIRED_SURROGATE, "", "write the character itself, or as \\U and eight digits"),
    ("escape", "", "for a plain backslash, use single quotes"),
    ("", r": +[\[{`@%*&!|>\"'].*\Z", "quote the whole text if it starts with punctuation"),
)


def read_events(text: str, pure: bool) -> Iterator[Any]:
    """Raises nothing but `MarkedYAMLError`."""
    mark = StreamMark("", 0, 0, 0)
    try:
        for event in YAML(typ="safe", pure=pure).parse(text):
            if pure and isinstance(event, ScalarEvent):
                _join_surrogates(event)
            mark = event.end_mark
            yield event
    except MarkedYAMLError:
        raise
    # Odd escapes and directives raise anything from OverflowError to AssertionError.
    except Exception as error:
        problem = "an escape, tag or directive after this cannot be read"
        raise MarkedYAMLError(problem=problem, problem_mark=mark) from error


def _join_surrogates(event: Any) -> None:
    try:
        event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError as error:
        raise MarkedYAMLError(problem=UNPAIRED_SURROGATE, problem_mark=event.start_mark) from error


def needs_pure_parser(text: str, error: MarkedYAMLError) -> bool:
    return bool(_ONLY_PURE_TAKES.match(text, error.problem_mark.index))


def syntax_message(text: str, error: MarkedYAMLError) -> str:
    """The YAML parser's complaint, and its usual cause if there is one."""
    problem, line = str(error.problem), error.problem_mark.line
    # The parser may notice a fault only on the line after it.
    near = "\n".join(text.split("\n")[max(line - 1, 0) : line + 1])
    message = f"invalid YAML: {problem}"
    if error.context_mark and error.context_mark.line != line:
        message += f" {error.context} that starts on line {error.context_mark.line + 1}"
    for words, sign, hint in _HINTS:
        if words in problem and re.search(sign, near, re.M):
            return f"{message}; {hint}"
    return message

"""What the spec's parser and the importer's share: decoding, and the wording of syntax errors."""

import re

from ruamel.yaml.error import MarkedYAMLError

from ...errors import Position

MAX_ALIASED_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 32
"""Towards that limit, a text counts as one more value for each this many characters."""
TOO_MANY_ALIASES = f"aliases repeat more than the limit of {MAX_ALIASED_VALUES:,} values"
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
"""The characters that a spec cannot hold, even as escapes."""
SURROGATE = re.compile("[\ud800-\udfff]")
SURROGATE_HINT = "write the character itself, or as \\U and eight digits"
TEXT_TAGS = ("!", "tag:yaml.org,2002:str")

# The parser's words, what the text near it holds, and the usual cause.
_HINTS = (
    ("expected ','", r"[\w>)]\[\]", 'inside { } or [ ], quote a list type: "T[]"'),
    ("", r"^ *\t", "indent with spaces, not tabs"),
    ("'\\t'", "", "replace the tab with a space"),
    ("", "^```", "remove the Markdown fence"),
    ("", "\xa0", "replace the no-break space (U+00A0) with a plain one"),
    ("mapping values", "", "check the indentation, and quote text that holds ': '"),
    ("Unicode", r"\\u[dD][89abAB]", SURROGATE_HINT),
    ("escape", "", "for a plain backslash, use single quotes"),
    ("", r": +[\[{`@%*&!|>\"'].*\Z", "quote the whole text if it starts with punctuation"),
)


class Unreadable(Exception):
    def __init__(self, position: Position, message: str) -> None:
        self.position, self.message = position, message


def decode(file: str, content: bytes, forbidden: re.Pattern[str] = CONTROL) -> str:
    """UTF-8 text with no byte order mark, whose lines end in line feeds. Raises `Unreadable`."""
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        message = f"byte 0x{error.object[error.start]:02X} is not UTF-8; save the file as UTF-8"
        raise Unreadable(Position.after(file, before), message) from error
    if found := forbidden.search(text):
        message = f"{control_message(found[0])}; remove it, and save the file as UTF-8"
        raise Unreadable(Position.after(file, text[: found.start()]), message)
    return text


def control_message(character: str) -> str:
    return f"the control character U+{ord(character):04X} is not allowed"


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

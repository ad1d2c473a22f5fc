"""The parser for the portable part of ECMA-262's patterns, in unicode mode."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NoReturn

from . import charsets
from .anchors import END, START, Anchored, PatternError, either, joined, plain, repeated
from .language import Chars, Ranges

MAX_LENGTH = 4000
MAX_NESTING = 30
MAX_REPEAT = 10_000

_SYNTAX = r"^$\.*+?()[]{}|"
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_QUANTIFIERS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
# A class that Rust reads as ECMA-262 does: no nesting, no set operator, only common escapes.
_COMMON_MEMBER = r"(?:[^\\\[\]\-\x00-\x1f]|\\[-^$\\.*+?()\[\]{}|tnr])"
_COMMON_CLASS = re.compile(
    rf"\[(?!.*(?:&&|~~|--))\^?+(?![:\]])-?(?:{_COMMON_MEMBER}(?:-{_COMMON_MEMBER})?)*-?\]"
)


@dataclass(frozen=True)
class Parsed:
    strings: Anchored
    portable: str


def parse(pattern: str) -> Parsed:
    if len(pattern) > MAX_LENGTH:
        raise PatternError(f"the pattern has {len(pattern)} characters; the limit is {MAX_LENGTH}")
    if re.search("[\ud800-\udfff]", pattern):
        raise PatternError("the pattern holds a lone surrogate; write the character itself")
    return _Parser(pattern).whole()


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0
        self.group_names: set[str] = set()

    def refuse(self, reason: str, at: int) -> NoReturn:
        raise PatternError(f"{reason} (at character {at + 1} of the pattern)")

    def take(self, expression: str) -> re.Match[str] | None:
        found = re.compile(expression, re.DOTALL).match(self.pattern, self.at)
        if found:
            self.at = found.end()
        return found

    def whole(self) -> Parsed:
        parsed = self.alternatives(0)
        if self.at < len(self.pattern):
            self.refuse(r"')' closes nothing; write '\)' for the character", self.at)
        return parsed

    def alternatives(self, depth: int) -> Parsed:
        options = [self.terms(depth)]
        while self.take(r"\|"):
            options.append(self.terms(depth))
        spelling = "|".join(option.portable for option in options)
        return Parsed(either([option.strings for option in options]), spelling)

    def terms(self, depth: int) -> Parsed:
        terms = []
        while not self.take(r"(?=[|)]|\Z)"):
            if anchor := self.take("[$^]"):
                terms.append(Parsed(START if anchor[0] == "^" else END, anchor[0]))
            else:
                terms.append(self.quantified(self.atom(depth)))
        spelling = "".join(term.portable for term in terms)
        return Parsed(joined([term.strings for term in terms]), spelling)

    def quantified(self, atom: Parsed) -> Parsed:
        found = self.take(r"(?:([*+?])|\{([0-9]+)(?:,([0-9]*))?\})\??")
        if not found:
            return atom
        if found[1]:
            low, high = _QUANTIFIERS[found[1]]
        else:
            low, high = int(found[2]), None if found[3] == "" else int(found[3] or found[2])
        if high is not None and high < low:
            self.refuse(f"the counts of '{found[0]}' are out of order", found.start())
        if max(low, high or 0) > MAX_REPEAT:
            reason = f"a repeat may count to {MAX_REPEAT}; for more, use min_length or max_length"
            self.refuse(reason, found.start())
        # Some Rust engines refuse to repeat a group that holds no character.
        if not atom.portable.replace("(?:", "").strip("()|^$"):
            return Parsed(repeated(atom.strings, low, high), atom.portable if low else "")
        return Parsed(repeated(atom.strings, low, high), atom.portable + found[0])

    def atom(self, depth: int) -> Parsed:
        start, first = self.at, self.pattern[self.at]
        self.at += 1
        if first == "(":
            return self.group(depth + 1, start)
        if first in "*+?":
            self.refuse(f"'{first}' has nothing to repeat; write '\\{first}' to match it", start)
        if first in "{}]":
            self.refuse(f"'{first}' stands alone; write '\\{first}' to match it", start)
        if first == "[":
            ranges = self.bracketed(start)
        elif first == ".":
            ranges = charsets.DOT
        else:
            ranges = _as_ranges(self.escape(in_class=False) if first == "\\" else ord(first))
        ranges, written = charsets.charset(ranges), self.pattern[start : self.at]
        is_common = (written > "~" and written.isalpha()) or _COMMON_CLASS.fullmatch(written)
        return Parsed(plain(Chars(ranges)), written if is_common else charsets.spell(ranges))

    def group(self, depth: int, start: int) -> Parsed:
        if depth > MAX_NESTING:
            self.refuse(f"groups may nest {MAX_NESTING} deep", start)
        if self.take(r"\?<?[=!]"):
            self.refuse("lookahead and lookbehind are not portable", start)
        opening = "(?:" if self.take(r"\?:") else "("
        if opening == "(" and (named := self.take(r"\?<([^>]*)>")):
            if not named[1].replace("$", "_").isidentifier() or named[1] in self.group_names:
                self.refuse("a group's name must be an identifier, used once", start)
            self.group_names.add(named[1])
        elif opening == "(" and self.take(r"\?"):
            if self.take(r"[-imsxuaLU]+[:)]"):
                self.refuse("flags are not portable; for either case, write '[Aa]'", start)
            self.refuse("unknown kind of group; write '(...)', '(?:...)' or '(?<name>...)'", start)
        inner = self.alternatives(depth)
        if not self.take(r"\)"):
            self.refuse(r"'(' is never closed; write '\(' for the character", start)
        return Parsed(inner.strings, f"{opening}{inner.portable})")

    def bracketed(self, start: int) -> Ranges:
        negated = bool(self.take(r"\^"))
        ranges: list[tuple[int, int]] = []
        while not self.take(r"\]"):
            at, low = self.at, self.member(start)
            if not self.take(r"-(?!\])"):
                ranges += _as_ranges(low)
                continue
            high = self.member(start)
            if not (isinstance(low, int) and isinstance(high, int)):
                self.refuse(r"a range needs a character at each end; write '\-' for a dash", at)
            if low > high:
                self.refuse(f"the range {self.pattern[at : self.at]!r} is out of order", at)
            ranges.append((low, high))
        return charsets.charset(ranges, negated)

    def member(self, start: int) -> int | Ranges:
        found = self.take(".")
        if not found:
            self.refuse(r"'[' is never closed; write '\[' for the character", start)
        return self.escape(in_class=True) if found[0] == "\\" else ord(found[0])

    def escape(self, in_class: bool) -> int | Ranges:
        """What follows a backslash: a code point, or a set."""
        start = self.at - 1
        if found := self.take(r"u([Dd][89ABab][0-9A-Fa-f]{2})\\u([Dd][C-Fc-f][0-9A-Fa-f]{2})"):
            return ord(bytes.fromhex(found[1] + found[2]).decode("utf-16-be"))
        if found := self.take(r"x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|u\{([0-9A-Fa-f]+)\}"):
            code = int(found[1] or found[2] or found[3], 16)
            if code > 0x10FFFF:
                self.refuse("no character lies past U+10FFFF", start)
            return code
        if found := self.take("c([A-Za-z])"):
            return ord(found[1]) % 32
        if self.take("0(?![0-9])"):
            return 0
        if not (found := self.take(".")):
            self.refuse(r"the pattern ends in a backslash; write '\\' for the character", start)
        letter = found[0]
        if letter in charsets.CLASS_ESCAPES:
            return charsets.CLASS_ESCAPES[letter]
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if in_class and letter == "b":
            return 8
        if letter in _SYNTAX or letter == "/" or (in_class and letter == "-"):
            return ord(letter)
        self.refuse(_why_no_escape(letter), start)


def _as_ranges(member: int | Ranges) -> Ranges:
    return ((member, member),) if isinstance(member, int) else member


def _why_no_escape(letter: str) -> str:
    if letter in "123456789k":
        return "back-references are not portable"
    if letter in "bB":
        return f"the word boundary '\\{letter}' is not portable"
    if letter in "pP":
        return f"'\\{letter}' is not portable; list the characters in a class such as '[A-Za-z]'"
    advice = {
        "A": "'^'",
        "Z": "'$'",
        "z": "'$'",
        "0": r"a code as '\x07'",
        "x": r"a code as '\x41'",
        "u": r"a code as '\u00E9' or '\u{1F600}'",
    }.get(letter, f"{letter!r} without the backslash")
    return f"JavaScript refuses this escape in unicode mode; write {advice}"

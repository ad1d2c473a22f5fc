"""Sets of characters: ECMA-262's named ones, and their spelling for Rust's regex crate."""

from collections.abc import Iterable

from .language import Ranges

_LAST = 0x10FFFF
# No string on the wire holds one, so no set does.
_SURROGATES = (0xD800, 0xDFFF)
_SHORT_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r"}


def _gaps(ranges: Iterable[tuple[int, int]]) -> Ranges:
    gaps, start = [], 0
    for low, high in sorted([*ranges, _SURROGATES, (_LAST + 1, _LAST + 1)]):
        if low > start:
            gaps.append((start, low - 1))
        start = max(start, high + 1)
    return tuple(gaps)


def charset(ranges: Iterable[tuple[int, int]], negated: bool = False) -> Ranges:
    """These ranges, or all others, sorted and merged."""
    return _gaps(ranges) if negated else _gaps(_gaps(ranges))


def _named(*spans: str) -> Ranges:
    return charset((ord(span[0]), ord(span[-1])) for span in spans)


EVERYTHING = charset((), negated=True)
DOT = charset(_named("\n", "\r", "\u2028\u2029"), negated=True)
CLASS_ESCAPES = {
    "d": _named("09"),
    "w": _named("09", "AZ", "az", "_"),
    "s": _named("\t\r", "\u2000\u200a", "\u2028\u2029", *" \xa0\u1680\u202f\u205f\u3000\ufeff"),
}
CLASS_ESCAPES |= {
    letter.upper(): charset(ranges, negated=True) for letter, ranges in CLASS_ESCAPES.items()
}


def _spell_character(code: int, special: str) -> str:
    character = chr(code)
    if character in special:
        return f"\\{character}"
    if character in _SHORT_ESCAPES:
        return _SHORT_ESCAPES[character]
    # What else is printable depends on Python's version, and the output must not.
    return character if " " <= character <= "~" or code > 0xFFFF else f"\\u{code:04X}"


def spell(ranges: Ranges) -> str:
    """An atom that matches this set, in Rust and in ECMA-262 alike."""
    if ranges in ((), EVERYTHING):
        return r"[\s\S]" if ranges else r"[^\s\S]"
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _spell_character(ranges[0][0], r"^$\.*+?()[]{}|")
    negated = ranges[-1][1] == _LAST and ranges[0][0] == 0
    spans = (
        "-".join(_spell_character(code, r"^\[]-") for code in sorted({low, high}))
        for low, high in charset(ranges, negated)
    )
    return f"[{'^' * negated}{''.join(spans)}]"

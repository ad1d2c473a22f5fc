import itertools
import random

import jsonschema_rs
import pytest
import regress

from support.oracle import ecma_regex
from wiresmith.patterns import (
    Chars,
    Choice,
    PatternError,
    Repeat,
    Sequence,
    check,
    matches,
    portable,
    shortest_match,
    whole_string,
)
from wiresmith.patterns.language import Speller, members

SHORT_TEXTS = ["".join(each) for n in range(5) for each in itertools.product("abc", repeat=n)]
TOKENS = r"""
    a b z 0 é 😀 - - & && ~~ : / # , [ [ [^ ] ] ] ( ) (?: (?<n> | ^ $ . * + ? {2} {1,} { } \d \D \w
    \W \s \S \- \/ \. \\ \[ \] \^ \n \v \0 \cJ \x41 \u00e9 \u{1F600} \uD83D\uDE00 \_ \e
""".split()
TOKENS += [" ", "\n"]
CHARACTERS = "abzA0_é😀-&~:/#,[]^.\\ \n\r\v\0\x85\xa0\ufeff\u2028\u0663"


def ecma_matches(pattern, text):
    return ecma_regex(pattern).find(text) is not None


def ends(node, text, starts):
    """Where in the text a match of the node can end: the plain meaning of the tree."""
    match node:
        case Chars(ranges):
            inside = (at for at in starts if at < len(text))
            return {at + 1 for at in inside if any(a <= ord(text[at]) <= b for a, b in ranges)}
        case Sequence(items):
            for item in items:
                starts = starts and ends(item, text, starts)
            return starts
        case Choice(options):
            return set().union(*(ends(option, text, starts) for option in options))
        case Repeat(item, low, high):
            found = set()
            for count in range(1 + (low + len(text) if high is None else high)):
                found |= starts if count >= low else set()
                starts = starts and ends(item, text, starts)
            return found


def random_pattern(rng, depth=2):
    def term():
        if rng.random() < 0.25:
            return rng.choice("^$")
        nest = depth and rng.random() < 0.4
        atom = f"({random_pattern(rng, depth - 1)})" if nest else rng.choice(["a", "b", "[^a]"])
        return atom + rng.choice(["", "", "", "*", "+?", "?", "{2}", "{3}", "{2,}", "{0,2}", "{0}"])

    options = range(rng.choice([1, 1, 2]))
    return "|".join("".join(term() for _ in range(rng.randint(0, 3))) for _ in options)


# Try new seeds under a memory limit: on some nested loops that may be empty, regress never ends.
@pytest.mark.parametrize("seed", range(4))
def test_structure_means_what_it_means_in_javascript(seed):
    rng = random.Random(seed)
    for _ in range(60):
        pattern = rng.choice(["{}", "^(?:{})$"]).format(random_pattern(rng))
        tree = whole_string(pattern)
        rust = jsonschema_rs.validator_for({"pattern": portable(pattern)})
        matching = [text for text in SHORT_TEXTS if ecma_matches(pattern, text)]
        for text in rng.sample(SHORT_TEXTS, 25) + SHORT_TEXTS[:4]:
            verdicts = matches(pattern, text), len(text) in ends(tree, text, {0})
            assert {*verdicts, rust.is_valid(text)} == {text in matching}, (pattern, text)
        speller = Speller(tree, 4)
        assert members(speller.lengths) == sorted({len(text) for text in matching}), pattern
        for length in members(speller.lengths):
            text = speller.spell(length, rng.randrange)
            assert len(text) == length and ecma_matches(pattern, text), (pattern, text)
        for least in range(5):
            found = shortest_match(pattern, least, 4)
            expected = min((len(text) for text in matching if len(text) >= least), default=None)
            assert (None if found is None else len(found)) == expected, (pattern, least)


@pytest.mark.parametrize("seed", range(4))
def test_syntax_means_what_it_means_in_javascript(seed):
    rng = random.Random(seed)
    for _ in range(500):
        body = "".join(rng.choices(TOKENS, k=rng.randint(1, 5)))
        pattern = rng.choice(["{}", "^[{}]$", "^[^{}]$"]).format(body)
        try:
            ecma_regex(pattern)
        except regress.RegressError:
            with pytest.raises(PatternError):
                check(pattern)
            continue
        rust = jsonschema_rs.validator_for({"pattern": portable(pattern)})
        tree = whole_string(pattern)
        for text in [*CHARACTERS, shortest_match(pattern) or ""]:
            verdicts = {
                matches(pattern, text),
                rust.is_valid(text),
                ecma_matches(portable(pattern), text),
                len(text) in ends(tree, text, {0}),
            }
            assert verdicts == {ecma_matches(pattern, text)}, (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "spelling"),
    [
        (r"^[0-9]{4}$", r"^[0-9]{4}$"),
        (r"^\+[a-z0-9_.-]+?(x|é)$", r"^\+[a-z0-9_.-]+?(x|é)$"),
        (r"^\d\D$", r"^[0-9][^0-9]$"),
        (r"(?<area>\w)\/", r"([0-9A-Z_a-z])/"),
        (r"[a&&b]", r"[&a-b]"),
        (r".", r"[^\n\r\u2028-\u2029]"),
    ],
)
def test_portable_spelling_stays_close(pattern, spelling):
    assert portable(pattern) == spelling


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        (r"a(?=b)", "lookahead.*character 2"),
        (r"(?<!a)b", "lookbehind"),
        (r"(a)\1", "back-references"),
        (r"\bword", "word boundary"),
        (r"\p{L}", "list the characters"),
        (r"(?i)a", "flags"),
        (r"(?P<x>a)", r"\(\?<name>"),
        (r"a\-b", "write '-' without the backslash"),
        (r"\Aa", r"write '\^'"),
        (r"[\w-.]", "for a dash"),
        (r"a{,3}", "stands alone"),
        (r"a{3,2}", "out of order"),
        ("\ud800", "surrogate"),
        pytest.param("a" * 4001, "limit is 4000", id="long"),
        ("(" * 31 + ")" * 31, "nest 30 deep"),
        (r"a{10001}", "count to 10000"),
        (r"((a{1000}){1000}){1000}", "too large"),
        (r"(.{10000}){4}", "too large"),
        ("(" * 25 + "a" + "|^b|c$)*" * 25, "too large"),
    ],
    ids=ascii,
)
def test_refusals_give_the_reason(pattern, reason):
    with pytest.raises(PatternError, match=reason):
        check(pattern)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((r"^\+[1-9]\d{1,14}$",), "+10"),
        ((r"^\S+@\S+$",), "a@a"),
        ((r"x", 3), "xaa"),
        ((r"^(ab)+$", 3), "abab"),
        ((r"^(ab)+$", 3, 3), None),
        ((r"^a{3}$", 4), None),
        ((r"a^b",), None),
        ((r"[]",), None),
        pytest.param((r"^(a{7})*$", 10_000), "a" * 10_003, id="long"),
        pytest.param((r"^.{4096}$",), "a" * 4096, id="large repeat"),
        pytest.param(("(" * 30 + "a" + "b|cd)+" * 30,), "cd", id="deepest"),
    ],
)
def test_shortest_match(arguments, text):
    assert shortest_match(*arguments) == text


def test_matching_is_linear_and_exact_at_the_end():
    assert not matches(r"^(a+)+$", "a" * 100_000 + "b")
    assert not matches(r"^[0-9]{2}$", "12\n")
    assert not matches(r"^\d$", "\u0663")

"""The automata against a search of every short string."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from wiresmith.breaking.search.automata import string_in_difference
from wiresmith.patterns import matches

LONGEST = 4
# `c` stands for every other character.
TEXTS = ["".join(each) for size in range(LONGEST + 1) for each in product("abc", repeat=size)]
BODIES = st.recursive(
    st.sampled_from(["a", "b", "[ab]", "[^a]", r"[\s\S]", ""]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,3}", "{2,}"])),
    ),
    max_leaves=5,
)
PATTERNS = st.builds(str.format, st.sampled_from(["^{}$", "^{}$", "^{}", "{}$", "({})"]), BODIES)


@given(
    st.lists(PATTERNS, min_size=1, max_size=2),
    st.lists(PATTERNS, max_size=2),
    st.integers(0, LONGEST),
    st.sets(st.text("ab", max_size=2)),
)
def test_the_shortest_string_in_a_difference_is_found(required, excluded, low, listed):
    def fits(text):
        taken = text in listed or any(matches(each, text) for each in excluded)
        return len(text) >= low and all(matches(each, text) for each in required) and not taken

    expected = next(filter(fits, TEXTS), None)
    found = string_in_difference(required, excluded, low, LONGEST, listed)
    if expected is None:
        assert found is None
    else:
        assert fits(found) and len(found) == len(expected)

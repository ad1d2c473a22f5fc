import json

from hypothesis import given
from hypothesis import strategies as st

from wiresmith.traffic.limits import nests_past

TEXTS = st.text('[]{}"\\é', max_size=4)
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8
)


def depth(value):
    if isinstance(value, str):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@given(VALUES, st.integers(0, 3))
def test_the_depth_of_the_text_is_that_of_the_value(value, wrappers):
    for _ in range(wrappers):
        value = [[], value, {"a": []}]
    text = json.dumps(value, ensure_ascii=False)
    assert not nests_past(depth(value), text)
    assert nests_past(depth(value) - 1, text)

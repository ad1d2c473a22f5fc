import re

from pinecall_gateway.core.base.ids import Ids


def test_ids_follow_from_the_seed():
    ids = Ids(0)
    assert [ids.new("call"), ids.new("call")] == ["call_637651e58718", "call_01adcb9f0663"]
    assert Ids(1).new("call") != Ids(0).new("call")


def test_ids_keep_their_width_and_never_repeat():
    ids = Ids(0)
    issued = {ids.new("tool") for _ in range(1000)}
    assert len(issued) == 1000
    assert all(re.fullmatch("tool_[0-9a-f]{12}", each) for each in issued)


def test_an_id_is_known_from_the_moment_it_is_issued():
    ids, twin = Ids(5), Ids(5)
    for _ in range(3):
        coming = twin.new("call")
        assert not ids.was_issued("call", coming)
        assert ids.new("call") == coming
        assert ids.was_issued("call", coming)


def test_a_look_alike_was_not_issued():
    ids = Ids(0)
    id_ = ids.new("call")
    before_the_first = "call_c53ed82c07cd"
    for other in (id_ + "0", id_.replace("call", "tool"), "call_", before_the_first):
        assert not ids.was_issued("call", other)

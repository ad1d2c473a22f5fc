import re

from pinecall_gateway import Gateway
from pinecall_gateway.core.ids import Ids


def test_ids_have_their_kind_and_twelve_hex_digits_and_never_repeat():
    ids = Ids(0)
    issued = {ids.new("call") for _ in range(2000)}
    assert len(issued) == 2000
    assert all(re.fullmatch("call_[0-9a-f]{12}", each) for each in issued)


def test_ids_follow_from_the_seed():
    first, again, other = (Gateway(seed).connect().id for seed in (1, 1, 2))
    assert first == again != other


def test_ids_of_one_kind_do_not_shift_those_of_another():
    busy = Ids(0)
    busy.new("tool")
    assert busy.new("call") == Ids(0).new("call")


def test_an_id_is_known_from_when_it_is_issued():
    ids, twin = Ids(3), Ids(3)
    for _ in range(3):
        coming = twin.new("call")
        assert not ids.was_issued("call", coming)
        assert ids.was_issued("call", ids.new("call"))
    for stranger in (coming + "0", coming.replace("call", "tool"), f"call_{ids._offset:012x}", ""):
        assert not ids.was_issued("call", stranger)

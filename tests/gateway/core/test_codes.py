import pytest

from pinecall_gateway import Impossible


@pytest.fixture
def code(gateway):
    return gateway.issue_code("clinic").code


@pytest.fixture
def wrong(code):
    return "1111" if code == "0000" else "0000"


def no_code(code):
    return f"no_code: the code {code} was not issued, has expired or is taken"


def test_a_code_is_issued_on_the_agents_log_for_ten_minutes(gateway, app, code, payloads):
    data = {"code": code, "env": "production", "expires_at": gateway.now + 600, "log": "public"}
    assert payloads(gateway.agent_log("clinic"))[1:] == [("code.issued", data)]
    assert app.received.types == ["agent.registered"]


def test_a_claim_binds_the_call_and_is_noted_on_the_agents_log(gateway, app, call, code, payloads):
    answer = app.send("call.claim", call, code=code)
    assert payloads(answer) == [("call.claimed", {"code": code, "via": "agent"})]
    noted = payloads(gateway.agent_log("clinic"))[-1]
    assert noted == ("code.claimed", {"code": code, "call": call.id})
    assert gateway.world.clock.next_due is None


def test_a_code_that_nobody_issued_for_this_agent_is_refused(gateway, app, call, refuse):
    code = gateway.issue_code("garage").code
    assert refuse(app, "call.claim", call, code=code) == no_code(code)


def test_a_code_that_another_call_took_is_refused(gateway, app, call, code, refuse):
    app.send("call.claim", gateway.ring("clinic"), code=code)
    assert refuse(app, "call.claim", call, code=code) == no_code(code)


@pytest.mark.parametrize(("told", "ttl_s"), [({}, 600), ({"ttl_s": 5}, 5)])
def test_a_code_expires(gateway, app, call, refuse, told, ttl_s):
    first, second = (gateway.issue_code("clinic", **told) for _ in range(2))
    assert first.expires_at == gateway.now + ttl_s
    gateway.advance(ttl_s - 0.5)
    assert app.send("call.claim", call, code=first.code).types == ["call.claimed"]
    gateway.advance(0.5)
    assert refuse(app, "call.claim", call, code=second.code) == no_code(second.code)


@pytest.mark.parametrize("typed", ["123", "12345", "1234\n", "١٢٣٤", 1234])
def test_a_code_is_four_digits(app, call, refuse, typed):
    assert refuse(app, "call.claim", call, code=typed).startswith("bad_shape: data.code: ")


def test_the_third_try_can_succeed(app, call, code, wrong):
    call.press(wrong)
    app.send("call.claim", call, code=wrong)
    call.press(code)
    assert call.log.types[-1] == "call.claimed"


def test_there_is_no_fourth_try_by_either_way(gateway, app, call, code, wrong, refuse):
    call.press(wrong)
    for _ in range(2):
        assert refuse(app, "call.claim", call, code=wrong) == no_code(wrong)
    assert refuse(app, "call.claim", call, code=code) == "no_code: this call has used its 3 tries"
    call.press(code)
    assert "call.claimed" not in call.log.types
    assert app.send("call.claim", gateway.ring("clinic"), code=code).types == ["call.claimed"]


def test_each_key_is_logged_with_its_rfc_4733_number(call, payloads):
    before = len(call.log)
    call.press("0123456789*#")
    assert payloads(call.log[before:]) == [
        ("dtmf.received", {"digit": digit, "code": number})
        for number, digit in enumerate("0123456789*#")
    ]


def test_four_digits_within_eight_seconds_are_a_claim(gateway, call, code, payloads):
    call.press(code[:3])
    gateway.advance(8)
    call.press(code[3])
    assert payloads(call.log)[-1] == ("call.claimed", {"code": code, "via": "keypad"})
    assert gateway.agent_log("clinic").last("code.claimed").call == call.id


def test_slower_digits_are_no_claim(gateway, call, code):
    call.press(code[0])
    gateway.advance(8.25)
    call.press(code[1:])
    assert "call.claimed" not in call.log.types


def test_a_stale_digit_does_not_spoil_the_four_after_it(gateway, call, code):
    call.press("9")
    gateway.advance(9)
    call.press(code)
    assert call.log.types[-1] == "call.claimed"


@pytest.mark.parametrize("key", "*#")
def test_star_or_hash_starts_over(call, code, key):
    call.press(code[:2] + key + code[2:] + key)
    assert "call.claimed" not in call.log.types
    call.press(code)
    assert call.log.types[-1] == "call.claimed"


def test_no_code_is_in_use_twice(gateway, app):
    every = {f"{number:04}" for number in range(10_000)}
    free = {"0000", "0042", "9999"}
    gateway.world.agents["clinic"].codes.update(dict.fromkeys(every - free))
    assert {gateway.issue_code("clinic").code for _ in free} == free
    with pytest.raises(Impossible, match=r"^every code of 'clinic' is in use$"):
        gateway.issue_code("clinic")

import pytest

import pinecall_wire as wire
from pinecall_gateway import Impossible


@pytest.fixture
def code(gateway, app):
    return gateway.issue_code("clinic").code


@pytest.fixture
def wrong(code):
    return f"{(int(code) + 1) % 10_000:04}"


def test_a_code_is_issued_on_the_agents_log_for_ten_minutes(gateway, app, code):
    assert gateway.agent_log("clinic")[-1].data == wire.CodeIssued(
        code=code, env="production", expires_at=gateway.now + 600, log="public"
    )
    assert app.received.types == ["agent.registered"]


def test_a_claim_lands_on_the_call_and_on_the_agents_log(gateway, app, call, code):
    [frame] = app.send("call.claim", call, code=code)
    assert frame.data == wire.CallClaimed(code=code, via="agent")
    assert gateway.agent_log("clinic")[-1].data == wire.CodeClaimed(code=code, call=call.id)
    call.hang_up()
    assert gateway.shared.clock.next_due is None


def test_a_code_that_another_call_took_is_refused(gateway, app, call, code):
    app.send("call.claim", call, code=code)
    assert app.send("call.claim", gateway.ring("clinic"), code=code).last("error").code == "no_code"


def test_another_agents_code_is_refused(gateway, app, call):
    code = gateway.issue_code("garage").code
    assert app.send("call.claim", call, code=code).last("error").code == "no_code"


@pytest.mark.parametrize(("waited", "answer"), [(9.5, "call.claimed"), (10, "error")])
def test_a_code_expires_when_its_time_is_up(gateway, app, call, waited, answer):
    code = gateway.issue_code("clinic", ttl_s=10).code
    gateway.advance(waited)
    assert app.send("call.claim", call, code=code).types == [answer]


def test_each_key_is_logged_with_its_tone_code(call):
    call.press("09*#")
    assert [each.data for each in call.log[-4:]] == [
        wire.DtmfReceived(digit=digit, code=code)
        for digit, code in [("0", 0), ("9", 9), ("*", 10), ("#", 11)]
    ]


@pytest.mark.parametrize(("seconds", "claims"), [(8, 1), (8.5, 0)])
def test_four_digits_within_eight_seconds_are_a_claim(gateway, call, code, seconds, claims):
    call.press(code[0])
    gateway.advance(seconds)
    call.press(code[1:])
    claimed = [each.data for each in call.log.of("call.claimed")]
    assert claimed == [wire.CallClaimed(code=code, via="keypad")] * claims


def test_a_stale_digit_does_not_spoil_the_code_after_it(gateway, call, code):
    call.press("7")
    gateway.advance(9)
    call.press(code)
    assert call.log.types[-2:] == ["dtmf.received", "call.claimed"]


@pytest.mark.parametrize("key", "*#")
def test_star_and_hash_start_over(call, code, key):
    call.press(code[:2] + key + code[2:] + key)
    assert "call.claimed" not in call.log.types
    call.press(code)
    assert call.log.types[-1] == "call.claimed"


def test_a_wrong_keyed_code_logs_only_its_digits(app, call, wrong):
    before = len(app.entries)
    call.press(wrong)
    assert app.received.types[before:] == ["dtmf.received"] * 4


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize(("misses", "claims"), [(2, 1), (3, 0)])
def test_a_call_gets_three_tries_keyed_or_said(app, call, code, wrong, keyed, misses, claims):
    app.send("call.claim", call, code=wrong)
    call.press(wrong * (misses - 1))
    if keyed:
        call.press(code)
    else:
        app.send("call.claim", call, code=code)
    assert len(call.log.of("call.claimed")) == claims


def test_a_call_out_of_tries_is_told_so_and_leaves_the_code_free(gateway, app, call, code, wrong):
    call.press(wrong * 3)
    error = app.send("call.claim", call, code=code).last("error")
    assert (error.code, error.message) == ("no_code", "this call has used its 3 tries")
    assert app.send("call.claim", gateway.ring("clinic"), code=code).types == ["call.claimed"]


def test_live_codes_never_repeat_and_can_run_out(gateway):
    codes = {gateway.issue_code("clinic").code for _ in range(10_000)}
    assert codes == {f"{number:04}" for number in range(10_000)}
    with pytest.raises(Impossible, match=r"^every code of 'clinic' is in use$"):
        gateway.issue_code("clinic")

import pytest

from pinecall_gateway.core.state import Consent

NUMBER = "+12025550177"


@pytest.mark.parametrize("channel", ["phone", "whatsapp"])
def test_an_opt_out_lists_the_caller_with_the_call_and_logs_nothing(gateway, app, channel):
    call = gateway.ring("clinic", channel, from_=NUMBER)
    assert gateway.standing(NUMBER) == "unknown"
    assert gateway.consents(NUMBER) == []
    assert app.send("call.opt_out", call, note="Never again.") == []
    assert gateway.standing(NUMBER) == "opted_out"
    assert gateway.consents(NUMBER) == [
        Consent("opt_out", "call", "Never again.", None, "clinic", call.id, gateway.now)
    ]


def test_an_opt_out_on_a_dialed_call_lists_the_number_dialed(gateway, app):
    dialing = app.send("call.dial", to=NUMBER, from_="+12025550100")[0]
    app.send("call.opt_out", dialing.call)
    assert (gateway.standing(NUMBER), gateway.standing("+12025550100")) == ("opted_out", "unknown")


@pytest.mark.parametrize(("channel", "from_"), [("web", NUMBER), ("phone", "anonymous")])
def test_a_far_end_with_no_phone_number_cannot_opt_out(gateway, app, channel, from_):
    error = app.send("call.opt_out", gateway.ring("clinic", channel, from_=from_)).last("error")
    assert error.code == "bad_shape"
    assert error.message == "only a phone number can opt out, and the other party has none"
    assert gateway.consents(from_) == []


@pytest.mark.parametrize(
    ("type_", "data", "lands_as"),
    [
        ("call.dial", {"from": "+12025550100"}, "call.dialing"),
        ("call.transfer", {}, "call.transferred"),
        ("room.invite", {"kind": "sip"}, "participant.joined"),
    ],
)
def test_no_agent_reaches_a_listed_number_until_it_consents(gateway, app, type_, data, lands_as):
    app.send("call.opt_out", gateway.ring("clinic", from_=NUMBER))
    garage = gateway.connect("garage")
    call = gateway.ring("garage")
    assert garage.send(type_, call, to=NUMBER, **data).last("error").code == "refused"
    gateway.record_consent(NUMBER, "express")
    assert garage.send(type_, call, to=NUMBER, **data).types[0] == lands_as


def test_the_newest_row_decides_and_comes_first(gateway):
    for kind in ("opt_out", "express", "written"):
        gateway.record_consent(NUMBER, kind)
    assert gateway.standing(NUMBER) == "consented"
    gateway.record_consent("+1 202 555 0177", "opt_out")
    assert gateway.standing(NUMBER) == "opted_out"
    kinds = [row.kind for row in gateway.consents("1-202-555-0177")]
    assert kinds == ["opt_out", "written", "express", "opt_out"]

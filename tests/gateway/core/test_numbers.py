import pytest


@pytest.mark.parametrize(
    "spelling",
    [
        "12025550177",
        " +1 (202) 555-01.77\n",
        "+1\u00a0202\u2011555\u20130177",
        "\u202a+1 202 555 0177\u202c",
        "(+1) 202/555 0177",
        "sip:+12025550177@host",
        "SIPS:12025550177@host\nmore",
        "<sip:%2B12025550177@host>",
        "tel:+1-202-555-0177;ext=9",
    ],
)
def test_a_number_is_the_same_however_it_is_spelled(gateway, spelling):
    gateway.record_consent("+12025550177", "opt_out")
    assert gateway.standing(spelling) == "opted_out"


@pytest.mark.parametrize(
    ("listed", "other"),
    [
        ("+12025550177", "+12025550178"),
        ("+12025550177", "sip:desk12025550177@host"),
        ("+12025550177", "12025550177desk"),
        ("sip:desk@host", "sip:sales@host"),
        ("-", "."),
    ],
)
def test_different_destinations_stay_apart(gateway, listed, other):
    gateway.record_consent(listed, "opt_out")
    assert (gateway.standing(listed), gateway.standing(other)) == ("opted_out", "unknown")


SUPERVISED = {"by": {"id": "s1"}}
NUMBERED = {
    "dial": lambda to: ("call.dial", {"to": to, "from": "+12025550100"}),
    "shown": lambda to: ("call.dial", {"to": "+12025550177", "from": to}),
    "callback": lambda to: ("call.callback", {"number": to}),
    "invite": lambda to: ("room.invite", {"to": to, "kind": "sip"}),
    "transfer": lambda to: ("call.transfer", {"to": to}),
    "verb": lambda to: ("supervisor.verb", {**SUPERVISED, "verb": {"verb": "transfer", "to": to}}),
}


@pytest.mark.parametrize("command", NUMBERED.values(), ids=NUMBERED)
def test_a_command_takes_a_number_only_in_e164_form(app, call, command):
    for wrong in ("banana", "", "12025550177", "+1 202 555 0177", "+012", "+" + "1" * 16, "+12\n"):
        type_, data = command(wrong)
        assert [each.data.code for each in app.send(type_, call, **data)] == ["bad_shape"]
    type_, data = command("+" + "1" * 15)
    assert "error" not in app.send(type_, call, **data).types

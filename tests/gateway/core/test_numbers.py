import pytest


@pytest.mark.parametrize(
    "spelling",
    [
        "12025550177",
        "+1 202-555-0177",
        "(+1) 202/555.0177",
        "+1\u00a0202\u2011555\u20130177",
        "\u202a+1 (202) 555-0177\u202c",
        " sip:+12025550177@host\n",
        "SIPS:12025550177@host\n;user=phone",
        "tel:+1-202-555-0177;ext=9",
    ],
)
def test_a_number_is_one_number_however_it_is_spelled(gateway, spelling):
    gateway.record_consent("+12025550177", "opt_out")
    assert gateway.standing(spelling) == "opted_out"


@pytest.mark.parametrize("other", ["+12025550178", "+120255501770", "x12025550177", "12025550177x"])
def test_anything_else_is_another_destination(gateway, other):
    gateway.record_consent("+12025550177", "opt_out")
    assert gateway.standing(other) == "unknown"


@pytest.mark.parametrize(("listed", "other"), [("sip:desk@a", "sip:desk@b"), ("--", "()")])
def test_a_destination_that_is_no_number_is_compared_as_text(gateway, listed, other):
    gateway.record_consent(listed, "opt_out")
    assert (gateway.standing(listed), gateway.standing(other)) == ("opted_out", "unknown")

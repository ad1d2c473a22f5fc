from dataclasses import asdict

import pytest

CALLER, OURS = "+12025550142", "+12025550100"
LISTED = f"refused: '{CALLER}' is on the do-not-call list"
NO_NUMBER = "bad_shape: this call has no phone number at its far end"


def test_an_opt_out_lists_the_caller_with_the_call_and_logs_nothing(gateway, app, call):
    assert gateway.standing(CALLER) == "unknown"
    assert gateway.consents(CALLER) == []
    assert app.send("call.opt_out", call, note="Stop calling.") == []
    assert gateway.standing(CALLER) == "opted_out"
    assert [*map(asdict, gateway.consents(CALLER))] == [
        {
            "kind": "opt_out",
            "source": "call",
            "text": "Stop calling.",
            "evidence": None,
            "given_by": "clinic",
            "call": call.id,
            "given_at": gateway.now,
        }
    ]


def test_on_a_dialed_call_it_is_the_number_dialed_that_opts_out(gateway, app):
    dialed = app.send("call.dial", to=CALLER, from_=OURS)[0].call
    app.send("call.opt_out", dialed)
    assert (gateway.standing(CALLER), gateway.standing(OURS)) == ("opted_out", "unknown")


def test_a_whatsapp_call_can_opt_out(gateway, app):
    app.send("call.opt_out", gateway.ring("clinic", "whatsapp"))
    assert gateway.standing(CALLER) == "opted_out"


@pytest.mark.parametrize(("channel", "from_"), [("web", None), ("web", "42"), ("phone", "hidden")])
def test_a_call_with_no_number_cannot_opt_out(gateway, app, refuse, channel, from_):
    assert refuse(app, "call.opt_out", gateway.ring("clinic", channel, from_=from_)) == NO_NUMBER


def test_no_agent_of_the_org_reaches_a_listed_number_in_any_way(gateway, app, call, refuse):
    app.send("call.opt_out", call)
    garage = gateway.connect("garage")
    other = gateway.ring("garage", from_="+12025550143")
    verb = {"verb": "transfer", "to": CALLER}
    assert refuse(garage, "call.dial", to=CALLER, from_=OURS) == LISTED
    assert refuse(garage, "call.transfer", other, to=CALLER) == LISTED
    assert refuse(garage, "room.invite", other, to=CALLER, kind="sip") == LISTED
    assert refuse(garage, "supervisor.verb", other, by={"id": "s"}, verb=verb) == LISTED


@pytest.mark.parametrize("kind", ["express", "written"])
def test_the_newest_row_decides(gateway, app, call, kind):
    app.send("call.opt_out", call)
    gateway.record_consent("+1 202 555 0142", kind)
    assert gateway.standing(CALLER) == "consented"
    assert [row.kind for row in gateway.consents(f"tel:{CALLER}")] == [kind, "opt_out"]
    assert app.send("call.dial", to=CALLER, from_=OURS).types[0] == "call.dialing"
    gateway.record_consent(CALLER, kind)
    app.send("call.opt_out", call)
    assert gateway.standing(CALLER) == "opted_out"

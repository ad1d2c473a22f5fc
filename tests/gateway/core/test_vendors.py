import pytest

from pinecall_gateway import Impossible
from support.gateway_logs import data


@pytest.mark.parametrize(("stage", "setting"), [("llm", "llm"), ("stt", "stt"), ("tts", "voice")])
def test_the_fallback_serves_while_the_first_vendor_is_down(gateway, app, stage, setting):
    voice = {"voice_id": "v"} if setting == "voice" else {}
    app.configure(**{setting: {"provider": "acme", "model": "one", **voice}})
    call = gateway.ring("clinic")
    call.vendor_fails(stage)
    call.say("Hi")
    call.vendor_returns(stage)
    call.say("Hi")
    first = {"stage": stage, "vendor": "acme", "model": "one"}
    assert data(call.log, "vendor.switched") == [
        dict(first, available=False, serving="simulated", serving_model=f"{stage}-fallback"),
        dict(first, available=True, serving="acme", serving_model="one"),
    ]
    assert [block["metadata"] for block in data(call.log, f"metrics.{stage}")] == [
        {"model_provider": "simulated", "model_name": f"{stage}-fallback"},
        {"model_provider": "acme", "model_name": "one"},
    ]


def test_a_vendor_cannot_switch_to_the_state_that_it_is_in(call):
    with pytest.raises(Impossible, match=r"^the llm vendor is already up$"):
        call.vendor_returns("llm")
    call.vendor_fails("llm")
    with pytest.raises(Impossible, match=r"^the llm vendor is already down$"):
        call.vendor_fails("llm")
    assert len(call.log.of("vendor.switched")) == 1

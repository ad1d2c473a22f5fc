from pytest import approx

from support.gateway_logs import data


def test_the_summary_has_a_usage_row_for_each_model_and_prices_it(call):
    call.say("one two three", "Hi there")
    call.say("four", "Bye")
    call.hang_up()
    (summary,) = data(call.log, "call.summary")
    ours = {"provider": "simulated"}
    assert summary["usage"] == [
        dict(ours, type="stt_usage", model="stt", audio_duration=1.2),
        dict(ours, type="tts_usage", model="tts", characters_count=11, audio_duration=0.9),
        dict(ours, type="llm_usage", model="llm", input_tokens=9, output_tokens=3),
    ]
    priced = [
        ("stt", "audio_seconds", 1.2, 1e-4),
        ("tts", "characters", 11, 3e-5),
        ("llm", "input_tokens", 9, 1e-6),
        ("llm", "output_tokens", 3, 4e-6),
    ]
    rows = [
        dict(ours, model=model, unit=unit, quantity=count, unit_price_usd=price, usd=count * price)
        for model, unit, count, price in priced
    ]
    assert summary["cost"] == {"usd": approx(471e-6), "rows": rows, "unpriced": []}


def test_a_real_vendor_is_listed_as_unpriced(gateway, app):
    app.configure(stt={"provider": "acme", "model": "ears"})
    call = gateway.ring("clinic")
    call.say("Hi")
    call.hang_up()
    cost = data(call.log, "call.summary")[0]["cost"]
    assert cost["unpriced"] == [{"provider": "acme", "model": "ears"}]
    assert [row["model"] for row in cost["rows"]] == ["tts", "llm", "llm"]

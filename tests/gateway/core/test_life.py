from pinecall_gateway import Phase


def test_a_call_passes_through_its_phases(gateway):
    app = gateway.connect("clinic", says_done=True)
    call = gateway.ring("clinic", answer=False)
    phases = [call.phase]
    for step in (call.answer, call.hang_up, lambda: app.send("call.done", call)):
        step()
        phases.append(call.phase)
    assert phases == ["ringing", "live", "summed_up", "sealed"]


def test_a_dialed_call_is_dialing_until_it_is_answered(gateway, app):
    gateway.far_end("+12025550177", "answers", after_s=1)
    call = gateway.call(app.send("call.dial", to="+12025550177", from_="+12025550111")[0].call)
    assert call.phase is Phase.DIALING
    gateway.advance(1)
    assert call.phase is Phase.LIVE


def test_a_caller_may_give_up_while_it_rings(gateway, app):
    call = gateway.ring("clinic", answer=False)
    gateway.advance(5)
    call.hang_up()
    assert call.log.types == ["call.ringing", "call.ended", "call.summary", "call.score"]
    assert call.log.last("call.ended").duration_s == 0

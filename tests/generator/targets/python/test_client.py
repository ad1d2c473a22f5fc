"""Each stated outcome of a call, on a scripted connection."""

import asyncio
import json
import subprocess
import sys
from importlib import import_module

import pytest

import pinecall_wire.client
from support.connections import Scripted, in_a_loop, settle
from support.specs import ROOT, import_package, load_text

RPC = """
protocol:
  name: rpc
  version: "1.0.0"
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command: {v: {const: 2}, id: integer, timeout: {type: string, optional: true}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code}
commands:
  add:
    fields:
      self: {type: integer, optional: true, default: 1}
      from: {type: string | null, optional: true}
      plain: {type: string, optional: true}
    returns: {fields: {sum: integer, mood: {enum: [up, down], optional: true}}}
    refusals: {-1: Too large.}
  using: {open: true, fields: {}}
  list: {data: Numbers, returns: "integer[]"}
  bye: {frame: Goodbye}
events:
  result: {frame: Success}
  failure: {frame: Failure}
  tick: {fields: {n: integer}}
shapes:
  Numbers: {type: "integer[]"}
  Goodbye: {fields: {bye: {const: true}}}
  Success: {fields: {id: integer, result: any}}
  Failure: {fields: {id: integer | null, error: {fields: {code: integer}}}}
"""


@pytest.fixture(scope="module")
def rpc(tmp_path_factory):
    package = import_package(load_text(RPC), tmp_path_factory.mktemp("rpc"))
    import_module(f"{package.__name__}.client")
    return package


@pytest.fixture
def peer():
    return Scripted()


@pytest.fixture
def reports():
    return []


@pytest.fixture
def client(rpc, peer, reports):
    client = rpc.client.Client(peer, on_error=reports.append, max_events=3, timeout=60)
    yield client
    assert not client._session._open_calls and not client._session._deadlines._limits


def tick(n):
    return {"method": "tick", "params": {"n": n}}


async def started(call):
    task = asyncio.create_task(call)
    await settle()
    return task


@in_a_loop
async def test_what_is_sent(client, peer):
    peer.answer = lambda frame: {"id": frame.get("id"), "result": {"sum": 0}}
    await client.add(self=None, plain=None)
    await client.using(timeout_="soon").add(from_=None)
    assert await client.using_(extra={"k": None}) == {"sum": 0}
    assert await client.bye() is None
    peer.answer = lambda frame: {"id": frame["id"], "result": frame["params"]}
    assert await client.list([1, 2]) == [1, 2]
    assert peer.sent == [
        {"v": 2, "id": 1, "method": "add", "params": {}},
        {"v": 2, "id": 2, "timeout": "soon", "method": "add", "params": {"from": None}},
        {"v": 2, "id": 3, "method": "using", "params": {"k": None}},
        {"bye": True},
        {"v": 2, "id": 4, "method": "list", "params": [1, 2]},
    ]


@in_a_loop
async def test_an_invalid_command_is_not_sent(rpc, client, peer):
    with pytest.raises(rpc.WireError, match=r"params\.plain"):
        await client.add(plain=1)
    assert not peer.sent


@in_a_loop
async def test_a_refusal(rpc, client, peer):
    peer.answer = lambda frame: {"id": frame["id"], "error": {"code": -1}}
    with pytest.raises(rpc.client.Refused, match=r"add was refused with -1$") as caught:
        await client.add()
    assert caught.value.code == caught.value.frame.error.code == -1


@in_a_loop
async def test_a_result_is_read_as_an_event_is_and_a_misfit_fails_one_call(rpc, client, peer):
    bad, good = await started(client.add()), await started(client.add())
    newer = {"sum": 1, "mood": "level", "new": 1}
    peer.say({"id": 1, "result": {"sum": "1"}}, {"id": 2, "result": newer})
    with pytest.raises(rpc.WireError, match=r"result\.sum"):
        await bad
    assert json.loads(rpc.encode(await good)) == newer


@in_a_loop
async def test_a_long_reply_is_checked_like_a_short_one(rpc, client, peer):
    long = {"sum": 1, "more": "x" * 2000}
    calls = [await started(client.add()) for _ in range(3)] + [await started(client.using_())]
    peer.say({"id": 1, "result": long}, {"id": 2, "result": long | {"sum": None}})
    peer.say({"id": 3, "result": long, **tick(1)}, {"id": 3, "error": long | {"code": -1}})
    peer.say({"id": 4, "result": long | {"sum": float("nan")}})
    good, *bad = await asyncio.gather(*calls, return_exceptions=True)
    assert good.model_dump() == long
    assert [*map(type, bad)] == [rpc.WireError, rpc.client.Refused, rpc.WireError]
    assert (await anext(client)).params.n == 1


@pytest.mark.parametrize(
    "value", ["NaN", "-Infinity", "1e999", "-1.5E+400", "9" * 400 + ".0", "9" * 250 + "e99"]
)
@in_a_loop
async def test_a_result_that_is_not_json_fails_its_call(rpc, client, peer, value):
    bad, good = await started(client.using_()), await started(client.using_())
    peer.say(f'{{"id": 1, "result": [{value}]}}', '{"id": 2, "result": [1e300]}')
    with pytest.raises(rpc.WireError, match="finite"):
        await bad
    assert await good == [1e300]
    with pytest.raises(rpc.WireError, match="finite"):
        rpc.Success(id=1, result=[float("inf")])


@pytest.mark.parametrize("length", [0, 2000])
@pytest.mark.parametrize("turns", range(4))
@in_a_loop
async def test_a_reply_that_races_a_cancellation_is_never_lost(client, peer, turns, length):
    call = await started(client.add())
    peer.say({"id": 1, "result": {"sum": 1, "more": "x" * length}}, None)
    await settle(turns)
    call.cancel()
    await settle()
    assert [event.result["sum"] async for event in client] == [1] * call.cancelled()


@pytest.mark.parametrize("end", [None, OSError("reset")])
@in_a_loop
async def test_a_closed_connection(rpc, client, peer, reports, end):
    waiting = await started(client.add())
    peer.stalled = True
    sending, notifying = await started(client.add()), await started(client.bye())
    peer.say(tick(1), end)
    await settle(10)
    assert waiting.done() and sending.done() and notifying.done()
    for call in (waiting, sending, notifying, client.add()):
        with pytest.raises(rpc.client.Closed):
            await call
    assert (await anext(client)).params.n == 1
    with pytest.raises(rpc.client.Closed if end else StopAsyncIteration):
        await anext(client)
    assert [each.__cause__ for each in reports] == ([end] if end else [])


@in_a_loop
async def test_leaving_the_outermost_block_ends_calls_and_tasks(rpc, client):
    async with client:
        async with client.using(timeout=None) as patient:
            call, reading = await started(patient.add()), await started(anext(client, "end"))
        await settle()
        assert not call.done()
    with pytest.raises(rpc.client.Closed):
        await call
    assert await reading == "end"
    assert asyncio.all_tasks() == {asyncio.current_task()}


@in_a_loop
async def test_a_send_that_stalls_times_out(client, peer):
    peer.stalled = True
    with pytest.raises(TimeoutError):
        await client.using(timeout=0.001).bye()


@in_a_loop
async def test_bad_frames_are_reported_and_the_stream_goes_on(rpc, client, peer, reports):
    failed, spared = await started(client.add()), await started(client.add())
    bad = ["{", b"\xff", {"id": [1]}, {"id": True, "result": 1}, {"id": 1, "error": 5}]
    bad += [{"id": 2, "method": "tick", "params": {}}]
    peer.say(*bad, {"id": 2, **tick(7)}, {"id": 2, "result": {"sum": 2}})
    with pytest.raises(rpc.WireError):
        await failed
    assert (await spared).sum == 2
    assert (await anext(client)).params.n == 7
    assert [type(each) for each in reports] == [rpc.WireError] * len(bad)


@in_a_loop
async def test_unread_events_stall_no_reply_and_their_loss_is_counted(rpc, client, peer, reports):
    call = await started(client.add())
    peer.say(*map(tick, range(100)), {"id": 1, "result": {"sum": 1}})
    assert (await call).sum == 1
    assert reports
    await client.aclose()
    with pytest.raises(rpc.client.EventsLost, match="97"):
        await anext(client)
    assert [event.params.n async for event in client] == [97, 98, 99]
    assert sum(each.count for each in reports) == 97


@in_a_loop
async def test_a_program_that_reads_loses_nothing_of_a_burst(client, peer):
    peer.say(*map(tick, range(100)), None)
    assert [event.params.n async for event in client] == list(range(100))


@in_a_loop
async def test_a_late_answer_with_no_id_is_not_the_next_calls(peer):
    def pong(ts):
        envelope = {"seq": 0, "ts": 1, "call": None, "agent": "a", "ephemeral": True}
        return {"type": "pong", **envelope, "data": {"ts": ts}}

    async with pinecall_wire.client.Client(peer, agent="a", timeout=0) as first:
        with pytest.raises(TimeoutError):
            await first.ping()
    async with pinecall_wire.client.Client(peer, agent="a") as second:
        call = await started(second.ping())
        peer.say(pong(1), pong(2), None)
        assert (await call).ts == 2
        assert [event.data.ts async for event in second] == [1, 2]


@in_a_loop
async def test_an_id_that_comes_back_as_text_is_named(rpc, client, peer):
    peer.answer = lambda frame: {"id": str(frame["id"]), "result": {"sum": 1}}
    with pytest.raises(rpc.WireError, match="gave the id 1 back as '1'"):
        await client.add()


@in_a_loop
async def test_the_queue_is_bounded_by_size_and_reports_are_logged(rpc, peer, caplog):
    peer.say("{", *map(tick, range(5)), {"id": 1, "result": {"sum": 1}})
    async with rpc.client.Client(peer, max_events_size=2 * len(json.dumps(tick(0)))) as client:
        await client.add()
    with pytest.raises(rpc.client.EventsLost):
        await anext(client)
    assert [event.params.n async for event in client] == [3, 4]
    assert "skipped a bad frame: not JSON" in caplog.text and "dropped the oldest" in caplog.text


@in_a_loop
async def test_a_failing_on_error_does_not_end_the_stream(rpc, peer, caplog):
    peer.say("{", tick(1), None)
    assert len([each async for each in rpc.client.Client(peer, on_error=lambda _: 1 / 0)]) == 1
    assert "ZeroDivisionError" in caplog.text


@in_a_loop
async def test_without_results_a_method_returns_its_id(peer):
    with pytest.raises(pinecall_wire.WireError, match="agent: is required: give agent="):
        await pinecall_wire.client.Client(Scripted()).ping()
    client = pinecall_wire.client.Client(peer, agent="clinic")
    assert [await client.using(call="c").call_hold(), await client.call_hold()] == ["1", "2"]
    assert peer.sent == [
        {"type": "call.hold", "agent": "clinic", "call": "c", "id": "1", "data": {}},
        {"type": "call.hold", "agent": "clinic", "call": None, "id": "2", "data": {}},
    ]


ONE_REPLY = """
protocol:
  name: flat
  version: "1.0.0"
  frames: {tag: op, flat: true}
  replies:
    id: ref
    result: {event: done, id: ref}
    refusal: {event: done, id: ref, code: code}
commands:
  go: {fields: {ref: %s}}
events:
  done: {fields: {ref: any, code: {type: string, optional: true}}}
"""


@pytest.mark.parametrize(
    "id_type",
    [
        "{type: string, format: uuid}",
        "{type: string, pattern: '^req_[a-z]{2}$'}",
        "{type: string, min_length: 20}",
        "{type: number, exclusive_minimum: -13, maximum: -0.5}",
    ],
)
@in_a_loop
async def test_ids_fit_their_field_and_one_event_may_be_both_replies(id_type, peer, tmp_path):
    package = import_package(load_text(ONE_REPLY % id_type), tmp_path)
    module = import_module(f"{package.__name__}.client")
    client = module.Client(peer)
    refused, *calls = [await started(client.go()) for _ in range(12)]
    replies = [{"op": "done", "ref": frame["ref"]} for frame in peer.sent]
    peer.say(replies[0] | {"code": "no"}, *replies[1:])
    assert await asyncio.gather(*calls) == replies[1:]
    assert (await asyncio.gather(refused, return_exceptions=True))[0].code == "no"
    assert len({each["ref"] for each in replies}) == 12


@in_a_loop
async def test_an_id_in_flight_is_not_used_again(peer, tmp_path):
    package = import_package(load_text(ONE_REPLY % "{enum: [a, b]}"), tmp_path)
    client = import_module(f"{package.__name__}.client").Client(peer)
    calls = [await started(client.go()) for _ in range(2)]
    with pytest.raises(package.WireError, match="all 2 ids are in use"):
        await client.go()
    peer.say({"op": "done", "ref": "b"})
    await calls[1]
    calls.append(await started(client.go()))
    assert [frame["ref"] for frame in peer.sent] == ["a", "b", "b"]


def test_loading_the_models_does_not_load_the_client():
    program = "from pinecall_wire import *; import sys; print([*sys.modules])"
    folder = ROOT / "generated/python"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert "pinecall_wire.models" in loaded and "pinecall_wire.client" not in loaded

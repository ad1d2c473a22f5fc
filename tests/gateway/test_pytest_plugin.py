import asyncio
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from pinecall_gateway import Impossible, ServedGateway
from pinecall_gateway.server import thread

SUITE = """
import gc, sys, threading, weakref

import pytest

made = []


def test_nothing_heavy_is_loaded(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("pinecall_gateway.pytest_plugin")
    assert {"pydantic", "aiohttp", "pinecall_wire"} & set(sys.modules) == set()


def talk(gateway, text):
    gateway.connect("clinic")
    gateway.ring("clinic").say(text, "Good morning.")


def test_in_process_passes(gateway):
    talk(gateway, "Never shown")
    made.append(weakref.ref(gateway.shared))
    assert "aiohttp" not in sys.modules


def test_served_passes(served_gateway):
    talk(served_gateway.gateway, "Never shown")
    made.append(weakref.ref(served_gateway.gateway.shared))


def test_nothing_is_left():
    gc.collect()
    assert [world() for world in made] == [None, None]
    assert threading.enumerate() == [threading.main_thread()]


def test_in_process_fails(gateway):
    talk(gateway, "In process".upper())
    assert False


def test_served_fails(served_gateway):
    talk(served_gateway.gateway, "Served".upper())
    assert False


def test_fails_with_no_log(gateway):
    assert False


@pytest.fixture
def checked_at_the_end(served_gateway):
    yield served_gateway.gateway
    assert False


def test_fails_in_teardown(checked_at_the_end):
    talk(checked_at_the_end, "At the end".upper())
"""


def test_a_suite_pays_only_for_what_it_uses_leaks_nothing_and_sees_logs_when_it_fails(
    pytester, monkeypatch
):
    # Other installed plugins may import what they like.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(SUITE)
    plugins = ["-p", "pinecall_gateway.pytest_plugin", "-p", "no:cacheprovider"]
    result = pytester.run(sys.executable, "-Xdev", "-m", "pytest", "-Werror", "-rP", *plugins)

    result.assert_outcomes(passed=5, failed=3, errors=1, warnings=0)
    assert result.errlines == []
    assert result.stdout.str().count("Pinecall logs") == 3
    result.stdout.no_fnmatch_line("*Never shown*")
    for test, text in [
        ("test_fails_in_teardown", "AT THE END"),
        ("test_in_process_fails", "IN PROCESS"),
        ("test_served_fails", "SERVED"),
    ]:
        result.stdout.fnmatch_lines(
            [
                f"*_ *{test} _*",
                "*- Pinecall logs -*",
                "call_* of 'clinic':",
                "   1     0.00s call.ringing *",
                f'*s turn.user *"text":"{text}"*',
                '*s turn.agent *"text":"Good morning."*',
            ]
        )


BROKEN_MODEL = """
def test_nothing_else_goes_wrong(served_gateway):
    gateway = served_gateway.gateway
    book = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}
    gateway.connect("clinic").configure(tools=[book | {"timeout_s": 1e-9}])
    gateway.use_model(lambda request: 1 / 0)
    call = gateway.ring("clinic")
    call.use_tool("book")
    assert "tool.result" in call.log.types
"""


def test_what_a_model_raises_on_a_timer_fails_the_test(pytester):
    pytester.makepyfile(BROKEN_MODEL)
    result = pytester.runpytest_inprocess("-p", "no:cacheprovider")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*ZeroDivisionError*", "*- Pinecall logs -*"])


def test_what_a_model_raises_does_not_hide_the_tests_own_failure(pytester):
    pytester.makepyfile(BROKEN_MODEL + "    raise KeyError('own')")
    result = pytester.runpytest_inprocess("-p", "no:cacheprovider")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*KeyError: 'own'", "E*ZeroDivisionError*"])


@pytest.mark.slow
@pytest.mark.parametrize("pins", ["pytest==6.2.5 pluggy==0.13.1", "pytest==7.4.4 pluggy==1.0.0"])
def test_an_old_pytest_or_pluggy_is_unharmed_and_has_the_fixtures(pins, pytester, monkeypatch):
    old = pytester.mkdir(".old")
    install = pytester.run(sys.executable, "-m", "pip", "install", "--target", old, *pins.split())
    assert install.ret == 0
    monkeypatch.setenv("PYTHONPATH", str(old))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(SUITE + BROKEN_MODEL)
    result = pytester.run(sys.executable, "-m", "pytest", "-p", "pinecall_gateway.pytest_plugin")

    result.stdout.fnmatch_lines(["*" + pins.replace("==", "-").replace(" ", "*") + "*"])
    result.assert_outcomes(passed=5, failed=4, errors=1)
    assert result.stdout.str().count("Pinecall logs") == 4


def test_outside_pytest_it_comes_out_of_the_block():
    def scene(served):
        served.gateway.connect("clinic").configure(greeting={"reply": "Greet."})
        served.gateway.use_model(lambda _: 1 / 0)
        served.gateway.far_end("+12025550177", "answers", after_s=1e-6)
        served.gateway.connect("clinic").send("call.dial", to="+12025550177", from_="+12025550100")
        assert "call.started" in served.gateway.timeline()

    with pytest.raises(ZeroDivisionError), ServedGateway() as served:
        scene(served)


def test_steps_from_many_threads_and_from_a_coroutine_all_land(served_gateway):
    gateway = served_gateway.gateway
    app = gateway.connect("clinic")
    call = gateway.ring("clinic")

    def note(number):
        return app.send("call.log", call, name="n", data={"n": number}).last("custom").data["n"]

    async def from_a_coroutine():
        return note(100)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(note, range(100))) == list(range(100))
    assert asyncio.run(from_a_coroutine()) == 100
    assert [frame.seq for frame in call.log] == list(range(1, len(call.log) + 1))


def test_a_model_runs_in_the_server_and_may_use_the_simulator(served_gateway):
    gateway = served_gateway.gateway
    gateway.connect("clinic")
    call = gateway.ring("clinic")
    gateway.use_model(
        lambda _: f"{call.log.last('turn.user').text} {threading.current_thread().name}"
    )
    call.say("Hello")
    assert call.log.last("turn.agent").text == "Hello pinecall-gateway"


@pytest.mark.parametrize("error", [Impossible, StopIteration, SystemExit, pytest.fail.Exception])
def test_what_a_step_raises_reaches_the_test_and_the_server_goes_on(served_gateway, error):
    def model(_):
        raise error("no more")

    gateway = served_gateway.gateway
    gateway.connect("clinic")
    gateway.use_model(model)
    call = gateway.ring("clinic")
    with pytest.raises(error, match="no more"):
        call.say("Hello")
    call.hang_up()
    assert call.log.types[-1] == "call.score"


def test_setting_an_attribute_reaches_the_simulator(served_gateway):
    app = served_gateway.gateway.connect("clinic")
    app.register("garage")
    app.agent = "clinic"
    assert app.send("ping")[0].agent == "clinic"


def test_a_dev_request_that_the_test_gave_up_on_can_still_be_answered(served_gateway):
    app = served_gateway.gateway.connect("clinic", answers_dev=True)
    asked = served_gateway.gateway.ask_dev("clinic", "chat.roster")

    async def give_up():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(asked), 0)

    asyncio.run(give_up())
    app.send("dev.answer", id=app.received.last("dev.request").id, result={"late": True})
    assert asked.result(0) == {"late": True}


def test_leaving_the_block_closes_a_silent_client_and_keeps_the_logs():
    with socket.socket() as client:
        with ServedGateway() as served:
            served.gateway.connect("clinic")
            call = served.gateway.ring("clinic")
            client.settimeout(60)
            client.connect(("127.0.0.1", urlsplit(served.url).port))
            client.sendall(
                f"GET /v1/apps HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {served.key}\r\n"
                "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
            )
            assert client.recv(12) == b"HTTP/1.1 101"
        while client.recv(4096):
            pass
    assert "call.started" in call.log.types


def test_a_server_that_cannot_start_says_why_and_leaves_no_thread(monkeypatch):
    def listening(*_):
        raise OSError("no ports left")

    monkeypatch.setattr(thread, "listening", listening)
    before = set(threading.enumerate())
    with pytest.raises(OSError, match="no ports left"), ServedGateway():
        pass
    assert set(threading.enumerate()) <= before


ASYNC_TESTS = """
import pytest


async def test_fails(served_gateway, tmp_path):
    served_gateway.gateway.connect("clinic")
    await served_gateway.gateway.ring("clinic").until("tool.call", timeout=0)


@pytest.fixture
async def anyios_own():
    return 1


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_anyio_runs_what_it_claims(served_gateway, anyios_own, anyio_backend):
    assert anyios_own == 1
"""


def test_an_async_test_is_run_unless_another_plugin_claims_it(pytester):
    pytester.makepyfile(ASYNC_TESTS)
    result = pytester.runpytest_inprocess("-p", "no:cacheprovider")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["E*TimeoutError: no tool.call within 0 s:", "E*call.ringing*"])

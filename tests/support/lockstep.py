"""A server on loopback that the fuzzer cannot get ahead of.

The fuzzer judges by the clock: what does not come in time is missing. Here each of its steps
returns only once the server has done its part and all that it wrote has arrived. So a verdict does
not depend on how soon the server's thread gets to run.
"""

import threading
import time
from contextlib import contextmanager, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from wiresmith.traffic.fuzz.target import Target

PATIENCE_S = 60


@contextmanager
def serving(accept, in_step=True, **options):
    """Yields the URL. `accept` takes a connection, and returns what handles each of its frames."""
    done, connect = threading.Semaphore(0), Target.connect
    ended = []

    def handle(connection):
        has_ended = ended[-1] if ended else threading.Event()
        receive = accept(connection)
        done.release()
        with suppress(ConnectionClosed):
            for text in connection:
                try:
                    receive(text)
                finally:
                    done.release()
        has_ended.set()

    def catch_up(client):
        end = time.monotonic() + PATIENCE_S
        # A server that has closed the connection takes no more frames.
        while not done.acquire(timeout=0.005) and not ended[-1].is_set():
            assert time.monotonic() < end
            # The link reads only during a call, and the server may be waiting for it to.
            client.flush(PATIENCE_S)
        client.flush(PATIENCE_S)

    def connect_in_step(target, _):
        ended.append(threading.Event())
        client = connect(target, PATIENCE_S)
        send = client.send

        def send_in_step(text):
            send(text)
            catch_up(client)

        client.send = send_in_step
        catch_up(client)
        return client

    with pytest.MonkeyPatch.context() as patch, serve(handle, "127.0.0.1", 0, **options) as server:
        if in_step:
            patch.setattr(Target, "connect", connect_in_step)
        threading.Thread(target=server.serve_forever).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"

"""Serves the printer over WebSocket, with at most one fault."""

import copy
import json
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from .printer import Printer

SPEC = Path(__file__).parent / "spec"


class Session:
    """One connection. `struck` counts the commands that the fault changed the answer to."""

    def __init__(self, fault):
        self.fault = fault
        self.printer = Printer()
        self.struck = 0

    def answer(self, frame):
        """The frames to send, or None to end the connection."""
        trial = copy.copy(self.printer)
        try:
            frames = self.fault and self.fault(trial, frame)
        except RuntimeError:
            self.struck += 1
            return None
        if frames is None:
            return self.printer.answer(frame)
        self.printer = trial
        self.struck += 1
        return frames


@contextmanager
def serving(fault=None):
    """Yields the URL of a printer on a free loopback port."""

    def handle(socket):
        session = Session(fault)
        with suppress(ConnectionClosed):
            for text in socket:
                try:
                    command = json.loads(text)
                except ValueError:
                    command = None
                if (frames := session.answer(command)) is None:
                    return socket.close(1011)
                for frame in frames:
                    socket.send(json.dumps(frame))

    with serve(handle, "127.0.0.1", 0, compression=None) as server:
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        try:
            yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        finally:
            server.shutdown()
            thread.join()

"""Serves the printer over WebSocket, with any faults planted."""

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
    """One connection. `struck` counts the commands whose answer a fault changed."""

    def __init__(self, *faults):
        self.faults = faults
        self.printer = Printer()
        self.struck = 0

    def answer(self, frame):
        """The frames to send, or None to end the connection."""
        for fault in self.faults:
            trial = copy.copy(self.printer)
            try:
                frames = fault(trial, frame)
            except RuntimeError:
                self.struck += 1
                return None
            if frames is not None:
                self.printer = trial
                self.struck += 1
                return frames
        return self.printer.answer(frame)


@contextmanager
def serving(*faults):
    """Yields the URL of a printer on a free loopback port."""

    def handle(socket):
        session = Session(*faults)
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

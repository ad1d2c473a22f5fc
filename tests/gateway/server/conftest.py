import json
import logging
import socket
import time
from contextlib import ExitStack

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE_S = 60
BOOK = {"name": "book", "description": "Books a slot.", "parameters": {"type": "object"}}


class AppSocket:
    def __init__(self, ws):
        self.ws = ws

    def send(self, type_, call=None, /, **data):
        self.ws.send(json.dumps({"type": type_, "agent": "clinic", "call": call, "data": data}))

    def next(self):
        return json.loads(self.ws.recv(timeout=PATIENCE_S))

    def until(self, type_):
        """All that arrives, up to the first entry of this type."""
        entries = [self.next()]
        while entries[-1]["type"] != type_:
            entries.append(self.next())
        return entries

    def close_code(self):
        """Reads to the end."""
        with pytest.raises(ConnectionClosed):
            while True:
                self.next()
        return self.ws.close_code

    def sync(self):
        """Returns once all that was sent is carried out, with what had arrived by then."""
        self.send("ping")
        return self.until("pong")[:-1]


class Client:
    """Knows only the URL and the key, as a client in any language does."""

    def __init__(self, url, key, stack):
        self.url, self.key, self._stack = url, key, stack
        self.bearer = {"Authorization": f"Bearer {key}"}
        self.http = stack.enter_context(
            httpx.Client(
                base_url=url, headers=self.bearer, timeout=PATIENCE_S, trust_env=False, verify=False
            )
        )
        self.get = self.http.get

    def post(self, path, /, **body):
        return self.http.post(path, json=body)

    def sim(self, path, /, **body):
        return self.post(f"/sim/{path}", **body).raise_for_status().json()

    def ring(self, **body):
        return self.sim("calls", **{"agent": "clinic", "channel": "phone", **body})["call"]

    def log(self, call, **query):
        return self.get(f"/v1/calls/{call}/events", params=query).json()["entries"]

    def tcp(self):
        """With a small window, so that not reading is soon felt by the server."""
        made = self._stack.enter_context(socket.socket())
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)
        made.settimeout(PATIENCE_S)
        made.connect(("127.0.0.1", httpx.URL(self.url).port))
        return made

    def raw(self, line, *headers, body=b""):
        made = self.tcp()
        head = [f"{line} HTTP/1.1", "Host: gateway", f"Authorization: Bearer {self.key}", *headers]
        made.sendall("\r\n".join([*head, "", ""]).encode("latin-1") + body)
        return made

    def socket(self, path="/v1/apps", **options):
        options = {"additional_headers": self.bearer, "max_queue": None, **options}
        made = self.tcp()
        made.settimeout(None)
        url = f"ws{self.url.removeprefix('http')}{path}"
        # A socket that has stopped reading never sees the reply to its close. Any other waits for
        # it, since hanging up sooner resets the connection and loses what the server has not read.
        closing_s = 0.1 if options["max_queue"] else PATIENCE_S
        timeouts = {"open_timeout": PATIENCE_S, "close_timeout": closing_s}
        ws = connect(url, sock=made, max_size=None, **timeouts, **options)
        return AppSocket(self._stack.enter_context(ws))

    def app(self, options=(), **terms):
        app = self.socket(**dict(options))
        app.send("agent.register", routes=[], **terms)
        app.send("agent.configure", config={"tools": [BOOK]})
        app.until("agent.configured")
        return app

    def stream(self, path, **headers):
        """Each server-sent event, as a dict of its fields."""
        headers = {"Accept": "text/event-stream", **headers}
        response = self._stack.enter_context(self.http.stream("GET", path, headers=headers))
        assert response.headers["Content-Type"] == "text/event-stream"

        def events():
            fields = {}
            for line in response.iter_lines():
                if line:
                    name, _, value = line.partition(": ")
                    fields[name] = json.loads(value) if name == "data" else value
                else:
                    yield fields
                    fields = {}

        return events()


@pytest.fixture
def client_of():
    with ExitStack() as stack:
        yield lambda url, key: Client(url, key, stack)


@pytest.fixture
def complaints(caplog):
    """What would reach stderr. A test that expects some takes them out."""
    records = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: record.name.startswith("websockets") or records.append(record)
    logging.root.addHandler(handler)
    yield records
    logging.root.removeHandler(handler)
    assert not records


@pytest.fixture
def client(complaints, served_gateway, client_of):
    return client_of(served_gateway.url, served_gateway.key)


@pytest.fixture
def app(client):
    return client.app()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait

import re

import pytest
from websockets.exceptions import ConnectionClosed

from pinecall_gateway.server import routes

ROUTES = [(each.method, each.path) for each in routes.ROUTES]
BAD_BODIES = {
    b"{": "EOF",
    b"[]": "object",
    b"null": "object",
    b'{"a": NaN}': "JSON",
    b'{"a": "\xff"}': "UTF-8",
    b'{"a": "\\ud800"}': "JSON",
    b'{"a":' + b"[" * 70 + b"]" * 70 + b"}": "nested",
    b'{"a":' + b"[" * 100_000: "recursion",
}


def path_of(route, call):
    known = {"call": call, "family": "chat", "verb": "chat.start"}
    return re.sub(r"{(\w+)}", lambda found: known.get(found[1], "clinic"), route)


@pytest.mark.parametrize("given", [None, "Bearer", "Bearer wrong", "Basic KEY", "Bearer KEYé"])
def test_every_route_needs_the_key(client, given):
    client.app()
    call = client.ring()
    before = client.log(call)
    for method, route in [*ROUTES, ("GET", "/"), ("POST", "/nowhere"), ("PUT", "/v1/codes")]:
        request = client.http.build_request(method, path_of(route, call))
        del request.headers["Authorization"]
        request.headers.encoding = "utf-8"
        if given:
            request.headers["Authorization"] = given.replace("KEY", client.key)
        response = client.http.send(request)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert "Authorization" in response.json()["detail"]
    assert client.log(call) == before


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_a_socket_without_the_key_is_closed_with_1008(client, headers):
    with pytest.raises(ConnectionClosed) as closed:
        client.socket(additional_headers=headers).next()
    assert closed.value.rcvd.code == 1008


def test_a_wrong_path_or_method_gets_a_detail(client):
    for path, status in [("/nowhere", 404), ("/v1/codes", 405), ("/v1/apps", 400)]:
        response = client.get(path)
        assert (response.status_code, list(response.json())) == (status, ["detail"])
    assert client.get("/v1/codes").headers["Allow"] == "POST"


def wrong_shape(path):
    return 422 if path.startswith("/v1/") else 400


def test_every_route_refuses_a_bad_body_by_its_cause(client):
    client.app()
    call = client.ring()
    posts = (path_of(route, call) for method, route in ROUTES if method == "POST")
    for path in (each for each in posts if not each.endswith(("/kill", "/stop"))):
        for content, cause in BAD_BODIES.items():
            response = client.http.post(path, content=content)
            assert response.status_code == 400, (path, content[:20])
            assert cause in response.json()["detail"]
        if "/dev/" not in path:
            assert client.post(path, self=1).status_code == wrong_shape(path), path


def test_a_number_too_large_for_a_float_is_refused(client):
    client.app(answers_dev=True)
    call = client.ring()
    for path, content in [
        ("/sim/clock", '{"advance_s": 1e999}'),
        (f"/sim/calls/{call}/tool", '{"name": "book", "arguments": {"n": 1e999}}'),
        ("/v1/agents/clinic/dev/chat/chat.start", '{"n": 1e999}'),
    ]:
        assert client.http.post(path, content=content).status_code == wrong_shape(path), path


def test_an_oversized_body_is_refused_with_the_limit(client):
    response = client.post("/v1/codes", agent="a" * 2**22)
    assert response.status_code == 413 and str(2**22) in response.json()["detail"]


@pytest.mark.parametrize(
    ("line", "headers", "body"),
    [
        ("POST /v1/codes", ["Content-Length: many"], b""),
        ("POST /v1/codes", ["Content-Encoding: gzip", "Content-Length: 4"], b"nope"),
        ("POST /v1/codes", ["Transfer-Encoding: chunked"], b"zz\r\n"),
        ("GET /" + "a" * 10_000, [], b""),
        ("GET /v1/agents/clinic/calls", ["Last-Event-ID: \xff"], b""),
    ],
    ids=range(5),
)
def test_malformed_http_gets_400_and_no_traceback(client, line, headers, body):
    assert client.raw(line, *headers, body=body).recv(100).split()[1] == b"400"


@pytest.mark.parametrize("name", ["%ff", "%00", "\xff", "a%0Ab"])
def test_odd_bytes_in_a_path_are_no_server_error(client, name):
    for line in ("GET /v1/agents/{}/calls", "GET /v1/calls/{}/events", "GET /v1/org/consents/{}"):
        answer = client.raw(line.format(name), "Accept: text/event-stream").recv(100)
        assert answer.split()[1] in (b"200", b"400", b"404")


def test_a_client_that_vanishes_changes_nothing(client):
    app = client.app()
    upgrade = ["Upgrade: websocket", "Connection: upgrade", "Sec-WebSocket-Version: 13"]
    for _ in range(10):
        client.raw("POST /sim/calls", "Content-Length: 99", body=b'{"agent": "clinic"}').close()
        client.raw("GET /v1/agents/clinic/calls", "Accept: text/event-stream").close()
        client.raw("GET /v1/apps", *upgrade, f"Sec-WebSocket-Key: {'A' * 22}==").close()
    assert client.get("/v1/org/consents/1").is_success
    assert app.sync() == []

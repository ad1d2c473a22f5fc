"""Each boundary of a config is where Pinecall's runtime 0.11.24 has it."""

import pytest

import pinecall_wire as wire

WEB = {"channel": "web", "number": None}


def taking(*names):
    return {"type": "object", "properties": {name: {} for name in names}}


def tools(*changes):
    book = {"name": "book", "description": "Books a slot.", "parameters": taking("day")}
    return {"tools": [book | change for change in changes]}


def tool(**change):
    return tools(change)


def prompt(**regions):
    return {"prompt": [{"name": name, "region": region} for name, region in regions.items()]}


def turn(**fields):
    return {"turn": fields}


# Where the fault is, a config that has it, and the nearest one that has not.
BOUNDARIES = [
    ("tools[0].parameters", tool(parameters={}), tool(parameters={"type": "object"})),
    ("tools[0].parameters", tool(parameters={"type": ["object"]}), tool()),
    ("tools[0].parameters", tool(parameters=taking("say")), tool(parameters=taking("says"))),
    *(("tools[0].name", tool(name=name), tool(name="aB_1")) for name in ("a-b", "_a", "1a", "é")),
    ("tools[0].description", tool(description=" "), tool(description=" d")),
    ("tools[0].announce", tool(announce=" "), tool(announce=None)),
    ("tools[0].pii", tool(pii=["name"]), tool(pii=["day"])),
    ("tools[0].timeout_s", tool(timeout_s=0), tool(timeout_s=0.001)),
    ("tools[0].timeout_s", tool(timeout_s=300.5), tool(timeout_s=300)),
    (
        "tools[0].confirm",
        tool(side_effect="irreversible", confirm=""),
        tool(side_effect="irreversible", confirm="Booked."),
    ),
    ("tools", tools({}, {}), tools({}, {"name": "Book"})),
    ("greeting", {"greeting": {}}, {"greeting": {"say": ""}}),
    (
        "greeting",
        {"greeting": {"say": "a", "reply": ""}},
        {"greeting": {"say": "a", "reply": None}},
    ),
    ("prompt", prompt(a="dynamic", b="static"), prompt(a="static", b="dynamic")),
    ("prompt", {"prompt": prompt(a="static")["prompt"] * 2}, prompt(a="static", b="static")),
    ("voice.provider", {"voice": {"name": "v"}}, {"voice": {"provider": "p", "name": "v"}}),
    ("voice", {"voice": {"provider": "p"}}, {"voice": {"provider": "p", "voice_id": "v"}}),
    (
        "voice",
        {"voice": {"provider": "p", "voice_id": "", "name": ""}},
        {"voice": {"provider": "p", "voice_id": "", "name": "v"}},
    ),
    ("turn.eot_threshold", turn(eot_threshold=0.49), turn(eot_threshold=0.5)),
    ("turn.eot_threshold", turn(eot_threshold=0.91), turn(eot_threshold=0.9)),
    ("turn.eager", turn(eager_eot_threshold=0.29), turn(eager_eot_threshold=0.3)),
    ("turn.eager", turn(eager_eot_threshold=0.95), turn(eager_eot_threshold=0.9)),
    (
        "turn.eager",
        turn(eager_eot_threshold=0.8, eot_threshold=0.6),
        turn(eager_eot_threshold=0.6, eot_threshold=0.6),
    ),
    ("turn.endpointing_ms", turn(endpointing_ms=-1), turn(endpointing_ms=0)),
    (
        "events[0].from",
        {"events": [{"name": "a", "from": []}]},
        {"events": [{"name": "a", "from": ["app"]}]},
    ),
    (
        "memory",
        {"memory": {"remember": ["a"], "forget": ["a"]}},
        {"memory": {"remember": ["a"], "forget": ["A"]}},
    ),
    ("docs.k", {"docs": {"base": "a", "k": 0}}, {"docs": {"base": "a", "k": 1}}),
    ("docs.k", {"docs": {"base": "a", "k": None}}, {"docs": {"base": "a", "min_score": None}}),
    ("hangup.when", {"hangup": {"when": None}}, {"hangup": None}),
    ("memory.remember", {"memory": {"remember": None}}, {"memory": {}}),
    ("tools[0].side_effect", tool(side_effect=None), tool(timeout_s=None, pii=None, quiet=None)),
    ("docs.base", {"docs": {"base": ""}}, {"docs": {"base": " "}}),
]


@pytest.mark.parametrize("type_", ["agent.configure", "session.configure"])
@pytest.mark.parametrize(("place", "wrong", "right"), BOUNDARIES, ids=[b[0] for b in BOUNDARIES])
def test_a_config_is_refused_just_past_each_boundary(app, call, type_, place, wrong, right):
    [error] = app.send(type_, call, config=wrong)
    assert error.data.code == "bad_shape"
    assert error.data.message.startswith(f"data.config.{place}")
    assert app.send(type_, call, config=right).types == ["agent.configured"]


def test_a_refused_config_changes_nothing(gateway, app):
    app.configure(greeting={"say": "Hello."}, **tools({}, {}))
    assert "turn.agent" not in gateway.ring("clinic").log.types


@pytest.mark.parametrize("slug", ["", "Clinic", "a_b", "a--b", "a-", "-a", "é", "a.b", "a b"])
def test_only_a_slug_registers_or_pings(gateway, slug):
    app = gateway.connect()
    assert app.register(slug).last("error").code == "bad_shape"
    assert app.send("ping").last("error").code == "bad_shape"
    assert app.register("24-hour-desk").types == ["agent.registered"]


@pytest.mark.parametrize("routes", [[], [WEB, WEB], [WEB | {"number": "+12025550100"}]])
def test_the_web_has_one_route_with_no_number(gateway, routes):
    registered = gateway.connect("clinic", routes=routes).received.last("agent.registered")
    assert registered.routes == [wire.Route(**WEB)]


@pytest.mark.parametrize("channel", ["phone", "whatsapp"])
@pytest.mark.parametrize("number", [None, "", "not a number", "12025550100", "+1 202 555 0100"])
def test_any_other_route_needs_a_number_in_e164_form(gateway, channel, number):
    app = gateway.connect("clinic", routes=[{"channel": channel, "number": number}])
    error = app.received.last("error")
    assert error.code == "bad_shape" and error.message.startswith("data.routes[0].number")


@pytest.mark.parametrize("flag", ["takes_unclaimed", "answers_dev", "says_done"])
def test_a_flag_of_the_registration_cannot_be_null(gateway, flag):
    app = gateway.connect()
    assert app.register("clinic", **{flag: None}).last("error").code == "bad_shape"
    assert app.register("clinic", sdk=None, host=None).types == ["agent.registered"]

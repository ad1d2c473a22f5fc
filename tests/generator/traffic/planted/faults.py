"""Faults to plant in the printer, each at a boundary or in a rare branch.

A fault takes the printer and a command. It gives the frames to send in place of the right ones,
or None where it does not strike. Raising ends the connection.
"""

import copy
import re

from .printer import event, is_valid, refusal


def on(method, state, when, spoil):
    """Spoils the answer to a valid command for which `when(params, printer)` holds."""

    def fault(printer, frame):
        if not is_valid(frame) or frame["method"] != method or state not in (None, printer.state):
            return None
        if when(frame.get("params", {}), printer):
            return spoil(printer.answer(frame))
        return None

    return fault


def accepted(spoil):
    """Leaves a refusal as it is."""
    return lambda frames: spoil(frames) if "result" in frames[0] else None


def in_event(**params):
    return accepted(lambda f: [f[0], f[1] | {"params": f[1]["params"] | params}])


def result(value):
    return accepted(lambda f: [f[0] | {"result": value}, *f[1:]])


def then(*frames):
    return accepted(lambda f: [*f, *frames])


def code(number):
    return lambda f: [refusal(f[0]["id"], number)]


def silence(frames):
    return []


def crash(frames):
    raise RuntimeError("planted")


def always(params, printer):
    return True


def lenient(method, when, repair):
    """Takes an invalid command for which `when(params)` holds, if `repair` is all that it needs."""

    def fault(printer, frame):
        try:
            if is_valid(frame) or frame["method"] != method or not when(frame["params"]):
                return None
            repaired = frame | {"params": repair(frame["params"])}
        except (KeyError, TypeError, AttributeError):
            return None
        return accept(printer, repaired)

    return fault


def accept(printer, frame):
    return printer.answer(frame) if "result" in copy.copy(printer).answer(frame)[0] else None


def setting(**values):
    return lambda params: params | values


def without(key):
    return lambda params: {k: v for k, v in params.items() if k != key}


def as_if(method, state, assumed):
    """Takes a command in a state that does not allow it, and sends only its result."""

    def fault(printer, frame):
        if not is_valid(frame) or (frame["method"], printer.state) != (method, state):
            return None
        other = copy.copy(printer)
        other.state = assumed
        frames = accept(other, frame)
        return frames and frames[:1]

    return fault


BLANK = {"kind": "text", "text": ""}

FAULTS = {
    "invalid event": {
        "longest title grows": on(
            "job/open", "idle", lambda p, _: len(p["title"]) == 40, in_event(title="x" * 41)
        ),
        "null note is echoed": on(
            "job/open", "idle", lambda p, _: p.get("note", "") is None, in_event(note=None)
        ),
        "third page is numbered in text": on(
            "page/add", "open", lambda _, printer: printer.pages == 2, in_event(page="3")
        ),
        "turned barcode has another kind": on(
            "page/add",
            "open",
            lambda p, _: p["content"]["kind"] == "barcode" and p.get("rotate") == 270,
            in_event(kind="ean"),
        ),
        "cancel in a pause sends an unknown event": on(
            "job/cancel", "paused", always, then(event("job/dropped"))
        ),
    },
    "wrong result": {
        "most copies count one more": on(
            "job/open", "idle", lambda p, _: p.get("copies") == 99, result({"sheets": 100})
        ),
        "lowest shift wraps": on(
            "tray/set", None, lambda p, _: p["shift"] == -25, result({"shift": 231, "locked": True})
        ),
        "offset past 32 bits gives null": on(
            "log/read", None, lambda p, _: p["offset"] >= 2**31, result({"lines": None})
        ),
        "second job prints no count": on(
            "job/print", "open", lambda _, printer: printer.jobs == 2, result({})
        ),
    },
    "undeclared refusal": {
        "too many photos": on(
            "job/open",
            "idle",
            lambda p, _: p["paper"] == "photo" and p.get("copies", 1) > 50,
            code(-32000),
        ),
        "empty tray name": on("tray/set", None, lambda p, _: p.get("name") == "", code(-32603)),
        "another command's code in a pause": on("job/open", "paused", always, code(-32003)),
    },
    "invalid command accepted": {
        "one copy too many": lenient("job/open", lambda p: p["copies"] == 100, without("copies")),
        "empty title": lenient("job/open", lambda p: p["title"] == "", setting(title="x")),
        "fifth tag": lenient(
            "job/open", lambda p: len(p["tags"]) == 5, lambda p: p | {"tags": p["tags"][:4]}
        ),
        "scale of zero": lenient("page/add", lambda p: p["scale"] == 0, without("scale")),
        "image with no height": lenient(
            "page/add",
            lambda p: p["content"].keys() == {"kind", "width"},
            lambda p: p | {"content": p["content"] | {"height": 1}},
        ),
        "both tray number and name": lenient("tray/set", lambda p: "number" in p, without("name")),
        "barcode is not matched": lenient(
            "page/add",
            lambda p: not re.fullmatch("[0-9]{8,13}", p["content"]["digits"]),
            setting(content=BLANK),
        ),
    },
    "no reply": {
        "largest limit": on("log/read", None, lambda p, _: p["limit"] == 50, silence),
        "printing no pages": on("job/print", "open", lambda _, printer: not printer.pages, silence),
        "empty labels": on("tray/set", None, lambda p, _: p.get("labels") == {}, silence),
    },
    "broken order": {
        "page is taken in a pause": as_if("page/add", "paused", "open"),
        "job is taken after the stop": as_if("job/open", "stopped", "idle"),
        "cancel in a pause closes twice": on(
            "job/cancel", "paused", always, then(event("job/closed", printed=False))
        ),
        "page comes after a long job closes": on(
            "job/print",
            "open",
            lambda _, printer: printer.pages >= 2,
            then(event("page/added", page=1, kind="text")),
        ),
    },
    "connection died": {
        "title outside the BMP": on(
            "job/open", "idle", lambda p, _: max(p["title"]) > "\uffff", crash
        ),
        "widest image": on(
            "page/add", "open", lambda p, _: p["content"].get("width") == 4096, crash
        ),
        "empty list of tags": on("job/open", "idle", lambda p, _: p.get("tags") == [], crash),
        "resume after the stop": on("job/resume", "stopped", always, crash),
    },
}

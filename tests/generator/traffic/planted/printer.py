"""A correct server for `spec/`. It uses nothing of wiresmith, so it can disagree with it."""

import datetime
import re

MALFORMED, NOT_NOW, TOO_MANY_COPIES, NO_PAGES = -32602, -32001, -32002, -32003


def integer(low=-float("inf"), high=float("inf")):
    return lambda v: type(v) in (int, float) and v % 1 == 0 and low <= v <= high


def string(shortest=0, longest=float("inf")):
    return lambda v: isinstance(v, str) and shortest <= len(v) <= longest


def matching(pattern):
    return lambda v: isinstance(v, str) and re.fullmatch(pattern, v) is not None


def among(*values):
    return lambda v: not isinstance(v, bool) and v in values


def date(value):
    try:
        return matching("[0-9]{4}-[0-9]{2}-[0-9]{2}")(value) and datetime.date.fromisoformat(value)
    except ValueError:
        return False


def fields(required, **optional):
    checks = required | optional
    return lambda v: (
        isinstance(v, dict)
        and required.keys() <= v.keys() <= checks.keys()
        and all(checks[key](v[key]) for key in v)
    )


CONTENTS = [
    fields({"kind": among("text"), "text": string()}),
    fields({"kind": among("image"), "width": integer(1, 4096), "height": integer(1, 4096)}),
    fields({"kind": among("barcode"), "digits": matching("[0-9]{8,13}")}),
]
TRAY = fields(
    {"shift": integer(-25, 25)},
    number=integer(0, 7),
    name=string(0, 16),
    labels=lambda v: isinstance(v, dict) and all(map(string(), v.values())),
    locked=lambda v: isinstance(v, bool),
)
PARAMS = {
    "job/open": fields(
        {"title": string(1, 40), "paper": among("a4", "a5", "letter", "legal", "photo")},
        copies=integer(1, 99),
        tags=lambda v: isinstance(v, list) and len(v) <= 4 and all(map(matching("[a-z]{2,8}"), v)),
        due=date,
        note=lambda v: v is None or isinstance(v, str),
    ),
    "page/add": fields(
        {"content": lambda v: any(check(v) for check in CONTENTS)},
        scale=lambda v: type(v) in (int, float) and 0 < v <= 4,
        rotate=among(0, 90, 180, 270),
    ),
    "job/pause": fields({}),
    "job/resume": fields({}),
    "job/print": fields({}),
    "job/cancel": fields({}),
    "printer/stop": fields({}),
    "tray/set": lambda v: TRAY(v) and ("number" in v) != ("name" in v),
    "log/read": fields({"offset": integer(0), "limit": integer(1, 50)}),
}
FRAME = fields(
    {"jsonrpc": among("2.0"), "id": integer(), "method": among(*PARAMS)}, params=lambda v: True
)


def is_valid(frame):
    return FRAME(frame) and PARAMS[frame["method"]](frame.get("params", {}))


def event(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def refusal(id, code):
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "Refused."}}


class Printer:
    """One connection's printer."""

    def __init__(self):
        self.state = "idle"
        self.pages = 0
        self.jobs = 0

    def answer(self, frame):
        """The reply to a frame, and then the events."""
        if not is_valid(frame):
            id = frame.get("id") if isinstance(frame, dict) else None
            return [refusal(id if integer()(id) else None, MALFORMED)]
        outcome, *events = self._run(frame["method"], frame.get("params", {}))
        if isinstance(outcome, int):
            return [refusal(frame["id"], outcome)]
        return [{"jsonrpc": "2.0", "id": frame["id"], "result": outcome}, *events]

    def _run(self, method, params):
        match method, self.state:
            case "job/open", "idle":
                if params["paper"] == "photo" and params.get("copies", 1) > 50:
                    return [TOO_MANY_COPIES]
                self.state, self.pages, self.jobs = "open", 0, self.jobs + 1
                told = {k: params[k] for k in ("title", "paper", "note") if params.get(k)}
                return {"sheets": params.get("copies", 1)}, event("job/opened", **told)
            case "page/add", "open":
                self.pages += 1
                added = event("page/added", page=self.pages, kind=params["content"]["kind"])
                return {"pages": self.pages}, added
            case "job/pause", "open":
                self.state = "paused"
                return {"done": True}, event("job/paused")
            case "job/resume", "paused":
                self.state = "open"
                return {"done": True}, event("job/resumed")
            case "job/print", "open":
                if not self.pages:
                    return [NO_PAGES]
                self.state = "idle"
                return {"pages": self.pages}, event("job/closed", printed=True)
            case "job/cancel", "open" | "paused":
                self.state = "idle"
                return {"done": True}, event("job/closed", printed=False)
            case "printer/stop", "idle":
                self.state = "stopped"
                return {"done": True}, event("printer/stopped")
            case "tray/set", _:
                return [{"shift": params["shift"], "locked": params.get("locked", False)}]
            case "log/read", _:
                return [{"lines": ["ready"] * int(params["limit"]) if params["offset"] < 9 else []}]
        return [NOT_NOW]

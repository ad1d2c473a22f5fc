"""A correct server for `scanner_spec/`, and faults in its streams, cancels and requests.

It follows JSON-RPC 2.0 to the letter, and uses nothing of wiresmith. It writes only in answer to a
frame, so what it does depends on no clock. Raising ends the connection.
"""

from itertools import count

from .printer import among, event, fields, integer, refusal

CANCELLED = -32800
"""The spec does not declare it."""


def is_id(value):
    return isinstance(value, str) or integer()(value)


PARAMS = {
    "scan/start": fields({"pages": integer(0, 6)}),
    "lamp/watch": fields({}),
    "lamp/unwatch": fields({"call": is_id}),
    "lamp/set": fields({"level": integer(0, 10)}),
    "mail/send": fields({}),
    "call/cancel": fields({"call": is_id}),
}
is_request = fields(
    {"jsonrpc": among("2.0"), "method": lambda v: isinstance(v, str)},
    id=is_id,
    params=lambda v: isinstance(v, dict | list),
)
is_confirmation = fields({"copies": integer(0, 9)})


def result(id, value=None):
    return {"jsonrpc": "2.0", "id": id, "result": value}


class Scanner:
    def __init__(self):
        self.watches, self.asked, self.numbers = [], {}, count(1)

    def receive(self, frame):
        if isinstance(frame, dict) and "method" not in frame and {"result", "error"} & {*frame}:
            return self.answered(frame)
        if not is_request(frame):
            return [refusal(None, -32600)]
        method, params = frame["method"], frame.get("params", {})
        if method not in PARAMS or not self.is_valid(method, params):
            code = -32602 if method in PARAMS else -32601
            return [refusal(frame["id"], code)] if "id" in frame else []
        return getattr(self, method.partition("/")[2])(frame.get("id"), params)

    def is_valid(self, method, params):
        return PARAMS[method](params)

    def start(self, id, params):
        pages = (event("scan/page", call=id, page=n + 1) for n in range(int(params["pages"])))
        return [result(id), *pages, event("scan/done", call=id)]

    def watch(self, id, params):
        self.watches.append(id)
        return [result(id), event("lamp/changed", call=id, level=0)]

    def unwatch(self, id, params):
        if (call := params["call"]) not in self.watches:
            return [refusal(id, -32001)]
        self.watches.remove(call)
        # This item crosses the cancel.
        return [event("lamp/changed", call=call, level=0), result(id)]

    def set(self, id, params):
        return [event("lamp/changed", call=each, level=params["level"]) for each in self.watches]

    def send(self, id, params):
        self.asked[number := next(self.numbers)] = id
        return [event("user/confirm") | {"id": number}]

    def cancel(self, id, params):
        waiting = [number for number, call in self.asked.items() if call == params["call"]]
        return [refusal(self.asked.pop(number), CANCELLED) for number in waiting]

    def answered(self, frame):
        if frame["id"] not in self.asked:
            return []
        call = self.asked.pop(frame["id"])
        if is_confirmation(frame.get("result")):
            return [result(call, frame["result"])]
        return [refusal(call, -32002)]


class Patient(Scanner):
    """Correct too: it passes over a wrong answer, and goes on waiting."""

    def answered(self, frame):
        is_wrong = "result" in frame and not is_confirmation(frame["result"])
        return [] if is_wrong else super().answered(frame)


class Lenient(Scanner):
    """Takes any `params` for a command that needs none."""

    def is_valid(self, method, params):
        return method == "mail/send" or super().is_valid(method, params)


class LastPageComesAfterTheEnd(Scanner):
    kind = "stray reply"

    def start(self, id, params):
        frames = super().start(id, params)
        return [*frames[:-2], frames[-1], frames[-2]] if params["pages"] == 6 else frames


class EmptyScanEndsBeforeItsResult(Scanner):
    kind = "broken order"

    def start(self, id, params):
        return super().start(id, params)[:: 1 if params["pages"] else -1]


class BrightestLampOverflowsInAStream(Scanner):
    kind = "invalid event"

    def set(self, id, params):
        return super().set(id, {"level": 11} if params["level"] == 10 else params)


class WatchGoesOnAfterItsCancel(Scanner):
    kind = "stray reply"

    def unwatch(self, id, params):
        return [result(id) if params["call"] in self.watches else refusal(id, -32001)]


class CancelOfAWaitingCallCrashes(Scanner):
    kind = "connection died"

    def cancel(self, id, params):
        if params["call"] in self.asked.values():
            raise RuntimeError("planted")
        return []


class CancelledCallIsAnsweredTwice(Scanner):
    kind = "stray reply"

    def cancel(self, id, params):
        return [refusal(call, CANCELLED) for call in self.asked.values() if call == params["call"]]


class WrongAnswerIsPassedOn(Scanner):
    kind = "wrong result"

    def answered(self, frame):
        if "result" in frame and frame["id"] in self.asked:
            return [result(self.asked.pop(frame["id"]), frame["result"])]
        return super().answered(frame)


class RefusalCrashes(Scanner):
    kind = "connection died"

    def answered(self, frame):
        if "error" in frame:
            raise RuntimeError("planted")
        return super().answered(frame)


class MostCopiesAreNeverSent(Scanner):
    kind = "no reply"

    def answered(self, frame):
        frames = super().answered(frame)
        return [] if frame.get("result") == {"copies": 9} else frames


FAULTY = [each for each in Scanner.__subclasses__() if hasattr(each, "kind")]

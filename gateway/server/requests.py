"""What the routes share: reading a body, finding a call, and refusing."""

from typing import Any, TypeVar

from aiohttp import web
from pydantic_core import from_json

from pinecall_wire import WireModel

from ..core.base.limits import require_shallow
from ..core.base.logs import Log
from ..core.base.refusals import BadShape
from ..simulator.call import SimulatedCall
from ..simulator.gateway import Gateway

Body = TypeVar("Body", bound=WireModel)


class HttpRefusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


async def json_object(request: web.Request) -> dict[str, Any]:
    """No body is an empty object. The content type is not asked for, since curl mislabels it."""
    raw = await request.read() or b"{}"
    try:
        text = raw.decode()
        value = from_json(text, allow_inf_nan=False)
        if isinstance(value, dict):
            require_shallow(text)
            return value
    except UnicodeDecodeError as error:
        raise HttpRefusal(400, f"the body is not UTF-8 at byte {error.start}") from None
    except (ValueError, BadShape) as error:
        raise HttpRefusal(400, f"the body is not usable JSON: {error}") from None
    raise HttpRefusal(400, "the body must be a JSON object")


async def body(request: web.Request, model: type[Body]) -> Body:
    """Null for one of the model's fields means that it is absent."""
    given = (await json_object(request)).items()
    return model(**{k: v for k, v in given if v is not None or k not in model.model_fields})


def call_log(gateway: Gateway, request: web.Request) -> Log:
    id_, shared = request.match_info["call"], gateway.shared
    if log := shared.call_log(id_):
        return log
    if shared.ids.was_issued("call", id_):
        kept = f"only the newest {shared.keep_sealed:,} sealed logs are kept"
        raise HttpRefusal(410, f"the log of {id_} is gone: {kept}")
    raise HttpRefusal(404, f"there is no call {id_!r}")


def open_call(gateway: Gateway, request: web.Request) -> SimulatedCall:
    id_ = request.match_info["call"]
    if id_ in gateway.shared.calls:
        return gateway.call(id_)
    if gateway.shared.ids.was_issued("call", id_):
        raise HttpRefusal(409, f"the call {id_} is over")
    raise HttpRefusal(404, f"there is no call {id_!r}")

"""What the routes share: reading a body, finding a call, and refusing."""

from typing import Annotated, Any, TypeVar

from aiohttp import web
from pydantic import Field
from pydantic_core import from_json

from pinecall_wire import WireModel

from ..core.base.limits import require_shallow
from ..core.base.logs import Log
from ..core.base.refusals import BadShape
from ..simulator.call import SimulatedCall
from ..simulator.gateway import Gateway

Body = TypeVar("Body", bound=WireModel)
# Ten years: more than any test needs, and little enough for time to keep its precision.
Seconds = Annotated[float, Field(ge=0, le=315_360_000)]


class HttpRefusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def parse_object(text: str) -> dict[str, Any]:
    """Raises `BadShape`, with the reason, for all but a JSON object that is not too deep."""
    try:
        value = from_json(text, allow_inf_nan=False)
    except (TypeError, ValueError) as error:  # The first is for text that was not UTF-8.
        raise BadShape(str(error)) from None
    if not isinstance(value, dict):
        raise BadShape("it must be a JSON object")
    require_shallow(text)
    return value


async def json_object(request: web.Request) -> dict[str, Any]:
    """No body is an empty object. The content type is not asked for, since curl mislabels it."""
    try:
        return parse_object((await request.read() or b"{}").decode())
    except UnicodeDecodeError as error:
        raise HttpRefusal(400, f"the body is not UTF-8 at byte {error.start}") from None
    except BadShape as error:
        raise HttpRefusal(400, f"the body is not usable JSON: {error}") from None


async def body(request: web.Request, model: type[Body]) -> Body:
    """Null for one of the model's fields means that it is absent."""
    given = (await json_object(request)).items()
    return model(**{k: v for k, v in given if v is not None or k not in model.model_fields})


def find_log(gateway: Gateway, request: web.Request) -> Log:
    id_, shared = request.match_info["call"], gateway.shared
    if log := shared.call_log(id_):
        return log
    if shared.ids.was_issued("call", id_):
        kept = f"only the newest {shared.keep_sealed:,} sealed logs are kept"
        raise HttpRefusal(410, f"the log of {id_} is gone: {kept}")
    raise HttpRefusal(404, f"there is no call {id_!r}")


def find_open_call(gateway: Gateway, request: web.Request) -> SimulatedCall:
    id_ = request.match_info["call"]
    if id_ in gateway.shared.calls:
        return gateway.call(id_)
    if gateway.shared.ids.was_issued("call", id_):
        raise HttpRefusal(409, f"the call {id_} is over")
    raise HttpRefusal(404, f"there is no call {id_!r}")

"""What the runtime needs of the outside world: a chat model, and LiveKit's API saying yes."""

import json
import re
import uuid

from aiohttp import web


def _move(messages):
    """The model's next delta, and the reason that it stops."""
    newest = next((each for each in reversed(messages) if each["role"] != "system"), {})
    order = re.fullmatch(r"TOOL (\S+) (.*)", str(newest.get("content")), re.S)
    if not order or newest["role"] != "user":
        # The runtime drops a reply that repeats the one before it.
        return {"content": f"Noted as {uuid.uuid4().hex[:8]}."}, "stop"
    function = {"name": order[1], "arguments": order[2]}
    use = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
    return {"tool_calls": [use]}, "tool_calls"


async def _complete(request):
    delta, reason = _move((await request.json())["messages"])
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": "llm"}
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}},
    ]
    lines = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
    stream = "".join(f"data: {line}\n\n" for line in lines)
    return web.Response(text=stream, content_type="text/event-stream")


async def _agree(request):
    # No bytes are a valid protobuf message of any type.
    return web.Response(content_type="application/protobuf")


async def serve(port):
    """Returns the runner, for its `cleanup`."""
    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", _complete), web.route("*", "/{_:.*}", _agree)])
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    return runner

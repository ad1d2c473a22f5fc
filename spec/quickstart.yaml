# yaml-language-server: $schema=../generator/spec.schema.json
title: Quick start
doc: |-
  Connect, register an agent and take a call, with the generated client for Python or TypeScript.

  The gateway runs the call: it listens to the caller, asks the language model and speaks. Your **app** tells it
  what the **agent** is, and runs the agent's tools. The app sends **commands** and receives **events**.

  ## Start a gateway

  The reference gateway runs on your machine and simulates the caller and the model. Install it with
  `pip install ./gateway websockets` in a clone of this repository, and start it:

  ```sh
  pinecall-gateway serve --port 0
  ```

  It prints a URL and a key. Export them as `URL` and `KEY` in two more terminals.

  ## Connect and register

  1. Open a WebSocket to `/v1/apps`, with the header `Authorization: Bearer KEY`.
  2. Send `agent.register` to claim an agent. The gateway answers with `agent.registered`.
  3. Send `agent.configure` to give the agent a greeting and tools. The gateway answers with `agent.configured`.

  The client has a method for each command, which sends one JSON object. `call` is null in a command that is about
  no particular call:

  ```json
  {"type": "agent.register", "agent": "clinic", "call": null, "data": {"routes": []}}
  ```

  Save this app in the clone, as `app.py` or `app.mjs`. The TypeScript needs no annotations, so Node runs it as it is.

  ```python
  import asyncio
  import os

  from pinecall_wire import AgentConfig, GreetingConfig, ToolParameters, ToolSpec
  from pinecall_wire.client import Client


  async def main() -> None:
      url = os.environ["URL"].replace("http", "ws", 1) + "/v1/apps"
      key = f"Bearer {os.environ['KEY']}"
      book = ToolSpec(
          name="book",
          description="Books an appointment.",
          parameters=ToolParameters(type="object", properties={"day": {"type": "string"}}),
      )
      config = AgentConfig(greeting=GreetingConfig(say="How can I help?"), tools=[book])

      async with Client.connect(url, authorization=key, agent="clinic") as client:
          await client.agent_register(routes=[])
          await client.agent_configure(config=config)

          async for event in client:
              if event.type == "agent.configured":
                  print("Ready")
              elif event.type == "turn.user":
                  print("Caller:", event.data.text)
              elif event.type == "turn.agent":
                  print("Agent:", event.data.text)
              elif event.type == "tool.call":
                  print("Booking", event.data.arguments["day"])
                  call = client.using(call=event.call)
                  await call.tool_result(call_id=event.data.call_id, name="book", output="ok")
              elif event.type == "call.ended":
                  print("Ended:", event.data.reason)
              elif event.type == "error":
                  print("Error:", event.data.code, event.data.message)


  asyncio.run(main())
  ```

  ```typescript
  import { Client } from "pinecall-wire/client";

  const url = `${process.env.URL}/v1/apps`.replace("http", "ws");
  const client = await Client.connect(url, {
    headers: { Authorization: `Bearer ${process.env.KEY}` },
    envelope: { agent: "clinic" },
  });

  await client.agentRegister({ routes: [] });
  await client.agentConfigure({
    config: {
      greeting: { say: "How can I help?" },
      tools: [{
        name: "book",
        description: "Books an appointment.",
        parameters: { type: "object", properties: { day: { type: "string" } } },
      }],
    },
  });

  for await (const event of client) {
    if (event.type === "agent.configured") {
      console.log("Ready");
    } else if (event.type === "turn.user") {
      console.log("Caller:", event.data.text);
    } else if (event.type === "turn.agent") {
      console.log("Agent:", event.data.text);
    } else if (event.type === "tool.call") {
      console.log("Booking", event.data.arguments.day);
      const call = client.using({ call: event.call });
      await call.toolResult({ call_id: event.data.call_id, name: "book", output: "ok" });
    } else if (event.type === "call.ended") {
      console.log("Ended:", event.data.reason);
    } else if (event.type === "error") {
      console.log("Error:", event.data.code, event.data.message);
    }
  }
  ```

  Run it in the second terminal. The gateway brought the Python client with it:

  ```sh
  python -u app.py
  ```

  For TypeScript, first install the client with `npm install --install-links ./generated/typescript ws`:

  ```sh
  node app.mjs
  ```

  ## Take a call

  No command answers a call. The gateway picks up, and the app receives `call.ringing`, then `call.started`, then
  an event for everything that happens. The one that needs an answer is `tool.call`.

  Once the app is ready, play the caller and the model in the third terminal. Only the reference gateway has the
  routes under `/sim`.

  ```sh
  api() { route=$1; shift; curl -fsS -H "Authorization: Bearer $KEY" "$URL$route" "$@"; }

  CALL=$(api /sim/calls -d '{"agent": "clinic"}' | cut -d '"' -f 4)
  api "/sim/calls/$CALL/say" -o /dev/null -d '{"text": "Friday, please.",
    "then": [{"name": "book", "arguments": {"day": "friday"}}, "You are booked."]}'
  api "/sim/calls/$CALL/until" -o /dev/null -d '{"type": "turn.agent"}'
  api "/sim/calls/$CALL/hangup" -o /dev/null -X POST
  ```

  The app prints:

  ```text
  Ready
  Agent: How can I help?
  Caller: Friday, please.
  Booking friday
  Agent: You are booked.
  Ended: caller_hung_up
  ```

  ## Next steps

  | To | Read |
  | --- | --- |
  | Answer a phone number | The `routes` of `agent.register` |
  | Give the model its instructions | `prompt.set` |
  | Declare tools and answer them | [Tools](tools.md) |
  | Pass a caller to a person | `call.transfer` |
  | Find out why a command was refused | `error` |
  | Resume after a dropped socket, or deploy without dropping calls | [Reconnecting and deploying](reconnecting.md) |

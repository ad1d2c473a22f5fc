# yaml-language-server: $schema=../generator/spec.schema.json
title: Quick start
doc: |-
  Connect, register an agent and take a call, with a WebSocket client and no SDK.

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

  Each command is one JSON object. `call` is null in a command that is about no particular call:

  ```json
  {"type": "agent.register", "agent": "clinic", "call": null, "data": {"routes": []}}
  ```

  Save this app as `app.py`:

  ```python
  import json
  import os

  from websockets.sync.client import connect

  url = os.environ["URL"].replace("http", "ws", 1) + "/v1/apps"
  headers = {"Authorization": f"Bearer {os.environ['KEY']}"}
  book = {
      "name": "book",
      "description": "Books an appointment.",
      "parameters": {"type": "object", "properties": {"day": {"type": "string"}}},
  }

  with connect(url, additional_headers=headers) as socket:

      def send(command, call=None, **data):
          socket.send(json.dumps({"type": command, "agent": "clinic", "call": call, "data": data}))

      send("agent.register", routes=[])
      send("agent.configure", config={"greeting": {"say": "How can I help?"}, "tools": [book]})

      for message in socket:
          event = json.loads(message)
          data = event["data"]
          match event["type"]:
              case "agent.configured":
                  print("Ready")
              case "turn.user":
                  print("Caller:", data["text"])
              case "turn.agent":
                  print("Agent:", data["text"])
              case "tool.call":
                  print("Booking", data["arguments"]["day"])
                  send("tool.result", event["call"], call_id=data["call_id"], name="book", output="ok")
              case "call.ended":
                  print("Ended:", data["reason"])
              case "error":
                  print("Error:", data["code"], data["message"])
  ```

  Run it in the second terminal:

  ```sh
  python -u app.py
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

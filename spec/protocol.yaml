# yaml-language-server: $schema=../generator/spec.schema.json
title: Frames
doc: |-
  Each WebSocket message is one frame of JSON text. `type` says which command or event it is, `data` holds
  the payload, and the fields of the [envelope](README.md#envelope.command) sit beside those two.

  An event is an entry in a log: that of a call, or the agent's own. Of an agent's sockets, only the one
  serving a call receives that call's entries.

  A command that is carried out gets no acknowledgement other than the events that it causes. One that the
  gateway refuses is answered with an `error`. Give a command an `id` to tell which one an `error` is about.

  Null in an optional field means that it is absent, except in the few whose type is shown without `null`.

protocol:
  name: pinecall
  version: "2.0.0"
  readers: strict
  stored_events: true
  null_is_absent: true
  doc: |-
    The wire between the Pinecall gateway and the apps that run voice and text agents on it. An app connects,
    sends commands, and receives events. If you are new to it, begin with the
    [quick start](quickstart.md).

    Requests authenticate with the header `Authorization: Bearer KEY`. A missing or wrong key gets status 401
    over HTTP, and close code 1008 on a socket.
  pages:
    - quickstart.yaml
    - protocol.yaml
    - agents.yaml
    - config.yaml
    - calls.yaml
    - turns.yaml
    - tools.yaml
    - state.yaml
    - line.yaml
    - reconnecting.yaml
    - logs.yaml
    - room.yaml
    - supervision.yaml
    - codes.yaml
    - memory.yaml
    - scores.yaml
    - metrics.yaml
    - snapshot.yaml
    - dev.yaml
    - platform.yaml
  connection:
    address: "wss://{host}/v1/apps"
    parameters:
      host:
        type: string
        doc: The gateway's host, with its port if it needs one. A gateway without TLS takes `ws://`.
        example: gateway.example.com
    headers:
      Authorization: {type: string, doc: "`Bearer`, a space and the key.", example: Bearer KEY}
  replies:
    id: id
    refusal:
      event: error
      id: data.id
      code: data.code
      message: data.message
      malformed: {json: bad_shape, frame: bad_shape, type: unknown_command, payload: bad_shape}
  lifecycle:
    per: call
    states:
      new: Nothing has been logged.
      ringing: An inbound call waits to be answered.
      dialing: An outbound call waits for someone to pick up.
      live: The conversation is under way.
      ended: >-
        The conversation is over, and its summary is being prepared. Nothing of the conversation follows, but
        until the seal an app's command that crossed `call.ended` may still leave its record.
      summed_up: The summary is written, and the score is still to come.
      sealed: The log is complete.
  envelopes:
    event:
      seq:
        type: integer
        minimum: 0
        doc: >-
          The entry's position in its log. Every log numbers its entries 1, 2, 3 and so on, counting ephemeral
          ones. A stored log leaves those out, so its numbers have holes. 0 marks an entry that belongs to no
          log: a `dev.request`, or a reply to a socket that has not registered the agent.
        example: 12
      ts:
        type: number
        unit: unix seconds
        doc: When the entry was written.
        example: 1767225600.25
      call:
        type: string | null
        doc: Id of the call whose log has the entry. Null on the agent's own log, and on a refusal.
        example: call_7f3a
      agent:
        type: string
        doc: Slug of the agent that the entry is about.
        example: clinic
      ephemeral:
        type: boolean
        doc: >-
          Whether the entry matters only to live readers, so that a store is free to drop it. Each event type
          has a default, but an entry can differ from it, as a whole reply in `agent.transcript` does.
        example: false
    command:
      agent:
        type: string
        pattern: ^[a-z0-9]+(-[a-z0-9]+)*$
        doc: >-
          Slug of the agent that the command is for: words of lower-case ASCII letters and digits, joined by
          single dashes.
        example: clinic
      call:
        type: string | null
        doc: Id of the call to act on. A command of agent scope must still include the key, set to null.
        example: call_7f3a
      id:
        type: string
        optional: true
        doc: A label of the app's choosing. If the command is refused, the `error` repeats it.

# yaml-language-server: $schema=../generator/spec.schema.json
title: Agents and sockets
doc: |-
  An app opens a WebSocket and registers each agent that it serves. A socket can carry many agents, and an
  agent can be held by many sockets.

  Whoever opens a web call can ask for one socket, by the `app` id from its `agent.registered`. Every other
  call is **unclaimed**, and goes to the most recent socket that takes such calls and has not begun to drain.
  When there is no such socket, the platform plays its own message to the caller and ends the call.

  For what happens to calls when a socket goes, see [Reconnecting and deploying](reconnecting.md).

commands:
  agent.register:
    doc: >-
      Claims an agent, and the endpoints it answers, for this socket. An app sends it before anything else
      about that agent. Unless `takes_unclaimed` is false, the socket then gets a `call.attached` for each
      live call that was [left without an app](reconnecting.md).
    scope: agent
    lands_as: [agent.registered]
    refusals:
      bad_shape: The command is malformed, or one of its flags is null.
      refused: Another agent already owns a number in `routes`.
    fields:
      routes:
        type: DeclaredRoute[]
        doc: >-
          Where the public reaches the agent. An empty list stands for one web route, and of several web
          routes only the first counts. Two agents cannot own the same number at once.
      sdk:
        type: string
        optional: true
        doc: Name and version of the app's SDK, such as `pinecall/2.0.0`.
      host:
        type: string
        optional: true
        doc: >-
          What the app's machine calls itself. It lets someone looking at the org's running processes see
          which is a laptop and which a server.
      takes_unclaimed:
        type: boolean
        optional: true
        null_is_absent: false
        default: true
        doc: >-
          Offers this socket for calls that do not name an app: all phone calls, and web calls that picked
          none. A console that only serves calls it opens itself sends false, which keeps real callers away
          from a developer's terminal.
      answers_dev:
        type: boolean
        optional: true
        null_is_absent: false
        default: false
        doc: >-
          Offers this socket for the agent's `dev.request` entries, which ask for development work from the
          console. `pinecall start` opens a second socket for them. A `view.render` request is the exception:
          it always goes to the socket that serves the call, since that process draws the panel.
      says_done:
        type: boolean
        optional: true
        null_is_absent: false
        default: false
        doc: >-
          Promises a `call.done` at the end of each call served here. The gateway then holds `call.score` back
          for it, 3 seconds at most.
    examples:
      - routes: [{channel: phone, number: "+12025550100", label: Front desk}]
        sdk: pinecall/2.0.0
        host: app-server-1
    example_envelope: {call: null}

  agent.drain:
    doc: |-
      Announces that this socket is about to go. It gets no more calls for the agent. Each live call moves to
      the most recent of the agent's other sockets; with none, the call is parked until a socket registers.

      The socket can still send results for tools it was running. Once every agent on it has drained and no
      tool result is owed, the gateway closes it. This is how an app
      [deploys without dropping calls](reconnecting.md).
    scope: agent
    lands_as: [agent.draining]
    refusals:
      bad_shape: The command is malformed, or this socket has not registered the agent.
    fields: {}
    examples:
      - {}
    example_envelope: {call: null}

  ping:
    doc: Checks that the connection works. It needs no registration, so `agent` may be any slug.
    scope: agent
    lands_as: [pong]
    answered_by: pong
    refusals:
      bad_shape: The command is malformed.
    fields: {}
    examples:
      - {}
    example_envelope: {call: null}

events:
  agent.registered:
    doc: "The gateway accepted an `agent.register`: the socket now holds the agent."
    fields:
      routes:
        type: Route[]
        doc: The endpoints registered for the agent.
      app:
        type: string
        doc: The gateway's id for this socket, starting with `app_`.
      sdk:
        type: string
        optional: true
        doc: The SDK that the app reported, if it did.
      env:
        type: Env
        optional: true
        doc: The environment in which the socket holds the agent.
    examples:
      - routes: [{channel: phone, number: "+12025550100", label: Front desk}]
        app: app_3c9d
        sdk: pinecall/2.0.0
        env: production
    example_envelope: {call: null}

  agent.draining:
    doc: The gateway accepted an `agent.drain`, and reports where the socket's live calls went.
    fields:
      app:
        type: string
        doc: Id of the socket that is draining.
      env:
        type: Env
        doc: The environment in which the socket holds the agent.
      handed:
        type: integer
        doc: Number of calls moved to another socket.
      parked:
        type: integer
        doc: Number of calls left waiting for a socket to register.
    examples:
      - {app: app_3c9d, env: production, handed: 2, parked: 0}
    example_envelope: {call: null}

  agent.detached:
    doc: A socket no longer holds the agent. Any call it was serving moves to another socket or is parked.
    fields:
      app:
        type: string
        doc: Id of the socket that went away.
      env:
        type: Env
        doc: The environment in which the socket holds the agent.
      left:
        type: boolean
        doc: True if no other socket holds the agent now.
    examples:
      - {app: app_3c9d, env: production, left: false}
    example_envelope: {call: null}

  pong:
    doc: The reply to a `ping`.
    ephemeral: true
    fields:
      ts:
        type: number
        unit: unix seconds
        doc: The gateway's clock when it replied.
    examples:
      - {ts: 1767225600.25}
    example_envelope: {call: null, ephemeral: true}

  error:
    name: ErrorEvent
    doc: |-
      Something failed; most often, the gateway refused a command.

      A refusal has a null `call` and is recoverable: nothing changed, the call's log is untouched and the
      socket stays open. A failure that comes to light later, like an invited party who never joins, is
      written to the log of its call.
    fields:
      code:
        type: string
        doc: >-
          The kind of failure, for programs. A command of an unrecognised type gets `unknown_command`. The
          other refusals are `bad_shape`, `no_session`, `no_code`, `refused` and `room_verb_failed`; each
          command lists those it can get. `killed` and `stopped` answer no command: somebody took the agent
          from its sockets, or stopped this app.
      message:
        type: string
        doc: What went wrong, for people.
      command:
        type: string
        optional: true
        doc: Type of the command that failed, if one did.
      id:
        type: string
        optional: true
        doc: The `id` from that command's envelope, if it had one.
      recoverable:
        type: boolean
        doc: Whether work can carry on. Always true for a refusal.
    examples:
      - {code: no_session, message: call_7f3a has ended, command: agent.say, id: cmd_41, recoverable: true}
    example_envelope: {call: null}

shapes:
  Route:
    doc: A way for the public to reach an agent.
    fields:
      channel:
        type: Channel
        doc: The channel that the route belongs to.
      number:
        type: string | null
        doc: The answering number on phone and WhatsApp routes. Null on the web.
      label:
        type: string
        optional: true
        doc: A name for people to know the route by.

  DeclaredRoute:
    doc: A route as an app asks for it.
    one_of: [PhoneRoute, WhatsappRoute, WebRoute]
    tag: channel

  PhoneRoute:
    doc: A telephone number that the agent answers.
    extends: Route
    fields:
      channel: {const: phone, doc: Marks a phone route.}
      number: &answering_number
        type: string
        pattern: ^\+[1-9][0-9]{1,14}$
        doc: The answering number, in E.164 form.

  WhatsappRoute:
    doc: A WhatsApp number that the agent answers.
    extends: Route
    fields:
      channel: {const: whatsapp, doc: Marks a WhatsApp route.}
      number: *answering_number

  WebRoute:
    doc: The agent's widget in a browser.
    extends: Route
    fields:
      channel: {const: web, doc: Marks the web route.}
      number:
        type: string | null
        doc: Send null. The web has no number, so any other value is registered as null.

  Channel:
    doc: How the public reaches an agent.
    enum:
      phone: A telephone call, carried by SIP.
      web: The widget in a browser, carried by WebRTC.
      whatsapp: Text messages on WhatsApp.

  Env:
    doc: An environment of an org. The key that an app connects with decides which one it works in.
    enum:
      production: The live environment.
      sandbox: The environment for development and tests.

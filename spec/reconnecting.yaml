# yaml-language-server: $schema=../generator/spec.schema.json
title: Reconnecting and deploying
doc: |-
  A call outlives the socket that serves it, so neither a lost connection nor a deploy has to end it.

  When a socket goes, each of its calls moves to the agent's most recent socket that takes unclaimed calls and
  is not draining. If there is none, the call is **parked**: it goes on with no app until such a socket registers.
  Meanwhile its tools go unanswered, and a new caller hears the platform's message before that call ends.

  ## Reconnect

  1. Open a new socket. Give up after close code 1008, which means that the key is wrong, and after an `error`
     with the code `stopped`, which means that somebody stopped the app on purpose.
  2. Send `agent.register` and `agent.configure` again, for each agent. The new socket has no claim on any agent
     until it registers.
  3. Expect a `call.attached` for each live call that was parked. It comes right after `agent.registered`, and
     so before `agent.configured`.

  An `error` with the code `killed` means that somebody took one agent from all of its sockets, and parked its
  calls. The socket stays open and keeps its other agents, so there is nothing to reconnect. It serves that agent
  again only after a new `agent.register`.

  To notice a connection that died in silence, send `ping` from time to time and wait for `pong`.

  ## Resume a call

  1. Rebuild the call from `call.attached`: `started` says who is calling, and `state` is the latest state that
     the app reported. Report with `state.set` whatever another process would need in order to carry on.
  2. Send `prompt.set` for every block of the prompt, and `tools.set`.
  3. Answer each `tool.call` that follows. These are the ones that still lack a result, with the `call_id` and
     the `seq` that they first had. Do not discard them for having an old `seq`.

  **A tool can run twice**, once in each process. If it changes something, use `call_id` to recognise the repeat.
  The first `tool.result` counts, and a second is refused with `no_session`.

  ## Catch up on what you missed

  Nothing else is sent again on the socket. Read the rest from the [call's log](logs.md) with
  `GET /v1/calls/{call}/events?after=SEQ`, where `SEQ` is the last `seq` that you saw on that call. The log also
  shows whether a command that you sent just before the drop took effect. A call that ended while it was parked
  brings no `call.attached`; its `call.ended` is in its log.

  ## Deploy without dropping calls

  1. Start the new process, and wait until it has received `agent.registered` and `agent.configured`. New calls now go
     to it, because its socket is the most recent.
  2. Have the old process send `agent.drain` for each of its agents. `agent.draining` counts the calls that were
     handed over and those that were parked. The new process resumes each as above.
  3. Keep the old process running until it has sent the results of the tools it had begun. Then it can close
     its socket and exit.

conversations:
  A deploy:
    doc: A new process takes over a call while the old one is running a tool for it.
    steps:
      - {client: Old app, event: tool.call}
      - {client: New app, command: agent.register}
      - {client: New app, event: agent.registered, data: {app: app_5e21}}
      - {client: New app, command: agent.configure}
      - {client: New app, event: agent.configured}
      - {client: Old app, command: agent.drain}
      - {client: Old app, event: agent.draining, data: {handed: 1, parked: 0}}
      - {client: New app, event: call.attached, data: {app: app_5e21, state: {}}}
      - {client: New app, event: tool.call, note: The same tool call again.}
      - {client: New app, command: prompt.set}
      - {client: New app, event: prompt.changed, data: {name: identity}}
      - {client: New app, command: tools.set}
      - {client: New app, event: tools.changed, data: {visible: [find_slots]}}
      - {client: Old app, command: tool.result, note: The old socket owes nothing more and closes.}
      - {client: New app, event: tool.result}
      - {client: New app, command: tool.result, envelope: {id: cmd_41}}
      - client: New app
        event: error
        data: {code: no_session, message: "no tool call 'tc_17' is waiting", command: tool.result, id: cmd_41}
        note: The first result counted. This refusal is harmless.

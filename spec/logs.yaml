# yaml-language-server: $schema=../generator/spec.schema.json
title: Logs
doc: |-
  There is a log for every call and another for every agent. Read the first at `GET /v1/calls/{call}/events`
  and the second at `GET /v1/agents/{slug}/calls`.

  - **In pages.** The answer is `{entries, live, next}`. Pass `next` as `?after=` to get the following page. If
    it is null, nothing was new: keep the cursor that you had.
  - **As server-sent events,** with `Accept: text/event-stream`. The stored entries come first, then
    `log.caught_up`, then new entries as they are written. To resume a broken stream, send the last `seq` that you
    saw as `Last-Event-ID`. A call's stream ends with `call.score`.

  `?types=` takes event names, separated by commas, and keeps only those, plus `call.ended` and `call.score`.

  A stored log leaves out ephemeral entries. Readers see `***` in place of what the agent declared as `pii`,
  while the app's socket gets the values.

commands:
  call.log:
    doc: >-
      Adds an app-defined entry to the call's log, numbered like any other. It is still accepted after
      `call.ended`, for as long as the gateway is waiting for `call.done`.
    scope: call
    during: [ringing, dialing, live, ended, summed_up]
    lands_as: [custom]
    refusals:
      bad_shape: The command is malformed, or this socket has not registered the agent.
      no_session: >-
        The call is not known, belongs to another agent, or has ended and the gateway is not waiting for
        `call.done`.
    fields:
      name:
        type: string
        doc: What the app calls this entry.
      data:
        type: object
        doc: Any JSON object that the app wants on record.
    examples:
      - {name: crm.synced, data: {record: apt_204}}

events:
  custom:
    doc: An entry that the app wrote with `call.log`.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      name:
        type: string
        doc: What the app calls this entry.
      data:
        type: object
        doc: The object that the app sent.
    examples:
      - {name: crm.synced, data: {record: apt_204}}

  log.caught_up:
    doc: A stream has finished replaying stored entries. Whatever comes next is live.
    ephemeral: true
    fields:
      seq:
        type: integer
        doc: The position that the replay reached.
    examples:
      - {seq: 12}
    example_envelope: {ephemeral: true}

  log.gap:
    doc: A range of entries is missing from what this reader received.
    ephemeral: true
    fields:
      from_seq:
        type: integer
        doc: Where the missing range begins.
      to_seq:
        type: integer
        doc: Where it ends.
      snapshot:
        type: State | null
        doc: The call's state, to carry on from in place of those entries, or null.
    examples:
      - {from_seq: 4, to_seq: 11, snapshot: null}
    example_envelope: {ephemeral: true}

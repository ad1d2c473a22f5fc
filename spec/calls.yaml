# yaml-language-server: $schema=../generator/spec.schema.json
title: A call's life
doc: |-
  How a call begins and ends, and how an app dials or hangs up. The [lifecycle diagram](README.md#order) shows
  a call's states, and the events that move it between them.

  An inbound call's log begins with `call.ringing`, an outbound call's with `call.dialing`. On a voice call,
  the room and its participants come next, and `call.started` after them. A written conversation (WhatsApp, or
  text on the web) has neither a room nor a line.

  Every call closes with `call.ended`, `call.summary` and `call.score`, in that order, after which its log is
  sealed: nothing more is written to it. A voice call that is still going after 600 seconds ends with
  `timeout`, and so does a written one after an hour without a message.

  A command that is still waiting when the call ends is answered just before `call.ended`: a transfer by a failed
  `call.transferred`, `call.attention` by a failed `attention.answered`, and a reply or an invitation by an
  `error` with the code `no_session`.

commands:
  call.dial:
    doc: >-
      Has the agent call a number. This creates a call whose first entry is `call.dialing`. If someone picks
      up, `call.started` comes next; otherwise the call ends with `no_answer`, `busy` or `dial_failed`.
    scope: agent
    lands_as: [call.dialing]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or there is no `from` and no phone
        route to take a number from.
      refused: The number in `to` is listed as do-not-call for the org.
    fields:
      to:
        type: string
        pattern: ^\+[1-9][0-9]{1,14}$
        doc: The destination, in E.164 form.
      from:
        type: string
        pattern: ^\+[1-9][0-9]{1,14}$
        optional: true
        doc: >-
          The caller ID to present, in E.164 form. If left out, the number of the first phone route that the
          agent has.
      caller:
        type: Contact
        optional: true
        doc: What is known of the person being called.
      metadata:
        type: object
        optional: true
        doc: >-
          App data for the session to receive when it starts. The platform seals it, and the person called has
          no access to it.
    examples:
      - {to: "+12025550143", from: "+12025550100", caller: {id: contact_88}, metadata: {appointment: apt_204}}
    example_envelope: {call: null}

  call.hangup:
    doc: Hangs up, once queued replies are said. The resulting `call.ended` gives `agent_hung_up` as its reason.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [call.ended]
    refusals:
      bad_shape: &malformed The command is malformed, or this socket has not registered the agent.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields:
      reason:
        type: string
        optional: true
        doc: The app's own explanation. It is logged as the `outcome` of `call.summary`.
    examples:
      - {reason: The appointment is booked.}

  call.done:
    doc: |-
      Says that the app has nothing more to write about a call that has ended.

      When the call's socket registered with `says_done`, the gateway delays `call.score` until this arrives
      or 3 seconds pass, and accepts `call.log` during the delay. If the log is already sealed, the command is
      ignored.
    scope: call
    during: [ringing, dialing, live, ended, summed_up, sealed]
    lands_as: []
    refusals:
      bad_shape: *malformed
      no_session: The gateway does not know the call, or it belongs to another agent.
    fields: {}
    examples:
      - {}

  call.callback:
    doc: >-
      Records the caller's wish for a return call, as a `callback.requested` whose `via` is `agent`. Nothing
      is dialed: that is left to the app.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [callback.requested]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
    fields:
      number:
        type: string
        pattern: ^\+[1-9][0-9]{1,14}$
        doc: Where to reach the caller, in E.164 form.
      when:
        type: string
        optional: true
        doc: The time the caller wants, as they put it (`after lunch`) or as a date (`2026-01-02T14:00`).
      note:
        type: string
        optional: true
        doc: The subject, for the person who will make the call.
    examples:
      - {number: "+12025550143", when: after lunch, note: Wants to discuss a bill.}

  call.opt_out:
    doc: |-
      Lists the far end's number as do-not-call, at the caller's request. From then on the org cannot
      dial it, transfer to it or invite it, unless it records a consent with `POST /v1/org/consents`.

      Whatever process is running the call, it is the gateway that stores the opt-out, in the org's
      environment and together with the call id; `GET /v1/org/consents/{number}` shows it. No entry is logged,
      because older SDKs reject entry types that they do not know.
    scope: call
    during: [ringing, dialing, live]
    lands_as: []
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the far end has no phone
        number, as in the widget or a chat.
      no_session: *no_call
    fields:
      note:
        type: string
        optional: true
        max_length: 500
        doc: The caller's request as they worded it. Stored with the opt-out.
    examples:
      - {note: Please stop calling this number.}

events:
  call.ringing:
    doc: Someone is calling the agent, and the call is still unanswered. Every inbound log starts here.
    during: [new]
    enters: ringing
    fields:
      channel:
        type: Channel
        doc: The channel that carries the call.
      from:
        type: string
        doc: "Who is calling: an E.164 number, or a visitor's id on the web."
      to:
        type: string
        doc: "What they called: a number or a route."
      route:
        type: Route
        doc: The agent's endpoint that the call arrived on.
      run:
        type: string | null
        optional: true
        doc: Id of the run that the call is part of, if any.
      caller:
        type: Contact | null
        doc: What is known of the person at the far end, or null.
      external_id:
        type: string
        optional: true
        doc: The id that the carrier or SIP uses for the call, to trace it in other systems.
    examples:
      - channel: phone
        from: "+12025550143"
        to: "+12025550100"
        route: {channel: phone, number: "+12025550100"}
        caller: {phone: "+12025550143"}

  call.dialing:
    doc: An outbound call is being placed, and nobody has picked up so far. Every outbound log starts here.
    during: [new]
    enters: dialing
    fields:
      channel:
        type: Channel
        doc: The channel that carries the call.
      from:
        type: string
        doc: The caller ID presented, in E.164 form.
      to:
        type: string
        doc: The destination, in E.164 form.
      run:
        type: string | null
        optional: true
        doc: Id of the run that the call is part of, if any.
      caller:
        type: Contact | null
        doc: What is known of the person at the far end, or null.
      external_id:
        type: string
        optional: true
        doc: The id that the carrier or SIP uses for the call. Absent until there is one.
      asked_by:
        type: string
        optional: true
        doc: >-
          Who the call is placed for: the id of the member who owns the key that was used or, for a machine
          key, the id of that key. Older gateways leave it out.
    examples:
      - channel: phone
        from: "+12025550100"
        to: "+12025550143"
        caller: {id: contact_88}
        asked_by: member_12

  call.started:
    doc: >-
      The conversation can begin: audio flows both ways, or the text session has opened. Nothing is said or
      heard before this entry.
    during: [new, ringing, dialing]
    enters: live
    fields:
      channel:
        type: Channel
        doc: The channel that carries the call.
      direction:
        type: Direction
        doc: Which side made the call.
      from:
        type: string
        doc: "The side that called: an E.164 number or a visitor's id."
      to:
        type: string
        doc: The side that was called.
      run:
        type: string | null
        optional: true
        doc: Id of the run that the call is part of, if any.
      persona:
        type: string | null
        optional: true
        doc: The persona that a simulated caller plays, if any.
      expects:
        type: string[] | null
        optional: true
        doc: What is expected of the call, if anything was stated.
      accepts_when:
        type: string | null
        optional: true
        doc: A simulated caller's rule for saying yes.
      declines_when:
        type: string | null
        optional: true
        doc: A simulated caller's rule for saying no.
      caller:
        type: Contact | null
        doc: What is known of the person at the far end, or null.
      started_at:
        type: number
        unit: unix seconds
        doc: The moment that media began to flow.
      env:
        type: Env
        optional: true
        doc: >-
          The call's environment, which is that of the key holding the agent. Old entries lack it; read those
          as `production`.
      worker:
        type: string | null
        optional: true
        doc: The worker that runs the call.
      medium:
        type: Medium | null
        optional: true
        doc: Whether the call is spoken or written.
      state:
        type: object
        optional: true
        doc: >-
          A starting state requested by whatever opened the call: a recorded test case (a golden), a simulated
          caller's persona, or the chat endpoint's `?state=`. The app should apply it after its own set-up for
          the call, and before it first writes the prompt. Without it, the call starts from the app's defaults.
      today:
        type: string | null
        optional: true
        doc: The date that the call takes as today.
      metadata:
        type: object
        optional: true
        doc: App data handed to the session, such as the `metadata` of `call.dial`.
    examples:
      - channel: phone
        direction: inbound
        from: "+12025550143"
        to: "+12025550100"
        caller: {phone: "+12025550143"}
        started_at: 1767225600.25
        env: production
        medium: voice

  call.attached:
    doc: |-
      This socket takes over a call in progress, because the previous socket drained or was lost, or after a
      gateway restart. A call that has yet to start changes hands without this entry.

      The socket has seen nothing of the call, so it rebuilds it from this entry, then sends the full prompt
      (`prompt.set`) and the tools (`tools.set`) once more. Next come the `tool.call` entries that still lack a
      result, each repeated under the `seq` it first had. [Reconnecting and deploying](reconnecting.md) has the
      steps.
    during: [live]
    fields:
      app:
        type: string
        doc: Id of the call's new socket, the one given in its `agent.registered`.
      started:
        type: CallStarted
        doc: The payload of the call's `call.started`.
      state:
        type: object
        doc: The state in the call's latest `state.changed`, or an empty object if it has none.
      seq:
        type: integer
        doc: The `seq` that the call's log had reached at the handover.
      claimed:
        type: string | null
        optional: true
        doc: The code that the call has claimed, if any.
    examples:
      - app: app_5e21
        started:
          channel: phone
          direction: inbound
          from: "+12025550143"
          to: "+12025550100"
          caller: null
          started_at: 1767225540.5
        state: {step: choosing}
        seq: 11

  call.ended:
    doc: >-
      The conversation has finished, and no more of it will be logged. `call.summary` and `call.score` are
      still to come.
    during: [ringing, dialing, live]
    enters: ended
    fields:
      reason:
        type: EndReason
        doc: >-
          What ended the call. If a call with a room is ended from the agent's side, the worker deletes that room,
          and this disconnects a phone caller. `transferred` is the exception: the caller stays connected to
          the destination.
      ended_by:
        type: EndedBy
        doc: The party that ended it.
      ended_at:
        type: number
        unit: unix seconds
        doc: The moment it ended.
      duration_s:
        type: number
        unit: seconds
        doc: Time since `call.started`, or 0 if the call never got that far.
    examples:
      - {reason: caller_hung_up, ended_by: caller, ended_at: 1767225600.25, duration_s: 84.5}

  callback.requested:
    doc: Someone wants a return call. One that comes from `call.callback` is written to that call's log.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      channel:
        type: Channel
        doc: The channel on which the request was made.
      number:
        type: string
        doc: The number to call.
      via:
        enum:
          overflow: A call that overflowed.
          widget: The browser widget.
          agent: The agent, through `call.callback`.
        doc: Where the request came from.
      call:
        type: string | null
        doc: Id of the call during which it was asked for, or null.
      when:
        type: string
        optional: true
        doc: The time the person wants, as they put it or as a date.
      note:
        type: string
        optional: true
        doc: The subject, for the person who will make the call.
      contact:
        type: Contact | null
        doc: What is known of the person, or null.
    examples:
      - channel: phone
        number: "+12025550143"
        via: agent
        call: call_7f3a
        when: after lunch
        note: Wants to discuss a bill.
        contact: {phone: "+12025550143"}

shapes:
  Contact:
    doc: What the platform knows about a person on a call. Any of it may be missing.
    fields:
      id:
        type: string
        optional: true
        doc: The contact's id.
      phone:
        type: string
        optional: true
        doc: Their phone number.
      name:
        type: string
        optional: true
        doc: Their name.
      email:
        type: string
        optional: true
        doc: Their email address.
      external_id:
        type: string
        optional: true
        doc: Their id in another system.

  Direction:
    doc: Which side made a call.
    enum:
      inbound: A member of the public called the agent.
      outbound: The agent placed the call.

  Medium:
    doc: How a conversation is held.
    enum:
      voice: It is spoken.
      text: It is written.

  EndReason:
    doc: What ended a call.
    enum:
      caller_hung_up: The caller hung up.
      agent_hung_up: The agent's side hung up, as with `call.hangup`.
      supervisor_ended: A supervisor sent the `end` verb.
      transferred: The caller was passed to another destination.
      no_answer: Nobody picked up an outbound call.
      busy: The dialed number was busy.
      dial_failed: The outbound call could not be placed.
      timeout: A time limit ran out.
      drained: A drain ended the call.
      app_detached: The call was left without an app.
      error: A failure ended the call.

  EndedBy:
    doc: The party that ended a call.
    enum:
      caller: The person at the far end.
      agent: The agent or its app.
      supervisor: A supervisor.
      platform: The platform itself.

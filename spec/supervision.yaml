# yaml-language-server: $schema=../generator/spec.schema.json
title: Supervision
doc: |-
  People can step into a live call. The app asks for one with `call.attention`. A supervisor acts through
  verbs, sent in `supervisor.verb` or as the body of `POST /v1/calls/{call}/verbs`.

  The model gives no replies while the call is waiting for a supervisor or one is on the line.

commands:
  call.attention:
    doc: |-
      Requests a supervisor while keeping the caller on this call. `attention.requested` is logged, and then a
      `call.line` that shows the hold. It works in written conversations too.

      If a supervisor steps in, the log shows `supervisor.took_over` and a successful `attention.answered`. If
      `wait_s` runs out first, it shows an `attention.answered` that failed. Either way, a `call.line` then
      lifts the hold. If the call ends first, a failed `attention.answered` comes before `call.ended`.
    scope: call
    during: [live]
    lands_as: [attention.requested, call.line, attention.answered]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, the call has not started, an
        earlier request is still waiting, or a supervisor already has the line.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields:
      reason:
        type: string
        doc: The app's explanation of the need, shown to a supervisor before they step in.
      wait_s:
        type: number
        exclusive_minimum: 0
        maximum: 900
        unit: seconds
        doc: >-
          The longest the caller will hold before going back to the agent; up to a quarter of an hour. Every
          request must state it.
    examples:
      - {reason: The caller disputes a charge., wait_s: 120}

  supervisor.verb:
    doc: >-
      Carries out a verb on behalf of a supervisor. The verb's own `supervisor.*` entry is logged first, and
      only then does the session act.
    scope: call
    during: [live]
    lands_as:
      - supervisor.said
      - supervisor.whispered
      - supervisor.took_over
      - supervisor.released
      - supervisor.transferred
      - supervisor.ended
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the verb does not fit the call
        (any before it has started, `takeover` when a supervisor is on the line, `release` when none is).
      no_session: *no_call
      refused: >-
        The destination of a `transfer` is listed as do-not-call for the org, or the conversation is written
        and so cannot be transferred.
    fields:
      by:
        type: Supervisor
        doc: The supervisor, as identified by the token they were admitted with.
      verb:
        type: Verb
        doc: What they want done.
    examples:
      - {by: {id: sup_7, name: Front desk}, verb: {verb: whisper, text: Offer to waive the fee.}}

events:
  attention.requested:
    doc: The app asked for a supervisor, and the caller is about to hold.
    during: [live, ended, summed_up]
    fields:
      reason:
        type: string
        doc: The app's explanation of the need.
      wait_s:
        type: number
        unit: seconds
        doc: The longest the caller will hold.
    examples:
      - {reason: The caller disputes a charge., wait_s: 120}

  attention.answered:
    doc: The wait for a supervisor is over.
    during: [live]
    fields:
      ok:
        type: boolean
        doc: True if a supervisor stepped in, false if time ran out or the call ended.
      by:
        type: Supervisor | null
        doc: The supervisor who stepped in. Null if nobody did.
      error:
        type: string
        optional: true
        doc: Why the request failed, if it did.
    examples:
      - {ok: true, by: {id: sup_7, name: Front desk}}

  supervisor.said:
    doc: A supervisor dictated words to the agent. A `turn.agent` with them follows.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
      text:
        type: string
        doc: The words to be spoken.
    examples:
      - {by: {id: sup_7}, text: A colleague will be with you shortly.}

  supervisor.whispered:
    doc: A supervisor gave the agent an instruction, out of the caller's hearing.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
      text:
        type: string
        doc: The instruction.
    examples:
      - {by: {id: sup_7}, text: Offer to waive the fee.}

  supervisor.took_over:
    doc: A supervisor is now on the line in the agent's place.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
    examples:
      - {by: {id: sup_7, name: Front desk}}

  supervisor.released:
    doc: A supervisor returned the call to the agent.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
    examples:
      - {by: {id: sup_7, name: Front desk}}

  supervisor.transferred:
    doc: A supervisor began a transfer. Its outcome comes in `call.transferred`.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
      to:
        type: string
        doc: The transfer's destination.
      mode:
        type: TransferMode
        optional: true
        doc: The mode that the supervisor asked for, or else the one that was chosen.
    examples:
      - {by: {id: sup_7}, to: "+12025550177", mode: cold}

  supervisor.ended:
    doc: A supervisor hung up the call. `call.ended` follows.
    during: [live]
    fields:
      by:
        type: Supervisor
        doc: The supervisor who did this.
      reason:
        type: string
        optional: true
        doc: The supervisor's explanation, if they gave one.
    examples:
      - {by: {id: sup_7}, reason: Resolved by email.}

shapes:
  Supervisor:
    doc: A person who supervises calls, as identified by their token.
    fields:
      id:
        type: string
        doc: The supervisor's id.
      name:
        type: string
        optional: true
        doc: Their display name.

  Verb:
    doc: Something that a supervisor does to a call.
    one_of: [SayVerb, WhisperVerb, TakeoverVerb, ReleaseVerb, TransferVerb, EndVerb]
    tag: verb

  SayVerb:
    doc: Has the agent speak exact words to the caller. The log shows `supervisor.said`, then `turn.agent`.
    fields:
      verb:
        const: say
        doc: Tells this verb from the others.
      text:
        type: string
        doc: The exact words to speak.

  WhisperVerb:
    doc: Gives the agent private guidance, on which it replies at once. The log shows `supervisor.whispered`.
    fields:
      verb:
        const: whisper
        doc: Tells this verb from the others.
      text:
        type: string
        doc: The guidance, written for the model.

  TakeoverVerb:
    doc: >-
      Silences the agent, lifts any hold, and lets the caller hear the supervisor instead. The log shows
      `supervisor.took_over`.
    fields:
      verb:
        const: takeover
        doc: Tells this verb from the others.

  ReleaseVerb:
    doc: >-
      Ends a takeover. The agent replies at once, and has lost none of the conversation's history. The log
      shows `supervisor.released`.
    fields:
      verb:
        const: release
        doc: Tells this verb from the others.

  TransferVerb:
    doc: Transfers the caller. The log shows `supervisor.transferred`, then the outcome in `call.transferred`.
    fields:
      verb:
        const: transfer
        doc: Tells this verb from the others.
      to:
        type: string
        pattern: ^(\+[1-9][0-9]{1,14}|sips?:\S+)$
        doc: An E.164 number or a SIP URI to transfer to.
      mode:
        type: TransferMode
        optional: true
        doc: How to transfer. If left out, it is chosen the same way as for `call.transfer`.

  EndVerb:
    doc: >-
      Ends the call immediately, without letting speech or a reply in progress complete. The log shows
      `supervisor.ended`, then a `call.ended` whose reason is `supervisor_ended`.
    fields:
      verb:
        const: end
        doc: Tells this verb from the others.
      reason:
        type: string
        optional: true
        doc: The supervisor's own explanation, to be logged.

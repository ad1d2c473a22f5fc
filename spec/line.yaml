# yaml-language-server: $schema=../generator/spec.schema.json
title: Transfers, hold and tones
doc: >-
  Commands on a call's line: transfer the caller, put them on hold, mute the agent or play touch tones. A
  written conversation can be put on hold, but it cannot be muted, sent tones or transferred.

conversations:
  A cold transfer:
    doc: The caller is sent to the front desk, which ends the agent's call.
    steps:
      - {client: App, event: call.started}
      - {client: App, command: call.transfer, data: {to: "+12025550177", mode: cold}}
      - client: App
        event: call.transferred
        data: {to: "+12025550177", mode: cold, ok: true}
        note: The front desk answers.
      - {client: App, event: call.ended, data: {reason: transferred, ended_by: agent}}

  A warm transfer:
    doc: The front desk joins the call, which goes on until one of the two people hangs up.
    steps:
      - {client: App, event: call.started}
      - {client: App, command: call.transfer, data: {to: "+12025550177", mode: warm}}
      - client: App
        event: participant.joined
        data: {identity: sip_+12025550177, kind: sip, attributes: {}}
        note: The front desk answers.
      - {client: App, event: track.published, data: {identity: sip_+12025550177, kind: audio, source: microphone}}
      - {client: App, event: call.transferred, data: {to: "+12025550177", mode: warm, ok: true}}
      - {client: App, event: agent.state, data: {state: idle}, note: The agent falls silent.}
      - client: App
        event: participant.left
        data: {identity: sip_+12025550143, reason: client_initiated}
        note: The caller hangs up.
      - {client: App, event: call.ended, data: {reason: transferred, ended_by: caller}}

commands:
  call.hold:
    doc: >-
      Starts a hold. Hold audio plays to the caller, and the agent stops hearing them. Replies go on
      unheard, and land whole. Written conversations can be held too.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the call has not started or is
        already on hold.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields: {}
    examples:
      - {}

  call.unhold:
    doc: Ends a hold.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, the call is not on hold, or a
        `call.attention` is still waiting.
      no_session: *no_call
    fields: {}
    examples:
      - {}

  call.mute:
    doc: Turns off the agent's audio. The agent still hears the caller and still thinks.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, the call has not started, or the
        agent is already muted.
      no_session: *no_call
      refused: &no_line The conversation is written, and so has no line.
    fields: {}
    examples:
      - {}

  call.unmute:
    doc: Turns the agent's audio back on.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: The command is malformed, this socket has not registered the agent, or the agent is not muted.
      no_session: *no_call
      refused: *no_line
    fields: {}
    examples:
      - {}

  call.dtmf:
    doc: Plays touch tones to the far end, for example to work through a phone menu. No entry is logged.
    scope: call
    during: [live]
    lands_as: []
    refusals:
      bad_shape: &malformed >-
        The command is malformed, this socket has not registered the agent, or the call has not started.
      no_session: *no_call
      refused: *no_line
      room_verb_failed: >-
        The call has no phone leg to play tones on, or `digits` holds something that is no tone or pause.
    fields:
      digits:
        type: string
        doc: "The keys to press, first to last: `0` to `9`, `*` and `#`, with `,` for a brief pause."
    examples:
      - {digits: "2,4821#"}

  call.transfer:
    doc: |-
      Connects the caller with another destination. The outcome, and the mode used, arrive in
      `call.transferred`. The agent first finishes the sentence that it is saying.

      - **Cold:** the caller is sent away. Once the destination answers, `call.transferred` comes with `ok`
        true, and then `call.ended` with the reason `transferred`. It works on phone calls only.
      - **Warm:** the destination joins the call. `participant.joined` (of kind `sip`) and `track.published`
        come first, then `call.transferred` with `ok` true, and the agent falls silent. When the caller or the
        destination hangs up, `participant.left` comes, and then `call.ended` with the reason `transferred`.
      - **Failed:** `call.transferred` comes with `ok` false and the cause. The agent keeps
        the call. This is what happens when nobody answers, and in a written conversation. A transfer
        also fails if the call ends first.

      As on any call, `call.summary` and `call.score` follow `call.ended`.
    scope: call
    during: [live]
    lands_as: [call.transferred]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
      refused: The number in `to` is listed as do-not-call for the org.
    fields:
      to:
        type: string
        pattern: ^(\+[1-9][0-9]{1,14}|sips?:\S+)$
        doc: An E.164 number or a SIP URI to transfer to.
      mode:
        type: TransferMode
        optional: true
        doc: >-
          How to transfer. If left out, a caller on SIP is transferred cold and a caller in a browser warm.
          Neither mode works in a written conversation, where `call.transferred` reports `ok` false.
    examples:
      - {to: "+12025550177", mode: warm}

events:
  call.line:
    doc: >-
      The hold flag or the mute flag changed. The entry always carries both, so it can be read without any
      earlier one.
    during: [live, ended, summed_up]
    fields:
      held:
        type: boolean
        doc: Whether the caller is holding, and so cannot hear the agent.
      muted:
        type: boolean
        doc: Whether the agent's audio is off.
    examples:
      - {held: true, muted: false}

  call.transferred:
    doc: The outcome of a transfer, successful or not, whether the agent or a supervisor requested it.
    during: [live, ended, summed_up]
    fields:
      to:
        type: string
        doc: The transfer's destination.
      mode:
        type: TransferMode | null
        optional: true
        doc: The mode that was used.
      ok:
        type: boolean
        doc: Whether the destination answered.
      error:
        type: string
        optional: true
        doc: What went wrong, on a failed transfer.
    examples:
      - {to: "+12025550177", mode: warm, ok: true}

  dtmf.received:
    doc: >-
      The caller pressed a key. The worker logs every tone separately, and only those on the caller's leg. A
      tone is logged whatever it turns out to mean: a menu choice for the app, or one digit of a code that
      leads to `call.claimed`.
    during: [live]
    fields:
      digit:
        enum: ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "*", "#"]
        doc: The key that was pressed.
      code:
        type: integer
        doc: "The key's RFC 4733 event code: 0 to 9 for the digits, 10 for `*` and 11 for `#`."
    examples:
      - {digit: "#", code: 11}

shapes:
  TransferMode:
    doc: How a caller is transferred.
    enum:
      cold: The caller is sent away to the destination, and the call ends.
      warm: The destination is brought into the call.

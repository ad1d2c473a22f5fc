# yaml-language-server: $schema=../generator/spec.schema.json
title: The line
doc: >-
  Hold, mute, touch tones and transfers. Written conversations lack a line: one can be put on hold, but it
  cannot be muted, sent tones or transferred.

commands:
  call.hold:
    doc: >-
      Starts a hold. Hold audio plays to the caller, and the agent stops hearing them. A reply under way
      is cut. Written conversations can be held too. If the call is held already, nothing is logged.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: &malformed >-
        The command is malformed, this socket has not registered the agent, or the call has not started.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields: {}
    examples:
      - {}

  call.unhold:
    doc: >-
      Ends a hold, but not that of a `call.attention` that is still waiting. If no hold ends, nothing is
      logged.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
    fields: {}
    examples:
      - {}

  call.mute:
    doc: >-
      Turns off the agent's audio. The agent still hears the caller and still thinks. If it is muted already,
      nothing is logged.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
      refused: &no_line The conversation is written, and so has no line.
    fields: {}
    examples:
      - {}

  call.unmute:
    doc: Turns the agent's audio back on. If it is not muted, nothing is logged.
    scope: call
    during: [live]
    lands_as: [call.line]
    refusals:
      bad_shape: *malformed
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
      bad_shape: *malformed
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

      A cold transfer that is answered ends the call at once, as `transferred`. In a warm one the destination
      enters the room as a `sip` participant and the agent falls silent; the call ends as `transferred` once
      the caller or the destination leaves. If nobody answers, `ok` is false and the call continues.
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

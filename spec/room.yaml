# yaml-language-server: $schema=../generator/spec.schema.json
title: The room
doc: >-
  A voice call takes place in a room, where the caller, the agent and anyone else on the call are
  participants. A written conversation has none, and every command on this page is refused there.

commands:
  room.invite:
    doc: >-
      Adds another party to the room. Dialing a number opens a second SIP leg, and the agent keeps the caller
      company while it rings, as in a warm transfer. `participant.joined` is logged when the party comes in.
    scope: call
    during: [live]
    lands_as: [participant.joined]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, the call has not started, or
        `kind` is `sip` and `to` is no E.164 number.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
      refused: >-
        The number in `to` is listed as do-not-call for the org, or the conversation is written and so has no room.
      room_verb_failed: The party never joins. This is only known later, so the error goes on the call's log.
    fields:
      to:
        type: string
        doc: "Whom to invite: an E.164 number if `kind` is `sip`, an identity if it is `participant`."
      kind:
        enum:
          sip: By dialing a number.
          participant: By identity.
        doc: How the party is reached.
    examples:
      - {to: "+12025550177", kind: sip}

  room.send:
    doc: >-
      Delivers JSON to browsers in the room through the DataChannel, for instance to show a card or a form.
      The log gets only the payload's size.
    scope: call
    during: [live]
    lands_as: [room.sent]
    refusals:
      bad_shape: &malformed >-
        The command is malformed, this socket has not registered the agent, or the call has not started.
      no_session: *no_call
      refused: &no_room The conversation is written, and so has no room.
      room_verb_failed: "`to` names nobody in the room."
    fields:
      topic:
        type: string
        doc: >-
          The topic to publish on. `pinecall.ui` is read by the widget; any other is for the code of the
          tenant's page.
      data:
        type: object
        doc: The JSON to deliver. It reaches the browser in full.
      to:
        type: string
        optional: true
        doc: Identity of a single recipient. If left out, all participants receive it.
    examples:
      - {topic: pinecall.ui, data: {card: slots}, to: visitor_52}

  participant.mute:
    doc: >-
      Unpublishes a participant's microphone, so that nobody in the room hears them. It lasts until the call
      ends and cannot be undone: to let a leg speak again, invite it again.
    scope: call
    during: [live]
    lands_as: [track.unpublished]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
      refused: *no_room
      room_verb_failed: Nobody in the room has this identity, or that participant has no microphone.
    fields:
      identity:
        type: string
        doc: The participant's `identity`, from `participant.joined`.
    examples:
      - {identity: sip_+12025550177}

  participant.remove:
    doc: >-
      Ejects a participant. Their `participant.left` gives `participant_removed` as its reason. If that
      participant is the caller, the call then ends.
    scope: call
    during: [live]
    lands_as: [participant.left]
    refusals:
      bad_shape: *malformed
      no_session: *no_call
      refused: *no_room
      room_verb_failed: Nobody in the room has this identity.
    fields:
      identity:
        type: string
        doc: The participant's `identity`, from `participant.joined`.
    examples:
      - {identity: sip_+12025550177}

events:
  room.opened:
    doc: The room of a voice call exists. This comes before `call.started`.
    during: [ringing, dialing]
    fields:
      name:
        type: string
        doc: The room's name.
      sid:
        type: string
        doc: The room's id.
      channel:
        type: Channel
        doc: The channel that carries the call.
    examples:
      - {name: call_7f3a, sid: RM_4d1c, channel: phone}

  room.sent:
    doc: A `room.send` went out. The payload is not logged.
    during: [live]
    ephemeral: true
    fields:
      topic:
        type: string
        doc: The topic it was published on.
      to:
        type: string
        optional: true
        doc: Identity of the one recipient. Absent if it went to the whole room.
      bytes:
        type: integer
        unit: bytes
        doc: The payload's size when written as JSON without spacing, in UTF-8.
    examples:
      - {topic: pinecall.ui, to: visitor_52, bytes: 16}
    example_envelope: {ephemeral: true}

  participant.joined:
    doc: Someone entered the room.
    during: [ringing, dialing, live]
    fields:
      identity:
        type: string
        doc: >-
          What commands and later entries call this participant. A phone leg is `sip_` and its number, and the
          agent's begins with `agent-`.
      kind:
        type: ParticipantKind
        doc: Their role in the call.
      name:
        type: string
        optional: true
        doc: Their display name.
      attributes:
        type: object
        doc: The attributes that they joined with.
    examples:
      - {identity: sip_+12025550177, kind: sip, name: Front desk, attributes: {}}

  participant.left:
    doc: Someone is no longer in the room. When the caller hangs up, this comes before `call.ended`.
    during: [ringing, dialing, live]
    fields:
      identity:
        type: string
        doc: The participant's identity in the room.
      reason:
        type: string
        doc: Why they left. It is `participant_removed` after a `participant.remove`.
    examples:
      - {identity: sip_+12025550177, reason: participant_removed}

  participant.speaking:
    doc: A participant began or stopped talking.
    during: [ringing, dialing, live]
    ephemeral: true
    fields:
      identity:
        type: string
        doc: The participant's identity in the room.
      speaking:
        type: boolean
        doc: Whether they are talking now.
    examples:
      - {identity: sip_+12025550177, speaking: true}
    example_envelope: {ephemeral: true}

  track.published:
    doc: A participant began to send a media track.
    during: [ringing, dialing, live]
    fields:
      identity:
        type: string
        doc: The participant's identity in the room.
      kind:
        type: TrackKind
        doc: The kind of media on the track.
      source:
        type: TrackSource
        doc: Where the track's media comes from.
    examples:
      - {identity: sip_+12025550177, kind: audio, source: microphone}

  track.unpublished:
    doc: A participant's media track was withdrawn, as a microphone is by `participant.mute`.
    during: [ringing, dialing, live]
    extends: TrackPublished
    examples:
      - {identity: sip_+12025550177, kind: audio, source: microphone}

shapes:
  ParticipantKind:
    doc: A participant's role in a call.
    enum:
      caller: The person the agent is talking with.
      agent: The agent.
      supervisor: A person supervising the call.
      listener: Someone who only listens.
      sip: A further phone leg, such as the destination of a warm transfer.

  TrackKind:
    doc: The kind of media on a track.
    enum: [audio, video, screen]

  TrackSource:
    doc: Where a track's media comes from.
    enum: [microphone, camera, screen_share, screen_share_audio, unknown]

# yaml-language-server: $schema=../generator/spec.schema.json
title: The snapshot
doc: >-
  `State` is a call's log folded into a single object. A `log.gap` can carry one, so that a reader who missed
  entries still knows where the call stands.

shapes:
  State:
    doc: Everything that a call's log says, up to one entry.
    fields:
      seq:
        type: integer
        doc: The `seq` of the last entry taken into account.
      agent:
        type: string
        doc: The agent on the call.
      call:
        type: string | null
        doc: The call's id, or null.
      status:
        type: CallStatus
        doc: The stage that the call has reached.
      channel:
        type: Channel | null
        doc: The channel that carries the call. Null until known.
      direction:
        type: Direction | null
        doc: Which side made the call. Null until known.
      from:
        type: string | null
        doc: The side that called. Null until known.
      to:
        type: string | null
        doc: The side that was called. Null until known.
      caller:
        type: Contact | null
        doc: What is known of the person at the far end, or null.
      room:
        type: Room | null
        doc: The call's room. Null if it has none.
      started_at:
        type: number | null
        unit: unix seconds
        doc: When the call started. Null if it has not.
      ended_at:
        type: number | null
        unit: unix seconds
        doc: When the call ended. Null if it has not.
      end_reason:
        type: EndReason | null
        doc: What ended the call. Null if it has not ended.
      outcome:
        type: string | null
        doc: The outcome in `call.summary`. Null before that entry.
      user_state:
        type: UserState | null
        doc: The caller's latest state, or null.
      agent_state:
        type: AgentState | null
        doc: The agent's latest state, or null.
      live:
        type: LiveTranscript
        doc: Words of the turns still in progress.
      turns:
        type: Turn[]
        doc: The finished turns of both sides.
      metrics:
        type: CollectedMetrics
        doc: The metrics blocks, by kind.
      tools:
        type: ToolRun[]
        doc: The tool calls, finished or not.
      app_state:
        type: object
        doc: The app's latest state.
      events:
        type: ReceivedEvent[]
        doc: The outside events received.
      prompt:
        type: map<PromptBlockState>
        doc: The latest record of each prompt block, by name.
      tools_visible:
        type: string[]
        doc: Names of the tools that the model can call.
      confirms:
        type: Confirm[]
        doc: The confirmations asked for.
      memory:
        type: MemoryOp[]
        doc: The operations on memory.
      sources:
        type: DocSource[]
        doc: Passages found by document search.
      handoff:
        type: Handoff
        doc: Whether a supervisor is on the line, and who.
      held:
        type: boolean
        doc: Whether the caller is holding.
      muted:
        type: boolean
        doc: Whether the agent's audio is off.
      transfer:
        type: TransferState | null
        doc: The call's transfer. Null if none was requested.
      attention:
        type: AttentionState
        optional: true
        doc: The request for a supervisor, if there was one.
      usage:
        type: ModelUsage[]
        doc: The totals for each model used.
      cost:
        type: Cost | null
        doc: What the call cost. Null until known.
      routes:
        type: Route[]
        doc: The agent's endpoints.
      gaps:
        type: Gap[]
        doc: The ranges of entries that were missed.
      errors:
        type: LoggedError[]
        doc: The errors logged.
      custom:
        type: CustomNote[]
        doc: The entries that the app wrote with `call.log`.

  CallStatus:
    doc: A stage in the life of a call.
    enum:
      idle: Nothing has happened yet.
      ringing: An inbound call is unanswered.
      dialing: An outbound call is unanswered.
      active: The conversation is under way.
      ended: The call has finished.

  Room:
    doc: A call's room and who is in it.
    fields:
      name:
        type: string
        doc: The room's name.
      sid:
        type: string
        doc: The room's id.
      participants:
        type: Participant[]
        doc: Those in the room.
      caller:
        type: string | null
        doc: Identity of the participant who is the caller, or null.

  Participant:
    doc: Someone in a room.
    fields:
      identity:
        type: string
        doc: Their identity in the room.
      kind:
        type: ParticipantKind
        doc: Their role in the call.
      name:
        type: string
        optional: true
        doc: Their display name.
      joined_at:
        type: number
        unit: unix seconds
        doc: When they entered.
      speaking:
        type: boolean
        doc: Whether they are talking.
      attributes:
        type: object
        doc: Their attributes.

  LiveTranscript:
    doc: Words that are not yet part of a finished turn.
    fields:
      user:
        type: string | null
        doc: What the caller is saying, or null.
      agent:
        type: string | null
        doc: What the agent is saying, or null.

  Turn:
    doc: A finished turn of either side.
    one_of: [UserTurn, AgentTurn]
    tag: role

  UserTurn:
    doc: A turn of the caller, as logged in `turn.user`.
    fields:
      role:
        const: user
        doc: Tells whose turn this is.
      speech_id:
        type: string
        doc: Id of the exchange.
      item_id:
        type: string
        optional: true
        doc: Id of this message within the session's chat history.
      text:
        type: string
        doc: What the caller said or typed.
      language:
        type: string
        optional: true
        doc: BCP 47 tag of the language that was recognised.
      transcript_confidence:
        type: number
        optional: true
        doc: How sure the recognizer is, between 0 and 1.
      metrics:
        type: UserTurnMetrics
        doc: The session's measurements for this turn.

  AgentTurn:
    doc: A reply of the agent, as logged in `turn.agent`.
    fields:
      role:
        const: agent
        doc: Tells whose turn this is.
      speech_id:
        type: string
        doc: Id of the exchange.
      item_id:
        type: string
        optional: true
        doc: Id of this message within the session's chat history.
      text:
        type: string
        doc: The words of the reply, as far as it was played.
      interrupted:
        type: boolean
        doc: Whether the caller broke in before the reply was complete.
      metrics:
        type: AgentTurnMetrics
        doc: The session's measurements for this reply.

  CollectedMetrics:
    doc: A call's metrics blocks, by kind.
    fields:
      llm:
        type: LLMMetrics[]
        doc: The payloads of `metrics.llm`.
      stt:
        type: STTMetrics[]
        doc: The payloads of `metrics.stt`.
      tts:
        type: TTSMetrics[]
        doc: The payloads of `metrics.tts`.
      vad:
        type: VADMetrics[]
        doc: The payloads of `metrics.vad`.
      eou:
        type: EOUMetrics[]
        doc: The payloads of `metrics.eou`.
      eot:
        type: EOTInferenceMetrics[]
        doc: The payloads of `metrics.eot`.
      interruption:
        type: InterruptionMetrics[]
        doc: The payloads of `metrics.interruption`.
      realtime:
        type: RealtimeModelMetrics[]
        doc: The payloads of `metrics.realtime`.
      avatar:
        type: AvatarMetrics[]
        doc: The payloads of `metrics.avatar`.

  ToolRun:
    doc: A tool call, together with its result once there is one.
    fields:
      call_id:
        type: string
        doc: Id of the tool call.
      name:
        type: string
        doc: The tool that was called.
      arguments:
        type: object
        doc: The arguments that the model supplied.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange.
      status:
        enum: [running, done, failed]
        doc: Whether the tool is still running and, if not, how it finished.
      output:
        type: any
        optional: true
        doc: What the tool returned.
      error:
        type: string
        optional: true
        doc: What went wrong, if the tool failed.
      summary:
        type: string
        optional: true
        doc: A short account of the result.
      duration_s:
        type: number
        optional: true
        unit: seconds
        doc: How long the tool ran.
      seq:
        type: integer
        doc: The tool call's position in the log.

  ReceivedEvent:
    doc: A record of an `event.received`.
    fields:
      seq:
        type: integer
        doc: The entry's position in the log.
      name:
        type: string
        doc: The event's declared name.
      source:
        type: EventSource
        doc: The kind of sender.
      identity:
        type: string
        optional: true
        doc: Which participant sent it, if one did.

  PromptBlockState:
    doc: A record of a block's latest `prompt.changed`.
    fields:
      hash:
        type: string
        doc: Hexadecimal SHA-256 digest of the block's text.
      chars:
        type: integer
        unit: characters
        doc: Length of that text.
      seq:
        type: integer
        doc: The entry's position in the log.

  Confirm:
    doc: A request to confirm a tool call, and what came of it.
    fields:
      tool:
        type: string
        doc: Name of the tool.
      call_id:
        type: string
        doc: Id of the tool call.
      audience:
        type: string
        doc: The audience that the confirmation is meant for.
      phrase:
        type: string
        doc: The wording of the question.
      status:
        enum: [pending, granted, declined]
        doc: Where the request stands.
      said:
        type: string
        optional: true
        doc: The words of the answer, if there was one.
      reason:
        type: string
        optional: true
        doc: Why it was declined, if it was.

  Handoff:
    doc: Whether a supervisor has taken the agent's place.
    fields:
      active:
        type: boolean
        doc: True during a takeover.
      by:
        type: Supervisor | null
        doc: The supervisor, or null.

  TransferState:
    doc: A transfer and its progress.
    fields:
      to:
        type: string
        doc: The transfer's destination.
      mode:
        type: TransferMode
        optional: true
        doc: The transfer's mode.
      status:
        enum: [requested, done, failed]
        doc: Where the transfer stands.
      by:
        enum: [agent, supervisor]
        doc: Who requested it.

  AttentionState:
    doc: A request for a supervisor, and what came of it.
    fields:
      reason:
        type: string
        doc: The app's explanation of the need.
      wait_s:
        type: number
        unit: seconds
        doc: The longest the caller will hold.
      status:
        enum:
          open: The caller is still holding.
          answered: A supervisor stepped in.
          lapsed: Time ran out.
        doc: Where the request stands.
      asked_at:
        type: number
        unit: unix seconds
        doc: When the request was made.
      by:
        type: Supervisor | null
        doc: The supervisor who stepped in, or null.

  Gap:
    doc: A range of entries that was missed.
    fields:
      from_seq:
        type: integer
        doc: Where the range begins.
      to_seq:
        type: integer
        doc: Where it ends.

  LoggedError:
    doc: A record of an `error` entry.
    fields:
      seq:
        type: integer
        doc: The entry's position in the log.
      code:
        type: string
        doc: The kind of failure, for programs.
      message:
        type: string
        doc: What went wrong, for people.

  CustomNote:
    doc: A record of a `custom` entry.
    fields:
      seq:
        type: integer
        doc: The entry's position in the log.
      name:
        type: string
        doc: What the app calls the entry.
      data:
        type: object
        doc: The object that the app sent.

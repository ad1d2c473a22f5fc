# yaml-language-server: $schema=../generator/spec.schema.json
title: Turns and transcripts
doc: |-
  What the caller and the agent say, first piece by piece and then as finished turns.

  A `speech_id` ties together one exchange, in this order: `metrics.eou`, `turn.user`, the pieces of the reply
  in `agent.transcript`, and last `turn.agent`. `metrics.llm` comes once the agent has begun to speak.

commands:
  agent.say:
    doc: >-
      Has the agent speak the given words immediately, without involving the model. Suits greetings,
      read-backs and notices.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [turn.agent]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, the text is too long to say, or a
        person has the line in the agent's place. If a person takes it while the words are queued, the error
        goes on the call's log.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields:
      text:
        type: string
        doc: The exact words to speak.
      allow_interruptions:
        type: boolean
        optional: true
        default: true
        doc: >-
          Whether the caller can talk over the words and stop them. Send false for something that must be
          heard in full, like a legal notice.
    examples:
      - {text: This call is being recorded., allow_interruptions: false}

  agent.reply:
    doc: >-
      Has the model produce a reply immediately, following an instruction that is hidden from the caller. It
      maps to LiveKit's `session.generate_reply`. To dictate the exact words, use `agent.say`.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [turn.agent]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or a person has the line or is
        awaited. If that happens later, or the model gives no reply, the error goes on the call's log.
      no_session: *no_call
    fields:
      instructions:
        type: string
        doc: Guidance that the model reads first. The model chooses the words; this text is not spoken.
      allow_interruptions:
        type: boolean
        optional: true
        default: true
        doc: Whether the caller can talk over the reply and stop it.
    examples:
      - {instructions: Offer the caller the appointment that just came free on Friday.}

events:
  user.state:
    name: UserStateChanged
    doc: The session moved the caller to a new state.
    during: [ringing, dialing, live]
    fields:
      state:
        type: UserState
        doc: What the caller seems to be doing now.
    examples:
      - {state: speaking}

  agent.state:
    name: AgentStateChanged
    doc: The session moved the agent to a new state.
    during: [ringing, dialing, live]
    fields:
      state:
        type: AgentState
        doc: The agent's current activity.
    examples:
      - {state: thinking}

  user.transcript:
    doc: >-
      The recognizer's current reading of the caller's speech. Every reading is ephemeral; the final one turns
      into `turn.user`.
    during: [live]
    ephemeral: true
    fields:
      text:
        type: string
        doc: Everything recognised in this utterance up to now.
      final:
        type: boolean
        doc: False while the text may still change; true once it is settled.
      language:
        type: string
        optional: true
        doc: BCP 47 tag of the language that was recognised.
      confidence:
        type: number
        optional: true
        doc: How sure the recognizer is, between 0 and 1. Absent if it does not say.
    examples:
      - {text: I need an appointment on, final: false, language: en, confidence: 0.82}
    example_envelope: {ephemeral: true}

  agent.transcript:
    doc: |-
      The next piece of the agent's reply. Pieces do not accumulate: to get the text up to now, join those
      with this `speech_id` that came after the previous `turn.agent`. The next `turn.agent` ends the reply
      and has its full text. Interim pieces are ephemeral.

      On a voice call a piece is a single word, with timings and without spaces, sent as it is played. In a
      written conversation it is a single model token, which includes any spaces it needs.
    during: [live]
    ephemeral: true
    fields:
      speech_id:
        type: string
        doc: Id of the reply that the piece is part of.
      text:
        type: string
        doc: The new word or token, and nothing earlier.
      final:
        type: boolean
        doc: >-
          True only when one entry holds an entire reply, like the platform's message to a caller whom no
          socket could take. Pieces of an ordinary reply are all false, even the last.
      start:
        type: number
        optional: true
        unit: seconds
        doc: >-
          Offset into the reply's audio at which the piece begins. Absent if the voice gave no timings for
          words.
      end:
        type: number
        optional: true
        unit: seconds
        doc: >-
          Offset into the reply's audio at which the piece finishes. Absent if the voice gave no timings for
          words.
    examples:
      - {speech_id: speech_3, text: Friday, final: false, start: 0.42, end: 0.81}
    example_envelope: {ephemeral: true}

  turn.user:
    name: UserTurnEnded
    doc: "A finished turn of the caller: the words, and the session's measurements."
    during: [live]
    fields:
      speech_id:
        type: string
        doc: >-
          Id of the reply that this turn prompts. Use it to match the turn with its `turn.agent` and with its
          LLM, TTS and end-of-utterance metrics.
      item_id:
        type: string
        optional: true
        doc: Id of this message within the session's chat history.
      text:
        type: string
        doc: The settled transcript or, in a written conversation, what was typed.
      language:
        type: string
        optional: true
        doc: BCP 47 tag of the language that was recognised.
      transcript_confidence:
        type: number
        optional: true
        doc: How sure the recognizer is, between 0 and 1. Absent if it does not say.
      metrics:
        type: UserTurnMetrics
        doc: The session's measurements for this turn.
    examples:
      - speech_id: speech_3
        item_id: item_5
        text: I need an appointment on Friday.
        language: en
        transcript_confidence: 0.96
        metrics: {transcription_delay: 0.12, end_of_turn_delay: 0.35}

  turn.agent:
    name: AgentTurnEnded
    doc: "A finished reply of the agent: the words, and the session's measurements."
    during: [live]
    fields:
      speech_id:
        type: string
        doc: Id of the reply. The caller's turn and the metrics of this exchange have the same one.
      item_id:
        type: string
        optional: true
        doc: Id of this message within the session's chat history.
      text:
        type: string
        doc: The words of the reply. After an interruption, just the part that the caller got to hear.
      interrupted:
        type: boolean
        doc: Whether the caller broke in before the reply was complete.
      metrics:
        type: AgentTurnMetrics
        doc: The session's measurements for this reply.
    examples:
      - speech_id: speech_3
        item_id: item_6
        text: Friday at nine is free.
        interrupted: false
        metrics: {llm_node_ttft: 0.31, tts_node_ttfb: 0.18, e2e_latency: 0.92}

shapes:
  UserState:
    doc: What the caller seems to be doing.
    enum:
      listening: Present and silent.
      speaking: Talking.
      away: Apparently not there.

  AgentState:
    doc: What the agent is doing.
    enum:
      initializing: Starting up.
      idle: Waiting.
      listening: Listening to the caller.
      thinking: Generating a reply.
      speaking: Playing a reply.

  UserTurnMetrics:
    doc: Measurements of one turn of the caller.
    fields:
      started_speaking_at:
        type: number
        optional: true
        unit: unix seconds
        doc: When the speech began.
      stopped_speaking_at:
        type: number
        optional: true
        unit: unix seconds
        doc: When the speech stopped.
      transcription_delay:
        type: number
        optional: true
        unit: seconds
        doc: The wait for the transcript.
      end_of_turn_delay:
        type: number
        optional: true
        unit: seconds
        doc: The wait for the decision that the turn had ended.
      on_user_turn_completed_delay:
        type: number
        optional: true
        unit: seconds
        doc: Time spent in the `on_user_turn_completed` hook.
      stt_metadata:
        type: TurnMetadata
        optional: true
        doc: The model that recognised the speech.

  AgentTurnMetrics:
    doc: Measurements of one reply of the agent.
    fields:
      started_speaking_at:
        type: number
        optional: true
        unit: unix seconds
        doc: When the speech began.
      stopped_speaking_at:
        type: number
        optional: true
        unit: unix seconds
        doc: When the speech stopped.
      llm_node_ttft:
        type: number
        optional: true
        unit: seconds
        doc: Time to the language model's first token.
      llm_node_tps:
        type: number
        optional: true
        unit: tokens per second
        doc: The language model's output rate.
      llm_node_ttfs:
        type: number
        optional: true
        unit: seconds
        doc: Time to the language model's first sentence.
      tts_node_ttfb:
        type: number
        optional: true
        unit: seconds
        doc: Time to the first byte of synthesized audio.
      playback_latency:
        type: number
        optional: true
        unit: seconds
        doc: The delay before playback.
      e2e_latency:
        type: number
        optional: true
        unit: seconds
        doc: The reply's latency, end to end.
      provider_request_ids:
        type: string[]
        optional: true
        doc: The vendors' ids for the requests behind the reply.
      llm_metadata:
        type: TurnMetadata
        optional: true
        doc: The model that wrote the reply.
      tts_metadata:
        type: TurnMetadata
        optional: true
        doc: The model that voiced the reply.

  TurnMetadata:
    doc: The model that handled one stage of a turn.
    fields:
      model_name:
        type: string
        optional: true
        doc: The model's name.
      model_provider:
        type: string
        optional: true
        doc: The model's vendor.

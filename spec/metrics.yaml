# yaml-language-server: $schema=../generator/spec.schema.json
title: Metrics
doc: >-
  Raw measurements from the session. Each `metrics.*` payload is the LiveKit class of the same name, with none
  of its fields left out. A block with a `speech_id` is about that exchange; any other is about the call as a
  whole.

events:
  metrics.llm:
    doc: Measurements of one request to the language model. `speech_id` matches it with its turn.
    during: [live]
    data: LLMMetrics
    examples:
      - type: llm_metrics
        label: llm
        request_id: req_91
        timestamp: 1767225600.25
        duration: 0.8
        ttft: 0.31
        cancelled: false
        completion_tokens: 24
        prompt_tokens: 812
        prompt_cached_tokens: 640
        total_tokens: 836
        tokens_per_second: 30.0
        speech_id: speech_3

  metrics.stt:
    doc: >-
      Measurements of one speech recognition request, or of one segment of a stream. It is not tied to a turn.
    during: [live]
    data: STTMetrics
    examples:
      - type: stt_metrics
        label: stt
        request_id: req_90
        timestamp: 1767225600.25
        duration: 0.2
        audio_duration: 2.4
        streamed: true

  metrics.tts:
    doc: >-
      Measurements of one speech synthesis request. A reply has one for each of its segments, and `speech_id`
      matches them with the turn.
    during: [live]
    data: TTSMetrics
    examples:
      - type: tts_metrics
        label: tts
        request_id: req_92
        timestamp: 1767225600.25
        ttfb: 0.18
        duration: 0.6
        audio_duration: 1.7
        cancelled: false
        characters_count: 23
        streamed: true
        speech_id: speech_3

  metrics.vad:
    doc: >-
      How the voice activity detector has done over roughly the past second. These come about every second, so
      they are meant for a live console and need not be stored.
    during: [live]
    ephemeral: true
    data: VADMetrics
    examples:
      - type: vad_metrics
        label: vad
        timestamp: 1767225600.25
        idle_time: 0.4
        inference_duration_total: 0.012
        inference_count: 32
    example_envelope: {ephemeral: true}

  metrics.eou:
    doc: The time needed to close a turn of the caller. `speech_id` matches it with that turn.
    during: [live]
    data: EOUMetrics
    examples:
      - type: eou_metrics
        timestamp: 1767225600.25
        end_of_utterance_delay: 0.35
        transcription_delay: 0.12
        on_user_turn_completed_delay: 0.01
        speech_id: speech_3

  metrics.eot:
    doc: Measurements of one prediction of whether a turn has ended. It is not tied to a turn.
    during: [live]
    data: EOTInferenceMetrics
    examples:
      - type: eot_inference_metrics
        timestamp: 1767225600.25
        total_duration: 0.06
        detection_delay: 0.09
        prediction_duration: 0.04
        num_requests: 1

  metrics.interruption:
    doc: The most recent inference of the interruption detector, with its totals up to now.
    during: [live]
    data: InterruptionMetrics
    examples:
      - type: interruption_metrics
        timestamp: 1767225600.25
        total_duration: 0.07
        prediction_duration: 0.05
        detection_delay: 0.2
        num_interruptions: 1
        num_backchannels: 2
        num_requests: 6

  metrics.realtime:
    doc: Measurements of one response from a speech-to-speech model. Token details keep LiveKit's nesting.
    during: [live]
    data: RealtimeModelMetrics
    examples:
      - type: realtime_model_metrics
        request_id: req_93
        timestamp: 1767225600.25
        duration: 1.4
        ttft: 0.38
        input_tokens: 420
        output_tokens: 96
        total_tokens: 516
        input_token_details: {audio_tokens: 120, text_tokens: 300}
        output_token_details: {text_tokens: 16, audio_tokens: 80}

  metrics.avatar:
    doc: Timings of an avatar. At present, avatars are not used on any channel.
    during: [live]
    data: AvatarMetrics
    examples:
      - {type: avatar_metrics, timestamp: 1767225600.25, playback_latency: 0.14}

  vendor.switched:
    doc: |-
      One of a stage's vendors went out of service, or returned to it, according to LiveKit's fallback
      adapter. Only stages that have fallbacks in the providers row produce this entry.

      Vendors go by their LiveKit plugin names, here and in the metrics. To see who handled a particular
      request, read the `metadata` of its metrics block.
    during: [ringing, dialing, live]
    fields:
      stage:
        enum:
          llm: The language model.
          stt: Speech recognition.
          tts: Speech synthesis.
        doc: The stage that is affected.
      vendor:
        type: string
        doc: The vendor whose availability changed.
      model:
        type: string
        doc: The model used at that vendor.
      available:
        type: boolean
        doc: True if the vendor has recovered, false if it has failed.
      serving:
        type: string
        doc: "Who gets the stage's requests from now on: the earliest working vendor in the providers row."
      serving_model:
        type: string
        doc: The model used at the serving vendor.
    examples:
      - stage: tts
        vendor: vendor_a
        model: voice-large
        available: false
        serving: vendor_b
        serving_model: voice-fast

shapes:
  LLMMetrics:
    doc: One request to a language model.
    fields:
      type:
        const: llm_metrics
        doc: Tells this kind of metrics block from the others.
      label:
        type: string
        doc: Names the component that was measured.
      request_id:
        type: string
        doc: Id of the request.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      duration:
        type: number
        unit: seconds
        doc: How long the request took.
      ttft:
        type: number
        unit: seconds
        doc: Time to the first token.
      cancelled:
        type: boolean
        doc: Whether the request was cancelled.
      completion_tokens:
        type: integer
        unit: tokens
        doc: Size of the completion.
      prompt_tokens:
        type: integer
        unit: tokens
        doc: Size of the prompt.
      prompt_cached_tokens:
        type: integer
        unit: tokens
        doc: How much of the prompt was read from a cache.
      cache_creation_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: How much was written to a cache.
      reasoning_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: How much was spent on reasoning.
      total_tokens:
        type: integer
        unit: tokens
        doc: Input and output together.
      tokens_per_second:
        type: number
        unit: tokens per second
        doc: The rate of generation.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange, which matches the block with its turns.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  STTMetrics:
    doc: One speech recognition request, or one segment of a stream.
    fields:
      type:
        const: stt_metrics
        doc: Tells this kind of metrics block from the others.
      label:
        type: string
        doc: Names the component that was measured.
      request_id:
        type: string
        doc: Id of the request.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      duration:
        type: number
        unit: seconds
        doc: How long the request took.
      audio_duration:
        type: number
        unit: seconds
        doc: Length of the audio that was recognised.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the input.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the output.
      streamed:
        type: boolean
        doc: Whether the request was streamed.
      acquire_time:
        type: number
        optional: true
        unit: seconds
        doc: Time taken to get a connection.
      connection_reused:
        type: boolean
        optional: true
        doc: Whether an open connection was used again.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  TTSMetrics:
    doc: One speech synthesis request.
    fields:
      type:
        const: tts_metrics
        doc: Tells this kind of metrics block from the others.
      label:
        type: string
        doc: Names the component that was measured.
      request_id:
        type: string
        doc: Id of the request.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      ttfb:
        type: number
        unit: seconds
        doc: Time to the first byte of audio.
      duration:
        type: number
        unit: seconds
        doc: How long the request took.
      audio_duration:
        type: number
        unit: seconds
        doc: Length of the audio that was produced.
      cancelled:
        type: boolean
        doc: Whether the request was cancelled.
      characters_count:
        type: integer
        unit: characters
        doc: Length of the text that was voiced.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the input.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the output.
      streamed:
        type: boolean
        doc: Whether the request was streamed.
      acquire_time:
        type: number
        optional: true
        unit: seconds
        doc: Time taken to get a connection.
      connection_reused:
        type: boolean
        optional: true
        doc: Whether an open connection was used again.
      segment_id:
        type: string
        optional: true
        doc: Id of the reply's segment.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange, which matches the block with its turns.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  VADMetrics:
    doc: A short period of voice activity detection.
    fields:
      type:
        const: vad_metrics
        doc: Tells this kind of metrics block from the others.
      label:
        type: string
        doc: Names the component that was measured.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      idle_time:
        type: number
        unit: seconds
        doc: How long the detector has been idle.
      inference_duration_total:
        type: number
        unit: seconds
        doc: Time spent on all of the period's inferences.
      inference_count:
        type: integer
        doc: Number of inferences in the period.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  EOUMetrics:
    doc: The delays at the end of a caller's utterance.
    fields:
      type:
        const: eou_metrics
        doc: Tells this kind of metrics block from the others.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      end_of_utterance_delay:
        type: number
        unit: seconds
        doc: The wait for the decision that the utterance had ended.
      transcription_delay:
        type: number
        unit: seconds
        doc: The wait for the transcript.
      on_user_turn_completed_delay:
        type: number
        unit: seconds
        doc: Time spent in the `on_user_turn_completed` hook.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange, which matches the block with its turns.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  EOTInferenceMetrics:
    doc: One end-of-turn prediction.
    fields:
      type:
        const: eot_inference_metrics
        doc: Tells this kind of metrics block from the others.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      total_duration:
        type: number
        unit: seconds
        doc: Total time taken by the inference.
      detection_delay:
        type: number
        unit: seconds
        doc: The delay before detection.
      prediction_duration:
        type: number
        unit: seconds
        doc: Time taken by the prediction itself.
      num_requests:
        type: integer
        optional: true
        doc: Number of inference requests.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  InterruptionMetrics:
    doc: The interruption detector's most recent inference, and its totals.
    fields:
      type:
        const: interruption_metrics
        doc: Tells this kind of metrics block from the others.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      total_duration:
        type: number
        unit: seconds
        doc: Total time taken by the inference.
      prediction_duration:
        type: number
        unit: seconds
        doc: Time taken by the prediction itself.
      detection_delay:
        type: number
        unit: seconds
        doc: The delay before detection.
      num_interruptions:
        type: integer
        doc: Interruptions detected up to now.
      num_backchannels:
        type: integer
        doc: Backchannels, such as a murmur of agreement, detected up to now.
      num_requests:
        type: integer
        doc: Inference requests made up to now.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  RealtimeModelMetrics:
    doc: One response from a speech-to-speech model.
    fields:
      type:
        const: realtime_model_metrics
        doc: Tells this kind of metrics block from the others.
      label:
        type: string
        optional: true
        doc: Names the component that was measured.
      request_id:
        type: string
        doc: Id of the request.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      duration:
        type: number
        optional: true
        unit: seconds
        doc: How long the request took.
      session_duration:
        type: number
        optional: true
        unit: seconds
        doc: Length of the session with the model.
      ttft:
        type: number
        optional: true
        unit: seconds
        doc: Time to the first token.
      cancelled:
        type: boolean
        optional: true
        doc: Whether the request was cancelled.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the input.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Size of the output.
      total_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Input and output together.
      tokens_per_second:
        type: number
        optional: true
        unit: tokens per second
        doc: The rate of generation.
      input_token_details:
        type: RealtimeInputTokenDetails
        doc: The input tokens, by kind.
      output_token_details:
        type: RealtimeOutputTokenDetails
        doc: The output tokens, by kind.
      acquire_time:
        type: number
        optional: true
        unit: seconds
        doc: Time taken to get a connection.
      connection_reused:
        type: boolean
        optional: true
        doc: Whether an open connection was used again.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  RealtimeInputTokenDetails:
    doc: A speech-to-speech model's input tokens, by kind.
    extends: TokensByKind
    fields:
      cached_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: The share that was read from a cache.
      cached_tokens_details:
        type: RealtimeCachedTokenDetails
        optional: true
        doc: The cached tokens, by kind.

  RealtimeCachedTokenDetails:
    doc: A speech-to-speech model's cached input tokens, by kind.
    extends: TokensByKind

  RealtimeOutputTokenDetails:
    doc: A speech-to-speech model's output tokens, by kind.
    extends: TokensByKind

  AvatarMetrics:
    doc: One report of an avatar's timings.
    fields:
      type:
        const: avatar_metrics
        doc: Tells this kind of metrics block from the others.
      timestamp:
        type: number
        unit: unix seconds
        doc: When the measurement was taken.
      playback_latency:
        type: number
        optional: true
        unit: seconds
        doc: The delay before playback.
      session_started_time:
        type: number
        optional: true
        unit: unix seconds
        doc: When the avatar's session began.
      avatar_joined_time:
        type: number
        optional: true
        unit: unix seconds
        doc: When the avatar joined.
      metadata:
        type: Metadata
        optional: true
        doc: The model and vendor that did the work.

  Metadata:
    doc: The model that a metrics block is about.
    fields:
      model_name:
        type: string
        optional: true
        doc: The model's name.
      model_provider:
        type: string
        optional: true
        doc: The model's vendor.

  TokensByKind:
    doc: A count of tokens, split by what they carry.
    fields:
      audio_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: The share that is audio.
      text_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: The share that is text.
      image_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: The share that is images.

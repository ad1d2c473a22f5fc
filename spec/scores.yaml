# yaml-language-server: $schema=../generator/spec.schema.json
title: Summary, cost and score
doc: >-
  The two entries that follow `call.ended`: `call.summary` accounts for the call, and `call.score` reports how
  it was judged.

events:
  call.summary:
    doc: >-
      The call's outcome, usage and cost. It comes between `call.ended` and `call.score`, as soon as the work
      on memory and pricing has finished.
    during: [ended]
    enters: summed_up
    fields:
      reason:
        type: EndReason
        doc: What ended the call.
      outcome:
        type: string
        doc: >-
          How the call went, on one line: the `reason` of `call.hangup`, or else the agent's last words. Words
          that a supervisor dictated do not count.
      duration_s:
        type: number
        unit: seconds
        doc: Length of the conversation.
      turns:
        type: integer
        doc: The caller's turns plus the agent's.
      usage:
        type: ModelUsage[]
        doc: The session's totals for each model that it used.
      cost:
        type: Cost
        doc: >-
          The vendors' fees in US dollars, plus the platform's own compute (`pinecall-compute`) where that was
          priced. For information only.
      recording:
        type: string
        optional: true
        doc: >-
          The path that the recording was written to. Absent if there is no recording. Fetch it with
          `GET /v1/calls/{call}/recording`, which finds it wherever it is stored and takes nothing but the
          file name from this path. On disk, that file is `audio.ogg` or `audio.sealed` in
          `<PINECALL_RECORDINGS>/<call>/`, and no other.
      simulated:
        type: boolean
        optional: true
        default: false
        doc: >-
          Whether the caller was simulated, playing a persona or speaking a golden aloud. Such a call is
          metered as a single simulation, and uses no minutes.
      run:
        type: string | null
        optional: true
        doc: Id of the run that the call is part of, if any.
    examples:
      - reason: caller_hung_up
        outcome: booked
        duration_s: 84.5
        turns: 9
        usage: [{type: llm_usage, provider: vendor_a, model: chat-small, input_tokens: 4000}]
        cost:
          usd: 0.004
          rows:
            - provider: vendor_a
              model: chat-small
              unit: input_tokens
              quantity: 4000
              unit_price_usd: 0.000001
              usd: 0.004
          unpriced: []

  call.score:
    doc: >-
      The judges' findings on a finished call. It follows `call.summary` and seals the log: nothing is written
      after it.
    during: [summed_up]
    enters: sealed
    fields:
      passed:
        type: boolean
        optional: true
        doc: >-
          False if any judge's verdict is `broken`, and otherwise true. Only judges that give a verdict count,
          so classifications (a choice or a score) and judges that were not applicable, deferred or skipped
          cannot fail a call. When there is no `held` or `broken` at all, the field is absent. Do not read
          that as false; see `not_judged` for the reason.
      not_judged:
        type: string
        optional: true
        doc: >-
          Explains a call that went unjudged: this deployment has no judges installed, or judging failed.
          Never present if any judge answered.
      judges:
        type: Judgment[]
        doc: A result for each judge that ran, in declaration order.
      panel:
        type: string[]
        optional: true
        doc: >-
          Names of all the judges declared for the call, including any that raised an error and so are missing
          from `judges`. The list is empty if none was declared. Older entries lack the field.
      judge_calls:
        type: integer
        doc: >-
          Number of requests made to the judge model for this call, including the yes-or-no checks of
          triggers.
      evals:
        type: integer
        optional: true
        default: 0
        doc: >-
          Number of judges whose verdict is `held`, `broken` or `classified`; the other verdicts do not count.
          Each is billed to the org as one eval, except when `own_key` is true.
      own_key:
        type: boolean
        optional: true
        default: false
        doc: >-
          Whether judging used the org's own model key, set on the agent's judge or through
          `PUT /v1/org/judging`. If so, the org pays for the model itself and is charged for no evals.
      judge_cost_usd:
        type: number
        optional: true
        formerly: [judge_cost_eur]
        unit: USD
        doc: >-
          The price of the judging, worked out from the usage that the judge model reported. If it reported
          none, the field is absent rather than zero. Older scores call it `judge_cost_eur`; take that number
          as dollars, unconverted.
      judged_by:
        type: JudgedBy | null
        optional: true
        doc: The model and criteria behind the judging.
    examples:
      - passed: true
        judges:
          - name: reads_back
            verdict: held
            criteria: The agent repeats the time before booking.
            reason: The time was repeated and accepted.
            evidence: {seqs: [7, 9]}
        panel: [reads_back]
        judge_calls: 1
        evals: 1
        judge_cost_usd: 0.002

shapes:
  Judgment:
    doc: One judge's result for a call.
    fields:
      name:
        type: string
        doc: The judge's name.
      verdict:
        type: ScoreVerdict
        doc: What the judge concluded.
      criteria:
        type: string
        doc: What it judged the call against.
      reason:
        type: string
        doc: Why it reached that conclusion.
      evidence:
        type: JudgmentEvidence
        doc: The parts of the call that back it up.
      choice:
        type: string
        optional: true
        doc: The option picked, for a judge that classifies by choice.
      score:
        type: integer
        optional: true
        doc: The mark given, for a judge that classifies by score.

  JudgmentEvidence:
    doc: What a judgment rests on.
    fields:
      seqs:
        type: integer[]
        doc: The `seq` of each log entry cited.
      said:
        type: string
        optional: true
        doc: Words quoted from the call.

  ScoreVerdict:
    doc: A judge's conclusion.
    enum:
      held: The call met the criteria.
      broken: The call did not meet them. This is the only verdict that fails a call.
      classified: The judge gave a choice or a score, with no pass or fail.
      na: The judge does not apply to this call.
      deferred: The judgment was put off.
      skipped: The judge was passed over.

  JudgedBy:
    doc: What did the judging.
    fields:
      provider:
        type: string | null
        doc: The judge model's vendor, or null.
      model:
        type: string | null
        doc: The judge model's name, or null.
      criteria:
        type: string
        doc: Identifies the criteria that were applied.

  Cost:
    doc: What a call cost.
    fields:
      usd:
        type: number
        formerly: [eur]
        unit: USD
        doc: The total. Older logs call it `eur`.
      rows:
        type: CostRow[]
        doc: The priced items.
      unpriced:
        type: UnpricedRow[]
        doc: Models that were used but have no price.
      rate:
        type: object
        optional: true
        doc: Details of the rate that was applied.

  CostRow:
    doc: One priced item of a call's cost.
    fields:
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      unit:
        enum:
          - input_tokens
          - cached_input_tokens
          - cache_creation_tokens
          - output_tokens
          - characters
          - audio_seconds
          - requests
          - session_seconds
          - minutes
        doc: What `quantity` counts.
      quantity:
        type: number
        doc: How much was used.
      unit_price_usd:
        type: number
        unit: USD
        doc: The unit price.
      usd:
        type: number
        formerly: [eur]
        unit: USD
        doc: The cost of this item. Older logs call it `eur`.

  UnpricedRow:
    doc: A model whose usage was not priced.
    fields:
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.

  ModelUsage:
    doc: How much a call used one model.
    one_of: [LLMModelUsage, TTSModelUsage, STTModelUsage, InterruptionModelUsage, EOTModelUsage]
    tag: type

  LLMModelUsage:
    doc: A call's use of a language model.
    fields:
      type:
        const: llm_usage
        doc: Tells this kind of usage from the others.
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total input.
      input_cached_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Input read from a cache.
      input_cache_creation_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Input written to a cache.
      input_audio_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Audio input.
      input_cached_audio_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Audio input read from a cache.
      input_text_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Text input.
      input_cached_text_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Text input read from a cache.
      input_image_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Image input.
      input_cached_image_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Image input read from a cache.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total output.
      output_audio_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Audio output.
      output_text_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Text output.
      output_reasoning_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Output spent on reasoning.
      session_duration:
        type: number
        optional: true
        unit: seconds
        doc: Length of the session with the model.

  TTSModelUsage:
    doc: A call's use of a speech synthesis model.
    fields:
      type:
        const: tts_usage
        doc: Tells this kind of usage from the others.
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total input.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total output.
      characters_count:
        type: integer
        optional: true
        unit: characters
        doc: Length of all the text that was voiced.
      audio_duration:
        type: number
        optional: true
        unit: seconds
        doc: Length of all the audio that was produced.

  STTModelUsage:
    doc: A call's use of a speech recognition model.
    fields:
      type:
        const: stt_usage
        doc: Tells this kind of usage from the others.
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      input_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total input.
      output_tokens:
        type: integer
        optional: true
        unit: tokens
        doc: Total output.
      audio_duration:
        type: number
        optional: true
        unit: seconds
        doc: Length of all the audio that was recognised.

  InterruptionModelUsage:
    doc: A call's use of an interruption detection model.
    fields:
      type:
        const: interruption_usage
        doc: Tells this kind of usage from the others.
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      total_requests:
        type: integer
        optional: true
        doc: Number of requests made.

  EOTModelUsage:
    doc: A call's use of an end-of-turn model.
    fields:
      type:
        const: eot_usage
        doc: Tells this kind of usage from the others.
      provider:
        type: string
        doc: The model's vendor.
      model:
        type: string
        doc: The model's name.
      total_requests:
        type: integer
        optional: true
        doc: Number of requests made.

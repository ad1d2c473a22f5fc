# yaml-language-server: $schema=../generator/spec.schema.json
title: Agent configuration
doc: >-
  What an app declares about an agent, and the two commands that carry it: `agent.configure` for all of the
  agent's calls, and `session.configure` for a single one.

commands:
  agent.configure:
    doc: >-
      Sets the agent's configuration, or part of it. A setting that is left out keeps its value. Calls already
      under way are not affected: each runs to its end on the configuration it started with.
    scope: agent
    lands_as: [agent.configured]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the settings break a rule that
        their docs state.
    fields:
      config:
        type: AgentConfig
        doc: The settings to apply.
    examples:
      - config:
          language: en
          greeting: {say: "Thanks for calling the clinic. How can I help?"}
          tools:
            - name: find_slots
              description: List the free appointments on a day.
              parameters: {type: object, properties: {day: {type: string}}}
    example_envelope: {call: null}

  session.configure:
    doc: >-
      Prepares a single call, with a starting state and with settings that override the agent's for this
      caller. Send it ahead of the first turn. It is accepted later too, and holds from then on.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [state.changed, agent.configured]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the settings break a rule that
        their docs state.
      no_session: The call is not known, has ended or belongs to another agent.
    fields:
      state:
        type: object
        optional: true
        doc: The complete app state that the call begins with.
      config:
        type: AgentConfig
        optional: true
        doc: The settings that are different on this call.
    examples:
      - {state: {step: greeting}, config: {language: es}}

events:
  agent.configured:
    doc: The gateway applied the configuration from an `agent.configure` or a `session.configure`.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      changed:
        type: string[]
        doc: Names of the `AgentConfig` fields that the command carried, in sorted order.
    examples:
      - {changed: [greeting, language, tools]}
    example_envelope: {call: null}

shapes:
  AgentConfig:
    doc: An agent's settings. Leaving a field out keeps its current value; sending null resets it.
    fields:
      prompt:
        type: PromptBlockSpec[] | null
        optional: true
        doc: >-
          The layout of the prompt, as named blocks that `prompt.set` fills in. No name may repeat, and the
          static blocks come before the dynamic ones.
      language:
        type: string | null
        optional: true
        doc: The language that the agent works in.
      greeting:
        type: GreetingConfig | null
        optional: true
        doc: How the agent opens a call. When set, it makes the agent's first turn.
      voice:
        type: VoiceConfig | NamedVoiceConfig | null
        optional: true
        doc: The voice that the agent speaks with.
      llm:
        type: ModelConfig | null
        optional: true
        doc: The language model that writes replies.
      realtime:
        type: ModelConfig | null
        optional: true
        doc: The speech-to-speech model.
      stt:
        type: ModelConfig | null
        optional: true
        doc: The speech recognition model.
      judge:
        type: ModelConfig | null
        optional: true
        doc: The model that judges the agent's calls.
      turn:
        type: TurnConfig | null
        optional: true
        doc: Tuning for turn-taking and interruptions.
      says:
        type: Pronunciation[] | null
        optional: true
        doc: Words with a pronunciation of their own.
      hears:
        type: string[] | null
        optional: true
        doc: Words that speech recognition should expect.
      knowledge:
        type: KnowledgeFile | null
        optional: true
        doc: A file of knowledge for the agent.
      docs:
        type: DocsConfig | null
        optional: true
        doc: The document base to search, and how.
      memory:
        type: MemoryConfig | null
        optional: true
        doc: What the agent should and should not remember.
      hangup:
        type: HangupConfig | null
        optional: true
        doc: When set, the model gets an `end_call` tool, with which it can hang up.
      record:
        type: boolean | null
        optional: true
        default: true
        doc: Whether calls are recorded.
      tools:
        type: ToolSpec[] | null
        optional: true
        doc: >-
          Every tool that the agent has, each under a name of its own. `tools.set` picks which of them the
          model sees at a given moment.
      uses_knowledge:
        type: boolean | null
        optional: true
        default: false
        doc: Whether the agent does its own searching of its knowledge bases.
      state_fields:
        type: StateFieldSpec[] | null
        optional: true
        doc: Fields of the app's state, each with who is allowed to see it.
      view:
        type: ViewSpec | null
        optional: true
        doc: The agent's view, which the console shows as a panel.
      events:
        type: EventSpec[] | null
        optional: true
        doc: The outside events that the agent accepts, each with who is allowed to send it.

  PromptBlockSpec:
    doc: Declares one block of the prompt.
    fields:
      name:
        type: string
        pattern: ^[a-z][a-z0-9_]*$
        doc: The name that `prompt.set` addresses the block by.
      region:
        type: PromptRegion
        doc: The part of the prompt that holds the block.

  PromptRegion:
    doc: A part of the prompt.
    enum:
      static: For text that stays the same.
      dynamic: For text that changes as the call goes on.

  GreetingConfig:
    doc: The agent's opening turn.
    exactly_one_of: [say, reply]
    fields:
      say:
        type: string
        optional: true
        doc: Exact words to open with.
      reply:
        type: string
        optional: true
        doc: An instruction from which the model writes the opening.
      allow_interruptions:
        type: boolean
        optional: true
        doc: Whether the caller can talk over the greeting and stop it. If left out, they cannot.

  VoiceConfig:
    doc: Selects a voice, by its `provider` and its `voice_id`.
    fields:
      name:
        type: string
        optional: true
        doc: The voice's name.
      provider:
        type: string
        min_length: 1
        doc: The speech synthesis vendor.
      model:
        type: string
        optional: true
        doc: The vendor's synthesis model.
      voice_id:
        type: string
        min_length: 1
        doc: The vendor's id for the voice.
      builds:
        type: string
        optional: true
        doc: What the provider is asked to build.
      options:
        type: object
        optional: true
        doc: Further options for the provider, as free-form JSON.

  NamedVoiceConfig:
    doc: Selects a voice, by its `provider` and its `name`.
    extends: VoiceConfig
    fields:
      name:
        type: string
        min_length: 1
        doc: The voice's name.
      voice_id:
        type: string
        optional: true
        doc: The vendor's id for the voice.

  ModelConfig:
    doc: Selects a model and its settings.
    fields:
      provider:
        type: string
        min_length: 1
        doc: The model's vendor.
      model:
        type: string
        doc: The vendor's name for the model.
      temperature:
        type: number
        optional: true
        doc: The sampling temperature.
      builds:
        type: string
        optional: true
        doc: What the provider is asked to build.
      options:
        type: object
        optional: true
        doc: Further options for the provider, as free-form JSON.
      end_of_turn:
        type: EndOfTurn
        optional: true
        doc: How the end of a caller's turn is detected.

  EndOfTurn:
    doc: A way to detect that the caller has finished a turn.
    enum:
      stt: The speech recognizer decides.
      livekit: LiveKit's detector decides.
      smart-turn: The Smart Turn detector decides.

  TurnConfig:
    doc: Tuning for when a turn ends and what counts as an interruption.
    fields:
      min_interruption_words:
        type: integer
        minimum: 0
        optional: true
        unit: words
        doc: The fewest words that interrupt the agent.
      endpointing_ms:
        type: integer
        minimum: 0
        optional: true
        unit: milliseconds
        doc: The pause after which speech counts as finished.
      eot_threshold:
        type: number
        minimum: 0.5
        maximum: 0.9
        optional: true
        doc: The threshold for deciding that a turn has ended.
      eager_eot_threshold:
        type: number
        minimum: 0.3
        maximum: 0.9
        optional: true
        doc: The threshold for an early, eager end-of-turn decision. It cannot exceed `eot_threshold`.
      min_interruption_ms:
        type: integer
        minimum: 0
        optional: true
        unit: milliseconds
        doc: The shortest speech that interrupts the agent.

  Pronunciation:
    doc: How to say one word.
    fields:
      word:
        type: string
        min_length: 1
        doc: The word as it is written.
      spoken:
        type: string
        min_length: 1
        doc: What the voice says in its place.

  KnowledgeFile:
    doc: A file of knowledge, sent with its content.
    fields:
      path:
        type: string
        doc: The file's path.
      text:
        type: string
        doc: The file's content.

  DocsConfig:
    doc: How the agent searches a document base.
    fields:
      base:
        type: string
        min_length: 1
        doc: Name of the base.
      mode:
        type: DocsMode
        optional: true
        null_is_absent: false
        default: retrieved
        doc: How results reach the model.
      k:
        type: integer
        minimum: 1
        optional: true
        null_is_absent: false
        default: 8
        doc: Number of results to fetch.
      min_score:
        type: number
        minimum: 0
        optional: true
        doc: The lowest score at which a result is kept.

  DocsMode:
    doc: How documents reach the model.
    enum:
      retrieved: They are retrieved on its behalf.
      tool: It searches for them with a tool.

  MemoryConfig:
    doc: Guidance for the agent's memory. No item may be in both lists.
    fields:
      remember:
        type: string[]
        optional: true
        null_is_absent: false
        doc: What to keep.
      forget:
        type: string[]
        optional: true
        null_is_absent: false
        doc: What not to keep.

  HangupConfig:
    doc: Settings for the agent ending a call.
    fields:
      when:
        type: string
        optional: true
        null_is_absent: false
        default: ""
        doc: Describes when to hang up.

  StateFieldSpec:
    doc: Declares who can see one field of the app's state.
    fields:
      name:
        type: string
        doc: The field's key in the state.
      visibility:
        type: Visibility
        doc: Who can see its value.

  Visibility:
    doc: Who can see a value.
    enum:
      public: Anyone, the public included.
      tenant: The tenant.
      pii: Only the app. Readers of the log see `***` in its place.

  ViewSpec:
    doc: Declares the agent's view.
    fields:
      name:
        type: string
        doc: The view's name.

  EventSpec:
    doc: Declares an outside event that the agent accepts.
    fields:
      name:
        type: string
        min_length: 1
        doc: The event's dotted name, such as `slot.released`.
      from:
        type: EventSource[]
        min_items: 1
        doc: The senders that are allowed. `call.event` needs `app` to be one of them.

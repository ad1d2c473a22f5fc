# yaml-language-server: $schema=../generator/spec.schema.json
title: State, prompt and outside events
doc: >-
  During a call the app keeps the gateway up to date with its state, with the text of the prompt, and with
  things that happen elsewhere.

commands:
  state.set:
    doc: >-
      Reports the app's state after a change. The state is always sent in full. The gateway logs it, and
      hands the latest one to any socket that takes the call over, in `call.attached`.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [state.changed]
    refusals:
      bad_shape: The command is malformed, or this socket has not registered the agent.
      no_session: &no_call The call is not known, has ended or belongs to another agent.
    fields:
      state:
        type: object
        doc: The complete new state.
      changed:
        type: string[]
        optional: true
        doc: >-
          Which keys changed. If left out, the gateway compares the old state with the new and lists the
          differing keys in sorted order.
      cause:
        type: StateCause
        optional: true
        doc: >-
          What led to the change. If left out, the gateway credits a tool that is running or an event that has
          just arrived, when there is one.
    examples:
      - {state: {step: choosing, day: friday}, changed: [day, step]}

  prompt.set:
    doc: >-
      Gives the model its instructions for this call. The prompt is made of named blocks, and this replaces the
      entire text of one of them.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [prompt.changed]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or `name` is neither a declared
        nor a default block (the message quotes it).
      no_session: *no_call
    fields:
      name:
        type: string
        doc: >-
          A block that the agent declared with a `PromptBlockSpec`, or a default block: `identity`,
          `knowledge`, `tools` or `view`.
      text:
        type: string
        doc: All of the text that the block should now hold.
    examples:
      - {name: identity, text: You answer the phone for a clinic.}

  call.event:
    doc: >-
      Tells the agent about something that happened in your backend, like a payment going through. It
      is logged as an `event.received` whose `source` is `app`.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [event.received]
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or the agent has not declared this
        event with `app` as a sender.
      no_session: *no_call
    fields:
      name:
        type: string
        doc: >-
          A dotted name from the agent's declared `events`, such as `slot.released`. The declaration must
          allow `app` as a sender.
      data:
        type: object
        doc: The event's details, a JSON object that is passed on to the handler in the app.
    examples:
      - {name: slot.released, data: {day: friday, time: "10:30"}}

events:
  state.changed:
    doc: The app's state has a new value.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      state:
        type: object
        doc: The complete new state.
      changed:
        type: string[]
        doc: The keys that changed, as the app listed them or as the gateway worked them out.
      cause:
        type: StateCause
        optional: true
        doc: What led to the change, if that is known.
    examples:
      - state: {step: choosing, day: friday}
        changed: [day, step]
        cause: {kind: tool, tool: find_slots, call_id: tc_17}

  prompt.changed:
    doc: A prompt block has new text. The log records a digest and a length, and leaves the text itself out.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      name:
        type: string
        doc: The block that changed.
      hash:
        type: string
        doc: Hexadecimal SHA-256 digest of the new text.
      chars:
        type: integer
        unit: characters
        doc: Length of the new text.
    examples:
      - {name: identity, hash: b285da60e85b9d37bbcbe52bc020800f85da0b7428930b0ef6bdbf4118730a9c, chars: 34}

  event.received:
    doc: An outside event reached the agent.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      name:
        type: string
        doc: The event's declared name.
      data:
        type: object
        doc: The details that came with it.
      source:
        type: EventSource
        doc: The kind of sender.
      identity:
        type: string
        optional: true
        doc: Which participant sent it, if one did.
    examples:
      - {name: slot.released, data: {day: friday, time: "10:30"}, source: app}

shapes:
  EventSource:
    doc: Who sends an outside event.
    enum:
      app: The app, with `call.event`.
      participant: Someone in the call's room.

  StateCause:
    doc: What led to a change of state.
    one_of: [StateCauseTool, StateCauseEvent, StateCauseHook]
    tag: kind

  StateCauseTool:
    doc: A tool changed the state.
    fields:
      kind:
        const: tool
        doc: Tells this kind of cause from the others.
      tool:
        type: string
        doc: Name of the tool.
      call_id:
        type: string
        doc: Id of the tool call.

  StateCauseEvent:
    doc: An outside event changed the state.
    fields:
      kind:
        const: event
        doc: Tells this kind of cause from the others.
      name:
        type: string
        doc: Name of the event.
      seq:
        type: integer
        doc: The `seq` of its `event.received` entry.

  StateCauseHook:
    doc: One of the app's hooks changed the state.
    fields:
      kind:
        const: hook
        doc: Tells this kind of cause from the others.
      hook:
        enum: [on_call, on_memory]
        doc: Name of the hook.

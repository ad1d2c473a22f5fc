# yaml-language-server: $schema=../generator/spec.schema.json
title: Tools
doc: |-
  A tool is a function of the app that the model can call.

  1. Declare every tool in `agent.configure`, each as a `ToolSpec`. The model sees them all, unless `tools.set`
     narrows them for a call.
  2. When the model calls one, the app receives `tool.call`.
  3. Run it, and send `tool.result` with the same `call` in the envelope, the same `call_id` and `name`, and
     either an output or an error. The model then carries on.

  The gateway waits for the tool's `timeout_s`, 30 seconds by default. After that it gives the model an error,
  and refuses a late result with `no_session`.

conversations:
  A call with a tool:
    doc: >-
      A caller asks for an appointment, and the model looks one up. The events about the room, states,
      transcripts and metrics that come in between are left out.
    steps:
      - {client: App, command: agent.register}
      - {client: App, event: agent.registered}
      - {client: App, command: agent.configure, note: Declares the tool `find_slots`.}
      - {client: App, event: agent.configured}
      - {client: App, event: call.ringing}
      - {client: App, event: call.started}
      - client: App
        event: turn.agent
        data: {speech_id: speech_1, text: "Thanks for calling the clinic. How can I help?"}
        note: The greeting.
      - {client: App, event: turn.user, data: {text: I need an appointment on Friday.}}
      - {client: App, event: tool.call}
      - {client: App, command: tool.result, note: Repeats the `call_id`.}
      - {client: App, event: tool.result}
      - {client: App, event: turn.agent, data: {text: Friday at nine is free.}}
      - {client: App, event: call.ended, data: {reason: caller_hung_up}, note: The caller hangs up.}
      - {client: App, event: call.summary, data: {turns: 3, outcome: Friday at nine is free.}}
      - {client: App, event: call.score}

commands:
  tools.set:
    doc: >-
      Replaces the set of tools that is visible to the model. An app sends those of its declared tools
      that make sense at this point of the call. A tool that was never declared does not become visible. If the
      model calls a hidden tool, an `error` with the code `refused` goes on the call's log.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [tools.changed]
    refusals:
      bad_shape: &malformed The command is malformed, or this socket has not registered the agent.
      no_session: The call is not known, has ended or belongs to another agent.
    fields:
      tools:
        type: ToolSpec[]
        doc: The tools to show. Each is a complete spec, which lets its description follow the state.
    examples:
      - tools:
          - name: find_slots
            description: List the free appointments on a day.
            parameters: {type: object, properties: {day: {type: string}}}
            timeout_s: 10

  tool.result:
    doc: >-
      Answers a `tool.call` with the tool's output or its error, which is passed to the model. Each `call_id`
      can be answered only once.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [tool.result]
    refusals:
      bad_shape: *malformed
      no_session: >-
        The call is not known, has ended or belongs to another agent, or no tool call with this `call_id` is
        awaiting a result: it timed out, or it was already answered, perhaps by another socket.
    data: ToolResult
    examples:
      - {call_id: tc_17, name: find_slots, output: {slots: ["09:00", "11:30"]}, duration_s: 0.21}

events:
  tools.changed:
    doc: A `tools.set` took effect.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      visible:
        type: string[]
        doc: >-
          The only tools that the model can now call: those both sent and declared, by name, in sorted order.
    examples:
      - {visible: [book_slot, find_slots]}

  tool.call:
    doc: >-
      The model wants a tool run, and the app owes a `tool.result`. If the call moves to another socket first,
      that socket receives this entry too.
    during: [live]
    answered_by: {message: tool.result, id: data.call_id}
    fields:
      call_id:
        type: string
        doc: Id of this tool call, to be repeated in the result. It is not the envelope's `call`.
      name:
        type: string
        doc: The tool to run.
      arguments:
        type: object
        doc: The arguments that the model supplied.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange in which the model made the call.
    examples:
      - {call_id: tc_17, name: find_slots, arguments: {day: friday}, speech_id: speech_3}

  tool.result:
    doc: >-
      A tool call finished. This is either the app's answer or, if the tool's `timeout_s` ran out first, an
      error written by the gateway.
    during: [live]
    data: ToolResult
    examples:
      - {call_id: tc_17, name: find_slots, output: {slots: ["09:00", "11:30"]}, duration_s: 0.21}

  confirm.request:
    doc: A tool call needs a confirmation, and one was asked for.
    during: [live]
    extends: Confirmation
    fields:
      arguments:
        type: object
        doc: The arguments to be confirmed.
      phrase:
        type: string
        doc: The wording of the question.
      ttl_s:
        type: integer
        unit: seconds
        doc: How long the request stays valid.
    examples:
      - tool: book_slot
        call_id: tc_18
        arguments: {slot: "09:00"}
        audience: caller
        phrase: Shall I book Friday at nine?
        ttl_s: 60

  confirm.granted:
    doc: A tool call was confirmed.
    during: [live]
    extends: Confirmation
    fields:
      said:
        type: string
        doc: The words that confirmed it.
      ttl_s:
        type: integer
        unit: seconds
        doc: How long the confirmation stays valid.
    examples:
      - {tool: book_slot, call_id: tc_18, audience: caller, said: "Yes, please.", ttl_s: 60}

  confirm.declined:
    doc: A tool call did not get its confirmation.
    during: [live]
    extends: Confirmation
    fields:
      said:
        type: string
        optional: true
        doc: The words of the answer, if there was one.
      reason:
        enum:
          "no": The answer was no.
          timeout: No answer came in time.
          changed: What was to be confirmed has changed.
          cancelled: The request was withdrawn.
        doc: Why it was not confirmed.
    examples:
      - {tool: book_slot, call_id: tc_18, audience: caller, said: "No, not Friday.", reason: "no"}

shapes:
  ToolSpec:
    doc: Describes a tool that the model can call.
    fields:
      name:
        type: string
        pattern: ^[A-Za-z][A-Za-z0-9_]*$
        doc: The name that the model calls it by.
      description:
        type: string
        pattern: \S
        doc: What the tool does, written for the model. It cannot be blank.
      parameters:
        type: ToolParameters
        doc: The schema of its arguments.
      side_effect:
        enum:
          read: It only reads.
          write: It changes something.
          irreversible: It makes a change that cannot be undone.
        optional: true
        null_is_absent: false
        default: read
        doc: What running it does to the outside world.
      confirm:
        type: string
        optional: true
        doc: >-
          What the agent reads back after a result that is no error. `{{day}}` stands for the argument `day`.
          An `irreversible` tool must have one.
      announce:
        type: string
        pattern: \S
        optional: true
        doc: >-
          What the agent says, as a `turn.agent`, before the `tool.call`. It cannot be blank. If a person takes
          the line meanwhile, the tool is not called.
      pii:
        type: string[]
        optional: true
        doc: >-
          The arguments that hold personal data, each a key of the `properties` of `parameters`. Readers of
          the log see `***` in place of their values.
      timeout_s:
        type: number
        exclusive_minimum: 0
        maximum: 300
        optional: true
        unit: seconds
        doc: >-
          How long the gateway waits for a result before it logs an error in its place. Without this field it
          waits 30 seconds.
      quiet:
        type: boolean
        optional: true
        doc: If true, `announce` is not said. `confirm` still is.

  ToolParameters:
    doc: >-
      A JSON Schema of an object. None of its `properties` may be named `say`, which the platform keeps for
      itself.
    open: true
    fields:
      type:
        enum: [object]
        doc: The arguments always form an object.

  ToolResult:
    doc: The outcome of a tool call. The command and the event `tool.result` both carry it.
    fields:
      call_id:
        type: string
        doc: The `call_id` of the `tool.call` being answered.
      name:
        type: string
        doc: The tool that was called. Only `call_id` matches a result with its call.
      output:
        type: any
        optional: true
        doc: "What the tool returned: any JSON value."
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

  Confirmation:
    doc: The tool call that a confirmation is about.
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

# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were not recorded. The tests exchange frames with ag-ui-protocol, its makers' package.
title: Runs
doc: An app starts a run, and the agent streams back its text, its tool calls and its state.

protocol:
  name: ag-ui
  version: 1.0.0
  doc: The core of AG-UI, which joins an agent to a user interface. Its frames are flat.
  readers: tolerant
  null_is_absent: true
  frames: {flat: true}
  envelopes:
    event:
      timestamp: {type: integer, optional: true, minimum: 0, maximum: 9007199254740991}

commands:
  run:
    doc: Starts a run. It is the only thing that an app sends, so it has no tag.
    frame: RunInput
    lands_as: [RUN_STARTED]

events:
  RUN_STARTED:
    doc: Opens a run.
    extends: RunIds
  RUN_FINISHED:
    doc: Closes a run that went well.
    extends: RunIds
    fields:
      result: {type: any, optional: true}
  RUN_ERROR:
    doc: Closes a run that failed.
    fields:
      message: string
      code: {type: string, optional: true}

  TEXT_MESSAGE_START:
    doc: Opens a message, whose text follows in pieces.
    fields:
      messageId: string
      role: {enum: [assistant, user, system, developer], optional: true}
  TEXT_MESSAGE_CONTENT:
    doc: The next piece of a message.
    fields: {messageId: string, delta: string}
    examples:
      - {messageId: m2, delta: Friday is free.}
  TEXT_MESSAGE_END:
    doc: The message is complete.
    fields: {messageId: string}

  TOOL_CALL_START:
    doc: Opens a tool call, whose arguments follow in pieces.
    fields:
      toolCallId: string
      toolCallName: string
      parentMessageId: {type: string, optional: true}
  TOOL_CALL_ARGS:
    doc: The next piece of the arguments' JSON text.
    fields: {toolCallId: string, delta: string}
  TOOL_CALL_END:
    doc: The arguments are complete.
    fields: {toolCallId: string}

  STATE_SNAPSHOT:
    doc: Replaces the app's copy of the agent's state.
    fields: {snapshot: any}

shapes:
  RunIds:
    fields: {threadId: string, runId: string}
  RunInput:
    extends: RunIds
    fields:
      messages: Said[]
      state: {type: any, optional: true}
  Said:
    doc: An earlier message of the conversation.
    fields:
      id: string
      role: {enum: [user, assistant]}
      content: string

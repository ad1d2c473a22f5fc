# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between the client and server of the Python SDK, mcp 2.4.1.
title: Tools
doc: A client opens a session, asks which tools the server has, and calls them.

protocol:
  name: mcp
  version: "2025-11-25"
  doc: The part of the Model Context Protocol that deals with tools.
  preset: json-rpc
  readers: {event: tolerant, command: tolerant}
  stored_events: false
  connection: {transport: lines}
  replies:
    cancel: {message: notifications/cancelled, id: params.requestId}

commands:
  initialize:
    doc: Opens the session. It comes before any other command.
    fields:
      protocolVersion: string
      capabilities: object
      clientInfo: Program
    returns:
      fields:
        protocolVersion: string
        capabilities: {type: object, example: {tools: {}}}
        serverInfo: Program
        instructions: {type: string, optional: true}
    examples:
      - {protocolVersion: "2025-11-25", capabilities: {}, clientInfo: {name: desk, version: "1.0"}}

  notifications/initialized:
    doc: Says that the client is ready.

  ping:
    doc: Checks that the server still answers.
    returns: object

  tools/list:
    doc: Asks for one page of the server's tools.
    fields:
      cursor: {type: string, optional: true, doc: The previous page's `nextCursor`.}
    returns:
      open: true
      fields:
        tools: {type: "Tool[]", example: [{name: clock, inputSchema: {type: object}}]}
        nextCursor: {type: string, optional: true}
    refusals:
      -32602: The cursor is unknown, or the session is not open yet.

  tools/call:
    doc: Runs a tool. A tool that fails still gives a result, with `isError` set.
    fields:
      name: string
      arguments: {type: object, optional: true}
      _meta: {type: object, optional: true, doc: A `progressToken` in it asks for progress.}
    returns:
      open: true
      fields:
        content: {type: "Content[]", example: [{type: text, text: "12:00"}]}
        isError: {type: boolean, optional: true, default: false}
    refusals:
      -32602: The server has no such tool.
    examples:
      - {name: clock, arguments: {zone: UTC}}

  notifications/cancelled:
    doc: Withdraws a request, which may then go unanswered.
    fields:
      requestId: string | integer
      reason: {type: string, optional: true}

events:
  elicitation/create:
    doc: Asks the user to fill in a form, while a tool runs.
    fields:
      mode: {const: form, optional: true}
      message: string
      requestedSchema: object
    returns:
      fields:
        action: {enum: [accept, decline, cancel]}
        content: {type: object, optional: true}
  notifications/progress:
    doc: Tells how far a long command has come.
    fields:
      progressToken: string | integer
      progress: number
      total: {type: number, optional: true}
      message: {type: string, optional: true}
  notifications/tools/list_changed:
    doc: Tools were added or removed, so the client should list them again.

shapes:
  Program:
    fields:
      name: string
      version: string
      websiteUrl: {type: string, format: uri, optional: true}
  Tool:
    fields:
      name: string
      description: {type: string, optional: true}
      inputSchema: {type: object, doc: A JSON Schema for the tool's arguments.}
  Content:
    one_of: [Text, Image]
    tag: type
    open: true
  Text:
    fields:
      type: {const: text}
      text: string
  Image:
    fields:
      type: {const: image}
      data: {type: string, format: base64}
      mimeType: string

conversations:
  A tool that asks:
    doc: The tool needs something from the user before it can answer.
    steps:
      - {command: initialize, envelope: {id: 1}}
      - event: result
        data: {id: 1, result: {protocolVersion: "2025-11-25", capabilities: {tools: {}}, serverInfo: {name: clocks, version: "2.0"}}}
      - {command: notifications/initialized}
      - {command: tools/list, envelope: {id: 2}}
      - {event: result, data: {id: 2, result: {tools: [{name: clock, inputSchema: {type: object}}]}}}
      - {command: tools/call, envelope: {id: 3}, data: {name: clock, _meta: {progressToken: p}}}
      - event: elicitation/create
        envelope: {id: 1}
        data: {message: "In which zone?", requestedSchema: {type: object, properties: {zone: {type: string}}}}
      - {command: result, data: {id: 1, result: {action: accept, content: {zone: UTC}}}}
      - {event: notifications/progress, data: {progressToken: p, progress: 1, total: 1}}
      - {event: result, data: {id: 3, result: {content: [{type: text, text: "09:30"}]}}}

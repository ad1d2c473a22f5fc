# yaml-language-server: $schema=../../../generator/spec.schema.json
title: Tools
doc: A client opens a session, asks which tools the server has, and calls them.

protocol:
  name: mcp
  version: "2025-11-25"
  doc: The part of the Model Context Protocol that deals with tools. It is JSON-RPC 2.0.
  readers: tolerant
  stored_events: false
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command: {jsonrpc: {const: "2.0"}, id: RequestId}
    event: {jsonrpc: {const: "2.0"}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, malformed: -32602}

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
        capabilities: object
        serverInfo: Program
        instructions: {type: string, optional: true}
    examples:
      - {protocolVersion: "2025-11-25", capabilities: {}, clientInfo: {name: desk, version: "1.0"}}

  notifications/initialized:
    doc: Says that the client is ready. It has no id, and gets no answer.
    frame: Initialized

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
        tools: Tool[]
        nextCursor: {type: string, optional: true}

  tools/call:
    doc: Runs a tool. A tool that fails still gives a result, with `isError` set.
    fields:
      name: string
      arguments: {type: object, optional: true}
    returns:
      open: true
      fields:
        content: Content[]
        isError: {type: boolean, optional: true, default: false}
    refusals:
      -32602: The server has no such tool.
    examples:
      - {name: clock, arguments: {zone: UTC}}

events:
  result:
    doc: Answers a command.
    frame: Success
  failure:
    doc: Refuses a command.
    frame: Failure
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
  RequestId: string | integer
  JsonRpc:
    fields:
      jsonrpc: {const: "2.0"}
  Initialized:
    extends: JsonRpc
    fields:
      method: {const: notifications/initialized}
      params: {type: object, optional: true}
  Success:
    extends: JsonRpc
    fields: {id: RequestId, result: object}
  Failure:
    extends: JsonRpc
    fields:
      id: RequestId | null
      error:
        fields:
          code: integer
          message: string
          data: {type: any, optional: true}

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

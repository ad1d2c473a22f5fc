# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between vscode-languageserver-protocol 3.18.7 and Pyright 1.1.414, and
# written out again after parsing, without the headers. One path in a log message is shortened.
title: Documents
doc: An editor opens a file, learns what is wrong in it, and asks about a name. The server asks for its settings.

protocol:
  name: lsp
  version: "3.17"
  doc: A slice of the Language Server Protocol.
  preset: json-rpc
  readers: {event: tolerant, command: tolerant}
  stored_events: false
  connection: {transport: content-length}
  replies:
    cancel: {message: $/cancelRequest, id: params.id}
    refusal:
      always:
        -32800: The request was cancelled.
        -32801: The document changed meanwhile.
        -32002: It came before `initialize`.

commands:
  initialize:
    fields:
      processId: Int32 | null
      rootUri: string | null
      capabilities: object
    returns: {open: true, fields: {capabilities: object}}
  initialized:
  textDocument/didOpen:
    fields:
      textDocument:
        fields: {uri: string, languageId: string, version: Int32, text: string}
  textDocument/hover:
    fields:
      textDocument: {fields: {uri: string}}
      position: Position
    returns: Hover | null
  $/cancelRequest:
    doc: The request is still answered, with a result or a refusal.
    fields: {id: string | integer}
  shutdown: {returns: "null"}
  exit:

events:
  workspace/configuration:
    doc: Asks for settings. The answer has one value for each item, which is null if there is none.
    fields: {items: "Setting[]"}
    returns: any[]
  textDocument/publishDiagnostics:
    doc: Replaces all that was reported for the file.
    fields:
      uri: string
      version: {type: integer, optional: true}
      diagnostics: Diagnostic[]
  window/logMessage:
    fields:
      type: {type: integer, enum: {1: Error., 2: Warning., 3: Information., 4: Log.}, open: true}
      message: string

shapes:
  Int32: {type: integer, minimum: -2147483648, maximum: 2147483647}
  Position:
    doc: Both numbers count from 0.
    fields:
      line: {type: integer, minimum: 0, maximum: 2147483647}
      character: {type: integer, minimum: 0, maximum: 2147483647}
  Range:
    fields: {start: Position, end: Position}
  Hover:
    fields:
      contents: {fields: {kind: {enum: [plaintext, markdown]}, value: string}}
      range: {type: Range, optional: true}
  Setting:
    fields:
      section: {type: string, optional: true}
      scopeUri: {type: string, optional: true}
  Diagnostic:
    open: true
    fields:
      range: Range
      message: string
      severity: {enum: [1, 2, 3, 4], optional: true, doc: 1 is the gravest.}

conversations:
  Opening a file:
    steps:
      - {command: initialize, envelope: {id: 1}}
      - {event: result, data: {id: 1, result: {capabilities: {hoverProvider: true}}}}
      - {command: initialized}
      - command: textDocument/didOpen
        data: {textDocument: {uri: "file:///a.py", languageId: python, version: 1, text: x}}
      - {event: workspace/configuration, envelope: {id: 1}, data: {items: [{section: python}]}}
      - {command: result, data: {id: 1, result: [null]}}
      - event: textDocument/publishDiagnostics
        data:
          uri: "file:///a.py"
          version: 1
          diagnostics:
            - {message: x is not defined., range: {start: {line: 0, character: 0}, end: {line: 0, character: 1}}}

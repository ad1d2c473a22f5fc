# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between debugpy 1.8.23 and a script of ours as the editor, without the
# headers. Paths are shortened.
title: Debugging
doc: An editor runs a program up to a breakpoint, looks at it, and lets it finish. The adapter asks the editor to start that program.

protocol:
  name: dap
  version: "1.0"
  doc: A slice of the Debug Adapter Protocol.
  readers: {event: tolerant, command: tolerant}
  stored_events: false
  connection: {transport: content-length}
  frames:
    command: {tag: command, payload: arguments, payload_optional: true}
    event: {tag: event, payload: body, payload_optional: true}
  envelopes:
    command: {seq: Seq, type: {const: request}}
    event: {seq: Seq, type: {const: event}}
  replies:
    command:
      id: seq
      result: {event: response, id: request_seq, value: body}
      refusal: {event: failure, id: request_seq, message: message}
    event:
      id: seq
      result: {command: response, id: request_seq, value: body}
      refusal: {command: failure, id: request_seq, message: message}

commands:
  initialize:
    doc: Comes first. It returns what the adapter can do.
    fields:
      adapterID: string
      pathFormat: {enum: [path, uri], optional: true}
      supportsRunInTerminalRequest: {type: boolean, optional: true}
    returns: object
  launch:
    doc: Starts a program, and may be answered only after `configurationDone`. Each adapter has its own arguments. These are debugpy's.
    open: true
    fields:
      program: string
      console: {enum: [internalConsole, integratedTerminal], optional: true}
    returns: any
  setBreakpoints:
    doc: Replaces all the breakpoints of one file.
    fields:
      source: {name: Source, fields: {path: string}}
      breakpoints: Line[]
    returns: {fields: {breakpoints: "Breakpoint[]"}}
  configurationDone: {doc: Lets the program start., returns: any}
  stackTrace:
    doc: Lists a stopped thread's frames, the innermost first.
    fields: {threadId: integer}
    returns: {open: true, fields: {stackFrames: "StackFrame[]"}}
  evaluate:
    fields:
      expression: string
      frameId: {type: integer, optional: true}
      context: {enum: [watch, repl, hover], optional: true}
    returns: {open: true, fields: {result: string}}
  continue:
    fields: {threadId: integer}
    returns: any
  disconnect: {returns: any}
  response: {frame: Response}
  failure: {frame: Failure}

events:
  runInTerminal:
    doc: Asks the editor to start a process. A request has its name under `command`, so this is a whole frame.
    frame: RunInTerminal
    returns: {name: Started, fields: {processId: {type: integer, optional: true}}}
  initialized: {doc: The adapter is ready for breakpoints.}
  stopped:
    open: true
    fields:
      reason: {enum: [breakpoint, step, exception, pause], open: true}
      threadId: {type: integer, optional: true}
  exited:
    fields: {exitCode: integer}
  terminated: {doc: There is nothing left to debug.}
  output: {open: true, fields: {output: string}}
  process: {open: true, fields: {name: string}}
  thread: {fields: {reason: string, threadId: integer}}
  module: {fields: {reason: string, module: object}}
  continued: {open: true, fields: {threadId: integer}}
  debugpySockets: {doc: debugpy's own., fields: {sockets: "object[]"}}
  response: {frame: Response}
  failure: {frame: Failure}

shapes:
  Seq: {type: integer, minimum: 1, doc: "Each side numbers all its frames, replies too."}
  Reply:
    fields:
      seq: Seq
      type: {const: response}
      request_seq: Seq
      command: {type: string, doc: The request's.}
      body: {type: any, optional: true}
  Response:
    extends: Reply
    fields:
      success: {const: true}
  Failure:
    extends: Reply
    fields:
      success: {const: false}
      message: {type: string, optional: true}
  RunInTerminal:
    fields:
      seq: Seq
      type: {const: request}
      command: {const: runInTerminal}
      arguments:
        name: Invocation
        open: true
        fields:
          args: {type: "string[]", doc: The program and its arguments.}
          cwd: string
          env: {type: "map<string | null>", optional: true, doc: Changes to the environment. Null removes a variable.}
  Line:
    fields: {line: integer}
  Breakpoint:
    open: true
    fields:
      verified: boolean
      line: {type: integer, optional: true}
  StackFrame:
    open: true
    fields: {id: integer, name: string, line: integer}

conversations:
  Running in a terminal:
    steps:
      - {command: initialize, envelope: {seq: 1}, data: {supportsRunInTerminalRequest: true}}
      - {event: response, data: {seq: 1, request_seq: 1, command: initialize, body: {}}}
      - {command: launch, envelope: {seq: 2}, data: {program: tea.py, console: integratedTerminal}}
      - {event: runInTerminal, data: {seq: 2, arguments: {args: [python, tea.py], cwd: .}}}
      - {command: response, data: {seq: 3, request_seq: 2, command: runInTerminal, body: {}}}
      - {event: response, data: {seq: 3, request_seq: 2, command: launch}}
      - {event: terminated, envelope: {seq: 4}}

# yaml-language-server: $schema=../../../generator/spec.schema.json
# The events were recorded from Chromium.
title: Runtime
doc: Running JavaScript in a page, and hearing what it writes to its console.

protocol:
  name: devtools
  version: "1.3"
  doc: A slice of the Chrome DevTools Protocol, spoken on the WebSocket of one page.
  readers: tolerant
  stored_events: false
  frames: {tag: method, payload: params, payload_optional: true}
  envelopes:
    command:
      id: {type: integer, minimum: 0, maximum: 2147483647, example: 1}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal: {event: failure, id: id, code: error.code, message: error.message, malformed: -32602}

commands:
  Runtime.enable:
    doc: Turns on this domain's events.
    lands_as: [Runtime.executionContextCreated]
    returns: Nothing

  Runtime.evaluate:
    doc: Runs an expression in the page. An exception is part of the result, and no refusal.
    fields:
      expression: string
      contextId: {type: integer, optional: true}
      returnByValue: {type: boolean, optional: true, doc: Whether to copy an object out as JSON.}
      timeout: {type: number, optional: true, unit: milliseconds, unstable: true}
    returns:
      fields:
        result: RemoteObject
        exceptionDetails:
          optional: true
          open: true
          fields: {text: string, lineNumber: integer, columnNumber: integer}
    refusals:
      -32000: No context has that id.
    examples:
      - {expression: 6 * 7}

  Page.navigate:
    doc: Loads another address.
    fields:
      url: {type: string, format: uri}
    returns:
      open: true
      fields: {frameId: string}
    refusals:
      -32000: The address is not a URL.
    examples:
      - {url: "about:blank"}

events:
  result:
    doc: Answers a command.
    frame: Success
  failure:
    doc: Refuses a command.
    frame: Failure

  Runtime.executionContextCreated:
    doc: There is a new global scope in which scripts can run.
    fields:
      context:
        open: true
        fields: {id: integer, origin: string, name: string}

  Runtime.consoleAPICalled:
    doc: The page called a method of `console`.
    fields:
      type: {enum: [log, debug, info, warning, error], open: true}
      args: RemoteObject[]
      executionContextId: integer
      timestamp: {type: number, unit: unix milliseconds}
      stackTrace: {type: object, optional: true}

shapes:
  Nothing:
    fields: {}
  Success:
    fields: {id: integer, result: object}
  Failure:
    fields:
      id: {type: integer, optional: true, doc: Left out if the command had no usable id.}
      error:
        fields:
          code: integer
          message: string
          data: {type: string, optional: true}
  RemoteObject:
    doc: A JavaScript value, or a handle on one that stays in the page.
    open: true
    fields:
      type: {enum: [undefined, boolean, number, bigint, string, symbol, object, function]}
      value: {type: any, optional: true}
      description: {type: string, optional: true}
      objectId: {type: string, optional: true}

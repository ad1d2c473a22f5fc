# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between the client and server of graphql-ws 6.5.0.
title: Operations
doc: A client opens the connection, and then runs any number of operations at once, each under an id.

protocol:
  name: graphql
  version: 1.0.0
  doc: GraphQL over WebSocket, as the `graphql-ws` package speaks it.
  readers: tolerant
  stored_events: false
  connection: {address: "ws://localhost:4000/graphql", subprotocol: graphql-transport-ws}
  frames: {flat: true}
  replies:
    id: id
    refusal: {event: error, id: id, message: payload.0.message}

commands:
  connection_init:
    doc: Comes first, and only once.
    fields:
      payload: {type: object | null, optional: true, doc: Often holds credentials.}
    answered_by: connection_ack
  subscribe:
    doc: Runs an operation. A query or a mutation is a stream of one item.
    fields:
      id: string
      payload:
        name: Operation
        fields:
          query: {type: string, example: "{ hello }"}
          operationName: {type: string | null, optional: true}
          variables: {type: object | null, optional: true}
          extensions: {type: object | null, optional: true}
    stream: {item: next, end: complete, cancel: {message: complete, id: id}}
  complete: {doc: Stops an operation., data: Finished}
  ping: {data: Beat, answered_by: pong}
  pong: {data: Beat}

events:
  connection_ack:
    fields:
      payload: {type: object | null, optional: true}
  next:
    doc: One result. A field that failed is null in `data`, and is named in `errors`.
    fields:
      id: string
      payload:
        name: Outcome
        fields:
          data: {type: object | null, optional: true}
          errors: {type: "Problem[]", optional: true}
          extensions: {type: object, optional: true}
  error:
    doc: The operation could not run. No `complete` follows.
    name: Rejected
    fields:
      id: string
      payload: "[Problem, ...Problem]"
  complete: {doc: The operation has no more results., data: Finished}
  ping: {data: Beat, answered_by: pong}
  pong: {data: Beat}

shapes:
  Finished:
    fields: {id: string}
  Beat:
    fields:
      payload: {type: object | null, optional: true}
  Problem:
    fields:
      message: string
      locations: {type: "Location[]", optional: true}
      path: {type: "(string | integer)[]", optional: true}
      extensions: {type: object, optional: true}
  Location:
    fields: {line: integer, column: integer}

conversations:
  A subscription:
    doc: One operation runs to its end, one is refused, and the client stops a third.
    steps:
      - {command: connection_init}
      - {event: connection_ack}
      - {command: subscribe, data: {id: a, payload: {query: "subscription { count(to: 2) }"}}}
      - {event: next, data: {id: a, payload: {data: {count: 1}}}}
      - {event: next, data: {id: a, payload: {data: {count: 2}}}}
      - {event: complete, data: {id: a}}
      - {command: subscribe, data: {id: b, payload: {query: "{ missing }"}}}
      - {event: error, data: {id: b, payload: [{message: There is no such field.}]}}
      - {command: subscribe, data: {id: c, payload: {query: "subscription { count(to: 100) }"}}}
      - {event: next, data: {id: c, payload: {data: {count: 1}}}}
      - {command: complete, data: {id: c}}

# The same messages go both ways, so that every scene can be played as client and as server.
protocol:
  name: rpc
  version: 1.0.0
  preset: json-rpc
  replies:
    command: {cancel: {message: cancel, id: params.id}}
    event: {cancel: {message: cancel, id: params.id}}
commands: &messages
  add: {data: Named, returns: integer, refusals: {-1: Declined.}}
  idle: {data: Named, returns: integer, doc: The program has no handler for it.}
  note: {data: Named}
  tick: {data: Named, doc: The program has no handler for it.}
  cancel: {data: Withdrawal}
events: *messages
shapes:
  Named: {fields: {n: string}}
  Withdrawal: {fields: {id: string | integer}}

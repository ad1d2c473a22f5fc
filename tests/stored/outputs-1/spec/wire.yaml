protocol:
  name: stored
  version: 1.0.0
  readers: tolerant
  null_is_absent: true
  envelopes: {command: {id: integer}}
  replies:
    id: id
    result: {event: said, id: data.id, value: data.value}
    refusal: {event: said, id: data.id, code: data.code, malformed: 400}
commands:
  ask: {returns: string, refusals: {404: Nothing there.}}
events:
  said:
    fields:
      id: integer
      value: {type: any, optional: true}
      code: {type: integer, optional: true}

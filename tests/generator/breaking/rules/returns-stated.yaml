change: "A command gains `returns`"
old:
  protocol:
    envelopes: {command: {id: integer}}
    replies: {id: id, result: {event: answer, id: data.id, value: data.result}}
  commands: {ask: {}}
  events: {answer: {fields: {id: integer, result: any, other: any}}}
new:
  protocol:
    envelopes: {command: {id: integer}}
    replies: {id: id, result: {event: answer, id: data.id, value: data.result}}
  commands: {ask: {returns: string}}
  events: {answer: {fields: {id: integer, result: any, other: any}}}

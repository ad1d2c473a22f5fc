change: "A stated part of `replies` changes or goes"
old: &old
  protocol:
    envelopes: {command: {id: integer}}
    replies: {id: id, result: {event: answer, id: data.id, value: data.result}}
  commands: {ask: {}}
  events: {answer: {fields: {id: integer, result: any, other: any}}}
new:
  protocol:
    envelopes: {command: {id: integer}}
    replies: {id: id, result: {event: answer, id: data.id, value: data.other}}
  commands: {ask: {}}
  events: {answer: {fields: {id: integer, result: any, other: any}}}
followed:
  - *old

change: "A request's answer, stream or cancel changes or goes"
old: {commands: {ping: {answered_by: pong}}, events: {pong: {}, pang: {}}}
new: {commands: {ping: {answered_by: pang}}, events: {pong: {}, pang: {}}}
followed:
  - commands: {ping: {answered_by: pong}, probe: {answered_by: pang}}
    events: {pong: {}, pang: {}}

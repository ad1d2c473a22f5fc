change: "A request's answer, stream or cancel is first stated"
old: {commands: {ping: {lands_as: [pong]}}, events: {pong: {}}}
new: {commands: {ping: {answered_by: pong}}, events: {pong: {}}}

change: "`lands_as` gains an event"
old: {commands: {ping: {}}, events: {pong: {}}}
new: {commands: {ping: {lands_as: [pong]}}, events: {pong: {}}}

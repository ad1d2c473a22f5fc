old: {commands: {ping: {}}, events: {pong: {}}}
new: {commands: {ping: {lands_as: [pong]}}, events: {pong: {}}}

change: "A command gains a refusal code"
old: {commands: {ping: {}}, events: {pong: {}}}
new: {commands: {ping: {refusals: {busy: Later.}}}, events: {pong: {}}}

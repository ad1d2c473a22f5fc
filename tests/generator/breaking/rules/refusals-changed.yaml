old: {commands: {ping: {}}, events: {pong: {}}}
new: {commands: {ping: {refusals: {busy: Later.}}}, events: {pong: {}}}

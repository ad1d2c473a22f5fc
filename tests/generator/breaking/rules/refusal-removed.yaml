change: "A refusal code is renamed or gone"
old: {commands: {ping: {refusals: {busy: Later.}}}, events: {pong: {}}}
new: {commands: {ping: {refusals: {occupied: Later.}}}, events: {pong: {}}}
followed:
  - {commands: {ping: {refusals: {busy: Later., occupied: Later.}}}, events: {pong: {}}}

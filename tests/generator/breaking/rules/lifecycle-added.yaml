change: "The spec gains a `lifecycle`"
old: {events: {began: {}}, commands: {say: {}}}
new:
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {during: [new], enters: live}}
  commands: {say: {during: [live]}}

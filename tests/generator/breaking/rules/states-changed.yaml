change: "The states, the start or an `enters` change, so a message may no longer come where it could"
old:
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {during: [new], enters: live}, held: {during: [live]}}
  commands: {say: {during: [live]}}
new:
  protocol: &more {lifecycle: {states: {new: New., live: Live., waiting: On hold.}}}
  events: {began: {during: [new], enters: live}, held: {during: [live], enters: waiting}}
  commands: {say: {during: [live]}}
followed:
  - protocol: *more
    events: {began: {during: [new], enters: live}, held: {during: [live, waiting], enters: waiting}}
    commands: {say: {during: [live, waiting]}}
also:
  - change: "The states, the start or an `enters` change, so a message may come where it could not"
    old:
      protocol: {lifecycle: {states: {new: New., live: Live., waiting: On hold.}}}
      events: {began: {during: [new], enters: live}, held: {during: [live], enters: waiting}}
      commands: {say: {during: [live]}}
    new:
      protocol: {lifecycle: {states: {new: New., live: Live.}}}
      events: {began: {during: [new], enters: live}, held: {during: [live]}}
      commands: {say: {during: [live]}}

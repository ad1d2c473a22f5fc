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

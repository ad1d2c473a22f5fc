change: "`during` allows a message in fewer states"
old:
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {enters: live}, said: {}}
  commands: {say: {refusals: {early: Not yet.}}}
new:
  protocol: {lifecycle: {states: {new: New., live: Live.}}}
  events: {began: {enters: live}, said: {during: [live]}}
  commands: {say: {during: [live], refusals: {early: Not yet.}}}
followed:
  - protocol: {lifecycle: {states: {new: New., live: Live.}}}
    events: {began: {enters: live}, said: {}}
    commands: {say: {refusals: {early: Nobody listens yet.}}}
also:
  - change: "`during` allows an ephemeral event in fewer states"
    old: {protocol: {lifecycle: {states: {new: New., live: Live.}}}, events: {began: {enters: live}, said: {ephemeral: true}}}
    new:
      protocol: {lifecycle: {states: {new: New., live: Live.}}}
      events: {began: {enters: live}, said: {ephemeral: true, during: [live]}}

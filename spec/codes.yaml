# yaml-language-server: $schema=../generator/spec.schema.json
title: Linking a call with a web page
doc: |-
  A code links a call with a web page. The page displays four digits, obtained from `POST /v1/codes`. When the
  caller keys them or reads them out, the page can follow that call.

  To count as a claim, keyed digits must all come inside 8 seconds, and pressing `*` or `#` discards those
  keyed before. Each call is allowed three attempts.

commands:
  call.claim:
    doc: >-
      Claims a code that the caller read out, which links the call with the page displaying it. Besides
      `call.claimed` on the call's log, `code.claimed` is written to the agent's.
    scope: call
    during: [ringing, dialing, live]
    lands_as: [call.claimed]
    refusals:
      bad_shape: The command is malformed, or this socket has not registered the agent.
      no_session: The call is not known, has ended or belongs to another agent.
      no_code: >-
        The code was never issued for this agent, has expired, or was claimed by another call; or this call has
        used up its three tries, which keyed codes count towards.
    fields:
      code:
        type: string
        pattern: ^[0-9]{4}$
        doc: "The code on the page: four digits."
    examples:
      - {code: "4821"}

events:
  call.claimed:
    doc: >-
      The call is now linked with the page that displayed this code. The page can follow it from this point,
      and the agent can count on the caller having the site open.
    during: [ringing, dialing, live, ended, summed_up]
    fields:
      code:
        type: string
        doc: The code that made the link.
      via:
        enum:
          keypad: The caller keyed it.
          agent: The caller said it, and the app sent `call.claim`.
        doc: How the code was given.
    examples:
      - {code: "4821", via: keypad}

  code.issued:
    doc: A code was created. It is valid for this agent only, and is logged on the agent's own log.
    fields:
      code:
        type: string
        doc: The digits for the page to display.
      env:
        type: Env
        doc: The environment that the code belongs to.
      expires_at:
        type: number
        unit: unix seconds
        doc: "When it stops being valid: 600 seconds after issue, unless another lifetime was requested."
      log:
        type: Projection
        doc: The projection of the call's log that the code gives access to.
    examples:
      - {code: "4821", env: production, expires_at: 1767226200.25, log: public}
    example_envelope: {call: null}

  code.claimed:
    doc: A code was used. This is logged on the agent's own log.
    fields:
      code:
        type: string
        doc: The code that was used.
      call:
        type: string | null
        doc: Id of the call that claimed it, or null.
    examples:
      - {code: "4821", call: call_7f3a}
    example_envelope: {call: null}

shapes:
  Projection:
    doc: A view of a log, for a particular kind of reader.
    enum:
      public: What the public is allowed to see.
      tenant: What the tenant is allowed to see.

# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between nostr-tools 2.26.1 and the local relay of nostr-sdk 0.45.1.
title: Notes and subscriptions
doc: A client publishes signed notes to a relay, and subscribes to those that match its filters.

protocol:
  name: nostr
  version: 1.0.0
  doc: Nostr's basic protocol, NIP-01. Every frame is a tuple that begins with a verb.
  readers: tolerant
  stored_events: false
  connection:
    address: "wss://{relay}"
    parameters:
      relay: {type: string, example: relay.example.com}

commands:
  EVENT:
    doc: Publishes a note.
    frame: Publish
    answered_by: {message: OK, id: "1", request_id: 1.id}
  REQ:
    doc: Asks for the stored notes that match any filter, and then for new ones.
    frame: Subscribe
    stream: {item: EVENT, end: CLOSED, id: "1", cancel: {message: CLOSE, id: "1"}}
  CLOSE: {doc: Ends a subscription., frame: Unsubscribe}

events:
  OK: {doc: "Whether the note was taken, and if not, why.", frame: Verdict}
  EVENT: {doc: A note that matches a subscription., frame: Match}
  EOSE: {doc: All the stored notes were sent. New ones may follow., frame: CaughtUp}
  CLOSED: {doc: "The relay refused or ended a subscription, and says why.", frame: Dropped}
  NOTICE: {doc: A remark for people., frame: Remark}

shapes:
  Publish: "[EventVerb, Note]"
  Subscribe: "[ReqVerb, Subscription, Filter, ...Filter]"
  Unsubscribe: "[CloseVerb, Subscription]"
  Verdict: "[OkVerb, Hex32, boolean, string]"
  Match: "[EventVerb, Subscription, Note]"
  CaughtUp: "[EoseVerb, Subscription]"
  Dropped: "[ClosedVerb, Subscription, string]"
  Remark: "[NoticeVerb, string]"

  EventVerb: {const: EVENT}
  ReqVerb: {const: REQ}
  CloseVerb: {const: CLOSE}
  OkVerb: {const: OK}
  EoseVerb: {const: EOSE}
  ClosedVerb: {const: CLOSED}
  NoticeVerb: {const: NOTICE}

  Subscription: {type: string, min_length: 1, max_length: 64, doc: A name of the client's choosing.}
  Hex32: {type: string, pattern: "^[0-9a-f]{64}$"}
  Tag: "[string, ...string]"
  Note:
    fields:
      id: {type: Hex32, doc: A hash of the fields other than `sig`.}
      pubkey: Hex32
      created_at: {type: integer, unit: unix seconds}
      kind: {type: integer, minimum: 0, maximum: 65535}
      tags: Tag[]
      content: string
      sig: {type: string, pattern: "^[0-9a-f]{128}$"}
  Filter:
    doc: A note must meet every condition. A key like `#t` lists values of the tag `t`.
    open: true
    fields:
      ids: {type: "Hex32[]", optional: true}
      authors: {type: "Hex32[]", optional: true}
      kinds: {type: "integer[]", optional: true}
      since: {type: integer, unit: unix seconds, optional: true}
      until: {type: integer, unit: unix seconds, optional: true}
      limit: {type: integer, minimum: 0, optional: true}

conversations:
  A subscription:
    steps:
      - {command: REQ, data: [REQ, tea, {kinds: [1]}]}
      - event: EVENT
        data:
          - EVENT
          - tea
          - id: 67b10eb43ed1cbcf2621535d1de08f40d1da3118b1687ce1f62e216aa52cae96
            pubkey: 02e0a9a16ffb30e75e6429bef0a14c4d9033d24b8d32d5050785101b3968368b
            created_at: 1798907809
            kind: 1
            tags: [[t, tea]]
            content: The kettle is on.
            sig: 1c12c81b21723fd07ffebaa1579a845cc9d7ac6a2b94d5dede112faacf3432dd67f51e275766e0288b8b926be0754599b701babd2aa078d992f1e40096bf24af
      - {event: EOSE, data: [EOSE, tea]}
      - {command: CLOSE, data: [CLOSE, tea]}

# yaml-language-server: $schema=../generator/spec.schema.json
title: Memory and documents
doc: What an agent recalled, stored or looked up during a call.

events:
  memory.ops:
    doc: The agent's memory was read or written.
    during: [ringing, dialing, live, ended]
    fields:
      ops:
        type: MemoryOp[]
        doc: The operations that were carried out.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange that this was done for.
    examples:
      - ops:
          - op: recall
            contact: contact_88
            query: preferred times
            facts: [{id: fact_4, text: Prefers mornings., score: 0.91}]
            took_ms: 38
        speech_id: speech_3

  docs.sources:
    doc: A document search returned its results.
    during: [live]
    fields:
      query:
        type: string
        doc: What was searched for.
      sources:
        type: DocSource[]
        doc: The passages that were found.
      took_ms:
        type: number
        unit: milliseconds
        doc: How long the search took.
      speech_id:
        type: string
        optional: true
        doc: Id of the exchange that this was done for.
    examples:
      - query: opening hours
        sources: [{id: doc_12, base: clinic, path: hours.md, heading: Weekdays, score: 0.88}]
        took_ms: 42
        speech_id: speech_3

shapes:
  MemoryOp:
    doc: One operation on the agent's memory.
    fields:
      op:
        enum:
          recall: Facts were read.
          remember: Facts were stored.
          forget: Facts were removed.
        doc: What was done.
      contact:
        type: string
        optional: true
        doc: The contact that the facts are about.
      query:
        type: string
        optional: true
        doc: What was searched for.
      facts:
        type: MemoryFact[]
        doc: The facts involved.
      took_ms:
        type: number
        unit: milliseconds
        doc: How long the operation took.

  MemoryFact:
    doc: One remembered fact.
    fields:
      id:
        type: string
        optional: true
        doc: The fact's id.
      text:
        type: string
        doc: The fact, in words.
      category:
        type: string
        optional: true
        doc: The category it is filed under.
      score:
        type: number
        optional: true
        doc: Its score in the search.
      source:
        type: string
        optional: true
        doc: Where it came from.

  DocSource:
    doc: A passage that a document search found.
    fields:
      id:
        type: string
        doc: The passage's id.
      base:
        type: string
        optional: true
        doc: The base that holds the document.
      path:
        type: string
        doc: The document's path.
      heading:
        type: string
        optional: true
        doc: The heading that the passage is under.
      score:
        type: number
        doc: Its score in the search.
      excerpt:
        type: string
        optional: true
        doc: Some of its text.

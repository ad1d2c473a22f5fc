# yaml-language-server: $schema=../generator/spec.schema.json
title: Dev requests
doc: >-
  The console asks an app to do development work through `POST /v1/agents/{slug}/dev/{family}/{verb}`. The
  gateway forwards that as a `dev.request`, and turns the app's `dev.answer` into the HTTP response. The
  response is 409 if no socket serves dev requests, and 504 if 120 seconds go by without an answer.

commands:
  dev.answer:
    doc: Replies to a `dev.request`, with exactly one of `result` and `refused`. No entry is logged.
    scope: agent
    lands_as: []
    refusals:
      bad_shape: >-
        The command is malformed, this socket has not registered the agent, or it has both `result` and
        `refused`, or neither.
      no_session: No `dev.request` with this `id` is awaiting an answer.
    fields:
      id:
        type: string
        doc: The `id` in the request's payload.
      result:
        type: object
        optional: true
        doc: >-
          The verb's output, in whatever form that verb defines: a roster, a score, the id of a run or a newly
          opened call.
      refused:
        type: DevRefusal
        optional: true
        doc: Why the app did not run the verb. The console receives it unchanged.
    exactly_one_of: [result, refused]
    examples:
      - {id: dev_6b, result: {goldens: [books_a_slot, asks_for_hours]}}
    example_envelope: {call: null}

events:
  dev.request:
    doc: >-
      The console wants a dev verb run, and the app owes a `dev.answer`. It is sent to the most recent socket
      that registered with `answers_dev`, except for `view.render`, which is sent where calls are served. It
      is in no log, so its `seq` is 0.
    ephemeral: true
    answered_by: {message: dev.answer, id: data.id}
    fields:
      id:
        type: string
        doc: Id of the request, to be repeated in the answer.
      verb:
        type: DevVerb
        doc: What to run.
      data:
        type: object
        doc: The verb's input.
    examples:
      - {id: dev_6b, verb: goldens.roster, data: {}}
    example_envelope: {seq: 0, call: null, ephemeral: true}

shapes:
  DevRefusal:
    doc: An app's reason for not running a dev verb.
    fields:
      status:
        type: integer
        doc: The HTTP status for the console's response.
      detail:
        type: string
        doc: The sentence for the console to display.

  DevVerb:
    doc: >-
      A task that the console can ask of an app. A verb that starts with `chat`, `knowledge`, `memory` or
      `view` is in the family of that name; all others are in the `evals` family.
    enum:
      - chat.roster
      - chat.start
      - chat.say
      - chat.end
      - view.render
      - simulate.start
      - goldens.roster
      - goldens.run
      - knowledge.roster
      - knowledge.push
      - knowledge.eval
      - memory.roster
      - memory.eval
      - memory.extraction
      - promote.roster
      - promote.write
      - drift.read
      - reproductions.roster
      - reproductions.read

# yaml-language-server: $schema=../generator/spec.schema.json
title: Platform notices
doc: >-
  Events about the platform around the calls: quotas and spending, capacity, hosted apps, waiting messages,
  and brief notices of tools, judges and runs.

events:
  credits.exhausted:
    doc: An org has used up one of its quotas.
    fields:
      org:
        type: string
        doc: The org concerned.
      quota:
        type: QuotaName
        doc: The quota that ran out.
      used:
        type: number
        doc: How much was used, in the quota's own unit.
      limit:
        type: integer
        doc: How much the quota allows.
    examples:
      - {org: org_21, quota: minutes, used: 1000.5, limit: 1000}
    example_envelope: {call: null}

  spend.unusual:
    doc: An org's spending for a day is out of line with its usual level.
    fields:
      org:
        type: string
        doc: The org concerned.
      day:
        type: string
        doc: The day in question.
      today_usd:
        type: number
        unit: USD
        doc: The spending on that day.
      usual_usd:
        type: number
        unit: USD
        doc: The spending on a usual day.
      multiple:
        type: number
        doc: How many times the usual amount was spent.
    examples:
      - {org: org_21, day: "2026-01-01", today_usd: 48.0, usual_usd: 12.0, multiple: 4.0}
    example_envelope: {call: null}

  evals.spent:
    doc: Some work used up evals.
    fields:
      kind:
        enum: [try, generate, propose]
        doc: The kind of work.
      name:
        type: string
        doc: Name of what was worked on.
      env:
        type: Env
        doc: The environment it was done in.
      calls:
        type: string[]
        doc: Ids of the calls involved.
      evals:
        type: integer
        doc: Number of evals used.
      judge_calls:
        type: integer
        doc: Number of requests made to the judge model.
      judge_cost_usd:
        type: number
        optional: true
        unit: USD
        doc: The price of those requests.
      own_key:
        type: boolean
        optional: true
        default: false
        doc: Whether the org's own model key was used.
    examples:
      - kind: try
        name: reads_back
        env: sandbox
        calls: [call_7f3a]
        evals: 1
        judge_calls: 1
        judge_cost_usd: 0.002
    example_envelope: {call: null}

  monitor.fired:
    doc: A figure that a monitor watches has crossed its threshold.
    fields:
      monitor:
        type: string
        doc: Id of the monitor.
      name:
        type: string
        doc: What people call the monitor.
      metric:
        type: string
        doc: The figure that it watches.
      above:
        type: boolean
        doc: Whether it fires above the threshold, as opposed to below it.
      threshold:
        type: number
        doc: The level at which it fires.
      value:
        type: number
        doc: The figure that was measured.
      window_days:
        type: integer
        unit: days
        doc: How many days the figure covers.
      agent:
        type: string | null
        doc: The agent that it watches, or null if it is not tied to one.
      env:
        type: Env
        doc: The environment that it watches.
      day:
        type: string
        doc: The day on which it fired.
    examples:
      - monitor: mon_4
        name: Slow replies
        metric: latency
        above: true
        threshold: 1.5
        value: 2.1
        window_days: 7
        agent: clinic
        env: production
        day: "2026-01-01"
    example_envelope: {call: null}

  fleet.full:
    doc: The fleet of workers has no capacity left.
    fields:
      channel:
        type: Channel
        doc: The channel affected.
      workers:
        type: integer
        doc: Number of workers.
      active:
        type: integer
        doc: Number of calls in progress.
    examples:
      - {channel: phone, workers: 4, active: 64}
    example_envelope: {call: null}

  worker.changed:
    doc: A worker's status changed.
    ephemeral: true
    fields:
      worker:
        type: string
        doc: The worker concerned.
      fleet:
        type: string
        doc: The fleet it belongs to.
      up:
        type: boolean
        doc: Whether it is running.
      cordoned:
        type: boolean
        doc: Whether it is closed to new work.
    examples:
      - {worker: worker_2, fleet: voice, up: true, cordoned: false}
    example_envelope: {call: null, ephemeral: true}

  release.changed:
    doc: An app is on a different release.
    ephemeral: true
    fields:
      app:
        type: string
        doc: The app concerned.
      release:
        type: integer
        doc: Number of that release.
    examples:
      - {app: clinic-app, release: 14}
    example_envelope: {call: null, ephemeral: true}

  app.failed:
    doc: An app failed.
    ephemeral: true
    fields:
      app:
        type: string
        doc: The app concerned.
      host:
        type: string
        doc: The machine it was on.
      release:
        type: integer
        optional: true
        doc: Number of the release that failed.
      why:
        type: string
        doc: What went wrong.
    examples:
      - {app: clinic-app, host: app-server-1, release: 14, why: The process exited with status 1.}
    example_envelope: {call: null, ephemeral: true}

  message.waiting:
    doc: An incoming message is waiting to be taken.
    fields:
      channel:
        type: Channel
        doc: The channel it arrived on.
      env:
        type: Env
        doc: The environment it arrived in.
      number:
        type: string
        doc: The number it was sent to.
      phone_number_id:
        type: string
        doc: Id of that number.
      from:
        type: string
        doc: The sender.
      name:
        type: string | null
        doc: The sender's name, or null.
      message_id:
        type: string
        doc: The message's id.
      text:
        type: string
        doc: What the message says.
      received_at:
        type: number
        unit: unix seconds
        doc: When it arrived.
    examples:
      - channel: whatsapp
        env: production
        number: "+12025550100"
        phone_number_id: pn_310
        from: "+12025550143"
        name: null
        message_id: msg_77
        text: Are you open on Friday?
        received_at: 1767225600.25
    example_envelope: {call: null}

  message.taken:
    doc: A waiting message was taken.
    fields:
      message_id:
        type: string
        doc: The id from its `message.waiting`.
      call:
        type: string | null
        doc: Id of the call that took it, or null.
    examples:
      - {message_id: msg_77, call: call_7f3a}
    example_envelope: {call: null}

  tool.ran:
    doc: A tool was run during a call.
    ephemeral: true
    fields:
      call:
        type: string
        doc: Id of the call concerned.
      agent:
        type: string
        doc: The agent concerned.
      name:
        type: string
        doc: Name of the tool.
      duration_s:
        type: number | null
        unit: seconds
        doc: How long the tool ran, or null.
    examples:
      - {call: call_7f3a, agent: clinic, name: find_slots, duration_s: 0.21}
    example_envelope: {call: null, ephemeral: true}

  tool.failed:
    doc: A tool failed during a call.
    ephemeral: true
    extends: ToolRan
    examples:
      - {call: call_7f3a, agent: clinic, name: book_slot, duration_s: 30.0}
    example_envelope: {call: null, ephemeral: true}

  judge.broke:
    doc: A judge gave a call the verdict `broken`.
    ephemeral: true
    fields:
      call:
        type: string
        doc: Id of the call concerned.
      agent:
        type: string
        doc: The agent concerned.
      judge:
        type: string
        doc: Name of the judge.
    examples:
      - {call: call_7f3a, agent: clinic, judge: reads_back}
    example_envelope: {call: null, ephemeral: true}

  run.changed:
    doc: A run has made progress or finished.
    ephemeral: true
    fields:
      run:
        type: string
        doc: Id of the run.
      agent:
        type: string
        doc: The agent concerned.
      finished:
        type: boolean
        doc: Whether it is complete.
    examples:
      - {run: run_58, agent: clinic, finished: true}
    example_envelope: {call: null, ephemeral: true}

shapes:
  QuotaName:
    doc: Something that an org has a limited allowance of.
    enum:
      - minutes
      - messages
      - agents
      - concurrent_calls
      - memory_facts
      - knowledge_chunks
      - numbers
      - seats
      - llm_tokens
      - hosted_apps
      - evals
      - simulations
      - budget_usd

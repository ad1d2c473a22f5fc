# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between home-assistant-js-websocket 9.9.0 and Home Assistant 2026.2.3.
# The light and its service are ours, and the token is replaced. The client's request for batches,
# which a spec cannot describe, was held back.
title: States and services
doc: A client signs in, reads states, calls services and listens for events. Each id must be higher than the last.

protocol:
  name: home-assistant
  version: "2026.2"
  doc: A part of Home Assistant's WebSocket API.
  readers: tolerant
  stored_events: false
  connection: {address: "ws://localhost:8123/api/websocket"}
  frames: {flat: true}
  envelopes:
    command: {id: {type: integer, minimum: 1}}
  replies:
    id: id
    result: {event: result, id: id, value: result}
    refusal:
      event: result
      id: id
      code: error.code
      message: error.message
      malformed: {frame: invalid_format, type: unknown_command, payload: invalid_format}
      always:
        unknown_error: Something went wrong inside the server.
        id_reuse: The id is no higher than an earlier one.
        unauthorized: The user may not do this.

commands:
  auth: {doc: "Comes first, and has no id.", frame: Credentials}
  get_states: {returns: "State[]"}
  call_service:
    fields:
      domain: {type: string, example: light}
      service: {type: string, example: turn_on}
      target: {type: object, optional: true}
      service_data: {type: object, optional: true}
    returns: {fields: {context: Context}}
    refusals:
      not_found: There is no such service.
      invalid_format: The service does not take this `service_data`.
  subscribe_events:
    fields:
      event_type: {type: string, optional: true, doc: "Without it, every event."}
    returns: "null"
    stream: {item: event, cancel: {message: unsubscribe_events, id: subscription}}
  unsubscribe_events:
    fields:
      subscription: {type: integer, doc: The id of the `subscribe_events`.}
    returns: "null"
    refusals: {not_found: There is no such subscription.}
  ping: {answered_by: pong}

events:
  auth_required: {fields: {ha_version: string}}
  auth_ok: {fields: {ha_version: string}}
  auth_invalid: {doc: The server then closes the socket., fields: {message: string}}
  result:
    name: Outcome
    fields:
      id: integer
      success: boolean
      result: {type: any, optional: true}
      error: {optional: true, open: true, fields: {code: string, message: string}}
  event:
    name: Delivery
    fields:
      id: integer
      event:
        name: BusEvent
        fields:
          event_type: string
          data: object
          origin: {enum: [LOCAL, REMOTE]}
          time_fired: Time
          context: Context
  pong: {fields: {id: integer}}

shapes:
  Credentials:
    fields: {type: {const: auth}, access_token: string}
  Time: {type: string, format: date-time}
  State:
    fields:
      entity_id: string
      state: string
      attributes: object
      last_changed: Time
      last_reported: Time
      last_updated: Time
      context: Context
  Context:
    doc: What caused a change.
    fields: {id: string, parent_id: string | null, user_id: string | null}

conversations:
  Watching a light:
    steps:
      - {event: auth_required, data: {ha_version: 2026.2.3}}
      - {command: auth}
      - {event: auth_ok, data: {ha_version: 2026.2.3}}
      - {command: subscribe_events, envelope: {id: 1}, data: {event_type: state_changed}}
      - {event: result, data: {id: 1, success: true, result: null}}
      - event: event
        data:
          id: 1
          event:
            event_type: state_changed
            data: {entity_id: light.desk}
            origin: LOCAL
            time_fired: "2026-01-01T09:30:00Z"
            context: {id: c1, parent_id: null, user_id: null}
      - {command: unsubscribe_events, envelope: {id: 2}, data: {subscription: 1}}
      - {event: result, data: {id: 2, success: true, result: null}}

# yaml-language-server: $schema=../../../generator/spec.schema.json
# The frames were recorded between the client of deepgram-sdk 7.17.0 and a stand-in server. No event
# is from Deepgram's service: we filled in the SDK's own models, and its client read them. The audio
# is not kept.
title: Listening
doc: A client streams audio, and receives what is said in it.

protocol:
  name: speech
  version: 1.0.0
  doc: A part of Deepgram's live transcription.
  readers: tolerant
  stored_events: false
  frames: {flat: true}
  connection:
    address: wss://api.deepgram.com/v1/listen
    parameters:
      model: {type: string, example: nova-3}
      encoding: {enum: [linear16, mulaw, opus], optional: true, doc: For audio that has no container.}
      sample_rate: {type: integer, unit: hertz, optional: true}
      interim_results: {type: boolean, optional: true, doc: Also send guesses that may change.}
      vad_events: {type: boolean, optional: true, doc: Send `SpeechStarted`.}
    headers:
      Authorization: {type: string, doc: "`Token`, a space and the API key."}

commands:
  Audio: {binary: true, doc: The next piece of sound.}
  KeepAlive: {doc: Keeps the socket open while no audio is sent.}
  Finalize: {doc: Asks for the final text of the audio so far.}
  CloseStream: {doc: No more audio will come., answered_by: Metadata}

events:
  SpeechStarted:
    fields: {channel: Channel, timestamp: Seconds}
  Results:
    doc: The text of one stretch of audio.
    fields:
      channel_index: Channel
      start: Seconds
      duration: Seconds
      is_final: {type: boolean, optional: true, doc: The text will not change.}
      from_finalize: {type: boolean, optional: true}
      channel: {fields: {alternatives: "Alternative[]"}}
      metadata: object
  Metadata:
    doc: Sums the stream up.
    open: true
    fields:
      request_id: string
      duration: Seconds
      channels: integer

shapes:
  Seconds: {type: number, minimum: 0}
  Channel: {type: "[integer, integer]", doc: "The channel's index, and how many there are."}
  Alternative:
    fields: {transcript: string, confidence: number, words: "Word[]"}
  Word:
    fields: {word: string, start: Seconds, end: Seconds, confidence: number}

// A transport that posts one command, and reads the response's server-sent events.
// Make one for each run: `new Client(serverSentEvents(url))`.

import type { Transport } from "ag-ui-wire/client";

export function serverSentEvents(url: string): Transport {
  const stop = new AbortController();
  const headers = { "Content-Type": "application/json", Accept: "text/event-stream" };
  let onMessage: (frame: string) => void, onClose: Parameters<Transport["listen"]>[1];

  async function post(body: string): Promise<void> {
    const response = await fetch(url, { method: "POST", headers, body, signal: stop.signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    let rest = "";
    for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
      const events = (rest + text).replaceAll("\r\n", "\n").split("\n\n");
      rest = events.pop()!;
      for (const event of events) {
        const data = event.split("\n").filter((line) => line.startsWith("data:"));
        if (data.length) onMessage(data.map((line) => line.slice(5)).join("\n"));
      }
    }
  }

  return {
    listen(...listeners) {
      [onMessage, onClose] = listeners;
      return () => stop.abort();
    },
    send(frame) {
      post(frame as string).then(
        () => onClose({ normal: true, reason: "" }),
        (cause) => onClose({ normal: false, reason: cause.message, cause }),
      );
    },
    close: () => stop.abort(),
  };
}

// Reads [[folder, [[direction, strict, text, topic?], ...]], ...]. Each folder holds a codec.js.
// With a fifth item, a request's type, the text is that request's result.
// Prints, for each text, the message that it is and its frame encoded again, or else the fault.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const answers = [];
for (const [folder, cases] of JSON.parse(readFileSync(0, "utf8"))) {
  const codec = await import(pathToFileURL(`${folder}/codec.js`));
  for (const [direction, strict, text, topic, request] of cases) {
    try {
      if (request !== undefined) {
        const read = direction === "event" ? codec.decodeEventResult : codec.decodeResult;
        read(request, JSON.parse(text), { strict });
        answers.push({ type: request });
        continue;
      }
      const read = direction === "event" ? codec.readEvent : codec.readCommand;
      const { type, frame } = read(text, { strict, topic });
      // A scalar from an unknown topic is no frame of the protocol, so `encode` refuses it.
      const write = type === undefined && !(frame instanceof Object) ? JSON.stringify : codec.encode;
      answers.push({ type: type ?? null, text: write(frame) });
    } catch (error) {
      if (!(error instanceof codec.WireError)) throw error;
      answers.push({ fault: error.message });
    }
  }
}
console.log(JSON.stringify(answers));

// Reads [[folder, [[direction, strict, text, topic?], ...]], ...]. Each folder holds a codec.js.
// Prints, for each text, the message that it is and its frame encoded again, or else the fault.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const answers = [];
for (const [folder, cases] of JSON.parse(readFileSync(0, "utf8"))) {
  const codec = await import(pathToFileURL(`${folder}/codec.js`));
  for (const [direction, strict, text, topic] of cases) {
    try {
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

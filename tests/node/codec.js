// Reads [[folder, [[direction, strict, text], ...]], ...], where each folder holds a codec.js.
// Prints, for each text, the message that it is and its frame encoded again, or else the fault.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const answers = [];
for (const [folder, cases] of JSON.parse(readFileSync(0, "utf8"))) {
  const codec = await import(pathToFileURL(`${folder}/codec.js`));
  for (const [direction, strict, text] of cases) {
    try {
      const read = direction === "event" ? codec.readEvent : codec.readCommand;
      const { type, frame } = read(text, { strict });
      answers.push({ type: type ?? null, text: codec.encode(frame) });
    } catch (error) {
      if (!(error instanceof codec.WireError)) throw error;
      answers.push({ fault: error.message });
    }
  }
}
console.log(JSON.stringify(answers));

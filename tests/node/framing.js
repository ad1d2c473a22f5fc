// Splits byte streams with runtime/framing.ts. Run in the compiled package's folder. Each line of
// input is a framing, a stream in hex, a chunk size and a limit, and gets the frames and the error.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { Splitter } = await import(pathToFileURL("runtime/framing.js"));

for await (const line of createInterface({ input: process.stdin })) {
  const [framing, hex, step, maxSize] = JSON.parse(line);
  const bytes = Buffer.from(hex, "hex");
  const frames = [];
  const splitter = new Splitter(framing, maxSize, (frame) => frames.push(Buffer.from(frame).toString("hex")));
  try {
    for (let at = 0; at < bytes.length; at += step) splitter.push(bytes.subarray(at, at + step));
    splitter.end();
    console.log(JSON.stringify([frames, null]));
  } catch (error) {
    console.log(JSON.stringify([frames, error.message]));
  }
}

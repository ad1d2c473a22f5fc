// Reads sequence diagrams with Mermaid's own parser, and prints what it found in each.
import { readFileSync } from "node:fs";
import purify from "dompurify";

// Without a DOM the sanitizer has no methods. Leaving it out only makes the check stricter.
Object.assign(purify, { addHook() {}, sanitize: (text) => text });
const { default: mermaid } = await import("mermaid");

const found = [];
for (const text of JSON.parse(readFileSync(0, "utf-8"))) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  const name = (id) => db.getActor(id).description;
  const arrows = db.getMessages().filter((each) => each.from);
  found.push(arrows.map((each) => [name(each.from), name(each.to), each.message]));
}
console.log(JSON.stringify(found));

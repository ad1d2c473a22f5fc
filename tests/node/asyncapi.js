// Reads a list of documents' texts, and prints what the official parser makes of each.
import { readFileSync } from "node:fs";
import { Parser } from "@asyncapi/parser";

const parser = new Parser();
const names = (messages) => messages?.all().map((message) => message.name()) ?? [];
const results = [];
for (const text of JSON.parse(readFileSync(0, "utf8"))) {
  const { document, diagnostics } = await parser.parse(text);
  results.push({
    // Severity 0 is an error, and 1 a warning.
    problems: diagnostics
      .filter((each) => each.severity <= 1)
      .map((each) => `${each.path.join("/")}: ${each.message}`),
    operations: document
      ?.operations()
      .all()
      .map((each) => [each.action(), names(each.messages()), names(each.reply()?.messages())]),
  });
}
console.log(JSON.stringify(results));

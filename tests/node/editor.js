// Reads a file's path and an offset in it, and prints what an editor would show.
import { readFileSync } from "node:fs";
import ts from "typescript";

const [file, offset] = JSON.parse(readFileSync(0, "utf8"));
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => ({ strict: true, lib: ["lib.es5.d.ts"], types: [] }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => [file],
  getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ""),
  getScriptVersion: () => "1",
});
const tags = [];
const visit = (node) => {
  for (const tag of node.jsDoc?.flatMap((doc) => doc.tags ?? []) ?? []) {
    tags.push([node.name.text, tag.tagName.text]);
  }
  ts.forEachChild(node, visit);
};
visit(service.getProgram().getSourceFile(file));
const completions = service.getCompletionsAtPosition(file, offset).entries.map(({ name }) => name);
console.log(JSON.stringify({ completions, tags }));

// For each module, the values and methods that its declarations promise, and those that it has.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import ts from "typescript";

const paths = JSON.parse(readFileSync(0, "utf-8"));
const options = { module: ts.ModuleKind.NodeNext, lib: ["lib.es2022.d.ts"], types: [] };
const program = ts.createProgram(paths.map((path) => `${path}.d.ts`), options);
const checker = program.getTypeChecker();
const ROLES = ["Client", "Server"];

function declared(path) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(`${path}.d.ts`));
  const methods = (type) =>
    type.getProperties().filter(({ flags, name }) => {
      // A handler is optional, and is the subclass's to write.
      return flags & ts.SymbolFlags.Method && !(flags & ts.SymbolFlags.Optional) && !name.startsWith("__@");
    });
  return checker.getTypeOfSymbol(module).getProperties().flatMap((value) => {
    if (!ROLES.includes(value.name)) return value.name;
    return [
      ...methods(checker.getTypeOfSymbol(value)).map(({ name }) => `${value.name}.${name}`),
      ...methods(checker.getDeclaredTypeOfSymbol(value)).map(({ name }) => `${value.name}.prototype.${name}`),
    ];
  });
}

async function defined(path) {
  const methods = (object) =>
    Object.getOwnPropertyNames(object).filter((name) => name !== "constructor" && typeof object[name] === "function");
  return Object.entries(await import(pathToFileURL(`${path}.js`))).flatMap(([name, value]) => {
    if (!ROLES.includes(name)) return name;
    return [
      ...methods(value).map((each) => `${name}.${each}`),
      ...methods(value.prototype).map((each) => `${name}.prototype.${each}`),
    ];
  });
}

const found = [];
for (const path of paths) found.push({ declared: declared(path).sort(), defined: (await defined(path)).sort() });
console.log(JSON.stringify(found));

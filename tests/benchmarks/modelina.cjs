// Modelina's Python and TypeScript models of an AsyncAPI document, written to a folder.
const { readFileSync } = require("node:fs");
const modelina = require("@asyncapi/modelina");

async function main(document, folder) {
  const python = new modelina.PythonFileGenerator({ presets: [modelina.PYTHON_PYDANTIC_PRESET] });
  const typescript = new modelina.TypeScriptFileGenerator({ modelType: "interface" });
  // Parsed once for both languages, which is its fastest.
  const parsed = await new modelina.InputProcessor().process(JSON.parse(readFileSync(document, "utf8")));
  for (const [name, generator] of Object.entries({ python, typescript })) {
    const models = await generator.generateToFiles(parsed, `${folder}/${name}`, {}, true);
    if (!models.length) throw new Error(`no ${name} models`);
  }
}

main(...process.argv.slice(2));

// Reads a list of [schema, values], and prints Ajv's verdicts. A warning goes to standard error.
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";

const ajv = new Ajv2020({ ownProperties: true, validateFormats: false, strictTuples: false });
const verdicts = JSON.parse(readFileSync(0, "utf8")).map(([schema, values]) => {
  const check = ajv.compile(schema);
  return values.map((value) => check(value));
});
console.log(JSON.stringify(verdicts));

import { join } from "node:path";
import { parseArgs } from "node:util";
import { saveModel } from "weir-ids";
import { fitHostModel, HOST_WITHHELD } from "./hosts.ts";
import { DEFAULT_FOLDER, readLists, readNames } from "./lists.ts";
import { allowed, fitUrlModel } from "./recipe.ts";

const { values } = parseArgs({
  options: {
    data: { type: "string", default: DEFAULT_FOLDER },
    output: { type: "string", short: "o", default: "models" },
  },
});
const listed = await readLists(values.data);
const names = await readNames(values.data, listed);
const RECIPES = {
  "phishing-hosts.weir": () => fitHostModel(allowed(listed, HOST_WITHHELD), names),
  "phishing.weir": () => fitUrlModel(listed, names),
};
for (const [file, train] of Object.entries(RECIPES)) {
  const [path, model] = [join(values.output, file), await train()];
  await saveModel(model, path);
  console.log(`Wrote ${path}, trained on ${model.provenance.rows} rows.`);
}

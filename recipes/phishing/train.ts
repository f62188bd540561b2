import { join } from "node:path";
import { parseArgs } from "node:util";
import { saveModel } from "weir-ids";
import { fitHostModel } from "./hosts.ts";
import { DEFAULT_FOLDER, readLists, readNames } from "./lists.ts";
import { fitUrlModel } from "./recipe.ts";

const { values } = parseArgs({
  options: {
    data: { type: "string", default: DEFAULT_FOLDER },
    output: { type: "string", short: "o", default: "models" },
  },
});
const listed = await readLists(values.data);
const names = await readNames(values.data, listed);
for (const [file, train] of Object.entries({ "phishing.weir": fitUrlModel, "phishing-hosts.weir": fitHostModel })) {
  const [model, path] = [await train(listed, names), join(values.output, file)];
  await saveModel(model, path);
  console.log(`Wrote ${path}, trained on ${model.provenance.rows} rows.`);
}

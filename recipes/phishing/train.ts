import { parseArgs } from "node:util";
import { saveModel } from "weir-ids";
import { DEFAULT_FOLDER } from "./lists.ts";
import { Recipe } from "./recipe.ts";

const { values } = parseArgs({
  options: {
    data: { type: "string", default: DEFAULT_FOLDER },
    output: { type: "string", short: "o", default: "models/phishing.weir" },
  },
});
const model = await new Recipe(values.data).model();
await saveModel(model, values.output);
console.log(`Wrote ${values.output}, trained on ${model.provenance.rows} URLs.`);

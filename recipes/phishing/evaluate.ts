import { parseArgs } from "node:util";
import { testOnList } from "./held-out.ts";
import { DEFAULT_FOLDER, LIST_NAMES } from "./lists.ts";
import { Recipe } from "./recipe.ts";

const { values, positionals } = parseArgs({
  options: { data: { type: "string", default: DEFAULT_FOLDER } },
  allowPositionals: true,
});
const recipe = new Recipe(values.data);
for (const wanted of positionals.length > 0 ? positionals : ["PhishDataset", "Hannousse"]) {
  const name = LIST_NAMES.find((list) => list.toLowerCase() === wanted.toLowerCase());
  if (!name) throw new Error(`there is no list "${wanted}"; choose from ${LIST_NAMES.join(", ")}`);
  console.log(JSON.stringify(await testOnList(recipe, name)));
}

import { join } from "node:path";
import { saveModel } from "weir-ids";
import { ROOT } from "../../bench/support/inputs.ts";
import { allExamples } from "./examples.ts";
import { fitModel } from "./fit.ts";
import { writeLexicon } from "./lexicon.ts";
import { KINDS } from "./recordings.ts";

// The features are measured against the lexicon, so it comes first.
writeLexicon();
const examples = await allExamples();
for (const kind of KINDS) {
  const model = await fitModel(kind, examples);
  await saveModel(model, join(ROOT, `models/${kind}.weir`));
  console.log(`${kind}: ${model.provenance.rows} rows.`);
}

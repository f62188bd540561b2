import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fitPipeline } from "../../../src/learn/pipeline.ts";
import { featureRange } from "../../../src/model/features.ts";
import { TreeEnsemble } from "../../../src/model/trees/ensemble.ts";
import { kindOf, NodeKind, TreeWriter } from "../../../src/model/trees/nodes.ts";
import { mixedSet, trainingSet } from "../../learn/trees/support.ts";

const CASES = JSON.parse(readFileSync(new URL("fixtures/shap.json", import.meta.url), "utf8"));
const DIGITS = [...Array(10).keys()];
const sum = (values) => values.reduce((total, value) => total + value, 0);

function ensembleOf({ link, classes, nodes }, features = 8) {
  const writer = new TreeWriter();
  for (const node of nodes) {
    if (Array.isArray(node)) writer.leaf(0, 0, node[0]);
    else if (node.categories) writer.categorySplit(node.feature, node.categories);
    else writer.split(node.feature, node.bin, node.missingLeft);
  }
  // The writer gives a leaf one term, and here each gets one for every class.
  const written = writer.finish();
  const terms = nodes
    .filter(Array.isArray)
    .flatMap(([, values]) => DIGITS.slice(0, classes).map((at) => values[at] ?? 0));
  const trees = {
    ...written,
    nodes: written.nodes.map((node) => (kindOf(node) === NodeKind.leaf ? (classes << 10) | NodeKind.leaf : node)),
    classes: Uint16Array.from(terms, (_, at) => at % classes),
    values: Float32Array.from(terms),
  };
  const bins = Array.from({ length: features }, () => ({ thresholds: Float32Array.from(DIGITS) }));
  const categorical = nodes.some((node) => node.categories);
  return new TreeEnsemble({
    bins: categorical ? [{ categories: Int32Array.from(DIGITS) }, ...bins.slice(1)] : bins,
    trees,
    base: new Float32Array(classes),
    link,
    gains: new Float32Array(features),
  });
}

test.each(Object.keys(CASES))("SHAP values equal those of %s", (name) => {
  const { rows, values } = CASES[name];
  const { features } = trainingSet(rows.map((row) => [...row.map((value) => value ?? Number.NaN), 0]));
  const explainer = ensembleOf(CASES[name]).explainer();
  for (const [label, expected] of Object.entries(values)) {
    expect([...explainer.explain(features, Number(label))]).toEqual(
      expected.flat().map((one) => expect.closeTo(one, 6)),
    );
  }
});

test("a path through 60 features shares its leaf equally among them", () => {
  // Each split sends half of the rows on, and only a row that passes all of them scores.
  const length = 60;
  const splits = Array.from({ length }, (_, feature) => [{ feature, bin: 0 }, [2 ** (length - 1 - feature), { 0: 1 }]]);
  const model = ensembleOf({ link: "none", classes: 2, nodes: [...splits.flat(), [1, { 1: 1 }]] }, length);
  const values = model.explainer().explain(trainingSet([[...Array(length).fill(5), 0]]).features, 1);
  expect([...values]).toEqual([...Array(length).fill(expect.closeTo(1 / length, 7)), expect.closeTo(0, 7)]);
});

test("a deep forest's values add up to its probability, and do not depend on the batch", async () => {
  const model = await fitPipeline(mixedSet(1500, 1, 0.3), { learner: "forest", settings: { trees: 4 }, threads: 1 });
  const { features } = mixedSet(4200, 2);
  const [values, probabilities] = [model.explainer().explain(features, 3), model.predict(features)];
  const gap = (row) => Math.abs(sum(values.subarray(9 * row, 9 * row + 9)) - probabilities[6 * row + 3]);
  expect(Math.max(...Array.from({ length: features.rows }, (_, row) => gap(row)))).toBeLessThan(1e-5);
  expect(model.explainer().explain(featureRange(features, 4150, 4153), 3)).toEqual(values.slice(9 * 4150, 9 * 4153));
});
